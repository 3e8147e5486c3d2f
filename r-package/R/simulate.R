#' Simulate data under selection
#'
#' Makes one locus's trajectory, with a gene tree and ancient samples along it; or, given `times`,
#' allele counts at many loci. The result goes straight to [clues_infer()] or [clues_series()],
#' which take only what a study would observe.
#'
#' @inheritParams clues_infer
#' @param n_haploid,n_diploid The population size; give exactly one. For one locus, as in
#'   [clues_infer()], and for a time series as in [clues_series()].
#' @param s The selection coefficient: for each epoch from the present back, or for each population.
#' @param frequency,start Give one: the frequency today, from which the trajectory runs back; or
#'   that at the cutoff, from which it runs forward. A time series starts at uniform frequencies
#'   unless it has a `start`.
#' @param cutoff How many generations to simulate.
#' @param h The dominance of the allele.
#' @param onset There is no selection before so many generations ago.
#' @param leaves The number of modern leaves in a gene tree.
#' @param genotypes,haplotypes The numbers of ancient diploids and haplotypes.
#' @param times For a time series: the generations of its samples, forward in time.
#' @param ... For one locus:
#'   * `leaf_ages`: the ages of more leaves, which are ancient.
#'   * `ages`: those that the samples are shared among. By default they are spread evenly.
#'   * `age_sd`: each sample really lived a normal error of this size from its stated age.
#'   * `depth`, `error_rate`: genotypes come from so many reads on average, each wrong with this
#'     chance (0.01). By default they are known.
#'   * `segregating`: draw a forward path again if the allele is lost or fixed, as a tree needs.
#'
#'   For a time series: the number of unlinked `loci`, the share of them that are `selected`, the
#'   number of `populations`, the `sample_size` (100), and `pool_haploid`, `pool_diploid`,
#'   `migration` and `mutation` as in [clues_series()].
#' @return A list of class `clues_simulation`. One locus has `trees`, `samples`, the true
#'   `trajectory` and its present `frequency`. A time series has `counts`. Both have the `truth`.
#'   `as.data.frame()` gives the trajectory or the counts.
#' @examples
#' sweep <- clues_simulate(20000, s = 0.02, frequency = 0.7, cutoff = 400, leaves = 50, seed = 1)
#' sweep
#' clues_infer(sweep)
#'
#' flies <- clues_simulate(500, s = 0.2, times = 10 * 0:5, loci = 3, start = 0.1, seed = 1)
#' clues_series(flies, n_haploid = 500)
#' @export
clues_simulate <- function(n_haploid = NULL, s = 0, frequency = NULL, start = NULL, cutoff = NULL,
                           breaks = NULL, h = 0.5, onset = NULL, leaves = NULL, genotypes = NULL,
                           haplotypes = NULL, times = NULL, ..., n_diploid = NULL, seed = NULL,
                           threads = getOption("clues.threads", 0)) {
  if (!is.null(names(s))) {
    populations <- paste0("pop", seq_len(or_else(list(...)[["populations"]], 1)) - 1)
    s <- in_order(s, if (is.null(times)) paste0("s", seq_along(s)) else populations, "s")
  }
  options <- list(
    s = if (!missing(s)) s, frequency = frequency, start = start, cutoff = cutoff, breaks = breaks,
    dominance = h, onset = onset, leaves = leaves, genotypes = genotypes, haplotypes = haplotypes,
    times = times, n_haploid = n_haploid, n_diploid = n_diploid, seed = check_seed(seed), ...
  )
  options <- if (is.null(times)) model_options(options) else series_arguments(options)
  options <- as_options(options, simulate_options())
  reply <- rust_run("simulate", options, check_count(threads, "threads"))
  tables <- lapply(unwrap(reply, c(size = "n_haploid")), text_frame)
  haploid <- if (is.null(times)) haploid_sizes(sizes_table(options))
  today <- tables$trajectory$frequency[1]
  described <- list(
    frequency = if (isTRUE(today > 0 && today < 1)) today, sizes = haploid, cutoff = cutoff, h = h,
    options = if (!is.null(times)) series_design(options)
  )
  structure(c(Filter(nrow, tables), described), class = "clues_simulation")
}

simulate_options <- function() {
  known_options("simulate", c("Model", "One locus", "Time series"))
}

haploid_sizes <- function(sizes) {
  ploidy <- if (is.null(sizes$n_diploid)) 1 else 2
  data.frame(generation = sizes$generation, n_haploid = ploidy * sizes[[2]])
}

# What clues_series() must know of how the counts were simulated.
series_design <- function(options) {
  pools <- options[intersect(c("pool_haploid", "pool_diploid"), names(options))]
  c(pools, list(unlinked = TRUE), if (is.null(options$migration)) list(migration = "none"))
}

#' @export
as.data.frame.clues_simulation <- function(x, ...) {
  as_frame(or_else(x$counts, x$trajectory), ...)
}

#' @export
print.clues_simulation <- function(x, ...) {
  refuse_dots(...)
  if (is.null(x$counts)) {
    ends <- significant(x$trajectory$frequency[c(nrow(x$trajectory), 1)])
    cat("An allele that went from", ends[1], "to", ends[2], "in", whole(x$cutoff), "generations\n")
    print_fields(c(
      s = toString(signif(x$truth$s, 3)),
      Tree = if (!is.null(x$trees)) paste(count_leaves(x$trees), "leaves"),
      Samples = if (!is.null(x$samples)) whole(nrow(x$samples))
    ))
  } else {
    counts <- lapply(x$counts[c("pos", "population", "generation")], unique)
    cat(sprintf(
      "Counts at %s loci in %d population(s), at %d times\n",
      whole(length(counts$pos)), length(counts$population), length(counts$generation)
    ))
  }
  invisible(x)
}
