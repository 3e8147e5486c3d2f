#' The log-likelihood of a fit's data
#'
#' `clues_loglik()` gives it at any values of the parameters. `profile()` traces it through each
#' parameter's interval, maximised over the others. `clues_surface()` gives it on a grid of the last
#' two, such as `s` and `h`, with any others at their estimates.
#'
#' @inheritParams clues_infer
#' @param fit,fitted A fit from [clues_infer()].
#' @param s With one parameter, any number of values. With several, a value for each of [coef()],
#'   or a matrix with a column for each: by name, or else in that order.
#' @param points The number of values for each parameter.
#' @param ... Any other argument is an error.
#' @return `clues_loglik()`: a log-likelihood for each point, on the scale of [logLik()], whose
#'   constant is arbitrary. `profile()`: a data frame of `term`, `value` and `log_lr`.
#'   `clues_surface()`: one of the two parameters and `log_lr`.
#' @examples
#' fit <- clues_infer(clues_example("times.txt"), frequency = 0.75, n_haploid = 20000, cutoff = 400)
#' clues_loglik(fit, c(0, 0.01, 0.02))
#' profile(fit, points = 5)
#'
#' genotypes <- clues_example("genotypes.txt")
#' fit <- clues_infer(samples = genotypes, frequency = 0.75, n_haploid = 20000, h = "fit")
#' clues_surface(fit, points = 3)
#' @export
clues_loglik <- function(fit, s, threads = getOption("clues.threads", 0)) {
  fit <- check_fit(fit)
  terms <- fit$estimates$term
  if (is.data.frame(s)) {
    s <- as.matrix(s)
  }
  given <- if (is.matrix(s)) ncol(s) else if (length(terms) == 1) 1 else length(s)
  if (given != length(terms)) {
    abort_argument("s", "needs a value for each of ", toString(terms), ", not ", given)
  }
  if (length(terms) > 1) {
    s <- in_order(s, terms, "s")
  }
  s <- check_numbers(if (is.matrix(s)) t(s) else s, "s")
  unwrap(rust_log_likelihoods(fit$inputs, s, check_count(threads, "threads")))
}

#' @rdname clues_loglik
#' @importFrom stats profile
#' @export
profile.clues_fit <- function(fitted, points = 41, threads = getOption("clues.threads", 0), ...) {
  refuse_dots(...)
  fitted <- check_fit(fitted)
  e <- fitted$estimates
  points <- check_count(points, "points")
  if (anyNA(e$lower)) {
    abort_argument("fitted", "has no estimate to trace")
  }
  margin <- (e$upper - e$lower) / 2
  is_s <- !is.na(e$start)
  ranges <- list(h = c(-1, 2), onset = c(max(epochs_of(fitted)$start), cutoff_of(fitted)))
  along <- function(term, from, to) {
    range <- or_else(ranges[[term]], c(-1, 1) * fitted$s_max)
    seq(max(from, range[1]), min(to, range[2]), length.out = points)
  }
  from <- pmin(e$lower - margin, ifelse(is_s, 0, Inf))
  to <- pmax(e$upper + margin, ifelse(is_s, 0, -Inf))
  value <- as.double(unlist(Map(along, e$term, from, to)))
  log_lik <- unwrap(rust_profiles(fitted$inputs, value, check_count(threads, "threads")))
  neutral <- fitted$log_lik - fitted$log_lr
  data.frame(term = rep(e$term, each = points), value = value, log_lr = log_lik - neutral)
}

#' @rdname clues_loglik
#' @export
clues_surface <- function(fit, points = 31, threads = getOption("clues.threads", 0)) {
  inputs <- check_fit(fit)$inputs
  reply <- rust_surface(inputs, check_count(points, "points"), check_count(threads, "threads"))
  list2DF(unwrap(reply, c(surface = "fit")))
}
