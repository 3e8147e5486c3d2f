//! The set-up of one locus.

use std::ffi::c_void;

use libc::c_char;

use super::boundary::{
    Out, array, clues_progress, clues_status, file, given, guard, handle, option, string, watched,
};
use crate::api::{Infer, Onset, Options, Time};
use crate::error::require;
use crate::formats::{self, SampleOptions};
use crate::source::Site;
use crate::{
    Branch, Error, Event, EventKind, GeneTree, Locus, PresentFrequency, Result, Runtime, Sample,
    Setting, Sizes,
};

/// One locus: its model and its evidence.
pub struct clues_context {
    pub(super) job: Infer,
    pub(super) curve_points: usize,
    pub(super) runtime: Runtime,
    progress: (clues_progress, *mut c_void),
    /// Kept until the set-up changes, with its grids and its maximum.
    opened: Option<(Locus, Site)>,
}

impl clues_context {
    /// Runs a job on the locus, watched by the caller's callback if there is one.
    pub(super) fn run<T: Send>(
        &mut self,
        job: impl FnOnce(&Locus) -> Result<T> + Send,
    ) -> Result<T> {
        self.run_with(|_, locus, _| job(locus))
    }

    /// The same, for a job that needs the options and the site too.
    pub(super) fn run_with<T: Send>(
        &mut self,
        job: impl FnOnce(&Infer, &Locus, &Site) -> Result<T> + Send,
    ) -> Result<T> {
        let opened = self.opened.take().map_or_else(|| self.job.open(&self.runtime), Ok)?;
        let ((locus, site), options) = (&*self.opened.insert(opened), &self.job);
        // SAFETY: the caller vouched for the callback and its data when setting them.
        unsafe { watched(&self.runtime, self.progress, || job(options, locus, site)) }
    }

    pub(super) fn resize(&mut self, sizes: Sizes) {
        let model = &mut self.job.model;
        (model.n_haploid, model.n_diploid, model.coal, model.group) =
            (Some(sizes), None, None, None);
    }
}

/// Applies a setter, which must change nothing if it fails.
pub(super) fn set(
    context: Option<&mut clues_context>,
    change: impl FnOnce(&mut clues_context) -> Result<()>,
) -> clues_status {
    guard(|| {
        let context = given(context, "context")?;
        change(context)?;
        context.opened = None;
        Ok(())
    })
}

fn finite(value: f64, name: &'static str) -> Result<f64> {
    require!(value.is_finite(), name, "must be a finite number, not {value}");
    Ok(value)
}

/// Makes a context with one epoch, additive selection, an unknown present frequency
/// and one thread. It needs a size and some evidence.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_context_new(context: *mut *mut clues_context) -> clues_status {
    guard(|| {
        let (job, curve_points, runtime, opened) = Default::default();
        let progress = (None, std::ptr::null_mut());
        unsafe { Out::one(context, "context") }?.set(handle(clues_context {
            job,
            curve_points,
            runtime,
            progress,
            opened,
        }))
    })
}

#[unsafe(no_mangle)]
extern "C" fn clues_context_free(context: Option<Box<clues_context>>) {
    drop(context);
}

/// Sets any option of `clues infer` by name, such as "generation_time" or "cutoff".
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_context_set(
    context: Option<&mut clues_context>,
    name: *const c_char,
    value: *const c_char,
) -> clues_status {
    set(context, |context| {
        let (name, value) = unsafe { option(name, value) }?;
        context.job.set(name, value).map(drop)
    })
}

/// Sets the number of threads; 0 is one for each core. They live as long as the context.
#[unsafe(no_mangle)]
extern "C" fn clues_context_set_threads(
    context: Option<&mut clues_context>,
    threads: usize,
) -> clues_status {
    set(context, |context| Runtime::new(threads).map(|runtime| context.runtime = runtime))
}

/// Sets a constant haploid size: twice the number of diploids.
#[unsafe(no_mangle)]
extern "C" fn clues_context_set_size(
    context: Option<&mut clues_context>,
    n_haploid: f64,
) -> clues_status {
    set(context, |context| Sizes::constant(n_haploid).map(|sizes| context.resize(sizes)))
}

/// Sets the haploid size from each of `count` generations back. One of them must be 0.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_context_set_sizes(
    context: Option<&mut clues_context>,
    generations: *const f64,
    n_haploid: *const f64,
    count: usize,
) -> clues_status {
    set(context, |context| {
        let (starts, sizes) = unsafe {
            (array(generations, count, "generations")?, array(n_haploid, count, "n_haploid")?)
        };
        Sizes::new(starts.iter().copied().zip(sizes.iter().copied()))
            .map(|sizes| context.resize(sizes))
    })
}

/// Sets the derived allele's present frequency, strictly between 0 and 1.
#[unsafe(no_mangle)]
extern "C" fn clues_context_set_frequency(
    context: Option<&mut clues_context>,
    frequency: f64,
) -> clues_status {
    set(context, |context| {
        PresentFrequency::Known(frequency).validate().map(|f| context.job.frequency = f)
    })
}

/// Sets the present frequency as `derived` of `total` haplotypes. With 0 of 0 it is unknown again.
#[unsafe(no_mangle)]
extern "C" fn clues_context_set_frequency_count(
    context: Option<&mut clues_context>,
    derived: u64,
    total: u64,
) -> clues_status {
    let frequency = match (derived, total) {
        (0, 0) => PresentFrequency::Unknown,
        _ => PresentFrequency::Count { derived, total },
    };
    set(context, |context| frequency.validate().map(|f| context.job.frequency = f))
}

/// Leaves out evidence older than this. The default, which 0 restores, is the oldest sample's
/// age, and with trees at least 1000.
#[unsafe(no_mangle)]
extern "C" fn clues_context_set_cutoff(
    context: Option<&mut clues_context>,
    generations: f64,
) -> clues_status {
    set(context, |context| {
        finite(generations, "cutoff")
            .map(|g| context.job.model.cutoff = (g != 0.0).then_some(Time::Generations(g)))
    })
}

/// Splits time at `count` increasing generations, into `count + 1` epochs with an s each.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_context_set_breaks(
    context: Option<&mut clues_context>,
    breaks: *const f64,
    count: usize,
) -> clues_status {
    set(context, |context| {
        let breaks = unsafe { array(breaks, count, "breaks") }?;
        context.job.model.breaks = breaks
            .iter()
            .map(|&at| finite(at, "breaks").map(Time::Generations))
            .collect::<Result<_>>()?;
        Ok(())
    })
}

/// Sets h: genotypes have fitness 1, 1 + hs and 1 + s.
#[unsafe(no_mangle)]
extern "C" fn clues_context_set_dominance(
    context: Option<&mut clues_context>,
    h: f64,
) -> clues_status {
    set(context, |context| {
        finite(h, "dominance").map(|h| context.job.model.dominance = Setting::Fixed(h))
    })
}

/// Estimates h, from -1 to 2, until `clues_context_set_dominance` fixes it again. It becomes the
/// parameter after the epochs' s.
#[unsafe(no_mangle)]
extern "C" fn clues_context_fit_dominance(context: Option<&mut clues_context>) -> clues_status {
    set(context, |context| {
        context.job.model.dominance = Setting::Fitted;
        Ok(())
    })
}

/// There is no selection before this time, which lies in the oldest epoch. The default is INFINITY.
#[unsafe(no_mangle)]
extern "C" fn clues_context_set_onset(
    context: Option<&mut clues_context>,
    generations: f64,
) -> clues_status {
    set(context, |context| {
        require!(generations > 0.0, "onset", "must be above 0 generations, not {generations}");
        context.job.model.onset = Onset::At(Time::Generations(generations));
        Ok(())
    })
}

/// Estimates the onset, until `clues_context_set_onset` fixes it again. It becomes the last parameter.
#[unsafe(no_mangle)]
extern "C" fn clues_context_fit_onset(context: Option<&mut clues_context>) -> clues_status {
    set(context, |context| {
        context.job.model.onset = Onset::Fitted;
        Ok(())
    })
}

/// Makes `clues_estimate` also test against up to so many neutral data sets, such as 999; or none.
#[unsafe(no_mangle)]
extern "C" fn clues_context_set_simulations(
    context: Option<&mut clues_context>,
    count: usize,
    seed: u64,
) -> clues_status {
    set(context, |context| {
        (context.job.simulations, context.job.seed) = (count, Some(seed));
        Ok(())
    })
}

/// Sets a callback, or NULL, that is called as each inference starts and then twenty times a second.
/// Only simulations know their share; other work reports 0. The work is then on another thread.
#[unsafe(no_mangle)]
extern "C" fn clues_context_set_progress(
    context: Option<&mut clues_context>,
    progress: clues_progress,
    data: *mut c_void,
) -> clues_status {
    set(context, |context| {
        context.progress = (progress, data);
        Ok(())
    })
}

/// Sets the largest |s| that an estimate considers. Until it is set, the bound is 0.1, and widens
/// while the likelihood is clearly rising there.
#[unsafe(no_mangle)]
extern "C" fn clues_context_set_s_max(
    context: Option<&mut clues_context>,
    s_max: f64,
) -> clues_status {
    set(context, |context| {
        finite(s_max, "s_max").map(|s_max| context.job.model.s_max = Some(s_max))
    })
}

/// Adds a tree of modern leaves, from the times of its coalescences among derived lineages and
/// among ancestral ones, in any order. `join` is when the last derived lineage meets the rest,
/// or INFINITY if that is not known. Several trees are draws from a posterior under neutrality.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_context_add_tree(
    context: Option<&mut clues_context>,
    derived: *const f64,
    n_derived: usize,
    ancestral: *const f64,
    n_ancestral: usize,
    join: f64,
) -> clues_status {
    let none = std::ptr::null();
    unsafe {
        clues_context_add_dated_tree(
            context,
            derived,
            n_derived,
            ancestral,
            n_ancestral,
            join,
            none,
            0,
            none,
            0,
        )
    }
}

/// As `clues_context_add_tree`, with the ages of those leaves that are ancient.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_context_add_dated_tree(
    context: Option<&mut clues_context>,
    derived: *const f64,
    n_derived: usize,
    ancestral: *const f64,
    n_ancestral: usize,
    join: f64,
    derived_ages: *const f64,
    n_derived_ages: usize,
    ancestral_ages: *const f64,
    n_ancestral_ages: usize,
) -> clues_status {
    set(context, |context| {
        let joins = [join];
        // In the order of `EventKind::ALL`.
        let times = unsafe {
            [
                array(derived_ages, n_derived_ages, "derived_ages")?,
                array(ancestral_ages, n_ancestral_ages, "ancestral_ages")?,
                array(derived, n_derived, "derived")?,
                array(ancestral, n_ancestral, "ancestral")?,
                &joins[..usize::from(join != f64::INFINITY)],
            ]
        };
        let events = EventKind::ALL
            .into_iter()
            .zip(times)
            .flat_map(|(kind, times)| times.iter().map(move |&time| Event { time, kind }));
        GeneTree::new(events).map(|tree| context.job.site.evidence.trees.push(tree))
    })
}

/// Adds a tree whose times are unknown, and are integrated over under selection. Each of its nodes,
/// leaves included, has a parent (-1 for the root), and the branch above it has so many mutations over
/// a span of so many bases. The derived allele arose on the branch above the node that is `mutated`;
/// leave that mutation out of the count. `times` holds the leaves' ages, and for other nodes a guess
/// or 0; it may be NULL if every leaf is modern. `mutation_rate` is for each base and generation.
/// Several such trees are topologies drawn from a posterior under neutrality.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_context_add_topology(
    context: Option<&mut clues_context>,
    parents: *const i32,
    mutations: *const f64,
    spans: *const f64,
    times: *const f64,
    n_nodes: usize,
    mutated: usize,
    mutation_rate: f64,
) -> clues_status {
    set(context, |context| {
        let (parents, mutations, spans, times) = unsafe {
            (
                array(parents, n_nodes, "parents")?,
                array(mutations, n_nodes, "mutations")?,
                array(spans, n_nodes, "spans")?,
                array(times, if times.is_null() { 0 } else { n_nodes }, "times")?,
            )
        };
        let branch = |node: usize| Branch {
            parent: usize::try_from(parents[node]).ok(),
            time: times.get(node).copied().unwrap_or(0.0),
            mutations: mutations[node],
            span: spans[node],
        };
        let branches: Vec<Branch> = (0..n_nodes).map(branch).collect();
        let tree = GeneTree::undated(&branches, mutated, Some(mutation_rate));
        tree.map(|tree| context.job.site.evidence.trees.push(tree))
    })
}

/// Adds `count` ancient samples of ploidy 1 or 2. Each has an age, and `ploidy + 1` consecutive
/// likelihoods for 0, 1 (and 2) derived alleles. These are plain values on any scale, not logs.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_context_add_samples(
    context: Option<&mut clues_context>,
    ages: *const f64,
    likelihoods: *const f64,
    count: usize,
    ploidy: usize,
) -> clues_status {
    unsafe {
        clues_context_add_uncertain_samples(
            context,
            ages,
            std::ptr::null(),
            likelihoods,
            count,
            ploidy,
        )
    }
}

/// As `clues_context_add_samples`, with each age's standard deviation in generations, or NULL.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_context_add_uncertain_samples(
    context: Option<&mut clues_context>,
    ages: *const f64,
    age_sds: *const f64,
    likelihoods: *const f64,
    count: usize,
    ploidy: usize,
) -> clues_status {
    set(context, |context| {
        require!((1..=2).contains(&ploidy), "ploidy", "must be 1 or 2, not {ploidy}");
        let ages = unsafe { array(ages, count, "ages") }?;
        let sds = unsafe { array(age_sds, if age_sds.is_null() { 0 } else { count }, "age_sds") }?;
        let rows =
            unsafe { array(likelihoods, count * (ploidy + 1), "likelihoods") }?.chunks(ploidy + 1);
        let sample = |(i, (&age, row)): (usize, (&f64, &[f64]))| {
            Sample::new(age, row)
                .and_then(|sample| sample.with_age_sd(sds.get(i).copied().unwrap_or(0.0)))
                .map_err(|error| Error::Evidence(format!("sample {i}: {error}")))
        };
        let samples: Vec<_> =
            ages.iter().zip(rows).enumerate().map(sample).collect::<Result<_>>()?;
        context.job.site.evidence.samples.extend(samples);
        Ok(())
    })
}

/// Removes every tree and sample, and keeps the settings.
#[unsafe(no_mangle)]
extern "C" fn clues_context_clear_evidence(context: Option<&mut clues_context>) -> clues_status {
    set(context, |context| {
        context.job.site = Site::default();
        Ok(())
    })
}

/// Adds the trees in a CLUES2 times file.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_context_read_times(
    context: Option<&mut clues_context>,
    path: *const c_char,
) -> clues_status {
    set(context, |context| {
        formats::read_times(unsafe { file(path) }?, &context.runtime)
            .map(|trees| context.job.site.evidence.trees.extend(trees))
    })
}

/// Writes the context's trees as a CLUES2 times file, as `clues convert` does.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_context_write_times(
    context: Option<&clues_context>,
    path: *const c_char,
) -> clues_status {
    guard(|| {
        let job = &given(context, "context")?.job;
        let (trees, mut outputs) =
            (&job.site.evidence.trees, formats::Outputs::sparing(job.spared.clone()));
        formats::stage_times(&mut outputs, unsafe { file(path) }?.to_owned(), trees)?;
        Ok(outputs.commit()?)
    })
}

/// Adds the ancient samples in a file. Ages are years if `generation_time` is not 0.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_context_read_samples(
    context: Option<&mut clues_context>,
    path: *const c_char,
    generation_time: f64,
) -> clues_status {
    let options = SampleOptions {
        generation_time: (generation_time != 0.0).then_some(generation_time),
        ..SampleOptions::default()
    };
    set(context, |context| {
        formats::read_samples(unsafe { file(path) }?, options)
            .map(|samples| context.job.site.evidence.samples.extend(samples))
    })
}

/// Sets the sizes from a Relate .coal file. `group` may be NULL if the file has only one.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_context_read_coal(
    context: Option<&mut clues_context>,
    path: *const c_char,
    group: *const c_char,
) -> clues_status {
    set(context, |context| {
        let (path, group) = unsafe { (file(path)?, string(group, "group")?) };
        context.resize(formats::read_coal(path, group)?);
        context.job.spared.push(path.to_owned());
        Ok(())
    })
}
