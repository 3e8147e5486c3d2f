#' Read a time-series analysis
#'
#' @param x,object A fit from [clues_series()].
#' @param ... Not used.
#' @return `summary()` gives the candidate regions, `coef()` the sizes, rates and the layer's
#'   parameters by name, and `as.data.frame()` the loci.
#' @examples
#' counts <- data.frame(generation = 10 * 0:4, count = c(10, 19, 33, 41, 62), total = 100)
#' fit <- clues_series(counts, n_haploid = 2000)
#' summary(fit)
#' coef(fit)
#' as.data.frame(fit)
#' @export
summary.clues_series <- function(object, ...) {
  object$regions
}

#' @rdname summary.clues_series
#' @export
coef.clues_series <- function(object, ...) {
  stats::setNames(object$parameters$estimate, object$parameters$parameter)
}

#' @rdname summary.clues_series
#' @export
as.data.frame.clues_series <- function(x, ...) {
  x$loci
}

#' @export
print.clues_series <- function(x, ...) {
  cat(x$summary)
  invisible(x)
}
