# Infers selection on the bundled example, a simulated sweep with s = 0.02, and saves its plot.
library(cluesr)

fit <- clues_infer(
  trees = clues_example("times.txt"),
  samples = clues_example("genotypes.txt"),
  frequency = 0.75, n_haploid = 20000, cutoff = 400
)
print(fit)

figure <- c(commandArgs(trailingOnly = TRUE), "trajectory.png")[1]
ggplot2::ggsave(figure, plot(fit), width = 6.5, height = 4.2, dpi = 200)
cat("\nSaved the trajectory as", figure, "\n")
