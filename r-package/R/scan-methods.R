# A scan of 0.1.0 has its files and model as attributes, which `subset()` would drop.
#' @export
`[.clues_scan` <- function(x, ...) {
  part <- NextMethod()
  if (is.data.frame(part)) {
    kept <- intersect(c("inputs", "format"), names(attributes(x)))
    attributes(part)[kept] <- attributes(x)[kept]
  }
  part
}

# Bound scans' p-values are adjusted over them all.
#' @export
rbind.clues_scan <- function(..., deparse.level = 1) { # nolint: object_name_linter. R's own name.
  # The scans of 0.1.0 do not count their tests.
  counted <- function(scan) {
    if (is.data.frame(scan) && is.null(scan[["tests"]])) {
      scan$tests <- rep(sum(!is.na(scan$log10_p)), nrow(scan))
    }
    scan
  }
  scans <- Filter(is.data.frame, list(...))
  scan <- do.call(rbind.data.frame, lapply(list(...), counted))
  scan$source <- with_tables(scan[["source"]], tables_of(lapply(scans, `[[`, "source")))
  readjusted(scan)
}

#' @exportS3Method dplyr::dplyr_reconstruct
dplyr_reconstruct.clues_scan <- function(data, template) { # nolint: object_name_linter. A method.
  scan <- NextMethod()
  if (!all(c("log10_p", "p_adjusted") %in% names(scan))) {
    return(scan)
  }
  if (is.null(scan[["tests"]]) && nrow(scan) > nrow(template) && !is.null(attr(scan, "inputs"))) {
    scan$tests <- sum(!is.na(template[["log10_p"]]))
  }
  readjusted(scan)
}

#' @export
print.clues_scan <- function(x, n = 10, digits = 3, ...) {
  refuse_dots(...)
  shown <- grep("^(chrom|pos|id|allele|se?[0-9]*|log_lr|p_value|p_adjusted|status)$", names(x))
  if (!all(c("pos", "status", "log10_p") %in% names(x)) || nrow(x) == 0) {
    print(as.data.frame(x), digits = digits)
    return(invisible(x))
  }
  counts <- sort(table(x$status), decreasing = TRUE)
  cat("A scan of", whole(nrow(x)), "sites:", toString(paste(whole(counts), names(counts))))
  cat(if (nrow(x) > n) "\nThe strongest:", "\n", sep = "")
  rows <- if (nrow(x) > n) utils::head(order(x$log10_p), n) else seq_len(nrow(x))
  table <- as.data.frame(x)[rows, shown]
  table$pos <- format(table$pos, scientific = FALSE, digits = 15)
  print(table, digits = digits)
  invisible(x)
}
