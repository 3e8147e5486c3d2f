//! An analysis in words.

use std::collections::BTreeMap;

use super::analysis::Analysis;
use super::likelihood::Diffusion;
use super::regions::Region;
use super::track::Track;
use super::tuning::POOLED;
use crate::Status;
use crate::wording::{SHOWN, course, p_value, significant};

impl Diffusion {
    pub fn summary(&self, analysis: &Analysis) -> String {
        let (series, [first, last]) = (&self.series, self.series.span());
        let (loci, populations) = (series.loci().len(), series.populations.len());
        let mut lines = vec![format!(
            "Hidden diffusion of {loci} loci in {populations} population(s), over {} generations: from generation {first} forward to {last}\n",
            last - first
        )];
        for parameter in &analysis.parameters {
            let interval = parameter.interval.map_or("given".into(), |i| {
                format!("95% interval {} to {}", significant(i.lower), significant(i.upper))
            });
            lines.push(format!(
                "  {} = {} ({interval})",
                parameter.name,
                significant(parameter.estimate)
            ));
        }
        let place = |track: &Track| {
            track.population.map_or(String::new(), |population| {
                format!(" in {}", series.populations[population])
            })
        };
        for track in analysis.tracks.iter().filter(|_| loci <= SHOWN) {
            lines.push(format!("\nEach locus alone{}", place(track)));
            for (fit, estimate) in track.loci.iter().filter_map(|fit| Some((fit, fit.estimate?))) {
                let [s, lower, upper] =
                    [estimate.s, estimate.interval.lower, estimate.interval.upper].map(significant);
                lines.push(format!(
                    "  {}: s = {s} (95% interval {lower} to {upper}), p = {}{}{}",
                    series.loci()[fit.locus],
                    p_value(estimate.log_p),
                    if estimate.status == Status::Ok {
                        String::new()
                    } else {
                        format!(", {}", estimate.status.as_str())
                    },
                    self.course(track, fit.locus)
                ));
            }
        }
        let mut regions = analysis.regions();
        let candidates = regions.len();
        regions.retain(|(_, region)| region.q_value <= Region::CALL);
        lines.push(format!(
            "\n{} call(s) at q <= {}, among {candidates} candidate region(s)",
            regions.len(),
            Region::CALL
        ));
        for (track, region) in regions.iter().take(SHOWN) {
            let [start, end, lead] = [region.loci.start, region.loci.end - 1, region.lead]
                .map(|i| &series.loci()[track.loci[i].locus]);
            let s = track.loci[region.lead]
                .estimate
                .map_or("unknown".into(), |estimate| significant(estimate.s));
            let allele =
                lead.named_allele().map_or(String::new(), |allele| format!(" for allele {allele}"));
            let place = place(track);
            lines.push(format!(
                "  {} to {}{place}, led by {lead}: s = {s}{allele}, q = {}{}",
                start.position,
                end.position,
                significant(region.q_value),
                self.course(track, track.loci[region.lead].locus)
            ));
        }
        lines.extend(
            (regions.len() > SHOWN).then(|| format!("  and {} more", regions.len() - SHOWN)),
        );
        lines.push(format!("\nclues {}, {}", crate::VERSION, crate::simd()));
        lines.extend(analysis.notes.iter().map(|note| format!("Note: {note}")));
        lines.join("\n") + "\n"
    }

    /// A line on how a locus's allele went, from a track's first samples to its last.
    fn course(&self, track: &Track, locus: usize) -> String {
        let mut counts: BTreeMap<i64, [f64; 2]> = BTreeMap::new();
        for (sampling, [count, total]) in
            self.series.samplings.iter().zip(self.series.observed(locus))
        {
            if total > 0 && track.population.is_none_or(|own| own == sampling.population) {
                let sum = counts.entry(sampling.generation).or_default();
                *sum = [sum[0] + f64::from(count), sum[1] + f64::from(total)];
            }
        }
        // Lone ancient genotypes are pooled, until the frequency means something.
        let end = |counts: &mut dyn Iterator<Item = (&i64, &[f64; 2])>| {
            let (mut sum, mut times) = ([0.0; 2], Vec::new());
            for (&time, [count, total]) in counts {
                sum = [sum[0] + count, sum[1] + total];
                times.push(time);
                if sum[1] >= POOLED {
                    break;
                }
            }
            let when = match [times.iter().min()?, times.iter().max()?] {
                [first, last] if first == last => format!("generation {first}"),
                [first, last] => format!("generations {first} to {last}"),
            };
            Some((sum[0] / sum[1], when))
        };
        let half = counts.len() / 2;
        let ends = end(&mut counts.iter().take(half)).zip(end(&mut counts.iter().rev().take(half)));
        ends.map_or(String::new(), |ends| {
            format!("\n    in the samples, the allele {}", course(&<[_; 2]>::from(ends)))
        })
    }
}
