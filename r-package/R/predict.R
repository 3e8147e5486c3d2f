#' Fitted and predicted frequencies
#'
#' The allele's posterior frequency at the samples' ages, or at other times. `predict()` and
#' `fitted()` give its mean, and `augment()` adds that and a credible interval to a table.
#'
#' @param object,x A fit from [clues_infer()] or [clues_series()].
#' @param newdata A data frame with a column `generation`, or a vector of generations. For one
#'   locus the column can be `years` or `age`, as among its samples. For a series of several
#'   populations it also needs a `population`. By default it is the ancient samples or, if there are
#'   none, every generation.
#' @param interval Whether to give the credible interval too.
#' @param level The interval's level.
#' @param ... For a series: the `locus`, as in [clues_series_trajectory()]. And the `threads`.
#' @return `predict()` and `fitted()`: a frequency for each row, which is `NA` outside the time
#'   that was modelled. With an interval, a matrix of `fit`, `lwr` and `upr`. `augment()`: the rows,
#'   with `.fitted`, `.lower` and `.upper`.
#' @examples
#' counts <- data.frame(age = c(1500, 4000, 7000), derived = c(22, 9, 1), total = 40)
#' fit <- clues_infer(samples = counts, generation_time = 28, frequency = 0.7, n_diploid = 10000)
#' predict(fit, data.frame(years = c(2000, 5000)), interval = "credible")
#' augment(fit, counts)
#' @importFrom stats predict
#' @export
predict.clues_fit <- function(object, newdata = NULL, interval = c("none", "credible"),
                              level = 0.95, ...) {
  interval <- check_choice(interval, c("none", "credible"), "interval")
  rows <- augment(object, newdata = newdata, level = level, ...)
  if (interval == "none") {
    return(rows$.fitted)
  }
  cbind(fit = rows$.fitted, lwr = rows$.lower, upr = rows$.upper)
}

#' @rdname predict.clues_fit
#' @export
predict.clues_series <- predict.clues_fit

#' @rdname predict.clues_fit
#' @importFrom stats fitted
#' @export
fitted.clues_fit <- function(object, ...) {
  augment(object, newdata = NULL, ...)$.fitted
}

#' @rdname predict.clues_fit
#' @export
fitted.clues_series <- fitted.clues_fit

#' @importFrom generics augment
#' @export
generics::augment

#' @rdname predict.clues_fit
#' @export
augment.clues_fit <- function(x, newdata = NULL, level = 0.95, ...) {
  fit <- check_fit(x)
  check_names(list(...), "threads")
  path <- clues_trajectory(fit, levels = check_number(level, "level"), ...)
  path[c("lower", "upper")] <- path[band_columns(level)]
  if (is.null(newdata)) {
    newdata <- if (nrow(fit$inputs$samples) > 0) fit$inputs$samples else path["generation"]
    newdata$years <- if (!is.null(fit$generation_time)) newdata$generation * fit$generation_time
  }
  rows <- as_times(newdata)
  usable <- c("generation", if (!is.null(fit$generation_time)) "years", "age")
  column <- intersect(usable, names(rows))
  if (length(column) == 0) {
    abort_argument("newdata", "needs a column `generation` or, with a generation time, `years`")
  }
  unit <- if (column[1] == "generation") 1 else in_unit(1, fit$generation_time)
  rows[fitted_columns] <- interpolate(path, check_numbers(rows[[column[1]]], "newdata") / unit)
  rows
}

#' @rdname predict.clues_fit
#' @export
augment.clues_series <- function(x, newdata = NULL, level = 0.95, ...) {
  check_dots(clues_series_trajectory, ...)
  path <- clues_series_trajectory(x, level = level, ...)
  sampled <- path[path$total > 0, c("population", "generation", "count", "total")]
  rows <- as_times(or_else(newdata, data.frame(sampled, row.names = NULL)))
  populations <- or_else(rows[["population"]], if (length(x$populations) == 1) x$populations)
  known <- x$populations
  if (is.null(rows[["generation"]]) || is.null(populations) || !all(populations %in% known)) {
    abort_argument("newdata", "needs a `generation`, and a `population` among ", toString(known))
  }
  rows[fitted_columns] <- list(rep(NA_real_, nrow(rows)))
  for (population in unique(populations)) {
    own <- rep_len(populations == population, nrow(rows))
    times <- check_numbers(rows$generation[own], "newdata")
    rows[own, fitted_columns] <- interpolate(path[path$population == population, ], times)
  }
  rows
}

fitted_columns <- c(".fitted", ".lower", ".upper")

as_times <- function(newdata) {
  if (is.data.frame(newdata)) {
    return(newdata)
  }
  data.frame(generation = check_numbers(newdata, "newdata"))
}

interpolate <- function(path, generations) {
  at <- function(values) stats::approx(path$generation, values, generations)$y
  lapply(path[c("mean", "lower", "upper")], at)
}
