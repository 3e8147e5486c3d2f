//! `scan`, and `merge` and `peaks`, which work on its tables.

use std::path::PathBuf;

use super::prefix::Prefix;
use super::source::declare_region;
use super::values::Parse;
use super::{Command, Declarations, ModelOptions, Options, Report, Spec};
use crate::error::require;
use crate::formats::Frame;
use crate::scan::{self, Scan};
use crate::source::Source;
use crate::{Result, Runtime};

#[derive(Clone, Default)]
pub struct ScanJob {
    pub(crate) source: Source,
    pub(crate) model: ModelOptions,
    pub(crate) curve_points: usize,
    out: Option<PathBuf>,
    restart: bool,
    seed: Option<u64>,
    /// A worker's number, from 0, and how many there are.
    part: Vec<usize>,
}

impl Options for ScanJob {
    #[rustfmt::skip]
    fn declare(&mut self, o: &mut Declarations) {
        o.heading("Scan");
        o.add("out", "FILE", "The table to write. Until it is whole, rows gather in FILE.partial, from which the same command resumes", &mut self.out)
            .required();
        declare_region(&mut self.source, o);
        o.add("curve_points", "COUNT", "Add each site's log_lr at so many values of s, evenly from -s_max to s_max", &mut self.curve_points);
        o.add("seed", "SEED", "For the draws that date the trees [default: 1]", &mut self.seed);
        o.add("restart", "", "Discard an unfinished run's rows", &mut self.restart);
        o.add("part", "", "", &mut self.part).must(self.part.len() == 2, "a number and a count");
        self.source.declare(o);
        self.model.declare(o);
    }
}

impl ScanJob {
    /// Sets the region, or one of the source's options.
    #[cfg(feature = "capi")]
    pub(crate) fn set_source(&mut self, name: &str, value: &str) -> Result<()> {
        if name == "region" {
            self.set(name, value).map(drop)
        } else {
            self.source.set(name, value).map(drop)
        }
    }

    pub(crate) fn scan(&self) -> Result<Scan> {
        let mut model = self.model.model(self.source.generation_time())?;
        model.seed = self.seed.unwrap_or(model.seed);
        // One spelling of the model, whichever options gave it. The scan adds the cutoff and the
        // branch lengths. Shards may differ in their seeds.
        let mut options = ModelOptions { cutoff: None, ..self.model.clone() };
        if options.coal.is_none() {
            (options.n_haploid, options.n_diploid) = (Some(model.sizes.clone()), None);
        }
        let specs = options.given().into_iter().chain(self.source.given());
        let specs = specs.filter(|spec| spec.name != "branch_lengths");
        let places = |spec: &Spec| spec.is_file() || ["chrom", "offset"].contains(&spec.name);
        let (files, settings): (Vec<_>, Vec<_>) = specs.partition(places);
        let mut scan = Scan::new(self.source.clone(), model);
        scan.settings = [settings, files].map(|specs| record(&specs));
        (scan.curve_points, scan.spared) =
            (self.curve_points, self.model.coal.iter().cloned().collect());
        scan.part = self.part.first().copied().zip(self.part.last().copied()).unwrap_or(scan.part);
        Ok(scan)
    }
}

/// As `name=value; name=value`.
fn record(specs: &[Spec]) -> String {
    let escaped = |value: &String| value.replace('%', "%25").replace(';', "%3B");
    let pairs = specs.iter().flat_map(|spec| {
        spec.values.iter().map(|value| format!("{}={}", spec.name, escaped(value)))
    });
    pairs.collect::<Vec<_>>().join("; ")
}

/// The options of `infer` that a row's `model` or `source` records. None stands for a data frame.
pub fn recorded_options(record: &str) -> Vec<(&str, Option<String>)> {
    let pairs = record
        .split("; ")
        .filter_map(|pair| pair.split_once('='))
        .filter(|pair| pair.0 != scan::CHECKSUM);
    let value = |text: &str| {
        (text != super::values::TABLE).then(|| text.replace("%3B", ";").replace("%25", "%"))
    };
    pairs.map(|(name, text)| (name, value(text))).collect()
}

impl Command for ScanJob {
    fn run(&self, runtime: &Runtime) -> Result<Report> {
        let (scan, renamed) =
            (self.scan()?, |error: crate::Error| error.renamed("size", self.model.size_name()));
        let Some(out) = &self.out else {
            require!(!self.restart, "restart", "is for a scan that writes a file");
            let table = scan.collect(runtime, |share| runtime.advance(share)).map_err(renamed)?;
            return Ok(Report {
                summary: format!("Scanned {} sites.\n", table.rows()),
                tables: vec![("scan", table)],
            });
        };
        let done = scan
            .write(out, self.restart, runtime, |done| runtime.advance(done.share))
            .map_err(renamed)?;
        let resumed = if done.resumed > 0 {
            format!(", resuming after {}", done.resumed)
        } else {
            String::new()
        };
        Ok(Report {
            summary: format!("Wrote {} sites to {}{resumed}.\n", done.rows, out.display()),
            tables: Vec::new(),
        })
    }
}

#[derive(Clone, Default)]
pub struct Merge {
    shards: Vec<PathBuf>,
    out: Option<PathBuf>,
}

impl Options for Merge {
    #[rustfmt::skip]
    fn declare(&mut self, o: &mut Declarations) {
        o.heading("Tables");
        o.add("shards", "FILE", "The shards' tables, which must be of one model", &mut self.shards).positional();
        o.add("out", "FILE", "The table to write, with its p-values adjusted over all the shards", &mut self.out).required();
    }
}

impl Command for Merge {
    fn run(&self, _: &Runtime) -> Result<Report> {
        require!(self.out.is_some(), "out", "is required");
        let out = self.out.clone().unwrap_or_default();
        let merged = scan::merge(&self.shards, &out)?;
        let chromosomes = merged.chromosomes.join(", ");
        let mut summary = format!(
            "Wrote {} sites to {}, on chromosome(s) {chromosomes}.\n",
            merged.rows,
            out.display()
        );
        summary.extend(
            merged
                .gaps
                .iter()
                .map(|gap| format!("Gap: no shard holds the sites of chromosome {gap}.\n")),
        );
        Ok(Report { summary, tables: Vec::new() })
    }
}

#[derive(Clone)]
pub struct Peaks {
    scan: Option<PathBuf>,
    correct: bool,
    inflation: Option<f64>,
    threshold: f64,
    distance: f64,
    out: Option<PathBuf>,
}

impl Default for Peaks {
    fn default() -> Self {
        Self {
            scan: None,
            correct: false,
            inflation: None,
            threshold: 0.05,
            distance: 5e5,
            out: None,
        }
    }
}

impl Options for Peaks {
    #[rustfmt::skip]
    fn declare(&mut self, o: &mut Declarations) {
        o.heading("Peaks");
        o.add("scan", "FILE", "A scan's table", &mut self.scan).positional();
        o.add("correct", "", "Divide the statistics by the table's inflation factor, if it is above 1", &mut self.correct);
        o.add("inflation", "FACTOR", "Divide them by this one, such as a whole genome's", &mut self.inflation);
        o.add("threshold", "P", "The largest adjusted p-value that is significant [default: 0.05]", &mut self.threshold)
            .must((0.0..=1.0).contains(&self.threshold), "from 0 to 1");
        o.add("distance", "BASES", "A peak takes the significant sites this near to its strongest [default: 500000]", &mut self.distance);
        o.add("out", "PREFIX", "Write PREFIX_peaks.tsv and any PREFIX_corrected.tsv", &mut self.out);
    }
}

impl Command for Peaks {
    fn run(&self, _: &Runtime) -> Result<Report> {
        require!(self.scan.is_some(), "scan", "is required");
        let path = self.scan.clone().unwrap_or_default();
        let files = ["peaks.tsv", "corrected.tsv"];
        let prefix = self
            .out
            .as_ref()
            .map(|out| Prefix::new(out, &files, vec![path.clone()]))
            .transpose()?;
        let (mut table, is_whole) = scan::read_table(&path)?;
        require!(
            is_whole,
            "scan",
            "{} is an unfinished scan; run it again to finish it",
            path.display()
        );
        let mut summary = format!("Inflation: {:.3}\n", scan::inflation(&table)?);
        let is_corrected = self.correct || self.inflation.is_some();
        if is_corrected {
            scan::correct(&mut table, self.inflation)?;
        }
        let peaks = scan::peaks(&mut table, self.threshold, self.distance)?;
        let mut leads: Frame =
            table.select(&peaks.iter().map(|peak| peak.lead).collect::<Vec<_>>());
        leads.exact("start", peaks.iter().map(|peak| peak.start));
        leads.exact("end", peaks.iter().map(|peak| peak.end));
        leads.exact("sites", peaks.iter().map(|peak| peak.sites as f64));
        let which = if is_corrected { "corrected" } else { "adjusted" };
        summary +=
            &format!("{} peak(s) with {which} p <= {}\n", peaks.len(), self.threshold.text());
        for (row, peak) in peaks.iter().enumerate().take(crate::wording::SHOWN) {
            let [chrom, id] = ["chrom", "id"].map(|name| leads.text(name, row));
            summary +=
                &format!("  {chrom}:{}-{}, {} site(s) {id}\n", peak.start, peak.end, peak.sites);
        }
        let tables: Vec<_> = [("peaks", leads)]
            .into_iter()
            .chain(is_corrected.then_some(("corrected", table)))
            .collect();
        prefix.map_or(Ok(()), |prefix| prefix.commit(&tables))?;
        Ok(Report { summary, tables })
    }
}
