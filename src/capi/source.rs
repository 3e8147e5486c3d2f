//! Files of trees and genotypes, and scans over them.

use std::ffi::c_void;

use libc::c_char;

use super::boundary::{
    Out, array, clues_progress, clues_status, file, given, guard, handle, option, relay, string,
};
use super::context::{clues_context, set};
use super::table::clues_table;
use crate::api::ScanJob;
use crate::error::require;
use crate::scan::{self, Scan};

/// Which files of trees and genotypes to read, and how.
#[derive(Default)]
pub struct clues_source {
    job: ScanJob,
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clues_source_new(source: *mut *mut clues_source) -> clues_status {
    guard(|| unsafe { Out::one(source, "source") }?.set(handle(clues_source::default())))
}

#[unsafe(no_mangle)]
extern "C" fn clues_source_free(source: Option<Box<clues_source>>) {
    drop(source);
}

/// Sets an option by name, such as "genotypes", "ages", "generation_time", "trees" or "region".
/// The manual's page on sources lists them.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_source_set(
    source: Option<&mut clues_source>,
    name: *const c_char,
    value: *const c_char,
) -> clues_status {
    guard(|| {
        let (name, value) = unsafe { option(name, value) }?;
        given(source, "source")?.job.set_source(name, value)?;
        Ok(())
    })
}

/// Replaces the context's evidence with that at one site, such as "2:136608646" or "rs4988235".
/// `position` may be NULL if there is only one. A fit's summary then says how it was read.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_context_read_site(
    context: Option<&mut clues_context>,
    source: Option<&clues_source>,
    position: *const c_char,
) -> clues_status {
    set(context, |context| {
        given(source, "source")?
            .job
            .source
            .site(unsafe { string(position, "position") }?)
            .map(|site| context.job.site = site)
    })
}

/// Sets at how many values of s, from -s_max to s_max, a scan gives each site's likelihood too.
#[unsafe(no_mangle)]
extern "C" fn clues_context_set_curve_points(
    context: Option<&mut clues_context>,
    points: usize,
) -> clues_status {
    set(context, |context| {
        context.curve_points = points;
        Ok(())
    })
}

/// Fits the context's model, whose frequency must be unknown, at every site of the source. The
/// context's own evidence plays no part. `progress` may be NULL; it is passed `data`.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_scan(
    context: Option<&clues_context>,
    source: Option<&clues_source>,
    progress: clues_progress,
    data: *mut c_void,
    table: *mut *mut clues_table,
) -> clues_status {
    guard(|| {
        let (context, out) = (given(context, "context")?, unsafe { Out::one(table, "table") }?);
        let scan = scan(context, given(source, "source")?)?;
        out.set(clues_table::handle(
            scan.collect(&context.runtime, unsafe { relay(progress, data) })?,
        ))
    })
}

/// As `clues_scan`, into a file as `clues scan` writes it. A run that was cancelled or killed
/// resumes from PATH.partial; if the settings or files have changed, delete that first.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_scan_write(
    context: Option<&clues_context>,
    source: Option<&clues_source>,
    progress: clues_progress,
    data: *mut c_void,
    path: *const c_char,
) -> clues_status {
    guard(|| {
        let (context, source) = (given(context, "context")?, given(source, "source")?);
        let (path, mut report) = unsafe { (file(path)?, relay(progress, data)) };
        scan(context, source)?
            .write(path, false, &context.runtime, |progress| report(progress.share))?;
        Ok(())
    })
}

/// Joins the files of `count` scans of separate regions into that of a whole run. Their models
/// must be the same. Its column "region" shows any gaps.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_merge(
    shards: *const *const c_char,
    count: usize,
    path: *const c_char,
) -> clues_status {
    guard(|| {
        let shards = unsafe { array(shards, count, "shards") }?
            .iter()
            .map(|&shard| unsafe { file(shard) }.map(Into::into));
        scan::merge(&shards.collect::<crate::Result<Vec<_>>>()?, unsafe { file(path) }?)?;
        Ok(())
    })
}

fn scan(context: &clues_context, source: &clues_source) -> crate::Result<Scan> {
    let clues_context { job: locus, curve_points, .. } = context;
    require!(locus.simulations == 0, "simulations", "are for one locus, not for a scan");
    let mut job = source.job.clone();
    (job.model, job.curve_points) = (locus.model.clone(), *curve_points);
    let mut scan = job.scan()?;
    scan.model.frequency = locus.frequency;
    scan.spared.extend_from_slice(&locus.spared);
    Ok(scan)
}
