//! An analysis in words.

use super::{Analysis, Diffusion, Region, Track};
use crate::stats::significant;

const SHOWN: usize = 10;

impl Diffusion {
    pub fn summary(&self, analysis: &Analysis) -> String {
        let (series, [first, last]) = (&self.series, self.series.span());
        let (loci, populations) = (series.loci().len(), series.populations.len());
        let mut lines = vec![format!(
            "Hidden diffusion of {loci} loci in {populations} population(s), over {} generations\n",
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
                let [s, lower, upper, p] = [
                    estimate.s,
                    estimate.interval.lower,
                    estimate.interval.upper,
                    estimate.log_p.exp(),
                ]
                .map(significant);
                lines.push(format!(
                    "  {}: s = {s} (95% interval {lower} to {upper}), p = {p}",
                    series.loci()[fit.locus]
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
                "  {} to {}{place}, led by {lead}: s = {s}{allele}, q = {}",
                start.position,
                end.position,
                significant(region.q_value)
            ));
        }
        lines.extend(
            (regions.len() > SHOWN).then(|| format!("  and {} more", regions.len() - SHOWN)),
        );
        lines.push(format!("\nclues {}, {}", crate::VERSION, crate::simd()));
        lines.extend(analysis.notes.iter().map(|note| format!("Note: {note}")));
        lines.join("\n") + "\n"
    }
}
