//! Any of the shell's commands, with its options by name.

use std::ffi::{CString, c_void};

use libc::c_char;

use super::boundary::{
    Out, c_string, clues_progress, clues_status, given, guard, handle, option, string, watched,
};
use super::table::clues_table;
use crate::api::{self, Command, Report, Value};
use crate::{Error, Result, Runtime};

/// A command with its options and, once it has run, its results.
pub struct clues_job {
    name: String,
    command: Box<dyn Command>,
    results: Option<(Report, CString)>,
}

fn results(job: Option<&clues_job>) -> Result<&(Report, CString)> {
    let results = given(job, "job")?.results.as_ref();
    results.ok_or_else(|| Error::argument("job", "has no results: call clues_job_run first"))
}

/// Makes a job of one of the shell's commands: "infer", "scan", "merge", "peaks", "series",
/// "simulate" or "convert". It writes files only if its option "out" is set.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_job_new(
    command: *const c_char,
    job: *mut *mut clues_job,
) -> clues_status {
    guard(|| {
        let (name, out) =
            unsafe { (given(string(command, "command")?, "command")?, Out::one(job, "job")?) };
        out.set(handle(clues_job {
            command: api::command(name)?,
            name: name.into(),
            results: None,
        }))
    })
}

#[unsafe(no_mangle)]
extern "C" fn clues_job_free(job: Option<Box<clues_job>>) {
    drop(job);
}

/// Sets an option by name, such as "n_haploid". A list of numbers has commas between them; any
/// other list grows with each call. A switch is "true" or "false".
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_job_set(
    job: Option<&mut clues_job>,
    name: *const c_char,
    value: *const c_char,
) -> clues_status {
    guard(|| {
        let (job, (name, value)) = (given(job, "job")?, unsafe { option(name, value) }?);
        let values = [Value::Text(value.into())];
        // A job of its own takes any bad value.
        api::command(&job.name)?.assign(name, &values)?;
        Ok(job.command.assign(name, &values)?)
    })
}

/// Does the job, on so many `threads`; 0 is one for each core. `progress` may be NULL; it is passed `data`.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_job_run(
    job: Option<&mut clues_job>,
    threads: usize,
    progress: clues_progress,
    data: *mut c_void,
) -> clues_status {
    guard(|| {
        let (job, runtime) = (given(job, "job")?, Runtime::new(threads)?);
        let report = unsafe { watched(&runtime, (progress, data), || job.command.run(&runtime)) }?;
        let summary = c_string(&report.summary);
        job.results = Some((report, summary));
        Ok(())
    })
}

/// What the shell would print. The string lives until the job is run again or freed.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_job_get_summary(
    job: Option<&clues_job>,
    summary: *mut *const c_char,
) -> clues_status {
    guard(|| unsafe { Out::one(summary, "summary") }?.set(results(job)?.1.as_ptr()))
}

/// Makes the table that the shell writes as PREFIX_name.tsv, such as "estimates", "age" or "peaks";
/// or "scan", for a scan with no "out".
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_job_get_table(
    job: Option<&clues_job>,
    name: *const c_char,
    table: *mut *mut clues_table,
) -> clues_status {
    guard(|| unsafe { clues_table::of(&results(job)?.0, name, table) })
}
