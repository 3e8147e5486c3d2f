#' After a scan
#'
#' `clues_inflation()` is the genomic inflation factor: the median statistic over that expected
#' under neutrality. Admixture, or too large a population size, raises it above 1.
#' `clues_correct()` divides the statistics by it, if it is above 1. That tempers a genome-wide
#' excess; it cannot rule out admixture at any one site. Both need a whole genome's sites.
#'
#' `clues_peaks()` clumps significant sites: the strongest leads a peak and takes those within
#' `distance`, then the strongest that is left, and so on.
#'
#' @inheritParams clues_infer
#' @param scan A table from [clues_scan()]. All but `clues_refit()` also take one that the shell
#'   wrote, as read by `clues_read_scan()`.
#' @param inflation The factor to divide by.
#' @param threshold The largest adjusted p-value that is significant. After `clues_correct()`, the
#'   corrected ones are used.
#' @param distance In bases.
#' @param row A row's number, or a site's id.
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
  log_p <- check_scan(scan)$log10_p * log(10)
  statistic <- stats::qchisq(log_p, degrees(scan), lower.tail = FALSE, log.p = TRUE)
  stats::median(statistic, na.rm = TRUE) / stats::qchisq(0.5, degrees(scan))
}

#' @rdname clues_inflation
#' @export
clues_correct <- function(scan, inflation = clues_inflation(scan)) {
  statistic <- 2 * check_scan(scan)$log_lr / max(check_number(inflation, "inflation"), 1)
  log10_p <- stats::pchisq(statistic, degrees(scan), lower.tail = FALSE, log.p = TRUE) / log(10)
  scan$p_corrected <- 10^log10_p
  scan$log10_p_corrected <- log10_p
  scan$p_corrected_adjusted <- rust_adjust(log10_p)
  scan
}

#' @rdname clues_inflation
#' @export
clues_peaks <- function(scan, threshold = 0.05, distance = 5e5) {
  distance <- check_number(distance, "distance")
  hits <- which(significance(scan)$adjusted <= check_number(threshold, "threshold"))
  chrom <- match(scan$chrom, unique(scan$chrom))
  hits <- hits[order(chrom[hits], scan$pos[hits])]
  # On one line, with chromosomes too far apart to share a peak.
  along <- scan$pos[hits] + chrom[hits] * 2 * (max(abs(scan$pos), 0) + distance + 1)
  first <- findInterval(along - distance, along, left.open = TRUE) + 1
  last <- findInterval(along + distance, along)
  lead <- rep(NA_integer_, length(hits))
  for (i in order(scan$log10_p[hits])) {
    if (is.na(lead[i])) {
      near <- first[i]:last[i]
      lead[near[is.na(lead[near])]] <- hits[i]
    }
  }
  leads <- unique(lead[order(scan$log10_p[lead])])
  members <- split(scan$pos[hits], factor(lead, leads))
  peaks <- scan[leads, ]
  peaks$start <- vapply(members, min, 0)
  peaks$end <- vapply(members, max, 0)
  peaks$sites <- lengths(members)
  peaks
}

#' @rdname clues_inflation
#' @export
clues_refit <- function(scan, row = 1, threads = getOption("clues.threads", 0)) {
  inputs <- attr(check_scan(scan), "inputs")
  if (is.null(inputs)) {
    abort_argument("scan", "does not know its files; give `clues_infer()` the row's `position`")
  }
  index <- if (is_string(row)) match(row, scan$id) else check_count(row, "row")
  if (!index %in% seq_len(nrow(scan))) {
    abort_argument("row", "must be one of the scan's ids, or a number up to ", nrow(scan))
  }
  site <- scan[index, ]
  place <- c(site$chrom, as_cells(site$pos), site$allele, site$other_allele)
  read <- read_site(inputs$options, paste(replace(place, is.na(place), ""), collapse = ":"))
  evidence <- list(trees = as_trees(read$trees), samples = as_samples(read$samples, NULL))
  allele <- if (is.na(site$allele)) "derived" else site$allele
  notes <- attr(Find(length, read), "notes")
  fit <- new_fit(c(evidence, inputs$model), allele, inputs$generation_time, notes, threads)
  if (isTRUE(abs(fit$log_lr - site$log_lr) > 0.1 + 0.01 * site$log_lr)) {
    abort_argument(
      "scan", "its files and model no longer give this row. If scans were joined, refit from the ",
      "one that it came from"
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
  header <- tryCatch(
    names(utils::read.delim(check_path(path), nrows = 1, check.names = FALSE)),
    condition = function(problem) abort("io", conditionMessage(problem))
  )
  if (!all(c("chrom", "pos", "log10_p") %in% header)) {
    abort("format", path, ": is not the table of a finished scan")
  }
  text <- header %in% c("chrom", "id", "allele", "other_allele", "status", "field", "note")
  scan <- utils::read.delim(
    path,
    colClasses = ifelse(text, "character", "double"), check.names = FALSE, fill = FALSE,
    na.strings = "."
  )
  scan[text] <- lapply(scan[text], sub, pattern = "^'([-=+@])", replacement = "\\1")
  scan[c("polarised", "flipped_site")] <- lapply(scan[c("polarised", "flipped_site")], as.logical)
  structure(scan, class = c("clues_scan", "data.frame"))
}

check_scan <- function(scan) {
  if (!is.data.frame(scan) || !all(c("chrom", "pos", "log_lr", "log10_p") %in% names(scan))) {
    abort_argument("scan", "must come from `clues_scan()`, with its columns")
  }
  scan
}

degrees <- function(scan) {
  max(sum(grepl("^s[0-9]*$", names(scan))), 1)
}

# The p-values to go by: the corrected ones, if there are any.
significance <- function(scan) {
  if ("p_corrected" %in% names(check_scan(scan))) {
    list(log10_p = scan$log10_p_corrected, adjusted = scan$p_corrected_adjusted)
  } else {
    list(log10_p = scan$log10_p, adjusted = scan$p_adjusted)
  }
}
