#' Infer selection at one locus
#'
#' Estimates the selection coefficient `s` of the derived allele from gene trees, ancient
#' samples or both, and tests it against neutrality. Genotypes with 0, 1 and 2 copies of the
#' allele have fitness `1`, `1 + hs` and `1 + s`. The likelihood is that of the exact
#' Wright-Fisher chain, so there is no grid to choose.
#'
#' @param trees A file of [Relate, SINGER or tskit][clues_sources], or of CLUES2's times. Or a
#'   data frame like that of [clues_read_trees()]: an
#'   `event` (`derived_coalescence`, `ancestral_coalescence`, `join`, `derived_leaf` or
#'   `ancestral_leaf`), its `time` in generations, and the `tree` if there are several. Modern
#'   leaves need no row. Several trees are taken to be draws from a posterior under neutrality.
#'   Or all of a [clues_simulate()], whose size, cutoff and `h` are then the defaults. Its true
#'   present frequency is used only if it is given as `frequency`.
#' @param samples Ancient samples: a file, a data frame, or a list of those. Each row has an
#'   `age` (or else that is the first column), and one of
#'   * 3 genotype likelihoods, or 2 for a haplotype, ancestral first: plain values, or natural
#'     logs. Name them `l0`, `l1` and `l2` to mix ploidies, with `l2` missing for haplotypes.
#'   * a `genotype` of 0, 1 or 2 derived alleles, with a `ploidy` if that is not 2. Rows whose
#'     genotype is missing are skipped.
#'   * a count of `derived` alleles among a `total`.
#'
#'   A column `age_sd` gives the standard deviation of an uncertain age. With the columns `allele`
#'   and `other_allele`, rows that count opposite alleles are flipped to one. With a column
#'   `sample`, an individual that is also among the trees' named leaves is counted only there.
#' @param frequency The derived allele's present frequency: a number strictly between 0 and 1,
#'   or a count such as `"47/100"` or `c(47, 100)`. If `NULL`, leaves and samples of age 0 are
#'   the count; with none of those, the frequency is unknown and is maximised over.
#' @param n_haploid,n_diploid The effective population size. Give exactly one: a number, or a
#'   table of `generation` and the size from then back. `n_haploid` can be a Relate `.coal` file.
#' @param cutoff Evidence older than so many generations is left out. The default is the oldest
#'   sample's age, and with trees at least 1,000, or 4,000 if they are dated. Like `breaks` and
#'   `onset`, it can be in [years][clues_years()].
#' @param breaks Generations that split time into epochs, each with its own `s`.
#' @param h The dominance of the derived allele. At one locus, `"fit"` estimates it, from -1 to 2.
#' @param onset There is no selection before so many generations ago; `"fit"` estimates when.
#' @param simulations Also test against up to so many neutral data sets, such as 999. That suits
#'   small samples, and is the only test of a model with a fitted `h` or `onset`.
#' @param seed A whole number. By default it comes from R's stream, so [set.seed()] works.
#'   Without simulations it only serves to date trees, and is 1.
#' @param s_max The largest `|s|` to consider. By default it is 0.1, and widens while the
#'   likelihood is clearly rising there.
#' @param generation_time Years in a generation. With it, the samples' ages are read as years,
#'   unless their column is named `generation`, and results are in years too. Other plain numbers
#'   stay in generations.
#' @param allele The derived allele's name, for printing and plots, if the input has none.
#' @param genotypes,ages A VCF, BCF or EIGENSTRAT set, and a table of its samples' ages.
#' @param position The site to take from `genotypes`, or from a file of trees with several: a
#'   position, `"2:136608646"`, or an id.
#' @param ... More [options for those files][clues_sources]. Also `accuracy = "reference"`, which
#'   takes no numerical shortcut. That is slow, and is there to check the default. And
#'   `precision`: trees are dated until the Monte Carlo error is this share of the standard error,
#'   0.1 by default.
#' @param threads The number of threads; 0 is one for each core.
#' @return A `clues_fit`, which holds its own inputs and survives [saveRDS()]. See
#'   [its methods][summary.clues_fit()], [plot.clues_fit()], [update.clues_fit()],
#'   [predict.clues_fit()], [clues_trajectory()] and [clues_loglik()]. Its fields include:
#'   * `estimates`: a row for each parameter, with its `se`, the `lower` and `upper` ends of its 95%
#'     interval, and each epoch's own `p_value`. With several trees the interval includes their
#'     Monte Carlo error, `mc_error`; `profile_lower` and `profile_upper` leave it out; and
#'     `corrected` is a less biased estimate.
#'   * `log_lr`, the log-likelihood less that at `s = 0`; `statistic`, twice that; `p_value`,
#'     `log_p` for when that underflows, and any `p_simulated`.
#'   * `status`: `"ok"`, or the gravest of `"no_data"`, `"monomorphic"`, `"not_converged"`,
#'     `"unidentified"`, `"at_bound"`, `"poor_fit"` and `"few_trees"`. `notes` explains each, and
#'     `diagnostics` has the figures.
#'   * `diagnostics$p_fit`, from a posterior predictive check, is small if the ancient samples lie
#'     further from the fitted trajectory than chance allows. Below 0.005 the fit is `"poor_fit"`.
#' @examples
#' fit <- clues_infer(
#'   trees = clues_example("times.txt"), samples = clues_example("genotypes.txt"),
#'   frequency = 0.75, n_haploid = 20000, cutoff = 400
#' )
#' fit
#'
#' counts <- data.frame(age = c(1500, 4000, 7000), derived = c(22, 9, 1), total = 40)
#' clues_infer(samples = counts, generation_time = 28, frequency = "70/100", n_diploid = 10000)
#'
#' sweep <- clues_simulate(20000, 0.04, frequency = 0.8, cutoff = 400, onset = 150, genotypes = 300)
#' clues_infer(sweep, onset = "fit")
#' @export
clues_infer <- function(trees = NULL, samples = NULL, frequency = NULL,
                        n_haploid = NULL, n_diploid = NULL, cutoff = NULL, breaks = NULL,
                        h = 0.5, s_max = NULL, generation_time = NULL, allele = NULL,
                        genotypes = NULL, ages = NULL, position = NULL, ...,
                        onset = NULL, simulations = 0, seed = NULL,
                        threads = getOption("clues.threads", 0)) {
  if (inherits(trees, "clues_simulation")) {
    simulation <- trees
    trees <- simulation$trees
    samples <- or_else(samples, simulation$samples)
    n_haploid <- or_else(n_haploid, if (is.null(n_diploid)) simulation$sizes)
    cutoff <- or_else(cutoff, simulation$cutoff)
    h <- if (missing(h)) simulation$h else h
  }
  if (check_count(simulations, "simulations") > 0) {
    seed <- check_seed(seed)
  }
  arguments <- list(
    frequency = frequency, n_haploid = n_haploid, n_diploid = n_diploid, cutoff = cutoff,
    breaks = breaks, h = h, s_max = s_max, generation_time = generation_time, allele = allele,
    genotypes = genotypes, ages = ages, position = position, onset = onset,
    simulations = simulations, seed = seed, ...
  )
  infer_with(trees, samples, as_options(model_options(arguments), infer_options()), threads)
}

infer_options <- function() {
  named <- c("position", "allele", "simulations", "seed")
  known_options("infer", c(source_headings, "Time", "Model"), named)
}

# The fit keeps the evidence itself, and the options that are not about files.
infer_with <- function(trees, samples, options, threads) {
  site <- read_site(trees, samples, options, threads)
  kept <- known_options("infer", c("Time", "Model", "Tests"))$name
  inputs <- c(site[c("trees", "samples")], list(options = options[names(options) %in% kept]))
  new_fit(inputs, if (nzchar(site$allele)) site$allele else "derived", site$notes, threads)
}

new_fit <- function(inputs, allele, input_notes, threads) {
  fit <- unwrap(rust_fit(inputs, check_count(threads, "threads")))
  estimates <- text_frame(fit$tables$estimates)
  test <- as.list(text_frame(fit$tables$test))
  main <- c("log_lik", "log_lr", "statistic", "log_p", "p_value", "p_simulated", "status", "s_max")
  described <- c("results", "notes", "given_onset", "version")
  terms <- estimates$term
  years <- as.double(inputs$options$generation_time)
  more <- list(
    estimates = estimates,
    covariance = matrix(fit$covariance, length(terms), dimnames = list(terms, terms)),
    diagnostics = c(test[!names(test) %in% c(main, "df", "allele")], fit["simd"]),
    allele = allele, generation_time = if (length(years) > 0) years,
    input_notes = input_notes, inputs = inputs, format = fit_format
  )
  structure(c(test[main], fit[described], more), class = "clues_fit")
}

epochs_of <- function(fit) {
  fit$estimates[!is.na(fit$estimates$start), ]
}

cutoff_of <- function(fit) {
  max(epochs_of(fit)$end)
}

# In generations, whether given or fitted; or NA.
onset_of <- function(fit) {
  or_else(as.list(coef(fit))$onset, fit$given_onset)
}

# In years if there is a generation time, or else in generations.
in_unit <- function(generations, generation_time) {
  generations * or_else(generation_time, 1)
}

unit_name <- function(generation_time) {
  if (is.null(generation_time)) "generations" else "years"
}
