#' The allele's frequency through time
#'
#' The posterior of the derived allele's frequency in each generation, averaged over the trees
#' and over `s`, each weighted by its likelihood.
#'
#' @inheritParams clues_infer
#' @param fit A fit from [clues_infer()].
#' @param s A value for each of [coef()], to use in place of the average.
#' @param levels The equal-tailed credible bands to give.
#' @param bins The number of frequencies in the matrix.
#' @return `clues_trajectory()`: a data frame with a row for each `generation` from 0 to the
#'   cutoff, the `mean` and `median`, and each band as `lower_95`, `upper_95` and so on. A fit
#'   that has a generation time adds `years`.
#'
#'   `clues_posterior()`: a matrix of probabilities, with a column for each generation and a row
#'   for each frequency in its `"frequency"` attribute.
#' @examples
#' fit <- clues_infer(clues_example("times.txt"), frequency = 0.75, n_haploid = 20000, cutoff = 400)
#' tail(clues_trajectory(fit, levels = c(0.5, 0.95)))
#' dim(clues_posterior(fit, bins = 100))
#' @export
clues_trajectory <- function(fit, s = NULL, levels = 0.95,
                             threads = getOption("clues.threads", 0)) {
  levels <- check_numbers(levels, "levels")
  posterior <- infer_posterior(fit, s, levels, NULL, threads)
  trajectory <- data.frame(generation = seq_along(posterior$mean) - 1L)
  if (!is.null(fit$generation_time)) {
    trajectory$years <- trajectory$generation * fit$generation_time
  }
  trajectory[c("mean", "median")] <- posterior[c("mean", "median")]
  for (i in seq_along(levels)) {
    trajectory[band_columns(levels[i])] <- posterior$bands[[i]]
  }
  trajectory
}

#' @rdname clues_trajectory
#' @export
clues_posterior <- function(fit, s = NULL, bins = 450, threads = getOption("clues.threads", 0)) {
  posterior <- infer_posterior(fit, s, double(), check_count(bins, "bins"), threads)
  generations <- list(NULL, seq_along(posterior$mean) - 1L)
  structure(
    matrix(posterior$probabilities, nrow = bins, dimnames = generations),
    frequency = posterior$frequencies
  )
}

#' The allele's age
#'
#' When the mutation arose, from the posterior of the trajectory. The fitted selection is taken to
#' hold all the way back to the cutoff, which must be old enough to reach the mutation.
#'
#' @inheritParams clues_trajectory
#' @return A data frame with a row in generations and, if the fit has a generation time, one in
#'   years. It has the `median`, and the `lower` and `upper` ends of the 95% credible interval. Any
#'   that lies beyond the `cutoff` is `NA`, and `p_older` is the chance that the age does.
#' @examples
#' sweep <- clues_simulate(20000, s = 0.05, frequency = 0.7, cutoff = 800, leaves = 50, seed = 1)
#' clues_age(clues_infer(sweep, generation_time = 28))
#' @export
clues_age <- function(fit, threads = getOption("clues.threads", 0)) {
  allele_age(check_fit(fit), threads)$table
}

allele_age <- function(fit, threads) {
  age <- unwrap(rust_age(fit$inputs, check_count(threads, "threads")))
  list(table = text_frame(age$table), words = age$words)
}

infer_posterior <- function(fit, s, levels, bins, threads) {
  inputs <- check_fit(fit)$inputs
  s <- check_numbers(in_order(s, fit$estimates$term, "s"), "s")
  threads <- check_count(threads, "threads")
  unwrap(rust_trajectory(inputs, s, levels, bins, threads), c(level = "levels"))
}

band_columns <- function(level) {
  paste0(c("lower_", "upper_"), 100 * level)
}
