#' Read a fit
#'
#' The usual methods for a model. Intervals come from the profile likelihood, and end at `s_max`
#' if the data allow values beyond it. With sampled trees they include the Monte Carlo error.
#' Standard errors come from the curvature, and are `NA`
#' where there is none.
#'
#' @param x,object A fit from [clues_infer()].
#' @param parm The coefficients to give, by name or number; all by default.
#' @param level,conf.level The confidence level.
#' @param conf.int Whether to give the intervals.
#' @param ... Any other argument is an error.
#' @return `coef()` gives `s`, or `s1`, `s2` and so on from the present back, then any fitted
#'   `h` and `onset`. `tidy()` gives a data frame with a row for each, and `glance()` one row with
#'   the test and diagnostics. With a generation time, `tidy()` has its times in years too. With
#'   sampled trees it adds the 95% interval without their error, `profile_lower` to `profile_upper`.
#'   `summary()` also shows [the allele's age][clues_age()].
#'
#'   `nobs()`, which [BIC()] uses, counts the leaves and the samples with data, within the cutoff.
#'   `logLik()` has an arbitrary constant, shared by fits to the same data with the same cutoff
#'   and present frequency.
#' @examples
#' fit <- clues_infer(
#'   samples = clues_example("genotypes.txt"), frequency = 0.75, n_haploid = 20000, breaks = 200
#' )
#' summary(fit)
#' confint(fit, level = 0.9)
#' tidy(fit)
#' glance(fit)
#' @export
summary.clues_fit <- function(object, ...) {
  refuse_dots(...)
  fit <- check_fit(object)
  age <- if (!anyNA(coef(fit))) allele_age(fit, getOption("clues.threads", 0))
  parts <- list(coefficients = tidy(fit), test = glance(fit), age = age$table, origin = age$words)
  structure(c(list(fit = fit), parts), class = "summary.clues_fit")
}

#' @rdname summary.clues_fit
#' @importFrom stats coef
#' @export
coef.clues_fit <- function(object, ...) {
  refuse_dots(...)
  stats::setNames(object$estimates$estimate, object$estimates$term)
}

#' @rdname summary.clues_fit
#' @importFrom stats vcov
#' @export
vcov.clues_fit <- function(object, ...) {
  refuse_dots(...)
  object$covariance
}

#' @rdname summary.clues_fit
#' @importFrom stats confint
#' @export
confint.clues_fit <- function(object, parm, level = 0.95, ...) {
  refuse_dots(...)
  level <- check_number(level, "level")
  object <- check_fit(object)
  ends <- object$estimates
  if (level != 0.95 && !anyNA(ends$lower)) {
    threads <- check_count(getOption("clues.threads", 0), "threads")
    ends <- unwrap(rust_intervals(object$inputs, level, threads))
  }
  labels <- list(object$estimates$term, paste(signif(50 * (1 + c(-1, 1) * level), 10), "%"))
  intervals <- matrix(c(ends$lower, ends$upper), ncol = 2, dimnames = labels)
  if (missing(parm)) {
    return(intervals)
  }
  if (!all(parm %in% if (is.numeric(parm)) seq_along(labels[[1]]) else labels[[1]])) {
    abort_argument("parm", "must be among ", toString(labels[[1]]))
  }
  intervals[parm, , drop = FALSE]
}

#' @rdname summary.clues_fit
#' @importFrom stats logLik
#' @export
logLik.clues_fit <- function(object, ...) {
  refuse_dots(...)
  structure(object$log_lik, df = nrow(object$estimates), nobs = nobs(object), class = "logLik")
}

#' @rdname summary.clues_fit
#' @importFrom stats nobs
#' @export
nobs.clues_fit <- function(object, ...) {
  refuse_dots(...)
  leaves <- count_leaves(object$inputs$trees) - round(object$diagnostics$leaves_left_out)
  leaves + nrow(used_samples(object$inputs$samples, object))
}

#' @importFrom generics tidy
#' @export
generics::tidy

#' @rdname summary.clues_fit
#' @export
tidy.clues_fit <- function(x, conf.level = 0.95, # nolint: object_name_linter. As in broom.
                           conf.int = TRUE, ...) { # nolint: object_name_linter. Likewise.
  refuse_dots(...)
  x <- check_fit(x)
  intervals <- confint(x, level = conf.level)
  e <- x$estimates
  sampled <- if (x$diagnostics$trees > 1) {
    c("mc_error", "mc_lower", "mc_upper", "corrected", "profile_lower", "profile_upper")
  }
  table <- data.frame(
    term = e$term, allele = x$allele, start = e$start, end = e$end, estimate = e$estimate,
    std.error = e$se, conf.low = intervals[, 1], conf.high = intervals[, 2],
    statistic = 2 * e$log_lr, p.value = e$p_value, e[sampled], row.names = NULL
  )
  if (!is.null(x$generation_time)) {
    table <- with_years(table, x$generation_time)
  }
  if (isFALSE(conf.int)) table[!startsWith(names(table), "conf.")] else table
}

# Adds each time in years: the epochs' ends, and any onset's estimate and interval.
with_years <- function(table, generation_time) {
  table[c("start_years", "end_years")] <- table[c("start", "end")] * generation_time
  is_onset <- table$term == "onset"
  if (any(is_onset)) {
    times <- c("estimate", "conf.low", "conf.high")
    table[paste0(times, "_years")] <- table[times] * ifelse(is_onset, generation_time, NA)
  }
  table
}

#' @importFrom generics glance
#' @export
generics::glance

#' @rdname summary.clues_fit
#' @export
glance.clues_fit <- function(x, ...) {
  refuse_dots(...)
  x <- check_fit(x)
  data.frame(
    log_lr = x$log_lr, statistic = x$statistic, df = nrow(x$estimates), p.value = x$p_value,
    log_p = x$log_p, p_simulated = x$p_simulated, logLik = x$log_lik, AIC = stats::AIC(x),
    BIC = stats::BIC(x), nobs = nobs(x), status = x$status, x$diagnostics
  )
}
