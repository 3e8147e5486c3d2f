//! The numbers that tune the analysis of a series, each with its reason.

use crate::kernel::WIDTH;

// The likelihood.

/// With migration, steps lengthen until each has the drift of about this many haploids in a
/// generation: for two populations, and for three.
pub const STEP_SIZES: [f64; 2] = [250.0, 25.0];
/// Transitions less likely than `e^-depth` are left out: for a lone population, and with migration.
pub const TRANSITION_DEPTHS: [f64; 2] = [150.0, 30.0];
/// With migration, drift is tabulated from this many starts in each cell, so that rounding to one adds next to no drift.
pub const STARTS_PER_CELL: usize = 48;
/// Frequencies at which a sample is less likely than `e^-depth` of its best are left out: for a
/// lone population, and with migration.
pub const EMISSION_DEPTHS: [f64; 2] = [250.0, 30.0];
/// A first, narrow pass in one population leaves out samples and transitions less likely than `e^-this`.
pub const NARROW: f64 = 27.0;
/// Loci that one thread takes at a time: enough to pay for its buffers.
pub const SHARE: usize = 8 * WIDTH;
/// Steps under several selections are held together while they have no more cells than this, which bounds the memory.
pub const HELD_CELLS: usize = 20_000_000;
/// From so many loci on, narrow passes and extrapolated curves save more than they cost to set up.
pub const MANY: usize = 200;
/// A narrow pass is right unless the data fit this much worse than they could.
pub const SURE: f64 = NARROW - 6.0;
/// A log-likelihood this far below its locus's best needs no more than to stay far below.
pub const REMOTE: f64 = 12.0;
/// The fitted distribution is a mixture of so many kernels, evenly spaced in `logit x`: about one to a unit.
pub const KERNELS: usize = 15;
/// Fewer loci than this say too little of what loci share. Their start is uniform unless it is asked to be fitted.
pub const GENOME: usize = 100;
/// Fewer loci than this cannot tell drift from migration.
pub const MIGRATION_LOCI: usize = 20;
/// The start is fitted to about so many loci, which gives each kernel some hundreds.
pub const START_LOCI: usize = 3000;

// Estimates and trajectories.

/// Neighbouring nodes differ by this much in `asinh(s T / 2)`, over `T` generations, so that quartics interpolate well.
pub const SPACING: f64 = 0.3;
/// Chi-squared serves for an allele with more copies than this.
pub const RARE: f64 = 15.0;
/// A lone population's trajectory has about so many points, and is averaged over so many values of `s`:
/// enough for a plot, and for values less than a standard error apart.
pub const TIMES: i64 = 100;
pub const POINTS: usize = 11;
/// The fewest alleles behind a frequency that the summary states, so that it means something.
pub const POOLED: f64 = 20.0;

// The demography.

/// A prior of so many neutral loci.
pub const NEUTRAL_PRIOR: f64 = 2.0;
/// A locus's term this far below its largest, as a log, hardly moves its likelihood.
pub const NEGLIGIBLE: f64 = 5.0;
/// So many neighbours share their mean weight. Loci that are soon lost, or that jump in a bottleneck,
/// look alike without being linked, and weights of their own would hide that drift.
pub const RUN: usize = 64;
/// The loci that a demography is fitted to, at most: for one population, two and three, whose loci cost more each.
pub const LOCI: [usize; 3] = [10_000, 5000, 2000];
/// The most steps of Newton's method, each of which moves a size or rate up to e-fold.
pub const NEWTON_STEPS: usize = 12;
/// A chain moves so many times between draws, for each of its parameters, since a random walk slows with their number.
pub const MOVES: usize = 3;
/// Sweeps drag their neighbours along, which looks like drift in a smaller population. If the calls
/// hold this share of the loci, the demography is fitted again,
pub const SWEPT_SHARE: f64 = 0.05;
/// without the regions up to this q-value: where sweeps are so common, weak ones are too.
pub const SUSPECT: f64 = 0.5;
/// The genome is analysed again if that moves the log of a size or rate by this much.
pub const MOVED: f64 = 0.03;

// The genome HMM and its calls.

/// Distances are rounded to so many values for each doubling, which then share a transition matrix.
pub const CLASSES_PER_OCTAVE: f64 = 8.0;
/// Loci whose likelihoods are held at once, which bounds the memory.
pub const CHUNK: usize = 20_000;
/// The genome HMM's weakest `|s|`, times the generations that the samples span. It moves an allele at a half by a tenth.
pub const WEAKEST: f64 = 0.8;
/// Selection that moves a common allele by fewer standard deviations than this can pass for drift.
pub const DISTINCT: f64 = 3.5;
/// A population's samples are pooled into at most so many stretches of time, so that each has alleles enough to be near normal.
pub const BINS: usize = 12;
/// Loci whose residuals have a squared correlation above this are near-duplicates,
pub const DUPLICATE: f64 = 0.8;
/// if their mean squares are within this factor, and they are within so many loci of each other.
pub const LIKE_SIZE: f32 = 4.0;
pub const NEIGHBOURS: usize = 300;
/// A distinct locus's score is at most this far below that of its exact test.
pub const SHORTFALL: f64 = 1.0;
/// Loci fall into so many classes by how common they are, since their variances differ by that.
pub const CLASSES: usize = 16;
/// A region is a run of loci whose log odds of selection are this far above the prior's.
pub const CANDIDATE: f64 = 1.0;
/// A locus's own log-likelihood ratio, less this, can stand in for those odds. A fast sweep makes so
/// many near-duplicates that their weights would hide it.
pub const ALONE: f64 = 3.0;
/// A region's peak counts in full above this. Below it, where drift has many such peaks, it counts less.
pub const PEAK: f64 = 20.0;
/// Runs with at most so many loci between them are one region, since near-duplicates lie scattered.
pub const GAP: usize = 100;
/// Neutral genomes are drawn in batches, until so many of their regions decide where the calls end,
pub const BATCH: u64 = 8;
pub const ENOUGH: f64 = 100.0;
/// or until they hold about so many loci, within these numbers of them.
pub const NULL_LOCI: usize = 8_000_000;
pub const NULL_GENOMES: [usize; 2] = [60, 400];
/// Every so many loci, the vector behind a neutral genome's scores keeps this correlation with itself.
/// At 0.98 the drawn genomes have more strong regions than msprime's neutral ones, and at 0.8 fewer.
pub const RENEWAL: usize = 16;
pub const KEPT: f32 = 0.96;
