#' The whole fit of a scan's row
#'
#' Reads the row's site again from the files that it records, and fits the model that it records.
#' The scan can have been filtered, sorted, grouped or bound to others, provided that it keeps the
#' columns `chrom`, `pos`, `allele`, `other_allele`, `model` and `source`.
#'
#' @inheritParams clues_inflation
#' @inheritParams clues_infer
#' @param row A row's number, or a site's id.
#' @param ... Arguments of [clues_infer()] that replace the row's own, such as `genotypes` if the
#'   file has moved. A table that the shell wrote with version 0.1.0 records none, and needs all.
#' @return A fit, as from [clues_infer()]. It is an error if the row's model no longer gives the
#'   row's `log_lr`.
#' @examples
#' scan <- clues_scan(
#'   clues_example("panel.vcf.gz"), clues_example("ages.tsv"),
#'   generation_time = 28, n_haploid = 10000, region = "1"
#' )
#' clues_refit(scan, "sweep40")
#' @export
clues_refit <- function(scan, row = 1, ..., threads = getOption("clues.threads", 0)) {
  scan <- check_scan(scan, place_columns)
  index <- if (is_string(row)) match(row, scan[["id"]]) else check_count(row, "row")
  if (!index %in% seq_len(nrow(scan))) {
    abort_argument("row", "must be one of the scan's ids, or a number up to ", nrow(scan))
  }
  site <- lapply(scan, `[`, index)
  recorded <- if (is.null(site[["model"]])) saved_options(scan) else recorded_options(site)
  given <- model_options(list(position = place_of(site), ...), needs_size = FALSE)
  options <- replace_options(recorded, given, infer_options())
  has_files <- any(c("trees", "genotypes") %in% names(options))
  if (!has_files || any(vapply(options, is.null, NA))) {
    abort_argument("scan", "does not record all of its files and its model; give the rest by name")
  }
  fit <- infer_with(NULL, NULL, without_coal(options), threads)
  is_changed <- length(recorded) > 0 && any(names(given) %in% known_options("infer", "Model")$name)
  if (!is_changed && isTRUE(abs(fit$log_lr - site[["log_lr"]]) > 0.1 + 0.01 * site[["log_lr"]])) {
    abort_argument(
      "scan", "its files and model no longer give this row. They have changed or, if it is from ",
      "an earlier release, the way that they are read has"
    )
  }
  fit
}

place_columns <- c("chrom", "pos", "allele", "other_allele")

# `read.delim()` leaves a missing value as ".", and takes a column of T for TRUE.
place_of <- function(site) {
  cells <- vapply(site[place_columns], as_cells, "")
  paste(sub("^TRUE$", "T", sub("^[.]$", "", cells)), collapse = ":")
}

# The options that gave a row. That of a data frame which is lost is NULL.
recorded_options <- function(site) {
  options <- rust_recorded_options(record_of(site))
  tables <- attr(site[["source"]], "tables")[[record_of(site)]]
  options[names(tables)] <- tables
  options
}

# A fit holds its sizes, and not the name of the file that the shell read them from.
without_coal <- function(options) {
  if (!is.null(options[["coal"]])) {
    options$n_haploid <- sizes_text(clues_read_coal(options[["coal"]], options[["group"]]))
  }
  options[!names(options) %in% c("coal", "group")]
}
