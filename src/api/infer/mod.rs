//! `infer`: one locus. It stands in for CLUES2's `inference.py`.

mod clues2;
pub mod tables;

use std::path::PathBuf;

use super::prefix::Prefix;
use super::{Command, Declarations, ModelOptions, Options, Report};
use crate::error::require;
use crate::formats::{self, Given, SampleOptions};
use crate::source::{Site, Source};
use crate::{
    Averaging, Compared, Error, Evidence, Fit, Interval, Locus, Model, Posterior, PresentFrequency,
    Result, Runtime, Setting,
};

/// What `out` can hold, after the prefix.
const FILES: [&str; 11] = [
    "inference.txt",
    "CI.txt",
    "freqs.txt",
    "post.txt",
    "estimates.tsv",
    "test.tsv",
    "trajectory.tsv",
    "age.tsv",
    "models.tsv",
    "surface.tsv",
    "paths.tsv",
];
/// The source's options that also apply to evidence that comes another way.
const FOR_ANY_EVIDENCE: [&str; 3] = ["generation_time", "branch_lengths", "mutation_rate"];
/// Points along each side of the likelihood's surface.
const SURFACE_POINTS: usize = 31;

#[derive(Clone, Default)]
pub struct Infer {
    /// Evidence that a front holds already. That of the files is added to it.
    pub site: Site,
    /// The files that such a front read, which no output may replace.
    pub(crate) spared: Vec<PathBuf>,
    pub(crate) source: Source,
    position: Option<String>,
    times: Vec<PathBuf>,
    /// Diploids, haplotypes, and either.
    samples: [Vec<Given>; 3],
    allele: Option<String>,
    pub(crate) model: ModelOptions,
    pub(crate) frequency: PresentFrequency,
    compare: Vec<String>,
    pub(crate) simulations: usize,
    pub(crate) seed: Option<u64>,
    out: Option<PathBuf>,
    levels: Vec<f64>,
    skips_trajectory: bool,
    bins: Option<usize>,
    points: Option<usize>,
    paths: Option<usize>,
    surface: bool,
}

impl Options for Infer {
    #[rustfmt::skip]
    fn declare(&mut self, o: &mut Declarations) {
        let [diploids, haplotypes, samples] = &mut self.samples;
        o.heading("Evidence");
        o.add("times", "FILE", "Coalescence times of one gene tree, or of many drawn under neutrality", &mut self.times);
        o.add("ancient_samps", "FILE", "Ancient diploids: an age, then 3 genotype likelihoods, ancestral first", diploids)
            .flags(&["ancient-samps", "ancientSamps"]);
        o.add("ancient_haps", "FILE", "Ancient haplotypes: an age, then 2 likelihoods, ancestral first", haplotypes)
            .flags(&["ancient-haps", "ancientHaps"]);
        o.add("samples", "FILE", "Ancient samples of either ploidy", samples);
        o.add("position", "SITE", "The site to take from trees or genotypes: 136608646, 2:136608646 or rs4988235", &mut self.position);
        o.add("allele", "NAME", "The derived allele's name, if the input has none", &mut self.allele);
        self.source.declare(o);
        self.model.declare(o);
        o.add("frequency", "X", "The derived allele's present frequency, as 0.47 or as a count, 47/100 [default: from leaves and samples of age 0, or else unknown]", &mut self.frequency)
            .flags(&["pop-freq", "popFreq"]);

        o.heading("Tests");
        o.add("compare", "BREAK,BREAK", "Set the model beside neutrality, a constant s, and epochs with each of these lists of breaks", &mut self.compare)
            .implied("");
        o.add("simulations", "COUNT", "Also test against up to so many neutral data sets, such as 999", &mut self.simulations);
        o.add("seed", "SEED", "For all that is drawn at random [default: 1]", &mut self.seed);

        o.heading("Output");
        o.add("out", "PREFIX", "Write CLUES2's files, and the tables of estimates, the test, the trajectory and the allele's age", &mut self.out);
        o.add("level", "LEVEL", "Write intervals at these levels to PREFIX_CI.txt", &mut self.levels)
            .flags(&["ci", "CI"]);
        o.add("no_allele_traj", "", "Do not infer the trajectory and the allele's age", &mut self.skips_trajectory)
            .flags(&["no-allele-traj", "noAlleleTraj"]);
        o.add("bins", "ROWS", "Frequencies in the written trajectory. No result's accuracy depends on it [default: 450]", &mut self.bins)
            .flags(&["df"]);
        o.add("points", "COUNT", "Values of s over which the trajectory is averaged [default: as many as it needs]", &mut self.points)
            .flags(&["integration-points", "integration_points"]);
        o.add("paths", "COUNT", "Give the likeliest trajectory, and so many drawn from the posterior", &mut self.paths);
        o.add("surface", "", "Give the likelihood over the last two parameters", &mut self.surface);
    }
}

impl Infer {
    /// All the evidence, with every part's allele matched to the first's.
    pub fn read(&self, runtime: &Runtime) -> Result<Site> {
        let (mut site, generation_time) = (self.site.clone(), self.source.generation_time());
        if self.position.is_some()
            || self.source.given().iter().any(|spec| !FOR_ANY_EVIDENCE.contains(&spec.name))
        {
            site.add(self.source.site(self.position.as_deref())?)?;
        }
        for path in &self.times {
            require!(
                site.trees.is_none() && Source::is_times_file(path)?,
                "times",
                "is for CLUES2's times; give any other trees with --trees, and not both"
            );
            site.evidence.trees.extend(formats::read_times(path, runtime)?);
        }
        self.source.tree_options.apply(&mut site.evidence.trees)?;
        let cutoff = self.model.cutoff(generation_time)?;
        let mut read = std::collections::HashSet::new();
        for (tables, ploidy) in self.samples.iter().zip([Some(2), Some(1), None]) {
            for table in tables {
                if let Some(path) = table.path().and_then(|path| path.canonicalize().ok()) {
                    let name = path.display().to_string();
                    require!(
                        read.insert(path),
                        "samples",
                        "{name} is given twice, and would count twice"
                    );
                }
                let options = SampleOptions { ploidy, generation_time, cutoff };
                site.add_samples(formats::read_labelled_samples(table, options)?)?;
            }
        }
        if let Some(allele) = &self.allele {
            let own = site.variant.named_allele().unwrap_or(allele.clone());
            require!(
                own.eq_ignore_ascii_case(allele),
                "allele",
                "is {allele}, but s belongs to the input's {own}"
            );
            site.variant.allele = own;
        }
        Ok(site)
    }

    /// The locus, and its site without the evidence.
    pub fn open(&self, runtime: &Runtime) -> Result<(Locus, Site)> {
        let mut model = self.model.model(self.source.generation_time())?;
        let mut site = self.read(runtime)?;
        (model.frequency, model.allele) = (self.frequency, site.variant.named_allele());
        model.seed = self.seed.unwrap_or(model.seed);
        let locus = Locus::new(model, std::mem::take::<Evidence>(&mut site.evidence), runtime);
        Ok((locus.map_err(|error| error.renamed("size", self.model.size_name()))?, site))
    }

    /// The fit, with any simulated test.
    pub fn fit(&self, locus: &Locus) -> Result<Fit> {
        locus.fit_with_simulations(self.simulations, self.seed.unwrap_or(1))
    }

    /// What every fit gives.
    pub fn report(locus: &Locus, site: &Site, fit: &Fit) -> Report {
        Report {
            summary: format!("{fit}{site}"),
            tables: tables::of_fit(&locus.parameter_names(), fit),
        }
    }

    fn files(&self) -> Vec<PathBuf> {
        let samples = self.samples.iter().flatten().filter_map(Given::path);
        let named =
            self.times.iter().chain(&self.model.coal).chain(&self.spared).chain(samples).cloned();
        named.chain(self.source.files()).collect()
    }

    /// The model beside one with a constant `s`, and those with each of the lists of breaks.
    fn compared(&self, locus: &Locus, fit: &Fit, runtime: &Runtime) -> Result<Vec<Compared>> {
        let mut constant = locus.model().clone();
        if constant.dominance == Setting::Fitted {
            constant.dominance = Setting::Fixed(Model::DOMINANCE);
        }
        constant.onset = Setting::Fixed(f64::INFINITY);
        let simulated = fit.simulated.map(|test| test.p_value);
        let mut candidates = vec![locus.candidate(fit.log_likelihood, fit.log_lr, simulated)];
        for list in std::iter::once("")
            .chain(self.compare.iter().map(String::as_str).filter(|list| !list.is_empty()))
        {
            let mut options = ModelOptions { breaks: Vec::new(), ..self.model.clone() };
            let renamed = |error: Error| error.renamed("breaks", "compare");
            if !list.is_empty() {
                options.set("breaks", list).map_err(renamed)?;
            }
            constant.breaks = options.model(constant.generation_time).map_err(renamed)?.breaks;
            if constant != *locus.model() {
                let other = Locus::new(constant.clone(), locus.evidence().clone(), runtime)
                    .map_err(renamed)?;
                let log_lr = other.log_lr()?;
                candidates.push(other.candidate(
                    fit.log_likelihood - fit.log_lr + log_lr,
                    log_lr,
                    None,
                ));
            }
        }
        crate::compare(&candidates)
    }
}

impl Command for Infer {
    fn run(&self, runtime: &Runtime) -> Result<Report> {
        let averaging = self.points.map_or(Averaging::Likelihood, Averaging::Points).validate()?;
        self.levels.iter().try_for_each(|&level| Interval::check_level(level))?;
        require!(
            self.levels.is_empty() || self.out.is_some(),
            "level",
            "needs a prefix to write to"
        );
        let mut prefix =
            self.out.as_ref().map(|out| Prefix::new(out, &FILES, self.files())).transpose()?;
        let ((locus, site), bins) = (self.open(runtime)?, self.bins.unwrap_or(Posterior::BINS));
        let writes_trajectory = prefix.is_some() && !self.skips_trajectory;
        Posterior::check_bins(bins, if writes_trajectory { locus.cutoff() + 1 } else { 1 })?;

        let fit = self.fit(&locus)?;
        let mut report = Self::report(&locus, &site, &fit);
        if !self.compare.is_empty() {
            let rows = self.compared(&locus, &fit, runtime)?;
            report.summary.extend(rows.iter().map(|row| row.line(&rows) + "\n"));
            report.tables.push(("models", tables::comparison(&rows)));
        }
        if self.surface {
            report.tables.push(("surface", tables::surface(&locus, SURFACE_POINTS)?));
        }
        if let Some(count) = self.paths {
            let drawn = locus.draw_paths(averaging, count, self.seed.unwrap_or(1))?;
            report.tables.push(("paths", tables::paths(&locus.likeliest_path()?, &drawn)));
        }
        let posterior =
            (!self.skips_trajectory).then(|| locus.trajectory(averaging)).transpose()?;
        if let Some(posterior) = &posterior {
            report.summary +=
                &format!("Age:     {}\n", posterior.age().in_words(fit.generation_time));
            report.tables.push(("trajectory", tables::trajectory(posterior)?));
            report.tables.push(("age", tables::age(posterior, fit.generation_time)));
        }
        if let Some(mut prefix) = prefix.take() {
            clues2::stage(
                &mut prefix,
                &locus,
                &fit,
                &self.levels,
                posterior.as_ref().map(|p| (p, bins)),
            )?;
            prefix.commit(&report.tables)?;
        }
        Ok(report)
    }
}
