#' After a scan
#'
#' `clues_inflation()` is the genomic inflation factor: the median statistic over that expected
#' under neutrality. Admixture, or too large a population size, raises it above 1.
#' `clues_correct()` divides the statistics by it, if it is above 1. That tempers a genome-wide
#' excess; it cannot rule out admixture at any one site. Both need a whole genome's sites, so a
#' scan of one region is corrected only with a given `inflation`.
#'
#' `clues_peaks()` clumps significant sites: the strongest leads a peak and takes those within
#' `distance`, then the strongest that is left, and so on.
#'
#' @inheritParams clues_infer
#' @param scan A table from [clues_scan()]. Or one that the shell wrote, as read by
#'   `clues_read_scan()`.
#' @param inflation The factor to divide by; by default, the scan's own.
#' @param threshold The largest adjusted p-value that is significant. After `clues_correct()`, the
#'   corrected ones are used.
#' @param distance In bases.
#' @param row A row's number, or a site's id.
#' @param ... For `clues_refit()`: options of [clues_infer()] that replace the row's own, such as
#'   `genotypes` if the file has moved.
#' @param path A file.
#' @return `clues_correct()`: the scan with `p_corrected`, `log10_p_corrected` and
#'   `p_corrected_adjusted`. `clues_peaks()`: each peak's leading row, with the `start`, `end` and
#'   number of its `sites`. `clues_refit()`: the row's whole fit, read again from the files.
#'   `clues_curves()`: a row for each site and value of `s`.
#' @examples
#' scan <- clues_scan(
#'   clues_example("panel.vcf.gz"), clues_example("ages.tsv"),
#'   generation_time = 28, n_haploid = 10000, region = "1", curve_points = 5
#' )
#' clues_inflation(scan)
#' peaks <- clues_peaks(clues_correct(scan))
#' clues_refit(peaks, 1)
#' head(clues_curves(scan))
#' @export
clues_inflation <- function(scan) {
  unwrap(rust_inflation(scan_columns(check_scan(scan))))
}

#' @rdname clues_inflation
#' @export
clues_correct <- function(scan, inflation = NULL) {
  inflation <- check_number(inflation, "inflation", optional = TRUE)
  columns <- unwrap(rust_correct(scan_columns(check_scan(scan)), inflation))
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
clues_refit <- function(scan, row = 1, ..., threads = getOption("clues.threads", 0)) {
  check_scan(scan)
  index <- if (is_string(row)) match(row, scan$id) else check_count(row, "row")
  if (!index %in% seq_len(nrow(scan))) {
    abort_argument("row", "must be one of the scan's ids, or a number up to ", nrow(scan))
  }
  site <- scan[index, ]
  place <- c(site$chrom, as_cells(site$pos), site$allele, site$other_allele)
  position <- paste(replace(place, is.na(place), ""), collapse = ":")
  given <- as_options(list(position = position, ...), infer_options())
  options <- recorded_options(scan, index)
  options <- c(options[!names(options) %in% names(given)], given)
  if (length(options) == 1 || any(vapply(options, is.null, NA))) {
    abort_argument("scan", "does not record all of its files and its model; give the rest by name")
  }
  fit <- infer_with(NULL, NULL, options, threads)
  if (isTRUE(abs(fit$log_lr - site$log_lr) > 0.1 + 0.01 * site$log_lr)) {
    abort_argument(
      "scan", "its files and model no longer give this row. They have changed or, if it is from ",
      "an earlier release, the way that they are read has"
    )
  }
  fit
}

#' @rdname clues_inflation
#' @export
clues_curves <- function(scan) {
  columns <- grep("^log_lr_at_", names(check_scan(scan)), value = TRUE)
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

# The options that gave a row. That of a data frame which is lost is NULL.
recorded_options <- function(scan, index) {
  if (is.null(scan[["model"]])) {
    inputs <- attr(scan, "inputs")
    return(c(inputs$options, if (!is.null(inputs)) migrate_model(inputs$model)))
  }
  options <- rust_recorded_options(paste(scan$model[index], scan$source[index], sep = "; "))
  tables <- intersect(names(attr(scan, "tables")), names(Filter(is.null, options)))
  options[tables] <- attr(scan, "tables")[tables]
  options
}

check_scan <- function(scan) {
  if (!is.data.frame(scan) || !all(c("chrom", "pos", "log_lr", "log10_p") %in% names(scan))) {
    abort_argument("scan", "must come from `clues_scan()`, with its columns")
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
  scan[names(columns)] <- columns
  scan
}

# The p-values to go by: the corrected ones, if there are any.
significance <- function(scan) {
  scan <- readjusted(check_scan(scan))
  if ("p_corrected" %in% names(scan)) {
    list(log10_p = scan$log10_p_corrected, adjusted = scan$p_corrected_adjusted)
  } else {
    list(log10_p = scan$log10_p, adjusted = scan$p_adjusted)
  }
}
