//! Each locus's likelihood, over all the populations.

use std::collections::HashMap;

use ndarray::{Array2, Axis};

use super::chain::{Chain, Wanted};
use super::demography::{Demography, Unknown, Unknowns};
use super::emission::Data;
use super::model::{SeriesModel, Sharing, StartChoice};
use super::space::{Resolution, Space};
use super::start::Start;
use super::step::Stepper;
use super::tuning::{GENOME, MIGRATION_LOCI, START_LOCI};
use crate::error::require;
use crate::evidence::Count;
use crate::wright_fisher::angle;
use crate::{Accuracy, Error, Result, Runtime, Selection, Series, limits};

/// Count time series with their model, both checked.
pub struct Diffusion {
    pub(super) series: Series,
    pub(super) model: SeriesModel,
    pub(super) runtime: Runtime,
    pub(super) unknowns: Unknowns,
    /// The sets of populations that exchange migrants.
    pub(super) groups: Vec<Vec<usize>>,
    /// The loci that have data, in order along the genome.
    pub(super) order: Vec<usize>,
    pub(super) fits_start: bool,
    /// Whether the likelihood is conditioned on a locus varying in the sample.
    pub(super) conditioned: bool,
}

/// Everything about the likelihood but selection.
#[derive(Clone)]
pub(super) struct Setting {
    pub demography: Demography,
    pub resolutions: Vec<Resolution>,
    pub start: Start,
    pub conditioned: bool,
}

impl Diffusion {
    pub fn new(series: Series, model: SeriesModel, runtime: &Runtime) -> Result<Self> {
        let [first, last] = series.span();
        let order: Vec<usize> = series
            .genome_order()
            .into_iter()
            .filter(|&locus| series.totals(locus)[1] > 0.0)
            .collect();
        let is_followed = |a: &crate::Sampling| {
            series
                .samplings
                .iter()
                .any(|b| b.population == a.population && b.generation > a.generation)
        };
        if order.is_empty() || !series.samplings.iter().any(is_followed) {
            return Err(Error::Evidence("a time series needs a locus with counts, and a population sampled in two generations".into()));
        }
        if last.saturating_sub(first) > limits::GENERATIONS as i64 {
            return Err(Error::Limit(format!(
                "the samples span more than {} generations; are their times in years?",
                limits::GENERATIONS
            )));
        }
        for s in [model.bound(), -model.bound()] {
            model.check_selection("s_max", s)?;
        }
        let tracks = if model.selection == Sharing::Own { series.populations.len() } else { 1 };
        limits::afford(
            700 * tracks * order.len() + 16 * series.populations.len().pow(2),
            "this analysis",
        )?;
        model.check_use(series.populations.len())?;
        let unknowns = Unknowns::new(&series, &model)?;
        let fits_size = unknowns.free.iter().any(|unknown| matches!(unknown, Unknown::Size(_)));
        require!(
            order.len() >= MIGRATION_LOCI
                || !fits_size
                || unknowns.groups().iter().all(|group| group.len() == 1),
            "n_haploid",
            "with migration, sizes cannot be fitted to fewer than {MIGRATION_LOCI} loci; give them, or take the populations for replicates"
        );
        let fits_start =
            model.start.map_or(order.len() >= GENOME, |start| start == StartChoice::Fitted);
        // A few loci that do not vary, as when samples were dropped after filtering, do not show that the rest were unfiltered.
        let constant = order.iter().filter(|&&locus| !series.is_variable(locus)).count();
        let conditioned = fits_start && !series.has_uncertain() && constant * 100 <= order.len();
        Ok(Self {
            groups: unknowns.groups(),
            series,
            model,
            runtime: runtime.clone(),
            unknowns,
            order,
            fits_start,
            conditioned,
        })
    }

    pub fn series(&self) -> &Series {
        &self.series
    }

    /// A locus's log-likelihood at each point, which is an `s` for every population or one for each.
    /// Sizes and migration rates must all be given.
    pub fn log_likelihoods(&self, locus: usize, points: &[&[f64]]) -> Result<Vec<f64>> {
        let (setting, count) = (self.given_setting(locus)?, self.series.populations.len());
        let selection = |s: &&[f64]| {
            require!(
                s.len() == 1 || s.len() == count,
                "s",
                "needs one value, or one for each of the {count} populations"
            );
            s.iter().try_for_each(|&s| self.model.check_selection("s", s))?;
            Ok(s.iter().cycle().take(count).map(|&s| self.model.selection(s)).collect())
        };
        Ok(self
            .table(&setting, &[locus], &points.iter().map(selection).collect::<Result<Vec<_>>>()?)?
            .row(0)
            .to_vec())
    }

    pub(super) fn everyone(&self) -> Vec<usize> {
        (0..self.series.populations.len()).collect()
    }

    /// The sets of populations that share a selection coefficient.
    pub(super) fn tracks(&self) -> Vec<Vec<usize>> {
        self.everyone()
            .chunks(if self.model.selection == Sharing::Own { 1 } else { usize::MAX })
            .map(Vec::from)
            .collect()
    }

    /// `others`, with `selection` in these populations.
    pub(super) fn within(
        others: &[Selection],
        populations: &[usize],
        selection: Selection,
    ) -> Vec<Selection> {
        others
            .iter()
            .enumerate()
            .map(|(p, &other)| if populations.contains(&p) { selection } else { other })
            .collect()
    }

    pub(super) fn given_setting(&self, locus: usize) -> Result<Setting> {
        require!(
            locus < self.series.loci().len(),
            "locus",
            "there are only {}",
            self.series.loci().len()
        );
        require!(
            self.unknowns.free.is_empty(),
            "n_haploid",
            "one locus needs every size and migration rate to be given, or fitted first"
        );
        self.setting(self.unknowns.demography(&[]))
    }

    pub(super) fn setting(&self, demography: Demography) -> Result<Setting> {
        let resolutions = self
            .groups
            .iter()
            .map(|group| Resolution::new(&self.series, &demography, group, &[]))
            .collect::<Result<_>>()?;
        let start = match self.model.start {
            Some(StartChoice::Fixed(x)) => Start::Fixed(x),
            _ if self.fits_start => self.fit_start(&demography)?,
            _ => Start::Uniform,
        };
        Ok(Setting { demography, resolutions, start, conditioned: self.conditioned })
    }

    /// A row for each of `loci`, and a column for each selection, which has an entry for each population.
    pub(super) fn table(
        &self,
        setting: &Setting,
        loci: &[usize],
        selections: &[Vec<Selection>],
    ) -> Result<Array2<f64>> {
        self.partial_table(setting, loci, selections, Wanted::All)
    }

    /// As [`Diffusion::table`], but right only in the entries that are `wanted`.
    pub(super) fn partial_table(
        &self,
        setting: &Setting,
        loci: &[usize],
        selections: &[Vec<Selection>],
        wanted: Wanted,
    ) -> Result<Array2<f64>> {
        let batch = Batch::new(&self.series, loci, setting.conditioned);
        let needed;
        let wanted = match wanted {
            Wanted::These(entries) => {
                needed = batch.needed_for(entries);
                Wanted::These(&needed)
            }
            // Where one group's likelihood has fallen, the others' may rise.
            Wanted::Curve if self.groups.len() == 1 => Wanted::Curve,
            _ => Wanted::All,
        };
        let (mut sum, data) =
            (Array2::zeros((batch.rows.len(), selections.len())), batch.data(&self.series));
        for resolution in &setting.resolutions {
            let space = Space::new(
                &self.series,
                &setting.demography,
                resolution,
                &[],
                setting.start.fixed(),
            );
            sum += &self.chain(&space, &setting.demography)?.log_likelihoods(
                &data,
                selections,
                wanted,
                &[setting.start.weights(&space)],
            )?;
        }
        let own = sum.select(Axis(0), &batch.own);
        Ok(if setting.conditioned { own - batch.varying(&sum).mapv(f64::ln) } else { own })
    }

    pub(super) fn chain<'a>(
        &'a self,
        space: &'a Space,
        demography: &'a Demography,
    ) -> Result<Chain<'a>> {
        let held = space.shape.cells() * (160 * self.runtime.threads() + 100)
            + 100 * space.times.len() * space.shape.0.iter().sum::<usize>();
        limits::afford(held, "so many joint frequencies")?;
        Ok(Chain {
            series: &self.series,
            space,
            stepper: Stepper::new(space, demography, self.model.mutation, &self.runtime)?,
            runtime: &self.runtime,
            takes_shortcuts: self.model.accuracy == Accuracy::Default,
        })
    }

    /// About `count` loci, evenly along the genome. Those that the conditioning rules out are left out.
    pub(super) fn thinned(&self, count: usize) -> Vec<usize> {
        let all = self.order.iter().copied().step_by(self.order.len().div_ceil(count));
        all.filter(|&locus| !self.conditioned || self.series.is_variable(locus)).collect()
    }

    /// About `count` loci whose minor allele is common in the first samples, if there are enough.
    /// A choice by the first samples does not bias what the later ones say.
    pub(super) fn common(&self, among: &[usize], count: usize) -> Option<Vec<usize>> {
        let mut samplings: Vec<usize> = (0..self.series.samplings.len()).collect();
        samplings.sort_by_key(|&sampling| self.series.samplings[sampling].generation);
        let is_common = |&locus: &usize| {
            let (counts, mut sums) = (self.series.observed(locus), [0.0; 2]);
            for at_once in samplings.chunk_by(|&a, &b| {
                self.series.samplings[a].generation == self.series.samplings[b].generation
            }) {
                at_once
                    .iter()
                    .for_each(|&i| sums = [0, 1].map(|j| sums[j] + f64::from(counts[i][j])));
                if sums[1] >= 20.0 {
                    break;
                }
            }
            sums[0].min(sums[1] - sums[0]) >= 0.1 * sums[1]
        };
        let common: Vec<usize> = among.iter().copied().filter(is_common).collect();
        (common.len() >= GENOME)
            .then(|| common.iter().copied().step_by(common.len().div_ceil(count)).collect())
    }

    /// Under neutrality, with each population taken alone.
    fn fit_start(&self, demography: &Demography) -> Result<Start> {
        let (series, extent, isolated) =
            (&self.series, Start::extent(&self.series), demography.isolated());
        let (mut likelihoods, mut varying) = (Vec::new(), Vec::new());
        for population in 0..series.populations.len() {
            let varies_here = |&locus: &usize| {
                let here = || {
                    series
                        .counts(locus)
                        .iter()
                        .zip(&series.samplings)
                        .filter(|pair| pair.1.population == population)
                };
                !self.conditioned
                    || here().any(|(count, _)| count[0] > 0)
                        && here().any(|(count, _)| count[0] < count[1])
            };
            let loci: Vec<usize> = self
                .thinned(START_LOCI.div_ceil(series.populations.len()))
                .into_iter()
                .filter(varies_here)
                .collect();
            let (batch, resolution) = (
                Batch::new(series, &loci, self.conditioned),
                Resolution::new(series, &isolated, &[population], &[])?,
            );
            let space = Space::new(series, &isolated, &resolution, &[], None);
            let neutral = vec![self.model.selection(0.0); series.populations.len()];
            let table = self.chain(&space, &isolated)?.log_likelihoods(
                &batch.data(series),
                &[neutral],
                Wanted::All,
                &Start::components(&space, 0, extent),
            )?;
            likelihoods.push(table.select(Axis(0), &batch.own));
            varying.push(batch.varying(&table));
        }
        let stacked = |parts: &[Array2<f64>]| {
            ndarray::concatenate(Axis(0), &parts.iter().map(|part| part.view()).collect::<Vec<_>>())
                .expect("as many columns")
        };
        Ok(Start::fit(
            series,
            extent,
            &stacked(&likelihoods),
            self.conditioned.then(|| stacked(&varying)).as_ref(),
        ))
    }
}

/// The different rows of counts that some loci need, in an order that puts like beside like.
struct Batch {
    /// Each with the locus whose uncertain samples go with it, if any.
    rows: Vec<(Vec<Count>, Option<usize>)>,
    own: Vec<usize>,
    /// For each locus, the rows of its totals with no copy, and with nothing but copies.
    constant: Vec<[usize; 2]>,
}

impl Batch {
    fn new(series: &Series, loci: &[usize], conditioned: bool) -> Self {
        let mut numbers: HashMap<(Vec<Count>, Option<usize>), usize> = HashMap::new();
        let mut number = |counts: Vec<Count>, uncertain: Option<usize>| {
            let next = numbers.len();
            *numbers.entry((counts, uncertain)).or_insert(next)
        };
        let own: Vec<usize> = loci
            .iter()
            .map(|&locus| {
                number(
                    series.counts(locus).to_vec(),
                    series.uncertain(locus).first().map(|_| locus),
                )
            })
            .collect();
        let mut constant_rows = |&locus: &usize| {
            [0, 1].map(|all| {
                number(
                    series.counts(locus).iter().map(|count| [all * count[1], count[1]]).collect(),
                    None,
                )
            })
        };
        let constant: Vec<[usize; 2]> =
            loci.iter().filter(|_| conditioned).map(&mut constant_rows).collect();

        let mut rows: Vec<_> = numbers.into_iter().collect();
        rows.sort_by_cached_key(|((counts, _), number)| (morton_key(series, counts), *number));
        let mut place = vec![0; rows.len()];
        rows.iter().enumerate().for_each(|(i, row)| place[row.1] = i);
        Self {
            own: own.into_iter().map(|row| place[row]).collect(),
            constant: constant.into_iter().map(|rows| rows.map(|row| place[row])).collect(),
            rows: rows.into_iter().map(|row| row.0).collect(),
        }
    }

    fn data<'a>(&'a self, series: &'a Series) -> Vec<Data<'a>> {
        self.rows
            .iter()
            .map(|(counts, locus)| Data {
                counts,
                uncertain: locus.map_or(&[], |locus| series.uncertain(locus)),
            })
            .collect()
    }

    /// Which of the rows' entries these of the loci's need.
    fn needed_for(&self, wanted: &Array2<bool>) -> Array2<bool> {
        let mut needed = Array2::default((self.rows.len(), wanted.ncols()));
        for ((locus, column), _) in wanted.indexed_iter().filter(|entry| *entry.1) {
            let rows = self.constant.get(locus).into_iter().flatten().chain([&self.own[locus]]);
            rows.for_each(|&row| needed[[row, column]] = true);
        }
        needed
    }

    /// Each locus's chance of varying in the sample, from the rows' log-likelihoods.
    fn varying(&self, table: &Array2<f64>) -> Array2<f64> {
        let chance = |(locus, column): (usize, usize)| {
            1.0 - self.constant[locus].iter().map(|&row| table[[row, column]].exp()).sum::<f64>()
        };
        Array2::from_shape_fn((self.constant.len(), table.ncols()), chance)
            .mapv(|chance| chance.max(1e-6))
    }
}

/// A key that is close for loci whose frequencies are, early and late in each population: their bits, interleaved.
fn morton_key(series: &Series, counts: &[Count]) -> u64 {
    let (mut sums, middle) = ([[0.5, 1.0]; 6], series.span().iter().sum::<i64>() / 2);
    for (count, sampling) in counts.iter().zip(&series.samplings) {
        let sum =
            &mut sums[sampling.population % 3 + 3 * usize::from(sampling.generation > middle)];
        *sum = [sum[0] + f64::from(count[0]), sum[1] + f64::from(count[1])];
    }
    let levels = sums.map(|[copies, total]| (angle(copies / total) * 81.0) as u64);
    (0..8)
        .rev()
        .flat_map(|bit| levels.map(|level| level >> bit & 1))
        .fold(0, |key, bit| key << 1 | bit)
}
