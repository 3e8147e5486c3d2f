# A scan's column `source` names its files. Where one of those was a data frame, the column also
# holds it, so that it follows the rows through any subsetting, grouping and binding.

# What a row's tables are filed under.
record_of <- function(scan) {
  paste(scan[["model"]], scan[["source"]], sep = "; ")
}

holding_tables <- function(scan, tables) {
  records <- if (length(tables) > 0) unique(record_of(scan))
  with_tables(scan$source, sapply(records, function(record) tables, simplify = FALSE))
}

with_tables <- function(source, tables) {
  if (length(tables) == 0) {
    return(source)
  }
  structure(as.character(source), tables = tables, class = c("clues_source", "character"))
}

tables_of <- function(sources) {
  tables <- do.call(c, unname(lapply(sources, attr, "tables")))
  tables[!duplicated(names(tables))]
}

#' @export
`[.clues_source` <- function(x, ...) {
  with_tables(NextMethod(), attr(x, "tables"))
}

#' @export
print.clues_source <- function(x, ...) {
  print(as.character(x), ...)
  invisible(x)
}

# How vctrs, and so dplyr, binds such a column to another or to plain text.
#' @rawNamespace S3method(vctrs::vec_ptype2, clues_source.clues_source, common_source)
#' @rawNamespace S3method(vctrs::vec_ptype2, clues_source.character, common_source)
#' @rawNamespace S3method(vctrs::vec_ptype2, character.clues_source, common_source)
common_source <- function(x, y, ...) {
  with_tables(character(), tables_of(list(x, y)))
}

#' @rawNamespace S3method(vctrs::vec_cast, clues_source.clues_source, cast_source)
#' @rawNamespace S3method(vctrs::vec_cast, clues_source.character, cast_source)
#' @rawNamespace S3method(vctrs::vec_cast, character.clues_source, cast_source)
cast_source <- function(x, to, ...) {
  with_tables(as.character(x), attr(to, "tables"))
}
