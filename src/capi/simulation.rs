//! Simulated data.

use libc::c_char;

use super::boundary::{Out, clues_status, given, guard, handle, option};
use super::context::{self, clues_context};
use super::series::{self, clues_series};
use super::table::clues_table;
use crate::api::simulate::report;
use crate::api::{Options, Simulate, Time};
use crate::error::require;
use crate::simulate::Simulated;
use crate::source::Site;
use crate::{Error, Result, Runtime};

/// A model and a design and, once it has run, the data from them.
#[derive(Default)]
pub struct clues_simulation {
    options: Simulate,
    simulated: Option<Simulated>,
}

fn data(simulation: Option<&clues_simulation>) -> Result<&Simulated> {
    let simulated = given(simulation, "simulation")?.simulated.as_ref();
    simulated.ok_or_else(|| Error::argument("simulation", "has no data: call clues_simulate first"))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clues_simulation_new(simulation: *mut *mut clues_simulation) -> clues_status {
    guard(|| {
        unsafe { Out::one(simulation, "simulation") }?.set(handle(clues_simulation::default()))
    })
}

#[unsafe(no_mangle)]
extern "C" fn clues_simulation_free(simulation: Option<Box<clues_simulation>>) {
    drop(simulation);
}

/// Sets an option by name, such as "n_haploid", "s", "frequency", "cutoff", "leaves" or "times".
/// The manual's page on simulation lists them.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_simulation_set(
    simulation: Option<&mut clues_simulation>,
    name: *const c_char,
    value: *const c_char,
) -> clues_status {
    guard(|| {
        let (name, value) = unsafe { option(name, value) }?;
        if ["out", "seed"].contains(&name) {
            Err(Error::argument("option", format!("{name:?} is for a job")))?;
        }
        given(simulation, "simulation")?.options.set(name, value)?;
        Ok(())
    })
}

/// Makes new data, in place of any from before. The same seed gives the same data.
#[unsafe(no_mangle)]
extern "C" fn clues_simulate(simulation: Option<&mut clues_simulation>, seed: u64) -> clues_status {
    guard(|| {
        let simulation = given(simulation, "simulation")?;
        simulation.simulated = Some(simulation.options.simulate(seed, &Runtime::default())?);
        Ok(())
    })
}

/// Makes one of the data's tables: "trajectory", "trees", "samples", "counts" or "truth".
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_simulation_get_table(
    simulation: Option<&clues_simulation>,
    name: *const c_char,
    table: *mut *mut clues_table,
) -> clues_status {
    guard(|| unsafe { clues_table::of(&report(data(simulation)?), name, table) })
}

/// Replaces the context's evidence, sizes and cutoff with a simulated locus's. The true present
/// frequency is not among what a study observes: set it if yours would know it.
#[unsafe(no_mangle)]
extern "C" fn clues_context_use_simulation(
    context: Option<&mut clues_context>,
    simulation: Option<&clues_simulation>,
) -> clues_status {
    context::set(context, |context| {
        let Simulated { model: Some(model), evidence, .. } = data(simulation)? else {
            return Err(Error::argument("simulation", "is of a time series, not of one locus"));
        };
        context.job.site = Site { evidence: evidence.clone(), ..Site::default() };
        context.resize(model.sizes.clone());
        context.job.model.cutoff = model.cutoff.map(Time::Generations);
        Ok(())
    })
}

/// Replaces the analysis's samples and loci with a simulated time series's.
#[unsafe(no_mangle)]
extern "C" fn clues_series_use_simulation(
    series: Option<&mut clues_series>,
    simulation: Option<&clues_simulation>,
) -> clues_status {
    series::set(series, |series| {
        let simulated = data(simulation)?;
        require!(simulated.model.is_none(), "simulation", "is of one locus, not of a time series");
        series.job.series = simulated.series.clone();
        Ok(())
    })
}
