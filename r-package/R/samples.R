#' The ancient samples, in bins of age
#'
#' These are the points of a [trajectory plot][plot.clues_fit()]. Each bin has the frequency that
#' its samples alone suggest, whatever the model. A fit with no ancient samples gives its trees'
#' ancient leaves.
#'
#' @param fit A fit from [clues_infer()].
#' @param bins How many bins, of equal width. By default there are up to 14. Samples of no more
#'   ages than that have a bin for each age, and empty bins are left out.
#' @return A data frame with each bin's mean age as `generation` (and `years`, with a generation
#'   time), its numbers of `samples` and `alleles`, the maximum likelihood `frequency`, and the
#'   `lower` and `upper` ends of a 95% interval.
#' @examples
#' fit <- clues_infer(samples = clues_example("genotypes.txt"), frequency = 0.75, n_haploid = 20000)
#' clues_bins(fit, 5)
#' @export
clues_bins <- function(fit, bins = NULL) {
  fit <- check_fit(fit)
  samples <- plotted_samples(fit)
  count <- check_count(or_else(bins, min(14, max(2, nrow(samples) %/% 12))), "bins")
  if (count == 0) {
    abort_argument("bins", "must be 1 or more")
  }
  bin <- ages <- samples$generation
  if (length(unique(ages)) > count) {
    bin <- pmin(floor(count * (ages - min(ages)) / diff(range(ages))), count - 1)
  }
  columns <- c(generation = 0, samples = 0, alleles = 0, frequency = 0, lower = 0, upper = 0)
  table <- data.frame(t(vapply(split(samples, bin), summarise_bin, columns)), row.names = NULL)
  years <- if (!is.null(fit$generation_time)) list(years = table$generation * fit$generation_time)
  list2DF(c(table[1], years, table[-1]))
}

summarise_bin <- function(samples) {
  haploid <- is.na(samples$l2)
  log_lik <- function(x) {
    sum(log(ifelse(
      haploid, samples$l0 * (1 - x) + samples$l1 * x,
      samples$l0 * (1 - x)^2 + samples$l1 * 2 * x * (1 - x) + samples$l2 * x^2
    )))
  }
  grid <- sin(seq(0, pi / 2, length.out = 301))^2
  log_liks <- vapply(grid, log_lik, double(1))
  around <- grid[pmin(pmax(which.max(log_liks) + c(-1, 1), 1), length(grid))]
  best <- c(stats::optimize(log_lik, around, maximum = TRUE, tol = 1e-8)$maximum, around)
  accepted <- grid[log_liks >= max(log_liks) - stats::qchisq(0.95, 1) / 2]
  c(
    mean(samples$generation), nrow(samples), sum(2 - haploid),
    best[which.max(vapply(best, log_lik, double(1)))], range(accepted)
  )
}

plotted_samples <- function(fit) {
  samples <- fit$inputs$samples
  used_samples(if (nrow(samples) > 0) samples else ancient_leaves(fit), fit)
}

# Those with some data, within the cutoff.
used_samples <- function(samples, fit) {
  informative <- pmin(samples$l0, samples$l1, samples$l2, na.rm = TRUE) < 1
  samples[informative & samples$generation <= cutoff_of(fit), ]
}

# The first tree's, as haploid samples.
ancient_leaves <- function(fit) {
  trees <- fit$inputs$trees
  leaves <- trees[trees$tree == 1 & trees$event %in% tree_events[1:2], ]
  derived <- as.double(leaves$event == "derived_leaf")
  data.frame(generation = leaves$time, l0 = 1 - derived, l1 = derived, l2 = derived * NA)
}

# A tree has one leaf more than it has coalescences.
count_leaves <- function(trees) {
  events <- trees$event[or_else(trees[["tree"]], 1) == 1]
  if (length(events) == 0) 0 else sum(!events %in% tree_events[1:2]) + 1
}
