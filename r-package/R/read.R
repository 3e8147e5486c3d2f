# In the order of the library's EventKind.
tree_events <- c(
  "derived_leaf", "ancestral_leaf", "derived_coalescence", "ancestral_coalescence", "join"
)

#' Read CLUES2's and Relate's files
#'
#' [clues_infer()] takes these files' paths directly. Read them first to look at the data or to
#' filter it. Any file may be gzipped, or saved by a spreadsheet.
#'
#' @param path A file.
#' @param generation_time Years in a generation, if the file's ages are in years.
#' @param group The group to use, if the `.coal` file has several.
#' @return A data frame that [clues_infer()] takes.
#' * Times: a row for each `event` of each `tree`, with its `time` in generations.
#' * Samples: the age as `generation`, and likelihoods `l0`, `l1` and `l2` for so many derived
#'   alleles, scaled to a maximum of 1. A haplotype has no `l2`. `age_sd` is 0 for an exact age.
#' * Sizes: `n_haploid` from each `generation` back.
#' @examples
#' head(clues_read_times(clues_example("times.txt")))
#' head(clues_read_samples(clues_example("genotypes.txt")))
#' @export
clues_read_times <- function(path) {
  read_site(NULL, NULL, list(times = check_path(path)))$trees
}

#' @rdname clues_read_times
#' @export
clues_read_samples <- function(path, generation_time = NULL) {
  options <- as_options(list(generation_time = generation_time), infer_options())
  read_site(NULL, check_path(path), options)$samples
}

#' @rdname clues_read_times
#' @export
clues_read_coal <- function(path, group = NULL) {
  group <- if (!is.null(group)) check_string(group, "group")
  list2DF(unwrap(rust_read_coal(check_path(path), group)))
}

#' The bundled example
#'
#' A simulated sweep: `s` is 0.02 for the last 400 generations, in 20,000 haploids, and the
#' allele is now at 0.75. `times.txt` is the true gene tree of 100 modern haplotypes,
#' `genotypes.txt` holds 200 ancient diploids sequenced to a depth of 3, and `haplotypes.txt`
#' holds 150 ancient haplotypes.
#'
#' `sweep.anc`, with `sweep.mut` and `sweep.dist.gz`, is another sweep, with `s` of 0.01 in 20,000
#' haploids and a present frequency of 0.5. It is the tree that Relate inferred at the selected
#' site, from 100 haplotypes that SLiM simulated with a mutation rate of 1.25e-8.
#'
#' `panel.vcf.gz` has 200 unlinked SNPs in 300 pseudo-haploid individuals, whose ages in years are
#' in `ages.tsv`, at 28 years a generation. There are 10,000 haploids, and two of the SNPs have
#' `s` of 0.05; their ids start with `sweep`.
#'
#' @param file One of those names.
#' @return The file's path.
#' @examples
#' clues_example("times.txt")
#' @export
clues_example <- function(file) {
  folder <- system.file("extdata", package = "cluesr")
  file.path(folder, check_choice(file, list.files(folder), "file"))
}
