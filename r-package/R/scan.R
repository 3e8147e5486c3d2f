#' Scan many sites for selection
#'
#' Fits the model of [clues_infer()] at every site of some genotypes, some trees, or both. A site
#' that cannot be analysed gets a status, and the scan goes on. Modern samples and leaves give
#' each site's present frequency; without any, it is unknown.
#'
#' The scan uses every core. Under a [future::plan()] with several workers, such as a cluster, it
#' shares the sites among them and gives the same table; they must all see the files.
#'
#' The model is one population. Migration and admixture change frequencies too, and look like
#' selection at every site: check [clues_inflation()] before believing a p-value.
#'
#' @inheritParams clues_infer
#' @param genotypes,ages,trees Files, as in [clues_sources]. `ages` can be a data frame.
#' @param region Only the sites in `"2"`, or in `"2:135000000-137000000"`.
#' @param curve_points Add each site's `log_lr` at so many values of `s`, for [clues_curves()].
#' @param progress Whether to show a progress bar.
#' @param threads The threads of each worker; 0 is one for each core that it has to itself.
#' @return A data frame of class `clues_scan`, with a row for each site: `chrom`, `pos`, `id`, the
#'   `allele` that `s` belongs to, `s`, `se`, `log_lr`, `p_value`, `status`, Benjamini and
#'   Hochberg's `p_adjusted`, the interval's `lower` and `upper` ends, and counts of the evidence.
#'   Later columns are:
#'   * `profile_lower` and `profile_upper`: the interval without sampled trees' Monte Carlo error.
#'   * `p_fit`: small if the model fits the site's samples poorly, as in [clues_infer()].
#'   * `tests`: how many tests `p_adjusted` allows for. A subset keeps its adjusted p-values, and
#'     [rbind()] and `dplyr::bind_rows()` adjust them again over all the scans that they bind.
#'   * `region`: the stretch of the row's chromosome that was scanned.
#'   * `model` and `source`: the options and the files that gave the row.
#'
#'   See [plot.clues_scan()], [clues_peaks()] and [clues_refit()].
#' @examples
#' scan <- clues_scan(
#'   clues_example("panel.vcf.gz"), clues_example("ages.tsv"),
#'   generation_time = 28, n_haploid = 10000
#' )
#' scan
#' @export
clues_scan <- function(genotypes = NULL, ages = NULL, trees = NULL,
                       n_haploid = NULL, n_diploid = NULL, cutoff = NULL, breaks = NULL,
                       h = 0.5, s_max = NULL, generation_time = NULL, region = NULL,
                       curve_points = 0, ..., progress = interactive(),
                       threads = getOption("clues.threads", 0)) {
  arguments <- list(
    genotypes = genotypes, ages = ages, trees = trees, n_haploid = n_haploid, n_diploid = n_diploid,
    cutoff = cutoff, breaks = breaks, h = h, s_max = s_max, generation_time = generation_time,
    region = region, curve_points = curve_points, ...
  )
  named <- c("region", "curve_points", "seed")
  known <- known_options("scan", c(source_headings, "Time", "Model"), named)
  options <- as_options(model_options(arguments), known)
  job <- list(options = options, threads = check_count(threads, "threads"))
  parts <- with_bar(run_parts(job), progress)

  # Part i holds every nth site from the ith.
  sites <- unlist(lapply(parts, function(part) seq_along(part$pos)))
  scan <- text_frame(lapply(do.call(Map, c(c, parts)), `[`, order(sites)))
  scan$tests <- rep(0, nrow(scan))
  scan <- readjusted(scan)
  scan$source <- holding_tables(scan, Filter(is.list, options))
  structure(scan, class = c("clues_scan", "data.frame"), format = fit_format)
}

# Runs a part of the scan on each of the plan's workers.
run_parts <- function(job) {
  workers <- future::nbrOfWorkers()
  job$parts <- if (is.finite(workers)) workers else getOption("clues.parts", 32)
  job$tick <- progressr::progressor(100 * job$parts)
  replies <- if (inherits(future::plan(), "sequential")) {
    list(scan_part(job, 0, job$threads))
  } else {
    threads <- max(job$threads, 1)
    start <- function(part) future::future(scan_part(job, part, threads), seed = NULL)
    future::value(lapply(seq_len(job$parts) - 1, start))
  }
  lapply(replies, function(reply) unwrap(reply)$scan)
}

scan_part <- function(job, part, threads) {
  advance <- advancer(job$tick)
  options <- c(job$options, list(part = as.double(c(part, job$parts))))
  reply <- await(rust_run("scan", options, threads), advance)
  advance(1)
  reply
}
