//! Simulated data, as tables and files.

use std::io::{self, Write};

use super::Frame;
use super::tables::generations;
use crate::simulate::Simulated;
use crate::{Error, Result, Series};

/// A simulation's `trajectory`, `trees`, `samples`, `counts` or `truth`.
pub fn simulated_table(name: &str, simulated: &Simulated) -> Result<Frame> {
    let Simulated { evidence, series, trajectory, .. } = simulated;
    let mut frame = Frame::default();
    let counts = || {
        (0..series.loci().len())
            .flat_map(|locus| (0..series.samplings.len()).map(move |i| (locus, i)))
    };
    match name {
        "trajectory" => {
            frame = generations(trajectory.len());
            frame.exact("frequency", trajectory.iter().copied());
        }
        "trees" => {
            let events = || evidence.trees.iter().flat_map(|tree| tree.events());
            frame.texts("event", events().map(|event| event.kind.as_str()));
            frame.exact("time", events().map(|event| event.time));
        }
        "samples" => {
            frame.exact("generation", evidence.samples.iter().map(|sample| sample.age()));
            for (i, name) in ["l0", "l1", "l2"].into_iter().enumerate() {
                let likelihoods = evidence.samples.iter().map(|sample| sample.likelihoods().get(i));
                frame.exact(name, likelihoods.map(|l| l.copied().unwrap_or(f64::NAN)));
            }
            frame.exact("age_sd", evidence.samples.iter().map(|sample| sample.age_sd()));
            frame.exact("true_generation", simulated.true_ages.iter().copied());
        }
        "counts" => {
            frame.texts("chrom", counts().map(|(locus, _)| &series.loci()[locus].chrom[..]));
            frame.exact("pos", counts().map(|(locus, _)| series.loci()[locus].position));
            frame.texts(
                "population",
                counts().map(|(_, i)| &series.populations[series.samplings[i].population][..]),
            );
            frame.exact("generation", counts().map(|(_, i)| series.samplings[i].generation as f64));
            for (which, name) in ["count", "total"].into_iter().enumerate() {
                frame.exact(name, counts().map(|(locus, i)| series.counts(locus)[i][which].into()));
            }
            frame.exact(
                "true_frequency",
                counts().map(|(locus, i)| simulated.frequencies[locus][i]),
            );
        }
        "truth" => match &simulated.model {
            Some(model) => {
                frame.exact("start", [0.0].into_iter().chain(model.breaks.iter().copied()));
                frame.exact("end", model.breaks.iter().copied().chain(model.cutoff));
                frame.exact("s", simulated.s[0].iter().copied());
            }
            None => {
                let rows = || {
                    series
                        .loci()
                        .iter()
                        .flat_map(|locus| series.populations.iter().map(move |name| (locus, name)))
                };
                frame
                    .texts("chrom", rows().map(|row| &row.0.chrom[..]))
                    .exact("pos", rows().map(|row| row.0.position));
                frame
                    .texts("population", rows().map(|row| &row.1[..]))
                    .exact("s", simulated.s.iter().flatten().copied());
            }
        },
        _ => {
            let problem =
                format!("must be trajectory, trees, samples, counts or truth, not {name:?}");
            return Err(Error::argument("table", problem));
        }
    }
    Ok(frame)
}

fn sample_names(series: &Series) -> impl Iterator<Item = String> {
    series.samplings.iter().map(|sampling| {
        format!("{}_{}", series.populations[sampling.population], sampling.generation)
    })
}

/// SweepLink's counts.
pub fn write_counts(out: &mut dyn Write, series: &Series) -> io::Result<()> {
    writeln!(out, "-\t-\t{}", sample_names(series).collect::<Vec<_>>().join("\t"))?;
    for (i, locus) in series.loci().iter().enumerate() {
        write!(out, "{}\t{}", locus.chrom, locus.position)?;
        series.counts(i).iter().try_for_each(|[count, total]| write!(out, "\t{count}/{total}"))?;
        writeln!(out)?;
    }
    Ok(())
}

/// SweepLink's meta, with any pools' sizes.
pub fn write_meta(out: &mut dyn Write, series: &Series) -> io::Result<()> {
    sample_names(series).zip(&series.samplings).try_for_each(|(name, sampling)| {
        let pool = sampling.pool.map_or(String::new(), |pool| format!("\t{pool}"));
        writeln!(
            out,
            "{name}\t{}\t{}{pool}",
            sampling.generation, series.populations[sampling.population]
        )
    })
}
