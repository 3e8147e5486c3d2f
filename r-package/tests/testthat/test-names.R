test_that("named values are matched by name", {
  fit <- function(frequency = 0.75, ...) {
    samples <- clues_example("genotypes.txt")
    clues_infer(samples = samples, frequency = frequency, n_haploid = 20000, ...)
  }
  two <- fit(breaks = 200)
  expected <- clues_loglik(two, c(0.02, 0))
  expect_equal(clues_loglik(two, c(s2 = 0, s1 = 0.02)), expected)
  expect_equal(clues_loglik(two, expand.grid(s2 = 0, s1 = 0.02)), expected)
  expect_equal(clues_loglik(two, expand.grid(0.02, 0)), expected)
  expect_error(clues_loglik(two, c(s1 = 0, h = 0)), "each of s1, s2", class = "clues_error")
  expect_equal(clues_trajectory(two, c(s2 = 0, s1 = 0.02)), clues_trajectory(two, c(0.02, 0)))
  for (count in list(c(ancestral = 25, derived = 75), c(total = 100, derived = 75))) {
    expect_equal(coef(fit(count)), coef(fit("75/100")))
  }
  path <- function(s) clues_simulate(1000, s, 0.5, cutoff = 90, breaks = 50, seed = 1)$trajectory
  expect_equal(path(c(s2 = 0, s1 = 0.05)), path(c(0.05, 0)))
})

test_that("ages that look like years need their unit", {
  counts <- data.frame(age = c(1500, 4000, 7000), derived = c(22, 9, 1), total = 40)
  fit <- function(...) clues_infer(samples = counts, frequency = 0.7, n_haploid = 20000, ...)
  expect_error(fit(), "look like years", class = "clues_error")
  expect_lt(coef(fit(generation_time = 1)), coef(fit(generation_time = 28)) / 10)
})

test_that("a simulation's dominance is the fit's", {
  made <- clues_simulate(5000, 0.03, 0.5, cutoff = 100, h = 0, genotypes = 50, seed = 1)
  expect_equal(coef(clues_infer(made)), coef(clues_infer(made, h = 0)))
  expect_output(print(clues_infer(made, onset = 50)), "no selection before 50")
  expect_error(clues_infer(made, onset = 3000), "at most the cutoff", class = "clues_error")
})

test_that("a row of joined scans is never refitted under another's model", {
  scan <- function(size) {
    clues_scan(
      clues_example("panel.vcf.gz"), clues_example("ages.tsv"),
      generation_time = 28, n_haploid = size, region = "1"
    )
  }
  joined <- rbind(scan(10000), scan(200))
  best <- which.max(joined$log_lr)
  expect_equal(clues_refit(joined, best)$log_lr, joined$log_lr[best], tolerance = 1e-3)
  other <- best + nrow(joined) / 2
  expect_equal(clues_refit(joined, other)$log_lr, joined$log_lr[other], tolerance = 1e-3)
})
