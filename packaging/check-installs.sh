#!/bin/sh
# Installs what is committed as users do, into a scratch folder, and runs each.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

R_LIBS=$scratch Rscript - "file://$PWD" <<'R'
url <- commandArgs(trailingOnly = TRUE)
remotes::install_git(url, subdir = "r-package", git = "external", upgrade = "never", dependencies = FALSE)
library(cluesr, lib.loc = Sys.getenv("R_LIBS"))
stopifnot(clues_infer(clues_example("times.txt"), frequency = 0.75, n_haploid = 20000)$status == "ok")
R

cargo install --locked --git "file://$PWD" --root "$scratch" clues
"$scratch/bin/clues" infer --times r-package/inst/extdata/times.txt --N 20000 --popFreq 0.75
