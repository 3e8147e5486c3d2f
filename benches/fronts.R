# The benchmark's scan and genome through R, and their plots. It prints each call's seconds.
library(cluesr)
options(clues.threads = 1)
seconds <- function(call) system.time(call)[["elapsed"]]

work <- switch(commandArgs(trailingOnly = TRUE),
  scan = function() clues_scan("panel.vcf", "panel.ages", n_haploid = 30000, cutoff = 536),
  genome = function() clues_series("loci.counts", "loci.meta", draws = 400)
)
grDevices::png("plot.png")
cat(seconds(result <- work()), seconds(print(ggplot2::autoplot(result))))
