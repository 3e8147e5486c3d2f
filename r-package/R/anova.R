#' Compare models of one locus
#'
#' Sets fits to the same data side by side, from the fewest parameters to the most. Each is tested
#' against the last one before it that it contains, or else against neutrality. A fitted `h` or
#' `onset` has a test against neutrality only if it was fitted with `simulations`.
#'
#' @param object,... Fits from [clues_infer()], with the same size, cutoff and present frequency.
#' @param test `"Chisq"` and `"LRT"` both name the likelihood-ratio test, which is the only one.
#' @return A data frame with a row for each `model`: its `parameters`, `log_lr`, `aic` and
#'   `delta_aic`, and its test `against` a simpler one, with the `statistic`, `df` and `p_value`. A
#'   lone fit has a row for neutrality above it. With a generation time, any `breaks_years` and
#'   `onset_years` give each model's times in years.
#' @examples
#' genotypes <- clues_example("genotypes.txt")
#' constant <- clues_infer(samples = genotypes, frequency = 0.75, n_haploid = 20000)
#' changing <- clues_infer(samples = genotypes, frequency = 0.75, n_haploid = 20000, breaks = 200)
#' anova(constant, changing)
#' AIC(constant, changing)
#' @importFrom stats anova
#' @export
anova.clues_fit <- function(object, ..., test = "Chisq") {
  check_choice(test, c("Chisq", "LRT"), "test")
  fits <- check_fits(list(object, ...))
  figures <- vapply(fits, function(fit) c(fit$log_lik, fit$log_lr, fit$p_simulated), double(3))
  reply <- rust_compare(lapply(fits, `[[`, "inputs"), c(figures))
  table <- text_frame(unwrap(reply, c(fits = "...")))
  table <- list2DF(c(table, times_in_years(fits)))
  if (length(fits) > 1) {
    table <- data.frame(table[-1, ], row.names = NULL)
    table$delta_aic <- table$aic - min(table$aic)
  }
  table
}

# The columns of times that some model has, in the comparison's order.
times_in_years <- function(fits) {
  years <- unique(unlist(lapply(fits, `[[`, "generation_time")))
  if (length(years) != 1) {
    return(NULL)
  }
  fits <- fits[order(lengths(lapply(fits, coef)))]
  breaks <- function(fit) paste(whole(epochs_of(fit)$start[-1] * years), collapse = "; ")
  columns <- text_frame(list(
    breaks_years = c("", vapply(fits, breaks, "", USE.NAMES = FALSE)),
    onset_years = c(NA, vapply(fits, onset_of, 0, USE.NAMES = FALSE)) * years
  ))
  Filter(function(column) !all(is.na(column)), as.list(columns))
}
