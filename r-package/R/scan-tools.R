#' After a scan
#'
#' `clues_inflation()` is the genomic inflation factor: the median statistic over that expected
#' under neutrality. Admixture, or too large a population size, raises it above 1.
#' `clues_correct()` divides the statistics by it, if it is above 1. That tempers a genome-wide
#' excess; it cannot rule out admixture at any one site. Both need sites from across the genome.
#' A scan that spans less than about 8 Mb is corrected only with a given `inflation`, since its own
#' sweep would pass for inflation and be erased.
#'
#' `clues_peaks()` clumps significant sites: the strongest leads a peak and takes those within
#' `distance`, then the strongest that is left, and so on.
#'
#' @param scan A table from [clues_scan()]. Or one that the shell wrote: its path, or the
#'   result of `clues_read_scan()`.
#' @param inflation The factor to divide by; by default, the scan's own.
#' @param threshold The largest adjusted p-value that is significant. After `clues_correct()`, the
#'   corrected ones are used.
#' @param distance In bases.
#' @param path A file.
#' @return `clues_correct()`: the scan with `p_corrected`, `log10_p_corrected`,
#'   `p_corrected_adjusted`, and the `inflation` before correction. `clues_peaks()`: each peak's
#'   leading row, with the `start`, `end` and number of its `sites`.
#'   `clues_curves()`: a row for each site and value of `s`.
#' @examples
#' scan <- clues_scan(
#'   clues_example("panel.vcf.gz"), clues_example("ages.tsv"),
#'   generation_time = 28, n_haploid = 10000, region = "1", curve_points = 5
#' )
#' clues_inflation(scan)
#' clues_peaks(clues_correct(scan))
#' head(clues_curves(scan))
#' @export
clues_inflation <- function(scan) {
  unwrap(rust_inflation(scan_columns(check_scan(scan))))
}

#' @rdname clues_inflation
#' @export
clues_correct <- function(scan, inflation = NULL) {
  inflation <- check_number(inflation, "inflation", optional = TRUE)
  scan <- readjusted(check_scan(scan))
  columns <- unwrap(rust_correct(scan_columns(scan), inflation))
  scan[names(columns)] <- columns
  scan
}

#' @rdname clues_inflation
#' @export
clues_peaks <- function(scan, threshold = 0.05, distance = 5e5) {
  scan <- readjusted(check_scan(scan))
  found <- unwrap(rust_peaks(
    scan_columns(scan), check_number(threshold, "threshold"), check_number(distance, "distance")
  ))
  peaks <- scan[found$lead, ]
  peaks[c("start", "end", "sites")] <- found[c("start", "end", "sites")]
  peaks
}

#' @rdname clues_inflation
#' @export
clues_curves <- function(scan) {
  scan <- check_scan(scan, c("chrom", "pos", "id", "allele"))
  columns <- grep("^log_lr_at_", names(scan), value = TRUE)
  if (length(columns) == 0) {
    abort_argument("scan", "has no curves; scan with `curve_points`")
  }
  sites <- lapply(scan[c("chrom", "pos", "id", "allele")], rep, each = length(columns))
  s <- as.double(sub("log_lr_at_", "", columns))
  list2DF(c(sites, list(s = rep(s, nrow(scan)), log_lr = c(t(as.matrix(scan[columns]))))))
}

#' @rdname clues_inflation
#' @export
clues_read_scan <- function(path) {
  read <- unwrap(rust_read_scan(check_path(path)))
  if (!read$is_whole) {
    warning(path, " is an unfinished scan, so these are only its first rows", call. = FALSE)
  }
  structure(text_frame(read$table), class = c("clues_scan", "data.frame"))
}

check_scan <- function(scan, columns = c("chrom", "pos", "log_lr", "log10_p")) {
  if (is_string(scan)) {
    scan <- clues_read_scan(scan)
  }
  if (!is.data.frame(scan) || !all(columns %in% names(scan))) {
    abort_argument("scan", "must come from `clues_scan()`, with its columns ", toString(columns))
  }
  scan
}

# The columns that the library works on.
scan_columns <- function(scan) {
  used <- "^(chrom|pos|s[0-9]*|log_lr|log10_p.*|p_.*adjusted|tests|model|source)$"
  lapply(as.list(scan)[grep(used, names(scan))], function(column) {
    if (is.numeric(column)) as.double(column) else as.character(column)
  })
}

# The same rows, adjusted over all the scans that they came from.
readjusted <- function(scan) {
  columns <- unwrap(rust_readjust(scan_columns(scan)))
  changed <- grep("adjusted$|^tests$", names(columns), value = TRUE)
  scan[changed] <- columns[changed]
  scan
}

# The p-values to go by: the corrected ones, if there are any.
significance <- function(scan) {
  scan <- readjusted(check_scan(scan))
  is_corrected <- "p_corrected" %in% names(scan)
  list(
    log10_p = if (is_corrected) scan$log10_p_corrected else scan$log10_p,
    adjusted = if (is_corrected) scan$p_corrected_adjusted else scan$p_adjusted,
    tests = max(or_else(scan[["tests"]], sum(!is.na(scan$log10_p))), 1)
  )
}
