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
