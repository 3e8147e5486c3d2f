#' Simulate from a fit
#'
#' Repeats the study under the fitted model, with as many leaves and samples, of the same ages and
#' ploidies. Each trajectory ends at the fitted present frequency. The tree is the true one, and
#' genotypes are known unless a sequencing `depth` is given.
#'
#' @inheritParams clues_infer
#' @param object A fit from [clues_infer()].
#' @param nsim The number of data sets.
#' @param ... Arguments of [clues_simulate()] that replace the fit's, such as `depth`.
#' @param s A selection coefficient for each epoch, in place of the estimates.
#' @return A list of `nsim` results of [clues_simulate()].
#' @examples
#' fit <- clues_infer(samples = clues_example("genotypes.txt"), frequency = 0.75, n_haploid = 20000)
#' studies <- simulate(fit, 3, seed = 1, depth = 3)
#' sapply(studies, function(study) coef(clues_infer(study, frequency = 0.75)))
#' @importFrom stats simulate
#' @export
simulate.clues_fit <- function(object, nsim = 1, seed = NULL, ..., s = NULL) {
  fit <- check_fit(object)
  if (anyNA(coef(fit))) {
    abort_argument("object", "has no estimate to simulate from")
  }
  samples <- used_samples(fit$inputs$samples, fit)
  design <- c(fitted_model(fit), leaf_design(fit), sample_design(samples))
  changes <- c(list(...), if (!is.null(s)) list(s = s))
  check_names(changes, c(names(formals(clues_simulate)), simulate_options()$name))
  replaced <- c(names(changes), if (any(size_options %in% names(changes))) size_options)
  arguments <- c(design[!names(design) %in% replaced], changes)
  # Each age is drawn with both ploidies, if the study has both, and keeps its own.
  is_haploid <- is.na(samples$l2)
  is_mixed <- length(unique(is_haploid)) == 2 && !any(c("genotypes", "haplotypes") %in% replaced)
  study <- function(seed) {
    made <- do.call(clues_simulate, c(arguments, seed = seed))
    if (is_mixed) {
      made$samples <- data.frame(made$samples[c(!is_haploid, is_haploid), ], row.names = NULL)
    }
    made
  }
  nsim <- check_count(nsim, "nsim")
  lapply(check_seed(seed) * nsim + seq_len(nsim), study)
}

fitted_model <- function(fit) {
  epochs <- epochs_of(fit)
  sizes <- sizes_table(fit$inputs$options)
  c(stats::setNames(list(sizes), names(sizes)[2]), list(
    s = epochs$estimate, frequency = predict(fit, 0), cutoff = cutoff_of(fit),
    breaks = if (nrow(epochs) > 1) epochs$start[-1],
    h = or_else(as.list(coef(fit))$h, as.double(or_else(fit$inputs$options$dominance, 0.5))),
    onset = if (!is.na(onset_of(fit))) onset_of(fit)
  ))
}

leaf_design <- function(fit) {
  ancient <- ancient_leaves(fit)$generation
  within <- ancient[ancient <= cutoff_of(fit)]
  list(leaves = count_leaves(fit$inputs$trees) - length(ancient), leaf_ages = within)
}

sample_design <- function(samples) {
  if (nrow(samples) > 0) {
    list(
      genotypes = nrow(samples) * !all(is.na(samples$l2)),
      haplotypes = nrow(samples) * anyNA(samples$l2),
      ages = samples$generation, age_sd = mean(samples$age_sd)
    )
  }
}
