//! Each locus's changes in frequency, split into a trend and the rest.
//!
//! Under neutrality a locus's standardised innovations are independent and standard normal, and two
//! loci's correlate as their alleles do, in every generation alike. Selection adds to one direction
//! only, the trend. The other directions, the residuals, thus show how the loci are linked.

use super::demography::Demography;
use super::tuning::{BINS, CLASSES, DISTINCT, DUPLICATE, LIKE_SIZE, NEIGHBOURS, SHORTFALL};
use crate::wright_fisher::angle;
use crate::{Result, Runtime, Series};

/// Which samplings are pooled, for some populations.
pub struct Bins {
    /// Each bin's population, mean generation and samplings, in order of time within a population.
    bins: Vec<(usize, f64, Vec<usize>)>,
}

impl Bins {
    pub fn new(series: &Series, populations: &[usize]) -> Self {
        let some_loci = (0..series.loci().len()).step_by(series.loci().len() / 500 + 1);
        let mut alleles = vec![1e-9; series.samplings.len()];
        some_loci.for_each(|locus| {
            alleles
                .iter_mut()
                .zip(series.observed(locus))
                .for_each(|(sum, count)| *sum += f64::from(count[1]))
        });
        let mut bins = Vec::new();
        for &population in populations {
            let generation = |&sampling: &usize| series.samplings[sampling].generation;
            let mut own: Vec<usize> = (0..alleles.len())
                .filter(|&i| series.samplings[i].population == population)
                .collect();
            own.sort_by_key(generation);
            let weight = |samplings: &[usize]| samplings.iter().map(|&i| alleles[i]).sum::<f64>();
            let mut pools: Vec<Vec<usize>> =
                own.chunk_by(|a, b| generation(a) == generation(b)).map(Vec::from).collect();
            while pools.len() > BINS {
                // Pooling light neighbours that are close in time loses least.
                let loss = |i: usize| {
                    (weight(&pools[i]) + weight(&pools[i + 1]))
                        * (generation(&pools[i + 1][pools[i + 1].len() - 1])
                            - generation(&pools[i][0])) as f64
                };
                let first =
                    (0..pools.len() - 1).min_by(|&a, &b| loss(a).total_cmp(&loss(b))).unwrap_or(0);
                let second = pools.remove(first + 1);
                pools[first].extend(second);
            }
            bins.extend(pools.into_iter().map(|pool| {
                (
                    population,
                    pool.iter().map(|i| generation(i) as f64 * alleles[*i]).sum::<f64>()
                        / weight(&pool),
                    pool,
                )
            }));
        }
        Self { bins }
    }

    /// For each bin that has data: its index, its frequency as an angle, and that angle's sampling variance.
    fn angles(&self, series: &Series, locus: usize) -> Vec<(usize, f64, f64)> {
        let counts = series.observed(locus);
        let angle = |(i, (_, _, samplings)): (usize, &(usize, f64, Vec<usize>))| {
            let sum = |value: &dyn Fn(usize) -> f64| {
                samplings.iter().map(|&sampling| value(sampling)).sum::<f64>()
            };
            let (copies, total) = (sum(&|j| counts[j][0].into()), sum(&|j| counts[j][1].into()));
            let pooled =
                sum(&|j| series.samplings[j].pool.map_or(f64::INFINITY, |pool| pool as f64));
            (total > 0.0).then(|| {
                (
                    i,
                    angle((copies + 0.375) / (total + 0.75)),
                    (total + 0.5).recip() + pooled.recip(),
                )
            })
        };
        self.bins.iter().enumerate().filter_map(angle).collect()
    }

    /// A rough size, from the median change between the first and the last third of the bins.
    pub fn rough_size(&self, series: &Series, loci: &[usize]) -> f64 {
        let mut changes = Vec::new();
        for angles in loci.iter().map(|&locus| self.angles(series, locus)) {
            for own in angles
                .chunk_by(|a, b| self.bins[a.0].0 == self.bins[b.0].0)
                .filter(|own| own.len() > 1)
            {
                let third = own.len().div_ceil(3);
                let mean = |part: &[(usize, f64, f64)]| {
                    part.iter()
                        .fold([0.0; 3], |sum, bin| {
                            [
                                sum[0] + self.bins[bin.0].1,
                                sum[1] + bin.1,
                                sum[2] + bin.2 / third as f64,
                            ]
                        })
                        .map(|sum| sum / third as f64)
                };
                let (early, late) = (mean(&own[..third]), mean(&own[own.len() - third..]));
                if (0.6..2.54).contains(&((early[1] + late[1]) / 2.0)) {
                    changes.push(
                        ((late[1] - early[1]).powi(2) / 0.455 - early[2] - late[2])
                            / (late[0] - early[0]),
                    );
                }
            }
        }
        changes.sort_by(f64::total_cmp);
        changes.get(changes.len() / 2).map_or(1e4, |drift| drift.max(2e-5).recip().max(30.0))
    }
}

/// For each of some loci, a value for each bin. Where a bin has no innovation, its values are 0.
pub struct Contrasts {
    pub width: usize,
    /// The trend's standard score, and its expectation for each unit of `s`.
    pub trends: Vec<[f32; 2]>,
    /// The innovations less their part along the trend, scaled to a length of 1.
    residuals: Vec<f32>,
    /// The residuals' mean square, before they were scaled.
    variances: Vec<f32>,
    /// The number of directions other than the trend.
    freedoms: Vec<usize>,
}

impl Contrasts {
    pub fn new(series: &Series, loci: &[usize], bins: &Bins, demography: &Demography) -> Self {
        let (width, origin) = (bins.bins.len(), series.span()[0] as f64);
        let mut all = Self {
            width,
            trends: Vec::new(),
            variances: Vec::new(),
            freedoms: Vec::new(),
            residuals: Vec::new(),
        };
        for &locus in loci {
            let (mut innovations, mut direction, angles) =
                (vec![0.0; width], vec![0.0; width], bins.angles(series, locus));
            // A Kalman filter for a random walk, applied to the angles and to time itself.
            for own in angles.chunk_by(|a, b| bins.bins[a.0].0 == bins.bins[b.0].0) {
                let (population, mut then, _) = bins.bins[own[0].0];
                let (mut level, mut variance) = ([own[0].1, then], own[0].2);
                for &(bin, angle, noise) in &own[1..] {
                    let now = bins.bins[bin].1;
                    variance += (now - then)
                        / demography.sizes[population].at(((then + now) / 2.0 - origin) as usize);
                    let (surprise, gain) =
                        ([angle - level[0], now - level[1]], variance / (variance + noise));
                    [innovations[bin], direction[bin]] =
                        surprise.map(|surprise| surprise / (variance + noise).sqrt());
                    (level, variance, then) =
                        ([0, 1].map(|i| level[i] + gain * surprise[i]), gain * noise, now);
                }
            }
            let length = direction.iter().map(|d| d * d).sum::<f64>().sqrt().max(1e-30);
            let score =
                direction.iter().zip(&innovations).map(|(d, e)| d * e).sum::<f64>() / length;
            // An angle moves by s sin(angle) / 4 in a generation.
            let speed = angles.iter().map(|bin| bin.1.sin() / 4.0).sum::<f64>()
                / angles.len().max(1) as f64;
            all.trends.push([score, speed * length].map(|x| x as f32));
            all.freedoms.push(direction.iter().filter(|&&d| d != 0.0).count().saturating_sub(1));
            innovations.iter_mut().zip(&direction).for_each(|(e, d)| *e -= score * d / length);
            let length = innovations.iter().map(|e| e * e).sum::<f64>().sqrt().max(1e-6);
            all.variances.push(
                (length * length / all.freedoms[all.freedoms.len() - 1].max(1) as f64) as f32,
            );
            all.residuals.extend(innovations.iter().map(|e| (e / length) as f32));
        }
        all
    }

    /// Raises a locus's score toward that of its exact test. An allele that is soon fixed or lost
    /// has no steady trend, so most of its sweep lies in the residuals.
    pub fn raise(&mut self, locus: usize, exact: f64) {
        let (trend, least) = (&mut self.trends[locus][0], (exact - SHORTFALL) as f32);
        if exact > DISTINCT && least > trend.abs() {
            let explained = (least * least - *trend * *trend) / self.freedoms[locus].max(1) as f32;
            *trend = least.copysign(*trend);
            self.variances[locus] = (self.variances[locus] - explained).max(1.0);
        }
    }

    /// The trend's expected score for each unit of `s`, at a common allele.
    pub fn sensitivity(&self) -> f64 {
        self.trends.iter().map(|trend| f64::from(trend[1])).fold(1e-9, f64::max)
    }

    /// The number of directions other than the trend, at a typical locus.
    pub fn freedom(&self) -> usize {
        let mut counts = self.freedoms.clone();
        counts.sort_unstable();
        counts.get(counts.len() / 2).copied().unwrap_or(0)
    }

    /// Each locus's standard deviation of neutral scores, from the residuals of others about as common.
    /// It is below 1 for rare alleles, and above 1 where counts are noisier than the model has them.
    pub fn spreads(&self) -> Vec<f32> {
        let top = self.sensitivity() as f32;
        let class = |trend: &[f32; 2]| (trend[1] / top * (CLASSES - 1) as f32).round() as usize;
        let mut sums = [[1.0f64; 2]; CLASSES];
        for (trend, &variance) in self.trends.iter().zip(&self.variances) {
            let [sum, count] = sums[class(trend)];
            sums[class(trend)] = [sum + f64::from(variance), count + 1.0];
        }
        let spread = |(trend, &own): (&[f32; 2], &f32)| {
            let [sum, count] = sums[class(trend)];
            ((sum - f64::from(own)) / (count - 1.0)).sqrt() as f32
        };
        self.trends.iter().zip(&self.variances).map(spread).collect()
    }

    /// A locus's residuals. The dot product of two loci's estimates their correlation.
    pub fn residuals(&self, locus: usize) -> &[f32] {
        &self.residuals[locus * self.width..][..self.width]
    }

    /// One over each locus's number of near-duplicates, itself included, beyond those of chance.
    /// `continues` says whether a locus is linked to the one before.
    pub fn weights(
        &self,
        continues: impl Fn(usize) -> bool,
        runtime: &Runtime,
    ) -> Result<Vec<f64>> {
        let (count, freedom) = (self.trends.len(), self.freedom() as f64);
        if freedom < 2.0 {
            return Ok(vec![1.0; count]);
        }
        let by_chance =
            statrs::function::beta::beta_reg((freedom - 1.0) / 2.0, 0.5, 1.0 - DUPLICATE);
        let starts: Vec<usize> =
            (0..count).filter(|&locus| !continues(locus)).chain([count]).collect();
        let weight = |&locus: &usize| {
            runtime.check()?;
            let chromosome = starts.partition_point(|&start| start <= locus);
            let near = starts[chromosome - 1].max(locus.saturating_sub(NEIGHBOURS))
                ..starts[chromosome].min(locus + NEIGHBOURS + 1);
            let own = self.residuals(locus);
            let sizes = self.variances[locus] / LIKE_SIZE..=self.variances[locus] * LIKE_SIZE;
            let is_alike = |&(other, variance): &(&[f32], &f32)| {
                own.iter().zip(other).map(|(a, b)| a * b).sum::<f32>().powi(2) > DUPLICATE as f32
                    && sizes.contains(variance)
            };
            let alike = self.residuals[near.start * self.width..near.end * self.width]
                .chunks_exact(self.width)
                .zip(&self.variances[near.clone()])
                .filter(is_alike)
                .count();
            Ok((alike as f64 - by_chance * (near.len() - 1) as f64).max(1.0).recip())
        };
        runtime.map(&(0..count).collect::<Vec<_>>(), weight)
    }
}
