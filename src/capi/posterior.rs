//! Posterior trajectories.

use super::boundary::{Out, array, clues_status, given, guard, handle};
use super::context::clues_context;
use super::table::clues_table;
use crate::api::infer::tables;
use crate::{Averaging, Posterior};

/// The derived allele's frequency in each generation, from 0 to the cutoff. It does not depend
/// on its context.
pub struct clues_posterior(Posterior);

/// Infers the trajectory under one of the `count` values in `s` for each parameter. With NULL and 0,
/// it is averaged over s instead, by the likelihood.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_trajectory(
    context: Option<&mut clues_context>,
    s: *const f64,
    count: usize,
    posterior: *mut *mut clues_posterior,
) -> clues_status {
    guard(|| {
        let (s, out) = unsafe { (array(s, count, "s")?, Out::one(posterior, "posterior")?) };
        let averaging = if s.is_empty() { Averaging::Likelihood } else { Averaging::Fixed(s) };
        out.set(handle(clues_posterior(
            given(context, "context")?.run(|locus| locus.trajectory(averaging))?,
        )))
    })
}

/// Draws whole trajectories from the posterior. `frequencies[i * generations + g]` is path i's in
/// generation g, and `generations` is one more than the cutoff.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_draw_paths(
    context: Option<&mut clues_context>,
    seed: u64,
    frequencies: *mut f64,
    paths: usize,
    generations: usize,
) -> clues_status {
    guard(|| {
        let out =
            unsafe { Out::array(frequencies, paths.saturating_mul(generations), "frequencies") }?;
        out.fill(
            given(context, "context")?
                .run(|locus| locus.draw_paths(Averaging::Likelihood, paths, seed))?
                .concat(),
        )
    })
}

/// The most likely trajectory, under the fitted selection and its heaviest tree.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_likeliest_path(
    context: Option<&mut clues_context>,
    frequencies: *mut f64,
    generations: usize,
) -> clues_status {
    guard(|| {
        let out = unsafe { Out::array(frequencies, generations, "frequencies") }?;
        out.fill(given(context, "context")?.run(crate::Locus::likeliest_path)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn clues_posterior_free(posterior: Option<Box<clues_posterior>>) {
    drop(posterior);
}

/// The number of generations: one more than the cutoff.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_posterior_get_generations(
    posterior: Option<&clues_posterior>,
    generations: *mut usize,
) -> clues_status {
    guard(|| {
        unsafe { Out::one(generations, "generations") }?
            .set(given(posterior, "posterior")?.0.generations())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clues_posterior_get_mean(
    posterior: Option<&clues_posterior>,
    mean: *mut f64,
    generations: usize,
) -> clues_status {
    guard(|| {
        unsafe { Out::array(mean, generations, "mean") }?
            .fill(given(posterior, "posterior")?.0.mean())
    })
}

/// A `probability` of 0.5 gives the median; 0.025 and 0.975 give the 95% band.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_posterior_get_quantile(
    posterior: Option<&clues_posterior>,
    probability: f64,
    quantile: *mut f64,
    generations: usize,
) -> clues_status {
    guard(|| {
        let out = unsafe { Out::array(quantile, generations, "quantile") }?;
        out.fill(given(posterior, "posterior")?.0.quantile(probability)?)
    })
}

/// Makes a table of the allele's age in generations: its "median", the "lower" and "upper" ends of its
/// 95% interval, which are missing beyond the "cutoff", and the chance "p_older" that it lies there.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_posterior_get_age(
    posterior: Option<&clues_posterior>,
    table: *mut *mut clues_table,
) -> clues_status {
    guard(|| {
        let (posterior, out) =
            (given(posterior, "posterior")?, unsafe { Out::one(table, "table") }?);
        out.set(clues_table::handle(tables::age(&posterior.0, None)))
    })
}

/// The whole posterior, on `bins` frequencies. `probabilities[i * generations + g]` is the chance
/// that in generation g the frequency is nearest to `frequencies[i]`.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_posterior_get_matrix(
    posterior: Option<&clues_posterior>,
    frequencies: *mut f64,
    probabilities: *mut f64,
    bins: usize,
    generations: usize,
) -> clues_status {
    guard(|| {
        let frequencies = unsafe { Out::array(frequencies, bins, "frequencies") }?;
        let probabilities = unsafe {
            Out::array(probabilities, bins.saturating_mul(generations), "probabilities")
        }?;
        probabilities.fill(given(posterior, "posterior")?.0.matrix(bins)?)?;
        frequencies.fill(Posterior::bin_frequencies(bins))
    })
}
