#' Read trees and genotypes
#'
#' These give one site's evidence as data frames that [clues_infer()] takes. It and
#' [clues_scan()] also take the files directly, with the same options.
#'
#' Trees come from Relate (`.newick`, `.anc` with `.mut`, or `.timeb`), from a tskit `.trees`
#' file, or from SINGER: a folder or prefix of its `.trees` or its raw text. Genotypes come from a
#' VCF, a bgzipped VCF, a BCF, or EIGENSTRAT files as text, `GENO` or `TGENO`.
#'
#' @section Options for trees:
#' * `derived`: for `.newick`, a file with a 0 or 1 for each leaf, or a `.sites` file.
#' * `mutations`: the `.mut` file, if it is not beside the `.anc`.
#' * `branch_lengths`: inferred trees with mutations on their branches were dated as if there were
#'   no selection, so their times are `"integrated"` over under each `s`. A simulator's times are
#'   `"fixed"`. This overrides either.
#' * `mutation_rate`: for each base and generation. By default it is estimated from the file.
#' * `dist`: the `.dist` file of a subregion, if it is not beside the `.anc`.
#' * `offset`: added to a tree sequence's positions; SINGER's `-start`.
#' * `burn_in`: how many sampled trees to drop, from the first.
#' * `leaves`: the leaves to keep, by name or by number from 0, or a file of those.
#' * `leaf_names`: a file with a name for each leaf or pair, such as Relate's `.poplabels`. A
#'   sample that is named among the leaves is not counted again from the genotypes.
#' * `chrom`: the trees' chromosome, if the genotypes have several.
#'
#' @section Options for genotypes:
#' * `id_column`, `age_column`, `group_column`: columns of `ages`, if their names are unusual.
#' * `age_sd_column`: that of the ages' standard deviations, if it is not named `age_sd`.
#' * `groups`: the groups to keep. `"England_*"` stands for all that start so.
#' * `ancestry`: keep only the haplotypes with this label in the `AP` field.
#' * `field`: read only this one. By default a sample has the first that it holds of `GL`, `PL`,
#'   `AD`, `GP`, `DS` and `GT`.
#' * `gp_prior`: imputed genotypes (`GP` and `DS`) lean toward the reference panel's frequency, so
#'   that prior is divided out. This names the `INFO` key that holds the frequency, or is `"flat"`
#'   for no prior. By default it is `RAF`, or else an estimate from the samples.
#' * `error_rate`: the chance that a read in `AD` shows the wrong allele; 0.01 by default.
#' * `pseudo_haploid`: whose diploid calls are one observed allele: `"auto"`, `"all"` or `"none"`.
#' * `chrom_ploidy`: ploidy is decided from the calls. Rules such as `"23=X"` or `"MT=haploid"`
#'   override that; the kinds are `diploid`, `haploid`, `X` (haploid in males) and `Z` (in females).
#' * `no_hash_check`: `TRUE` reads a packed EIGENSTRAT file although the names in its `.ind` or
#'   `.snp` have changed. That is safe if rows were renamed, and wrong if they were reordered.
#' * `ancestral`: `"AA"` for the VCF's `INFO/AA`, or a table of `chrom`, `pos` and `ancestral`.
#'   Without it, `s` is that of the ALT allele.
#'
#' @param path A file, or for SINGER and EIGENSTRAT a prefix.
#' @param position A position, `"2:136608646"`, or an id. A file of one site needs none.
#' @param ages A file or data frame of samples and their ages, such as a `.anno`.
#' @param generation_time Years in a generation, if the ages are years.
#' @param ... The options below.
#' @param id_column,age_column,age_sd_column,group_column The columns to use, if their names are
#'   unusual.
#' @return Trees are as from [clues_read_times()], and genotypes as from [clues_read_samples()]
#'   with each `sample`'s name; both add the derived `allele` and the `other_allele`. Their
#'   attributes give `notes` on how they were read,
#'   the `field` of genotypes, and the trees' named `leaves` and the numbers of `flipped` ones.
#'   Trees that are to be dated keep their nodes and mutations in the attribute `branches`.
#'
#'   Ages have an `id`, a `generation` with its `age_sd`, a `group`, a `sex` and a `ploidy`.
#' @examples
#' ages <- clues_read_ages(clues_example("ages.tsv"), generation_time = 28)
#' samples <- clues_read_genotypes(clues_example("panel.vcf.gz"), ages, "sweep40")
#' head(samples)
#' clues_infer(samples = samples, n_haploid = 10000)
#' @name clues_sources
NULL

#' @rdname clues_sources
#' @export
clues_read_trees <- function(path, position = NULL, ...) {
  site <- read_source(check_path(path), list(position = position, ...))
  described(site, site$trees, leaves = site$leaves, flipped = site$flipped)
}

#' @rdname clues_sources
#' @export
clues_read_genotypes <- function(path, ages = NULL, position = NULL, generation_time = NULL, ...) {
  options <- list(genotypes = check_path(path), ages = ages, generation_time = generation_time, ...)
  site <- read_source(NULL, c(options, list(position = position)))
  described(site, list2DF(c(list(sample = site$names), site$samples)), field = site$field)
}

#' @rdname clues_sources
#' @export
clues_read_ages <- function(path, generation_time = NULL, id_column = NULL,
                            age_column = NULL, age_sd_column = NULL, group_column = NULL) {
  options <- list(
    generation_time = generation_time, id_column = id_column, age_column = age_column,
    age_sd_column = age_sd_column, group_column = group_column
  )
  text_frame(unwrap(rust_read_ages(check_path(path), as_options(options, infer_options()))))
}

read_source <- function(trees, options) {
  known <- known_options("infer", c(source_headings, "Time"), "position")
  read_site(trees, NULL, as_options(options, known))
}

# The alleles are columns, since subsetting drops attributes.
described <- function(site, frame, ...) {
  if (nzchar(site$allele)) {
    alleles <- lapply(site[c("allele", "other_allele")], rep, nrow(frame))
    frame[names(alleles)] <- lapply(alleles, factor)
  }
  structure(frame, notes = site$notes, ...)
}
