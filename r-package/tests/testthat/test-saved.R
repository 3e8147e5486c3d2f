# What 0.1.0 stored, as made by saved/make.R.
saved <- function(name) readRDS(test_path("saved", "0.1.0", paste0(name, ".rds")))
answers <- saved("answers")

test_that("every method works on a fit of 0.1.0, and keeps its numbers", {
  for (fit in list(saved("trees"), saved("epochs"))) {
    e <- fit$estimates
    expect_identical(unname(coef(fit)), e$estimate)
    expect_identical(vcov(fit), fit$covariance)
    expect_identical(tidy(fit)$std.error, e$se)
    expect_identical(c(glance(fit)$p.value, glance(fit)$log_lr), c(fit$p_value, fit$log_lr))
    expect_equal(BIC(fit), log(nobs(fit)) * nrow(e) - 2 * fit$log_lik)
    expect_output(print(fit), fit$results[1], fixed = TRUE)
    expect_output(print(summary(fit)), "Age:.*clues 0.1.0")
    expect_equal(clues_loglik(fit, coef(fit)), fit$log_lik, tolerance = 1e-4)
    expect_equal(update(fit)$log_lr, fit$log_lr, tolerance = 1e-3)
    expect_equal(anova(fit)$log_lr, c(0, fit$log_lr))
    expect_true(all(confint(fit, level = 0.5)[, 1] > confint(fit)[, 1]))
    expect_length(fitted(fit), nrow(fit$inputs$samples))
    expect_equal(simulate(fit, seed = 1)[[1]]$truth$s, e$estimate[!is.na(e$start)])
    expect_equal(dim(clues_posterior(fit, bins = 20)), c(20, 101))
    expect_equal(c(nrow(clues_paths(fit, 1)), nrow(clues_likeliest_path(fit))), c(101, 101))
    expect_draws(plot(fit))
    expect_draws(plot(fit, "likelihood", points = 5))
  }
  trees <- saved("trees")
  e <- trees$estimates
  expect_identical(c(confint(trees)), c(e$mc_lower, e$mc_upper))
  expect_identical(c(tidy(trees)$profile_lower, tidy(trees)$profile_upper), c(e$lower, e$upper))
  expect_equal(clues_trajectory(trees), answers$trajectory, tolerance = 1e-2)
  epochs <- saved("epochs")
  expect_identical(c(confint(epochs)), c(epochs$estimates$lower, epochs$estimates$upper))
  expect_equal(clues_loglik(epochs, c(0.05, 0.02, 80)), answers$log_lik, tolerance = 1e-4)
  expect_equal(anova(update(epochs, onset = NULL), epochs)$breaks_years, c("750", "750"))
  expect_draws(plot(epochs, "surface", points = 7))
  expect_draws(clues_plot(trees, epochs))
})

test_that("a scan of 0.1.0 opens, as an object and as a table", {
  scan <- saved("scan")
  path <- test_path("saved", "0.1.0", "scan.tsv")
  table <- clues_read_scan(path)
  expect_equal(table, scan, tolerance = 1e-6, ignore_attr = c("inputs", "format"))
  for (old in list(scan, table)) {
    expect_output(print(old), "21 sites")
    expect_equal(clues_peaks(old)$p_adjusted[1], min(old$p_adjusted))
    expected <- answers$corrected$p_corrected_adjusted
    expect_equal(clues_correct(old, 1.5)$p_corrected_adjusted, expected, tolerance = 1e-5)
    expect_equal(clues_curves(old)$log_lr[1], old$`log_lr_at_-0.1`[1])
    twice <- p.adjust(c(old$p_value, old$p_value[1:5]), "BH")
    expect_equal(rbind(old, old[1:5, ])$p_adjusted, twice, tolerance = 1e-5)
    expect_draws(plot(old))
    expect_draws(plot(old, "qq"))
  }
  expect_draws(plot(answers$corrected))
  expected <- max(scan$log_lr)
  fit <- clues_refit(clues_peaks(scan), genotypes = vcf, ages = ages)
  expect_equal(fit$log_lr, expected, tolerance = 1e-3)
  expect_refusal(clues_refit(path, "sweep170"), "give the rest by name")
  fit <- clues_refit(
    path, "sweep170", genotypes = vcf, ages = ages, generation_time = 28, n_diploid = 5000
  )
  expect_equal(fit$log_lr, expected, tolerance = 1e-3)

  skip_if_not_installed("dplyr")
  expect_equal(dplyr::bind_rows(scan, scan[1:5, ])$p_adjusted, twice, tolerance = 1e-5)
  expect_identical(dplyr::filter(scan, s > 0)$p_adjusted, scan$p_adjusted[scan$s > 0])
})

test_that("a series of 0.1.0 keeps its fitted sizes and rates", {
  for (name in names(answers$series)) {
    fit <- saved("series")[[name]]
    expect_equal(clues_series_loglik(fit, c(0, 0.2)), answers$series[[name]], tolerance = 1e-4)
    expect_output(print(fit), trimws(fit$summary), fixed = TRUE)
    expect_identical(list(summary(fit), as.data.frame(fit)), list(fit$regions, fit$loci))
    expect_identical(tidy(fit)$estimate, fit$parameters$estimate)
    expect_equal(c(nobs(fit), length(fitted(fit))), c(30, 8))
    expect_draws(plot(fit))
    expect_draws(plot(fit, "trajectory"))
  }
  shared <- saved("series")$shared
  expect_draws(plot(shared, "chains"))
  again <- update(shared, draws = 0)
  expect_equal(coef(again)[1:4], coef(shared)[1:4], tolerance = 0.02)
  expect_false(anyNA(again$parameters$lower[1:4]))
})

test_that("simulations of 0.1.0 are still fitted", {
  sweep <- saved("sweep")
  expect_output(print(sweep), "to 0.600 in 100 generations.*12 leaves")
  expect_identical(as.data.frame(sweep), sweep$trajectory)
  by_hand <- clues_infer(sweep$trees, sweep$samples, n_haploid = 2000, cutoff = 100)
  expect_equal(coef(clues_infer(sweep)), coef(by_hand))
  experiment <- saved("experiment")
  expect_output(print(experiment), "30 loci in 2 population")
  expect_equal(nobs(clues_series(experiment, n_haploid = 300, migration = 0.02)), 30)
})

test_that("a later release's fit is refused", {
  fit <- saved("trees")
  fit$format <- 99L
  expect_refusal(tidy(fit), "later version")
})
