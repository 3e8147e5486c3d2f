test_that("with sampled trees, every interval includes their Monte Carlo error", {
  tree <- clues_read_times(times)
  stretched <- function(i) data.frame(tree = i, tree["event"], time = tree$time * (1 + i / 4))
  fit <- infer(do.call(rbind, lapply(1:6, stretched)))
  e <- fit$estimates
  expected <- c(e$mc_lower, e$mc_upper)
  expect_gt(diff(expected), 1.05 * (e$profile_upper - e$profile_lower))
  expect_equal(c(confint(fit)), expected)
  expect_equal(c(confint(fit, level = 0.95001)), expected, tolerance = 1e-3)
  expect_equal(c(tidy(fit)$conf.low, tidy(fit)$conf.high), expected)
  band <- drawn(plot(fit, "likelihood"), "GeomRect")
  expect_equal(c(band$xmin, band$xmax), expected)
})

test_that("a simulation hands over only what a study would observe", {
  made <- clues_simulate(20000, 0.03, 0.5, cutoff = 200, ages = 150:200, seed = 1)
  by_hand <- clues_infer(samples = made$samples, n_haploid = 20000, cutoff = 200)
  expect_equal(clues_infer(made)$estimates, by_hand$estimates)
  expect_gt(clues_infer(made, frequency = made$frequency)$log_lr, by_hand$log_lr + 5)
})

test_that("samples that stray from the trajectory are a poor fit", {
  fit <- function(derived) {
    infer(samples = data.frame(age = 50 * 1:4, derived, total = 200), frequency = NULL)
  }
  zigzag <- fit(c(150, 50, 140, 40))
  expect_equal(zigzag$status, "poor_fit")
  expect_lt(glance(zigzag)$p_fit, 0.005)
  expect_output(print(zigzag), "fits poorly")
  steady <- fit(c(150, 112, 75, 40))
  expect_equal(steady$status, "ok")
  expect_gt(glance(steady)$p_fit, 0.05)
  scan <- scan_panel(region = "1:4000000-4200000")
  expect_equal(scan$p_fit[2], glance(clues_refit(scan, 2))$p_fit, tolerance = 1e-3)
})

test_that("samples of opposite alleles are flipped to one", {
  samples <- data.frame(clues_read_samples(genotypes), allele = "T", other_allele = "C")
  swapped <- transform(samples, l0 = l2, l2 = l0, allele = "C", other_allele = "T")
  expected <- tidy(infer(samples = samples))
  expect_equal(tidy(infer(samples = rbind(samples[1:80, ], swapped[81:200, ]))), expected)
  expect_equal(tidy(infer(samples = list(samples[1:80, ], swapped[81:200, ]))), expected)

  trees <- data.frame(clues_read_times(times), allele = "T", other_allele = "C")
  calls <- data.frame(age = c(20, 90, 200, 350), genotype = c(2, 1, 0, 0))
  flipped <- transform(calls, genotype = 2 - genotype, allele = "C", other_allele = "T")
  expect_equal(tidy(infer(trees, flipped)), tidy(infer(trees, calls)))
  expect_error(infer(trees, transform(flipped, allele = "G")), "allele", class = "clues_error")
})

test_that("a leaf removes only its own sample", {
  prefix <- tempfile()
  writeLines("((0:10,1:10):990,((2:100,3:70):400,4:500):500);", paste0(prefix, ".newick"))
  writeLines(c("NAMES a b c I1_1 d", "150 TTCCT"), paste0(prefix, ".sites"))
  samples <- data.frame(sample = c("I1", "I1_1", "x"), age = c(20, 30, 40), genotype = 0)
  for (trees in list(paste0(prefix, ".newick"), clues_read_trees(paste0(prefix, ".newick")))) {
    expect_equal(clues_infer(trees, samples, n_haploid = 500)$inputs$samples$generation, c(20, 40))
  }
})

test_that("options for genotypes are refused beside counts", {
  counts <- data.frame(generation = 10 * 0:2, count = c(10, 19, 33), total = 100)
  for (option in list(list(chrom = "1"), list(groups = "a"), list(ancestral = "AA"))) {
    error <- expect_error(do.call(clues_series, c(list(counts), option)), class = "clues_error")
    expect_equal(error$argument, names(option))
  }
})
