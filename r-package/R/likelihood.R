#' The log-likelihood of a fit's data
#'
#' `clues_loglik()` gives it at any selection coefficients. `profile()` traces it through each
#' epoch's interval and `s = 0`, maximised over the other epochs.
#'
#' @inheritParams clues_infer
#' @param fit,fitted A fit from [clues_infer()].
#' @param s With one epoch, any number of values. With several, a value for each, or a matrix
#'   with a column for each.
#' @param points The number of values for each epoch.
#' @param ... Not used.
#' @return `clues_loglik()`: a log-likelihood for each point, on the scale of [logLik()], whose
#'   constant is arbitrary. `profile()`: a data frame of `term`, `s` and `log_lr`.
#' @examples
#' fit <- clues_infer(clues_example("times.txt"), frequency = 0.75, n_haploid = 20000, cutoff = 400)
#' clues_loglik(fit, c(0, 0.01, 0.02))
#' profile(fit, points = 5)
#' @export
clues_loglik <- function(fit, s, threads = getOption("clues.threads", 0)) {
  epochs <- nrow(check_fit(fit)$epochs)
  if (is.data.frame(s)) {
    s <- as.matrix(s)
  }
  given <- if (is.matrix(s)) ncol(s) else if (epochs == 1) 1 else length(s)
  if (given != epochs) {
    abort_argument("s", "needs one value for each epoch: ", epochs, ", not ", given)
  }
  s <- check_numbers(if (is.matrix(s)) t(s) else s, "s")
  unwrap(rust_log_likelihoods(fit$inputs, s, check_count(threads, "threads")))
}

#' @rdname clues_loglik
#' @importFrom stats profile
#' @export
profile.clues_fit <- function(fitted, points = 41, threads = getOption("clues.threads", 0), ...) {
  epochs <- check_fit(fitted)$epochs
  points <- check_count(points, "points")
  margin <- (epochs$upper - epochs$lower) / 2
  from <- pmax(pmin(epochs$lower - margin, 0), -fitted$inputs$s_max)
  to <- pmin(pmax(epochs$upper + margin, 0), fitted$inputs$s_max)
  s <- as.double(unlist(Map(seq, from, to, length.out = points)))
  log_lik <- unwrap(rust_profiles(fitted$inputs, s, check_count(threads, "threads")))
  neutral <- fitted$log_lik - fitted$log_lr
  data.frame(term = rep(term_names(fitted), each = points), s = s, log_lr = log_lik - neutral)
}
