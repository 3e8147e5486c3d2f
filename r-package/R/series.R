#' Selection and demography from allele counts through time
#'
#' Estimates population sizes, migration rates and each locus's selection coefficient from samples
#' taken at several times. A hidden Markov model along the genome then joins neighbouring loci into
#' candidate regions. Those with a `q_value` (a false discovery rate) up to 0.05 are the calls.
#'
#' @inheritParams clues_scan
#' @param data A long data frame with the columns `generation` (forward in time), `count` and
#'   `total`, and any of `chrom`, `pos`, `id`, `allele`, `population`, `replicate`, and
#'   `pool_haploid` or `pool_diploid`. Or a file: such a table, SweepLink's or diplo-locus's counts,
#'   or a PoPoolation2 sync file. Or a [clues_simulate()], whose loci are unlinked.
#' @param meta For a file: each sample's name, generation and population, in a file of its own.
#' @param genotypes,ages In place of `data`, as in [clues_sources].
#' @param n_haploid,n_diploid Fixes the size: one for all the populations, or a named one for
#'   each, or text such as `"0:1000,50:200"` for sizes from so many generations after the first
#'   sample. By default each is fitted.
#' @param migration `"each"` or `"shared"` to fit the rates; `"none"`, a rate, or rates such as
#'   `c("pop1>pop0" = 0.01)` to fix them.
#' @param selection Whether the populations have a `"shared"` coefficient or their `"own"`.
#' @param s_max The largest `|s|` to consider. By default it is 0.5, and widens for a locus whose
#'   likelihood is clearly rising there.
#' @param draws For a posterior of the parameters, the draws in each chain, such as 1000.
#' @param ... Other options:
#'   * `times`: the generations of diplo-locus's samples.
#'   * `pool_haploid` or `pool_diploid`: the counts are of reads, from pools of this size.
#'   * `replicates`: the populations exchange no migrants. `shared_size`: they have one size.
#'   * `mutation`: a rate each way, or the rates of gain and loss.
#'   * `start`: the first frequencies are `"fitted"`, `"uniform"`, or a number.
#'   * `unlinked`: take the loci for independent.
#'   * `kappa`, `mu`, `nu`: fix how often selection changes along the genome, for each base; the
#'     relative rate toward stronger selection; and the factor on that rate out of neutrality.
#'   * `chains` and `seed`, for the draws.
#'   * `accuracy = "reference"`: take no numerical shortcut, which is slow.
#'   * With `genotypes`: `generation_time`, `region`, and those in [clues_sources].
#' @param threads The number of threads; 0 is one for each core.
#' @return A list of class `clues_series`, with the data frames `loci`, `regions`, `parameters` and
#'   `draws`, and any `notes`. See [summary.clues_series()], [plot.clues_series()],
#'   [predict.clues_series()], [update.clues_series()] and [clues_series_trajectory()].
#' @examples
#' counts <- data.frame(generation = 10 * 0:4, count = c(10, 19, 33, 41, 62), total = 100)
#' clues_series(counts, n_haploid = 2000)
#' @export
clues_series <- function(data = NULL, meta = NULL, genotypes = NULL, ages = NULL,
                         n_haploid = NULL, n_diploid = NULL, migration = NULL,
                         selection = "shared", h = 0.5, s_max = NULL, draws = 0, ...,
                         progress = interactive(), threads = getOption("clues.threads", 0)) {
  simulation <- if (inherits(data, "clues_simulation")) data
  data <- or_else(simulation$counts, data)
  h <- if (missing(h)) or_else(simulation$h, h) else h
  if (!is.null(data) && !is.data.frame(data) && !is_string(data)) {
    abort_argument("data", "must be a data frame or a file's name")
  }
  options <- series_arguments(list(
    counts = if (!is.data.frame(data)) data, meta = meta, genotypes = genotypes, ages = ages,
    n_haploid = n_haploid, n_diploid = n_diploid, migration = migration, selection = selection,
    h = h, s_max = s_max, draws = draws, ...
  ))
  given <- names(Filter(Negate(is.null), options))
  options <- c(simulation$options[!names(simulation$options) %in% given], options)
  inputs <- list(options = as_options(options, series_options()), data = as_long(data))
  new_series(inputs, progress, threads)
}

new_series <- function(inputs, progress, threads) {
  threads <- check_count(threads, "threads")
  run <- function() {
    tick <- progressr::progressor(100)
    await(rust_series(inputs$options, inputs$data, threads), advancer(tick))
  }
  fit <- unwrap(with_bar(run(), progress), c(counts = "data"))
  inputs$fixed <- list(fitted = fit$fitted)
  described <- fit[c("notes", "summary", "populations", "version")]
  structure(
    c(lapply(fit$tables, text_frame), described, list(inputs = inputs, format = fit_format)),
    class = "clues_series"
  )
}

series_options <- function() {
  known_options("series", c("Counts", "Model", "MCMC", "Genotypes", "Time"))
}

# The arguments that describe a series' model, as options. Any other option passes as it is.
series_arguments <- function(arguments) {
  if (!is.null(arguments[["n_haploid"]]) && !is.null(arguments[["n_diploid"]])) {
    abort_argument("n_diploid", "give it or `n_haploid`, not both")
  }
  named <- names(arguments) %in% c(size_options, "migration")
  arguments[named] <- Map(by_name, arguments[named], names(arguments)[named])
  library_names(arguments)
}

# `c(pop0 = 1000)` as the library's "pop0=1000".
by_name <- function(values, argument) {
  if (is.null(names(values)) && length(values) > 1) {
    abort_argument(argument, "needs a name for each of several values")
  }
  if (is.null(names(values))) values else paste0(names(values), "=", as_cells(unlist(values)))
}

# The columns of a long data frame that are read, as text and as numbers.
as_long <- function(data) {
  if (!is.data.frame(data)) {
    return(list())
  }
  found <- unwrap(rust_long_columns(names(data)))
  as_numbers <- function(index) {
    if (!is.numeric(data[[index]]) && !all(is.na(data[[index]]))) {
      abort_argument("data", "the column ", names(data)[index], " must be numeric")
    }
    as.double(data[[index]])
  }
  texts <- lapply(found$texts, function(index) as_cells(data[[index]]))
  stats::setNames(c(texts, lapply(found$numbers, as_numbers)), names(data)[unlist(found)])
}

#' One locus of a time series
#'
#' Its posterior frequency through time, or its log-likelihood, at the fit's sizes and migration
#' rates. Any files are read again.
#'
#' @inheritParams clues_series
#' @param fit A fit from [clues_series()].
#' @param locus A row number in `fit$loci`, or a SNP's `id`. By default, the one with the largest
#'   `log_lr`.
#' @param level The equal-tailed credible band to give.
#' @param s Values for all the populations, or a matrix with a column for each: by name, or else in
#'   the order of `fit$populations`.
#' @return `clues_series_trajectory()`: a data frame of `population`, `generation`, `mean`,
#'   `median`, `lower` and `upper`, with the `count` and `total` that were sampled there.
#'   `clues_series_loglik()`: a log-likelihood for each value or row.
#' @examples
#' counts <- data.frame(generation = 10 * 0:4, count = c(10, 19, 33, 41, 62), total = 100)
#' fit <- clues_series(counts, n_haploid = 2000)
#' head(clues_series_trajectory(fit))
#' clues_series_loglik(fit, c(0, 0.1))
#' @export
clues_series_trajectory <- function(fit, locus = NULL, level = 0.95,
                                    threads = getOption("clues.threads", 0)) {
  locus <- find_locus(fit, locus)
  level <- check_number(level, "level")
  threads <- check_count(threads, "threads")
  reply <- rust_series_trajectory(fixed_options(fit), fit$inputs$data, locus, level, threads)
  text_frame(unwrap(reply))
}

#' @rdname clues_series_trajectory
#' @export
clues_series_loglik <- function(fit, s, locus = NULL, threads = getOption("clues.threads", 0)) {
  locus <- find_locus(fit, locus)
  s <- if (is.null(dim(s)) && any(names(s) %in% fit$populations)) t(s) else as.matrix(s)
  s <- in_order(s, fit$populations, "s")
  unwrap(rust_series_log_likelihoods(
    fixed_options(fit), fit$inputs$data, locus, check_numbers(t(s), "s"), ncol(s),
    check_count(threads, "threads")
  ))
}

# The fit's options, with its sizes and rates fixed at their estimates.
fixed_options <- function(fit) {
  inputs <- check_series(fit)$inputs
  Filter(length, utils::modifyList(inputs$options, inputs$fixed))
}

# A locus's chromosome, position and allele.
find_locus <- function(fit, locus) {
  loci <- check_series(fit)$loci
  row <- if (is_string(locus)) match(locus, loci$id) else check_number(locus, "locus", TRUE)
  if (is.null(row)) {
    row <- order(-loci$log_lr)[1]
  }
  if (!row %in% seq_len(nrow(loci))) {
    abort_argument("locus", "is neither a row nor an id in `fit$loci`")
  }
  list(as_cells(loci$chrom[row]), loci$pos[row], as_cells(loci$allele[row]))
}
