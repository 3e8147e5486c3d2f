use std::path::PathBuf;

use super::coverage::Coverage;
use super::row::{CHECKSUM, FORMAT, Layout, Outcome, REGION, Row, TESTS};
use super::table::{Regions, region};
use crate::error::require;
use crate::formats::{Cell, Column, Frame};
use crate::source::{Site, Sites, Source};
use crate::{Error, Evidence, Fault, Locus, Model, PresentFrequency, Result, Runtime, limits};

/// Sites are read in batches of this many for each thread, or fewer if they are large.
const BATCH: usize = 128;
const BATCH_BYTES: usize = 2 << 20;

/// The same model, fitted at every site of a source.
#[derive(Clone)]
#[non_exhaustive]
pub struct Scan {
    pub source: Source,
    /// Its present frequency must be unknown: each site's own modern samples or leaves give it.
    pub model: Model,
    /// At so many values of `s`, from `-s_max` to `s_max`, each row has the likelihood too.
    pub curve_points: usize,
    /// Part `.0`, from 0, of `.1`: the sites whose numbers leave that remainder.
    pub part: (usize, usize),
    /// Inputs other than the source's, which no output may replace.
    pub spared: Vec<PathBuf>,
    /// For each row to record: the options that bear on it, and the files that it is read from.
    pub settings: [String; 2],
}

/// Some rows, with how far the scan has come.
pub(super) struct Batch {
    pub rows: Vec<Row>,
    pub progress: f64,
}

type Unfitted = (Site, Option<Outcome>);

impl Scan {
    pub fn new(source: Source, model: Model) -> Self {
        Self {
            source,
            model,
            curve_points: 0,
            part: (0, 1),
            spared: Vec::new(),
            settings: Default::default(),
        }
    }

    pub(super) fn files(&self) -> Vec<PathBuf> {
        self.source.files().into_iter().chain(self.spared.clone()).collect()
    }

    /// Runs the scan. `progress` hears how far it has come, from 0 to 1, and can end it with an error.
    pub fn collect(
        &self,
        runtime: &Runtime,
        mut progress: impl FnMut(f64) -> Result<()>,
    ) -> Result<Frame> {
        let running = self.start()?;
        let mut frame = Frame {
            columns: running
                .layout()
                .header()
                .into_iter()
                .map(|(name, cell)| (name, Column::like(&cell)))
                .collect(),
        };
        let regions = running.run(0, runtime, |batch| {
            for row in batch.rows {
                frame.columns.iter_mut().zip(row).for_each(|((_, column), cell)| column.push(cell));
            }
            progress(batch.progress)
        })?;
        let mut column = Column::like(&Cell::Text(String::new()));
        for row in 0..frame.rows() {
            column.push(Cell::Text(region(&regions, frame.text("chrom", row))));
        }
        frame.set(REGION, column);
        frame.set(TESTS, Column::Numbers(vec![0.0; frame.rows()]));
        super::readjust(&mut frame)?;
        Ok(frame)
    }

    /// Opens the source and checks the settings, so that only single sites can fail later.
    pub(super) fn start(&self) -> Result<Running> {
        let (points, most) = (self.curve_points, limits::CURVE_POINTS);
        require!(points != 1 && points <= most, "curve_points", "must be 0, or from 2 to {most}");
        require!(self.part.0 < self.part.1, "part", "must be below the number of parts");
        require!(
            self.model.frequency == PresentFrequency::Unknown,
            "frequency",
            "differs between sites, so a scan takes it from the modern samples"
        );
        self.model.dominance.fixed("dominance")?;
        self.model.onset.fixed("onset")?;
        let (sites, mut model) = (Sites::open(&self.source, None, None)?, self.model.clone());
        let trees = sites.branch_lengths()?;
        let oldest = sites.ages().into_iter().fold(0.0, f64::max);
        require!(
            oldest > 0.0 || trees.is_some(),
            "ages",
            "every sample is modern, so there is no evidence about the past"
        );
        let cutoff = model.cutoff_for(oldest, trees);
        (model.cutoff, model.screens) = (Some(cutoff), true);
        model.epochs(&Evidence::default())?;
        crate::locus::ages_within_cutoff(sites.ages().into_iter(), cutoff.ceil() as usize)?;
        let lengths =
            trees.map_or(String::new(), |own| format!("branch_lengths={}; ", own.as_str()));
        let sum = checksum(&model, sites.ages());
        let resolved = format!("{lengths}cutoff={}; {CHECKSUM}={sum:08x}", cutoff.ceil());
        let [given, files] = self.settings.clone();
        let settings = [[given, resolved].join("; ").trim_start_matches("; ").to_owned(), files];
        let curve = (0..points)
            .map(|i| model.first_bound() * (2.0 * i as f64 / (points - 1) as f64 - 1.0))
            .collect();
        Ok(Running {
            reading: Reading { sites, part: self.part, seen: 0 },
            fitting: Fitting { model, curve, settings },
        })
    }
}

/// What else shards must agree on, as a checksum: the method, the sizes, and the samples' ages.
fn checksum(model: &Model, mut ages: Vec<f64>) -> u32 {
    let mut sum = flate2::Crc::new();
    ages.sort_by(f64::total_cmp);
    let sizes = model.sizes.periods().iter().flat_map(|&period| <[f64; 2]>::from(period));
    for number in [FORMAT.into()].into_iter().chain(sizes).chain(ages) {
        sum.update(&(number as f32).to_le_bytes());
    }
    sum.sum()
}

pub(super) struct Running {
    reading: Reading,
    fitting: Fitting,
}

impl Running {
    pub fn layout(&self) -> Layout<'_> {
        self.fitting.layout()
    }

    /// What must be the same for a scan to resume.
    pub fn settings(&self) -> String {
        self.fitting.settings.join("; ")
    }

    /// Fits all but the first `done` sites, and gives the stretches that they cover. The next batch is read while this one is fitted.
    pub fn run(
        self,
        done: usize,
        runtime: &Runtime,
        mut take: impl FnMut(Batch) -> Result<()>,
    ) -> Result<Regions> {
        let Self { mut reading, fitting } = self;
        for _ in 0..done {
            runtime.check()?;
            reading.advance()?;
        }
        let (mut batch, serial) = (reading.batch(runtime)?, runtime.serial());
        while !batch.is_empty() {
            let progress = reading.sites.progress();
            // A few large sites share the threads within each fit.
            let inner = if batch.len() < 4 * runtime.threads() { runtime } else { &serial };
            let (next, rows) = runtime.join(
                || reading.batch(runtime),
                || runtime.map(&batch, |site| fitting.row(site, inner)),
            );
            take(Batch { rows: rows?, progress })?;
            batch = next?;
        }
        Ok(reading
            .sites
            .into_neighbours()
            .into_iter()
            .map(|(chrom, ends)| (chrom, Coverage::between(ends)))
            .collect())
    }
}

struct Reading {
    sites: Sites,
    part: (usize, usize),
    seen: usize,
}

impl Reading {
    fn advance(&mut self) -> Result<Option<crate::Variant>> {
        while let Some(variant) = self.sites.advance()? {
            self.seen += 1;
            if (self.seen - 1) % self.part.1 == self.part.0 {
                return Ok(Some(variant));
            }
        }
        Ok(None)
    }

    fn batch(&mut self, runtime: &Runtime) -> Result<Vec<Unfitted>> {
        let (mut batch, mut bytes, threads) = (Vec::new(), 0, runtime.threads());
        while batch.len() < threads
            || batch.len() < BATCH * threads && bytes < BATCH_BYTES * threads
        {
            runtime.check()?;
            let Some(variant) = self.advance()? else { break };
            batch.push(match self.sites.read() {
                Ok(site) => (site, None),
                Err(Error::Site { fault, reason }) => {
                    (Site { variant, ..Site::default() }, Some(Outcome::Skipped(fault, reason)))
                }
                Err(error) => return Err(error),
            });
            let evidence = &batch[batch.len() - 1].0.evidence;
            bytes += size_of_val(&evidence.samples[..]) / 2
                + evidence.trees.iter().map(|tree| tree.bytes() + 1000).sum::<usize>();
        }
        Ok(batch)
    }
}

struct Fitting {
    model: Model,
    curve: Vec<f64>,
    settings: [String; 2],
}

impl Fitting {
    fn layout(&self) -> Layout<'_> {
        Layout { model: &self.model, curve: &self.curve, settings: &self.settings }
    }

    fn row(&self, (site, skipped): &Unfitted, runtime: &Runtime) -> Result<Row> {
        if let Some(outcome) = skipped {
            return Ok(self.layout().row(site, outcome));
        }
        let outcome = match self.fit(&site.evidence, runtime) {
            Err(Error::Site { fault, reason }) => Outcome::Skipped(fault, reason),
            // Anything else is not the site's fault, and stops the scan before a row records it.
            outcome => outcome?,
        };
        Ok(self.layout().row(site, &outcome))
    }

    fn fit(&self, evidence: &Evidence, runtime: &Runtime) -> Result<Outcome> {
        let is_used =
            |age: f64| age > 0.0 && self.model.cutoff.is_some_and(|cutoff| age <= cutoff.ceil());
        let mut evidence = evidence.clone();
        if !evidence.samples.iter().any(|sample| is_used(sample.age())) {
            if evidence.trees.is_empty() {
                return Ok(Outcome::Skipped(
                    Fault::NoData,
                    "no ancient sample within the cutoff has a genotype".into(),
                ));
            }
            evidence.samples.retain(|sample| sample.age() == 0.0);
        }
        let locus = Locus::new(self.model.clone(), evidence, runtime)?;
        let fit = locus.fit()?;
        let neutral = fit.log_likelihood - fit.log_lr;
        let points: Vec<_> = self.curve.iter().map(|&s| vec![s; fit.epochs.len()]).collect();
        let curve = locus.log_likelihoods(&points.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
        let curve = curve.into_iter().map(|log_likelihood| log_likelihood - neutral).collect();
        Ok(Outcome::Fitted(Box::new(fit), curve))
    }
}
