# Arguments, as the options that the library's commands declare.

# The options that a function may set: those of its `command` under these headings, and those named.
known_options <- function(command, headings, names = character()) {
  specs <- list2DF(unwrap(rust_options(command)))
  specs[specs$heading %in% headings | specs$name %in% names, ]
}

source_headings <- c("Trees", "Genotypes")

# Drops what is NULL, and refuses what is not `known`. Paths become absolute, for workers and saved
# results.
as_options <- function(options, known) {
  check_names(options, known$name)
  options <- Filter(Negate(is.null), options)
  convert <- function(name, value) {
    as_option(if (name == "dominance") "h" else name, value, known[known$name == name, ])
  }
  Map(convert, as.character(names(options)), options)
}

size_options <- c("n_haploid", "n_diploid")

# Stored `options`, with `arguments` in place of their namesakes. NULL restores a default, and a
# size replaces that of either ploidy.
replace_options <- function(options, arguments, known) {
  given <- names(arguments)
  replaced <- c(given, if (any(size_options %in% given)) c(size_options, "coal", "group"))
  c(options[!names(options) %in% replaced], as_options(arguments, known))
}

# R's `h` is the library's `dominance`.
library_names <- function(arguments) {
  names(arguments)[names(arguments) == "h"] <- "dominance"
  arguments
}

as_option <- function(name, value, spec) {
  if (is.list(value) || is.matrix(value)) {
    return(lapply(as.data.frame(value), as_cells))
  }
  if (!is.atomic(value) || anyNA(value)) {
    abort_argument(name, "must be numbers or text, with no missing value")
  }
  if (is.numeric(value)) {
    return(as.double(value))
  }
  value <- as_cells(value)
  is_path <- spec$is_file & (!spec$may_be_text | file.exists(value))
  replace(value, is_path, absolute(value[is_path]))
}

absolute <- function(path) {
  file.path(normalizePath(dirname(path), "/", mustWork = FALSE), basename(path))
}

# A column as text that loses no digit, so that data frames and files share one reader.
as_cells <- function(column) {
  cells <- if (is.numeric(column)) exact(column) else enc2utf8(as.character(column))
  replace(as.character(cells), is.na(column), "")
}

exact <- function(x) {
  short <- sprintf("%.15g", replace(x, is.na(x), 0))
  ifelse(as.double(short) == x, short, sprintf("%.17g", x))
}

# A data frame from Rust's columns, in which missing text is empty and a truth is 0 or 1.
text_frame <- function(columns) {
  truths <- names(columns) %in% c("at_bound", "converged", "polarised", "flipped_site")
  columns[truths] <- lapply(columns[truths], as.logical)
  list2DF(lapply(columns, function(x) if (is.character(x)) replace(x, !nzchar(x), NA) else x))
}

#' Times in years
#'
#' A `cutoff`, `breaks` or `onset` is in generations. With a `generation_time`, this gives one in
#' years. So does text such as `"7000 years"`.
#'
#' @param years Years before the present.
#' @return Text that [clues_infer()] and [clues_scan()] take for a time.
#' @examples
#' counts <- data.frame(age = c(1500, 4000, 7000), derived = c(22, 9, 1), total = 40)
#' clues_infer(
#'   samples = counts, frequency = 0.7, n_diploid = 10000,
#'   generation_time = 28, breaks = clues_years(3000)
#' )
#' @export
clues_years <- function(years) {
  sprintf("%s years", exact(check_numbers(years, "years")))
}
