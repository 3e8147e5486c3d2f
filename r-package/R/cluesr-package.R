#' @section Errors:
#' Every error is a condition of class `clues_error`, and of one of
#' `clues_error_argument` (whose `argument` field names it), `clues_error_format`,
#' `clues_error_io`, `clues_error_evidence` and `clues_error_limit`.
#'
#' @section Threads:
#' Work uses every core, unless `options(clues.threads = n)` or a `threads` argument says
#' otherwise. Results never depend on it.
#' @importFrom ggplot2 .data
#' @useDynLib cluesr, .registration = TRUE
#' @keywords internal
"_PACKAGE"

.onLoad <- function(...) { # nolint: object_name_linter. R's own name.
  # CRAN's checks allow two cores.
  if (nzchar(Sys.getenv("_R_CHECK_LIMIT_CORES_")) && is.null(getOption("clues.threads"))) {
    options(clues.threads = 2)
  }
}
