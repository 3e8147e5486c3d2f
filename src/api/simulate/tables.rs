//! Simulated data, as tables.

use crate::api::infer::tables::generations;
use crate::formats::Frame;
use crate::simulate::Simulated;

pub fn of_simulation(simulated: &Simulated) -> Vec<(&'static str, Frame)> {
    let data = [
        ("trees", trees(simulated)),
        ("samples", samples(simulated)),
        ("counts", counts(simulated)),
    ];
    data.into_iter().chain(of_truth(simulated)).collect()
}

pub fn of_truth(simulated: &Simulated) -> Vec<(&'static str, Frame)> {
    let mut trajectory = generations(simulated.trajectory.len());
    trajectory.exact("frequency", simulated.trajectory.iter().copied());
    vec![("trajectory", trajectory), ("truth", truth(simulated))]
}

fn trees(Simulated { evidence, .. }: &Simulated) -> Frame {
    let (events, mut frame) =
        (|| evidence.trees.iter().flat_map(|tree| tree.events()), Frame::default());
    frame.texts("event", events().map(|event| event.kind.as_str()));
    frame.exact("time", events().map(|event| event.time));
    frame
}

fn samples(Simulated { evidence, true_ages, .. }: &Simulated) -> Frame {
    let mut frame = Frame::default();
    frame.exact("generation", evidence.samples.iter().map(|sample| sample.age()));
    for (i, name) in ["l0", "l1", "l2"].into_iter().enumerate() {
        let likelihoods = evidence.samples.iter().map(|sample| sample.likelihoods().get(i));
        frame.exact(name, likelihoods.map(|l| l.copied().unwrap_or(f64::NAN)));
    }
    frame.exact("age_sd", evidence.samples.iter().map(|sample| sample.age_sd()));
    frame.exact("true_generation", true_ages.iter().copied());
    frame
}

fn counts(Simulated { series, frequencies, .. }: &Simulated) -> Frame {
    let rows = || {
        (0..series.loci().len())
            .flat_map(|locus| (0..series.samplings.len()).map(move |i| (locus, i)))
    };
    let mut frame = Frame::default();
    frame.texts("chrom", rows().map(|(locus, _)| &series.loci()[locus].chrom[..]));
    frame.exact("pos", rows().map(|(locus, _)| series.loci()[locus].position));
    frame.texts(
        "population",
        rows().map(|(_, i)| &series.populations[series.samplings[i].population][..]),
    );
    frame.exact("generation", rows().map(|(_, i)| series.samplings[i].generation as f64));
    for (which, name) in ["count", "total"].into_iter().enumerate() {
        frame.exact(name, rows().map(|(locus, i)| series.counts(locus)[i][which].into()));
    }
    frame.exact("true_frequency", rows().map(|(locus, i)| frequencies[locus][i]));
    frame
}

fn truth(Simulated { model, series, s, .. }: &Simulated) -> Frame {
    let mut frame = Frame::default();
    if let Some(model) = model {
        frame.exact("start", [0.0].into_iter().chain(model.breaks.iter().copied()));
        frame.exact("end", model.breaks.iter().copied().chain(model.cutoff));
    } else {
        let rows = || {
            series
                .loci()
                .iter()
                .flat_map(|locus| series.populations.iter().map(move |name| (locus, name)))
        };
        frame.texts("chrom", rows().map(|row| &row.0.chrom[..]));
        frame.exact("pos", rows().map(|row| row.0.position));
        frame.texts("population", rows().map(|row| &row.1[..]));
    }
    frame.exact("s", s.iter().flatten().copied());
    frame
}
