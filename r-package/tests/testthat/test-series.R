# Binomial drift of 2,000 haploids, in which the first locus has s = 0.2.
drifting <- function(loci) {
  set.seed(1)
  x <- c(0.1, stats::runif(loci - 1, 0.2, 0.8))
  samples <- list()
  for (generation in 0:50) {
    if (generation %% 10 == 0) {
      count <- stats::rbinom(loci, 200, x)
      samples[[length(samples) + 1]] <- data.frame(
        chrom = seq_len(loci) %% 2, pos = 1e6 * seq_len(loci), generation, count, total = 200
      )
    }
    x[1] <- x[1] + 0.1 * x[1] * (1 - x[1])
    x <- stats::rbinom(loci, 2000, x) / 2000
  }
  do.call(rbind, samples)
}

test_that("a genome gives its size, its selected locus and its plots", {
  fit <- clues_series(drifting(400), unlinked = TRUE, draws = 200)
  expect_equal(fit$parameters$estimate[1], 2000, tolerance = 0.2)
  expect_equal(fit$regions$lead_pos[1], 1e6)
  expect_lte(fit$regions$q_value[1], 0.05)
  expect_equal(fit$regions$s[1], 0.2, tolerance = 0.25)
  expect_equal(nrow(fit$draws), 800)
  expect_output(print(fit), "400 loci")
  path <- clues_series_trajectory(fit)
  expect_lt(max(abs(path$mean - path$count / path$total)[path$total > 0]), 0.08)
  for (type in c("genome", "trajectory", "chains")) {
    expect_gt(nrow(ggplot2::layer_data(plot(fit, type))), 5)
  }
})

test_that("a data frame, in any order and spelling, equals its file", {
  counts <- drifting(3)
  fit <- clues_series(counts, n_haploid = 2000)
  file <- tempfile(fileext = ".csv")
  utils::write.csv(counts, file, row.names = FALSE)
  expect_equal(clues_series(file, n_diploid = c(pop0 = 1000))$loci, fit$loci)
  names(counts) <- toupper(names(counts))
  counts <- counts[order(-counts$GENERATION), 5:1]
  expect_equal(clues_series(counts, n_haploid = 2000)$loci, fit$loci)
  expect_output(print(fit), "1:1000000: s = 0.")
  best <- fit$loci[which.max(fit$loci$log_lr), ]
  expect_equal(diff(clues_series_loglik(fit, c(0, best$s))), best$log_lr, tolerance = 1e-3)
})

test_that("bad counts name their row", {
  counts <- drifting(3)
  expect_error(clues_series(counts[c(1:5, 5), ]), "row 6.*repeats", class = "clues_error")
  expect_error(clues_series(counts[1:4]), "no column for total", class = "clues_error")
  counts$count[2] <- 201
  expect_error(clues_series(counts), "row 2.*above its total", class = "clues_error")
})

test_that("the British lactase region has a call led by rs4988235", {
  data <- file.path(from_environment("CLUES_SHARED"), "data", "britain")
  fit <- clues_series(
    genotypes = file.path(data, "lactase_region.vcf"),
    ages = file.path(data, "lactase_region_samples.tsv"),
    generation_time = 28.1, n_haploid = 10000, start = "uniform"
  )
  expect_equal(fit$regions$lead_id[1], "rs4988235")
  expect_lte(fit$regions$q_value[1], 0.05)
  expect_equal(abs(fit$regions$s[1]), 0.08, tolerance = 0.02)
  expect_equal(fit$regions$log_lr[1], 31.7, tolerance = 0.005)
})

test_that("both Drosophila sets give a size and a row for each SNP", {
  data <- file.path(from_environment("CLUES_SHARED"), "data", "drosophila")
  meta <- tempfile()
  times <- c(0, 0, 0, 15, 15, 23, 27, 37, 37, 37)
  writeLines(paste(letters[1:10], times, c(1, 3, 2, 2, 1, 3, 1, 2, 1, 3)), meta)
  fit <- function(file, ...) {
    clues_series(file.path(data, file), ..., pool_diploid = 500, shared_size = TRUE)
  }
  fits <- list(fit("melanogaster.sync", meta), fit("simulans_with_header.sync"))
  expect_equal(vapply(fits, function(fit) nrow(fit$loci), 0), c(1000, 100))
  sizes <- vapply(fits, function(fit) fit$parameters$estimate[1], 0)
  expect_true(all(sizes > 100 & sizes < 5000))
})

test_that("values that are named for populations go to those", {
  apart <- function(s) clues_simulate(500, s = s, populations = 2, times = c(0, 20), seed = 1)
  expect_equal(apart(c(pop1 = 0.2, pop0 = 0))$counts, apart(c(0, 0.2))$counts)
  expect_error(apart(c(pop0 = 0.2, cold = 0)), "each of pop0, pop1", class = "clues_error")
  fit <- clues_series(apart(c(0, 0.2)), n_haploid = 500)
  expected <- clues_series_loglik(fit, rbind(c(0, 0.2)))
  expect_equal(clues_series_loglik(fit, c(pop1 = 0.2, pop0 = 0)), expected)
  expect_equal(clues_series_loglik(fit, cbind(pop1 = 0.2, pop0 = 0)), expected)
})

test_that("a simulation is fitted as it was made", {
  made <- clues_simulate(500, populations = 2, times = 0:3, loci = 3, pool_diploid = 9, seed = 1)
  fit <- clues_series(made, n_haploid = 500)
  by_hand <- clues_series(
    as.data.frame(made),
    n_haploid = 500, pool_haploid = 18, unlinked = TRUE, replicates = TRUE
  )
  expect_equal(as.data.frame(fit), by_hand$loci)
  expect_equal(summary(fit), by_hand$regions)
  expect_equal(coef(fit)[["n_haploid[pop1]"]], 500)
  expect_error(
    clues_series(made, migration = 0.05, replicates = TRUE), "exchange no migrants",
    class = "clues_error"
  )
})
