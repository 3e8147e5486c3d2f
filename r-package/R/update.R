#' Fit again, with changes
#'
#' A fit holds its own trees and samples, so it can be updated after [readRDS()] although its
#' files are gone. A time series holds a data frame's counts, but reads files again.
#'
#' @inheritParams clues_infer
#' @param object A fit from [clues_infer()] or [clues_series()].
#' @param ... Arguments of the function that made it, by name. `NULL` restores a default. For one
#'   locus they are those of the model and its test, such as `breaks`, `h` and `simulations`. A
#'   `generation_time` can be added but not changed, since the ages are generations by now.
#' @param trees,samples Evidence to use in place of the fit's, or `NULL` to do without.
#' @return The new fit.
#' @examples
#' fit <- clues_infer(samples = clues_example("genotypes.txt"), frequency = 0.75, n_haploid = 20000)
#' changing <- update(fit, breaks = 200)
#' BIC(fit, changing)
#' @importFrom stats update
#' @export
update.clues_fit <- function(object, ..., trees, samples, threads = getOption("clues.threads", 0)) {
  fit <- check_fit(object)
  arguments <- model_options(list(...), needs_size = FALSE)
  inputs <- fit$inputs
  known <- known_options("infer", c("Time", "Model"), c("simulations", "seed"))
  options <- replace_options(inputs$options, arguments, known)
  years <- fit$generation_time
  if (!is.null(years) && !identical(as.double(options$generation_time), years)) {
    abort_argument("generation_time", "has already converted the ages; call `clues_infer()` again")
  }
  if (isTRUE(options$simulations > 0)) {
    options$seed <- check_seed(options$seed)
  }
  if (missing(trees) && missing(samples)) {
    inputs$options <- options
    return(new_fit(inputs, fit$allele, fit$input_notes, threads))
  }
  kept <- Filter(nrow, inputs[c("trees", "samples")])
  options$allele <- if (fit$allele != "derived") fit$allele
  infer_with(
    if (missing(trees)) kept$trees else trees, if (missing(samples)) kept$samples else samples,
    options, threads
  )
}

#' @rdname update.clues_fit
#' @inheritParams clues_series
#' @export
update.clues_series <- function(object, ..., progress = interactive(),
                                threads = getOption("clues.threads", 0)) {
  inputs <- check_series(object)$inputs
  options <- replace_options(inputs$options, series_arguments(list(...)), series_options())
  new_series(list(options = options, data = inputs$data), progress, threads)
}
