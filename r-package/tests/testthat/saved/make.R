# Makes the objects and the table in a folder of `saved`, with the release that it is named for.
# Run it in that folder, with that release's package installed and its program as the argument.
library(cluesr)

sweep <- clues_simulate(
  2000, 0.05, 0.6, cutoff = 100, leaves = 12, genotypes = 40, haplotypes = 10, seed = 1
)
stretched <- function(tree) data.frame(tree, sweep$trees[1], time = sweep$trees$time * tree / 2)
trees <- clues_infer(
  do.call(rbind, lapply(1:5, stretched)), sweep$samples,
  frequency = 0.6, n_haploid = 2000, cutoff = 100, allele = "T", simulations = 9, seed = 1
)
epochs <- clues_infer(
  samples = data.frame(age = 500 * 1:5, derived = c(48, 30, 14, 9, 10), total = 80),
  frequency = "70/100", n_diploid = data.frame(generation = c(0, 50), n_diploid = c(4000, 2000)),
  breaks = 30, onset = "fit", s_max = 0.3, generation_time = 25
)

experiment <- clues_simulate(
  300, 0.3, times = 8 * 0:3, loci = 30, selected = 0.1, populations = 2, migration = 0.02, seed = 1
)
series <- list(
  each = clues_series(experiment$counts, unlinked = TRUE),
  shared = clues_series(experiment$counts, shared_size = TRUE, migration = "shared", draws = 100),
  partly = clues_series(experiment$counts, n_diploid = c(pop1 = 150), mutation = c(1e-5, 2e-5))
)

# Paths are stored as bare names, which are those of the bundled files.
files <- c(genotypes = "panel.vcf.gz", ages = "ages.tsv")
paths <- vapply(files, clues_example, "")
region <- "2:6000000-8000000"
scan <- clues_scan(
  paths[[1]], paths[[2]], n_diploid = 5000, generation_time = 28, region = region, curve_points = 3
)
attr(scan, "inputs")$options[names(files)] <- as.list(files)
flags <- c("--vcf", paths[[1]], "--ages", paths[[2]], "--region", region, "--curve-points 3")
system2(commandArgs(TRUE), c("scan", flags, "--N 10000 --generation-time 28 --out scan.tsv"))

# What that release made of them.
answers <- list(
  trajectory = clues_trajectory(trees), log_lik = clues_loglik(epochs, c(0.05, 0.02, 80)),
  series = lapply(series, clues_series_loglik, s = c(0, 0.2)), corrected = clues_correct(scan, 1.5)
)
for (name in c("sweep", "trees", "epochs", "experiment", "series", "scan", "answers")) {
  saveRDS(get(name), paste0(name, ".rds"), compress = "xz")
}
