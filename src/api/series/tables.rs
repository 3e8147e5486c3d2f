//! An analysis as tables.

use std::f64::consts::LN_10;

use crate::formats::Frame;
use crate::series::{Analysis, Estimate, LocusFit, Parameter, Region, Track, TrajectoryPoint};
use crate::{Series, Variant};

pub fn of_analysis(series: &Series, analysis: &Analysis) -> Vec<(&'static str, Frame)> {
    vec![
        ("loci", loci(series, analysis)),
        ("regions", regions(series, analysis)),
        ("parameters", parameters(&analysis.parameters)),
        ("draws", draws(&analysis.parameters)),
    ]
}

fn population<'a>(series: &'a Series, track: &Track) -> &'a str {
    track.population.map_or("", |population| &series.populations[population])
}

fn loci(series: &Series, analysis: &Analysis) -> Frame {
    let order = series.genome_order();
    let mut rows: Vec<(&Variant, &Track, Option<&LocusFit>)> = Vec::new();
    for track in &analysis.tracks {
        let mut fits = track.loci.iter().peekable();
        rows.extend(
            order.iter().map(|&locus| {
                (&series.loci()[locus], track, fits.next_if(|fit| fit.locus == locus))
            }),
        );
    }
    let fitted = |value: &dyn Fn(&LocusFit) -> Option<f64>| {
        rows.iter().map(|row| row.2.and_then(value)).collect::<Vec<_>>()
    };
    let estimated =
        |value: fn(&Estimate) -> Option<f64>| fitted(&|fit| fit.estimate.as_ref().and_then(value));
    let status =
        |fit: &LocusFit| fit.estimate.map_or("monomorphic", |estimate| estimate.status.as_str());
    let mut frame = Frame::default();
    frame
        .texts("chrom", rows.iter().map(|row| &row.0.chrom[..]))
        .exact("pos", rows.iter().map(|row| row.0.position));
    frame
        .numbers("s", estimated(|e| Some(e.s)))
        .numbers("se", estimated(|e| e.se))
        .numbers("log_lr", estimated(|e| Some(e.log_lr)));
    frame
        .probabilities("p_value", estimated(|e| Some(e.log_p / LN_10)))
        .numbers("log_lik_neutral", fitted(&|fit| Some(fit.log_lik_neutral)));
    frame.texts("status", rows.iter().map(|row| row.2.map_or("no_data", status)));
    frame
        .texts("id", rows.iter().map(|row| &row.0.id[..]))
        .texts("allele", rows.iter().map(|row| &row.0.allele[..]));
    frame.texts("population", rows.iter().map(|row| population(series, row.1)));
    frame
        .numbers("lower", estimated(|e| Some(e.interval.lower)))
        .numbers("upper", estimated(|e| Some(e.interval.upper)));
    frame
        .numbers("log10_p", estimated(|e| Some(e.log_p / LN_10)))
        .numbers("weight", fitted(&|fit| Some(fit.weight)));
    frame.numbers(
        "p_selected",
        fitted(&|fit| Some(f64::from(fit.posterior[1..].iter().sum::<f32>()).min(1.0))),
    );
    frame.numbers(
        "viterbi_abs_s",
        fitted(&|fit| Some(analysis.strengths[usize::from(fit.viterbi.unsigned_abs())])),
    );
    for (state, strength) in analysis.strengths.iter().enumerate() {
        let name =
            format!("posterior_{}", format!("{strength:.2e}").parse::<f64>().unwrap_or(*strength));
        frame.numbers(&name, fitted(&|fit| Some(fit.posterior[state].into())));
    }
    frame
}

fn regions(series: &Series, analysis: &Analysis) -> Frame {
    let rows = analysis.regions();
    let variants = |locus: fn(&Region) -> usize| {
        rows.iter().map(move |(track, region)| &series.loci()[track.loci[locus(region)].locus])
    };
    let leads = || variants(|region| region.lead);
    let estimates = || rows.iter().map(|(track, region)| track.loci[region.lead].estimate);
    let mut frame = Frame::default();
    frame
        .texts("chrom", leads().map(|lead| &lead.chrom[..]))
        .exact("start", variants(|region| region.loci.start).map(|locus| locus.position));
    frame
        .exact("end", variants(|region| region.loci.end - 1).map(|locus| locus.position))
        .exact("lead_pos", leads().map(|lead| lead.position));
    frame
        .numbers("s", estimates().map(|e| Some(e?.s)))
        .numbers("score", rows.iter().map(|row| Some(row.1.score)))
        .numbers("q_value", rows.iter().map(|row| Some(row.1.q_value)));
    frame
        .texts("lead_id", leads().map(|lead| &lead.id[..]))
        .texts("allele", leads().map(|lead| &lead.allele[..]));
    frame
        .numbers("se", estimates().map(|e| e?.se))
        .numbers("log_lr", estimates().map(|e| Some(e?.log_lr)));
    frame
        .exact("loci", rows.iter().map(|row| row.1.loci.len() as f64))
        .texts("population", rows.iter().map(|row| population(series, row.0)));
    frame
}

fn parameters(parameters: &[Parameter]) -> Frame {
    let each = |value: fn(&Parameter) -> Option<f64>| parameters.iter().map(value);
    let mut frame = Frame::default();
    frame
        .texts("parameter", parameters.iter().map(|parameter| &parameter.name[..]))
        .numbers("estimate", each(|p| Some(p.estimate)));
    frame
        .numbers("lower", each(|p| Some(p.interval?.lower)))
        .numbers("upper", each(|p| Some(p.interval?.upper)));
    frame.numbers("median", each(|p| p.posterior_quantile(0.5)));
    frame
        .numbers("r_hat", each(|p| Some(p.diagnostics()?.0)))
        .numbers("effective_draws", each(|p| Some(p.diagnostics()?.1.round())));
    frame
}

fn draws(parameters: &[Parameter]) -> Frame {
    let sampled = || parameters.iter().filter(|parameter| !parameter.draws.is_empty());
    let chains = sampled().next().map_or(&[][..], |first| &first.draws);
    let (count, length) = (chains.len(), chains.first().map_or(0, Vec::len));
    let mut frame = Frame::default();
    frame
        .exact("chain", (0..count * length).map(|row| (row / length + 1) as f64))
        .exact("draw", (0..count * length).map(|row| (row % length + 1) as f64));
    for parameter in sampled() {
        frame.numbers(&parameter.name, parameter.draws.iter().flatten().map(|&draw| Some(draw)));
    }
    frame
}

/// A locus's trajectory, with the counts of the samples that were taken at each point.
pub fn trajectory(series: &Series, locus: usize, points: &[TrajectoryPoint]) -> Frame {
    let (counts, each) = (series.observed(locus), |value: fn(&TrajectoryPoint) -> f64| {
        points.iter().map(move |point| Some(value(point)))
    });
    let seen = |point: &TrajectoryPoint, which: usize| {
        let here = series.samplings.iter().zip(&counts).filter(|(sampling, _)| {
            (sampling.population, sampling.generation) == (point.population, point.generation)
        });
        here.map(|(_, count)| f64::from(count[which])).sum::<f64>()
    };
    let mut frame = Frame::default();
    frame
        .texts("population", points.iter().map(|point| &series.populations[point.population][..]))
        .exact("generation", points.iter().map(|point| point.generation as f64));
    frame
        .numbers("mean", each(|p| p.mean))
        .numbers("median", each(|p| p.median))
        .numbers("lower", each(|p| p.band.lower))
        .numbers("upper", each(|p| p.band.upper));
    frame
        .exact("count", points.iter().map(|point| seen(point, 0)))
        .exact("total", points.iter().map(|point| seen(point, 1)));
    frame
}
