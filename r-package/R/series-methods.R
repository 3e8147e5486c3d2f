#' Read a time-series analysis
#'
#' @param x,object A fit from [clues_series()].
#' @param ... Any other argument is an error.
#' @return `summary()` gives the candidate regions, and `as.data.frame()` the loci. `coef()` gives
#'   the sizes, the migration rates and the rates at which selection changes along the genome;
#'   `tidy()` adds their 95% intervals. `nobs()` counts the loci that have data.
#' @examples
#' counts <- data.frame(generation = 10 * 0:4, count = c(10, 19, 33, 41, 62), total = 100)
#' fit <- clues_series(counts, n_haploid = 2000)
#' summary(fit)
#' coef(fit)
#' as.data.frame(fit)
#' @export
summary.clues_series <- function(object, ...) {
  refuse_dots(...)
  object$regions
}

#' @rdname summary.clues_series
#' @export
coef.clues_series <- function(object, ...) {
  refuse_dots(...)
  stats::setNames(object$parameters$estimate, object$parameters$parameter)
}

#' @rdname summary.clues_series
#' @export
as.data.frame.clues_series <- function(x, ...) {
  as_frame(x$loci, ...)
}

# With the arguments that `data.frame()` passes to every method.
as_frame <- function(table, ...) {
  check_names(list(...), c("row.names", "optional", "stringsAsFactors"))
  as.data.frame(table, ...)
}

#' @rdname summary.clues_series
#' @export
tidy.clues_series <- function(x, ...) {
  refuse_dots(...)
  table <- x$parameters[c("parameter", "estimate", "lower", "upper")]
  stats::setNames(table, c("term", "estimate", "conf.low", "conf.high"))
}

#' @rdname summary.clues_series
#' @export
nobs.clues_series <- function(object, ...) {
  refuse_dots(...)
  nrow(unique(object$loci[object$loci$status != "no_data", c("chrom", "pos", "allele")]))
}

#' @export
print.clues_series <- function(x, ...) {
  refuse_dots(...)
  cat(x$summary)
  invisible(x)
}
