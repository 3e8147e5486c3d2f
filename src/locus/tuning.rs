//! The numbers that tune one locus's computation, each with its reason.

/// The pruning levels that are tried in turn, as the logs of how far below the likeliest state they
/// keep states, and of the smallest transition that they use. The log of the number of steps adds to
/// both. The first serves data that fit the model, and the last stays within the range of a double.
pub const PRUNING: [(f64, f64); 5] =
    [(11.0, 6.0), (24.0, 11.0), (90.0, 24.0), (240.0, 45.0), (440.0, 70.0)];
/// Two passes agree if their log-likelihoods differ by less than this, which leaves finite differences sound.
pub const AGREEMENT: f64 = 1e-3;
/// A step of several generations still has the drift of this many haploids, so that its grid stays fine.
pub const SMALLEST_STEP_SIZE: f64 = 100.0;
/// More certain calls than this in a node are counted, since one exponential then costs less than their product.
pub const FEW_CALLS: usize = 6;
/// The most bytes in any one of a locus's caches, of which each thread of a scan has its own.
pub const CACHE_BYTES: usize = 20_000_000;

/// A tree whose log importance weight is this far below the largest keeps its coarse-time term, whose
/// error then counts a thousandth. Twice as far below, the surrogate omits it.
pub const LIGHT_TREE: f64 = 7.0;
/// So many trees are always computed exactly: the fewest that show how the coarse-time error varies.
pub const FEWEST_EXACT: usize = 2;
/// For a trajectory's weights, no more than so many. Where more carry weight, their errors average out.
pub const MOST_EXACT: usize = 8;
/// Bootstrap samples of the trees, which give a Monte Carlo error to within a tenth.
pub const RESAMPLES: u64 = 100;

/// Parts of a trajectory with less than this share are thinned, which moves its mean by no more.
pub const LIGHT_PART: f64 = 1e-3;
/// The most of a posterior that smoothing may lose to pruning: a tenth of what a mean may err by.
pub const LEAK: f64 = 2e-4;
/// Loss and fixation are left out of a posterior below this probability, to keep its windows narrow.
pub const NEGLIGIBLE: f64 = 1e-9;
/// The likeliest path stays this far from loss and fixation, where its emissions are infinite.
pub const LEAST_ANGLE: f64 = 1e-6;

/// A fit is poor below this p-value, so that under one in a hundred correct models is flagged.
pub const POOR: f64 = 0.005;
/// Long steps misplace samples, so a p-value below this is computed again with every generation.
pub const RECHECKED: f64 = 0.05;
/// The check of a fit has at most so many bins, each with enough alleles for its deviance to be near chi-squared.
pub const BINS: usize = 10;
pub const ALLELES: usize = 20;

/// In dating, a step is at most one over this of the time since its epoch began. Selection too strong for
/// so long a step would have lost or fixed the allele by then.
pub const GRADING: f64 = 16.0;
/// In a scan, a site with a `log_lr` under the first of a pair (p over 0.3, 0.1 or 0.001) may have a Monte
/// Carlo error so many times the usual.
pub const SCREEN: [(f64, f64); 3] = [(0.55, f64::INFINITY), (1.35, 3.0), (5.4, 1.5)];
/// The least and the most draws, times the square of the precision. Past the most, the times are said not
/// to have mixed. Short runs understate both their error and the interval, so a longer ladder has a higher
/// least: a third of the square of its runs, which is about half of what it usually needs.
pub const DRAWS: [f64; 2] = [40.0, 1500.0];
/// Between neighbouring runs, the trajectories' log likelihood ratios have this standard deviation.
/// Much more, and few draws of one would count for the other.
pub const SPACING: f64 = 2.0;
/// The draws in which a run forgets the file's times, and those in which it forgets its neighbour's.
/// It then starts with twice the second.
pub const BURN_IN: [usize; 2] = [30, 8];
/// The runs from neutrality outward stop this far below the best, which is past a 99% interval.
pub const DROP: f64 = 4.0;
/// For each trajectory, so many stretches of the derived and of the ancestral coalescences are warped,
/// each spanning `WARP_RATIO` in coalescent time. More gain little, as the trajectory then lags.
pub const WARPS: [usize; 2] = [8, 3];
pub const WARP_RATIO: f64 = 20.0;
/// So many trajectories make a dated tree's posterior, whose band then holds 95% give or take one.
/// No usual quantile falls exactly between two of them.
pub const POSTERIOR_PATHS: usize = 999;
