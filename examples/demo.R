# Infers selection on the bundled example, a simulated sweep with s = 0.02, and saves its plot.
# Given a second file's name, it also scans the bundled panel. The README's figures are from
#   Rscript examples/demo.R docs/figures/trajectory.png docs/figures/manhattan.png
library(cluesr)

figures <- commandArgs(trailingOnly = TRUE)
save_plot <- function(result, path) {
  print(result)
  ggplot2::ggsave(path, plot(result), width = 6.5, height = 3.8, dpi = 130)
  cat("\nSaved its plot as", path, "\n")
}

fit <- clues_infer(
  trees = clues_example("times.txt"),
  samples = clues_example("genotypes.txt"),
  frequency = 0.75, n_haploid = 20000, cutoff = 400
)
save_plot(fit, c(figures, "trajectory.png")[1])

if (length(figures) > 1) {
  scan <- clues_scan(
    clues_example("panel.vcf.gz"), clues_example("ages.tsv"),
    generation_time = 28, n_haploid = 10000
  )
  save_plot(scan, figures[2])
}
