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
