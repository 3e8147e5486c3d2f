//! Count time series across a genome.

use std::ffi::{CString, c_void};

use libc::c_char;

use super::boundary::{
    Out, array, c_string, clues_progress, clues_status, given, guard, handle, option, relay, string,
};
use super::table::clues_table;
use crate::api::series::{report, tables};
use crate::api::{Options, Report, SeriesJob};
use crate::error::require;
use crate::series::Diffusion;
use crate::{Error, Result, Runtime, Variant};

/// A time-series analysis: its options, its counts and, once fitted, its results.
#[derive(Default)]
pub struct clues_series {
    pub(super) job: SeriesJob,
    runtime: Runtime,
    /// Kept until the set-up changes.
    diffusion: Option<Diffusion>,
    fitted: Option<(Report, CString)>,
}

impl clues_series {
    fn diffusion(&mut self) -> Result<&mut Diffusion> {
        let diffusion = self.diffusion.take().map_or_else(|| self.job.open(&self.runtime), Ok)?;
        Ok(self.diffusion.insert(diffusion))
    }

    fn fitted(&self) -> Result<&(Report, CString)> {
        let unfitted = || Error::argument("series", "has no results: call clues_series_fit first");
        self.fitted.as_ref().ok_or_else(unfitted)
    }
}

/// Applies a setter, which must change nothing if it fails.
pub(super) fn set(
    series: Option<&mut clues_series>,
    change: impl FnOnce(&mut clues_series) -> Result<()>,
) -> clues_status {
    guard(|| {
        let series = given(series, "series")?;
        change(series)?;
        (series.diffusion, series.fitted) = (None, None);
        Ok(())
    })
}

/// Makes an analysis with the default model and one thread. It needs counts, from arrays or files.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_series_new(series: *mut *mut clues_series) -> clues_status {
    guard(|| unsafe { Out::one(series, "series") }?.set(handle(clues_series::default())))
}

#[unsafe(no_mangle)]
extern "C" fn clues_series_free(series: Option<Box<clues_series>>) {
    drop(series);
}

/// Sets an option by name, such as "counts", "meta", "n_haploid", "migration" or "draws". The
/// manual's page on time series lists them.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_series_set(
    series: Option<&mut clues_series>,
    name: *const c_char,
    value: *const c_char,
) -> clues_status {
    set(series, |series| {
        let (name, value) = unsafe { option(name, value) }?;
        require!(name != "out", "out", "is for a job; write these tables with clues_table_write");
        series.job.set(name, value).map(drop)
    })
}

/// Sets the number of threads; 0 is one for each core.
#[unsafe(no_mangle)]
extern "C" fn clues_series_set_threads(
    series: Option<&mut clues_series>,
    threads: usize,
) -> clues_status {
    set(series, |series| Runtime::new(threads).map(|runtime| series.runtime = runtime))
}

/// Adds a sample of a population, at a generation that runs forward in time. `pool` is its number of
/// haplotypes if the counts are of reads, or else 0. Samples come before any locus.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_series_add_sample(
    series: Option<&mut clues_series>,
    population: *const c_char,
    generation: i32,
    pool: usize,
) -> clues_status {
    set(series, |series| {
        require!(pool <= crate::limits::POOL, "pool", "must be at most {}", crate::limits::POOL);
        let population = given(unsafe { string(population, "population") }?, "population")?;
        series
            .job
            .series
            .add_sampling(population, generation.into(), (pool > 0).then_some(pool))
            .map(drop)
    })
}

/// Adds a locus, with a count and a total for each of the `samples`. A total of 0 is missing.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_series_add_locus(
    series: Option<&mut clues_series>,
    chrom: *const c_char,
    position: f64,
    counts: *const u32,
    totals: *const u32,
    samples: usize,
) -> clues_status {
    set(series, |series| {
        require!(position.is_finite(), "position", "must be a finite number, not {position}");
        let (chrom, counts, totals) = unsafe {
            (
                string(chrom, "chrom")?,
                array(counts, samples, "counts")?,
                array(totals, samples, "totals")?,
            )
        };
        let variant =
            Variant { chrom: given(chrom, "chrom")?.to_owned(), position, ..Variant::default() };
        series.job.series.add_locus(
            variant,
            &counts.iter().zip(totals).map(|(&count, &total)| [count, total]).collect::<Vec<_>>(),
            Vec::new(),
        )
    })
}

/// Fits the demography, every locus and the genome layer. `progress` may be NULL; it is passed `data`.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_series_fit(
    series: Option<&mut clues_series>,
    progress: clues_progress,
    data: *mut c_void,
) -> clues_status {
    guard(|| {
        let series = given(series, "series")?;
        if series.fitted.is_none() {
            let diffusion = series.diffusion()?;
            let analysis = diffusion.analyse(unsafe { relay(progress, data) })?;
            let report = report(diffusion, &analysis);
            diffusion.adopt(&analysis.fitted)?;
            let summary = c_string(&report.summary);
            series.fitted = Some((report, summary));
        }
        Ok(())
    })
}

/// The fit as text for people. The string lives until the analysis is changed or freed.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_series_get_summary(
    series: Option<&clues_series>,
    summary: *mut *const c_char,
) -> clues_status {
    guard(|| {
        unsafe { Out::one(summary, "summary") }?.set(given(series, "series")?.fitted()?.1.as_ptr())
    })
}

/// Makes one of the fit's tables: "loci", "regions", "parameters" or "draws".
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_series_get_table(
    series: Option<&clues_series>,
    name: *const c_char,
    table: *mut *mut clues_table,
) -> clues_status {
    guard(|| unsafe { clues_table::of(&given(series, "series")?.fitted()?.0, name, table) })
}

/// The log-likelihood of a locus, numbered from 0 in the input's order. `s` has one value, or one for
/// each population. Sizes and migration rates must be set, or fitted first.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_series_log_likelihood(
    series: Option<&mut clues_series>,
    locus: usize,
    s: *const f64,
    count: usize,
    log_likelihood: *mut f64,
) -> clues_status {
    guard(|| {
        let (s, out) =
            unsafe { (array(s, count, "s")?, Out::one(log_likelihood, "log_likelihood")?) };
        out.fill(given(series, "series")?.diffusion()?.log_likelihoods(locus, &[s])?)
    })
}

/// Makes a table of a locus's posterior frequencies, with their band at a level such as 0.95.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_series_trajectory(
    series: Option<&mut clues_series>,
    locus: usize,
    level: f64,
    table: *mut *mut clues_table,
) -> clues_status {
    guard(|| {
        let (out, diffusion) =
            (unsafe { Out::one(table, "table") }?, given(series, "series")?.diffusion()?);
        let points = diffusion.trajectory(locus, level)?;
        out.set(clues_table::handle(tables::trajectory(diffusion.series(), locus, &points)))
    })
}
