infer <- function(..., frequency = 0.75, cutoff = 400) {
  clues_infer(..., frequency = frequency, n_haploid = 20000, cutoff = cutoff)
}

times <- clues_example("times.txt")
genotypes <- clues_example("genotypes.txt")
haplotypes <- clues_example("haplotypes.txt")

from_environment <- function(variable) {
  testthat::skip_if(!nzchar(Sys.getenv(variable)), paste(variable, "is not set"))
  Sys.getenv(variable)
}

vcf <- clues_example("panel.vcf.gz")
ages <- clues_example("ages.tsv")
scan_panel <- function(..., dates = ages, n_haploid = 10000) {
  clues_scan(vcf, dates, generation_time = 28, n_haploid = n_haploid, ...)
}

# The bundled panel, so many times over, as a file.
long_panel <- function(copies) {
  lines <- readLines(vcf)
  is_header <- startsWith(lines, "#")
  rest <- rep(sub("^\\S+\\s+\\S+", "", lines[!is_header]), copies)
  path <- tempfile(fileext = ".vcf")
  writeLines(c(lines[is_header], sprintf("1\t%d%s", 1000L * seq_along(rest), rest)), path)
  path
}

# The data of a plot's first layer of some kind.
drawn <- function(plot, geom) {
  ggplot2::layer_data(plot, Position(function(layer) inherits(layer$geom, geom), plot$layers))
}

expect_draws <- function(plot) {
  testthat::expect_silent(ggplot2::ggsave(tempfile(fileext = ".pdf"), plot, width = 6, height = 4))
}

expect_refusal <- function(call, pattern) {
  testthat::expect_error(call, pattern, class = "clues_error_argument")
}
