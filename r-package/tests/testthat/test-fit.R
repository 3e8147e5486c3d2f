fit <- infer(times, genotypes, allele = "T")
two <- infer(samples = genotypes, breaks = 150)

test_that("the example's fit finds the simulated s", {
  expect_true(confint(fit)[1] < 0.02 && 0.02 < confint(fit)[2])
  expect_output(print(fit), "allele T.*s = 0.0209.*200 used.*Status:  ok")
  expect_output(print(summary(two)), "s2 +150 +400.*2 df.*20,000 haploid")
})

test_that("the methods agree with each other", {
  for (model in list(fit, two)) {
    s <- coef(model)
    expect_equal(clues_loglik(model, s), as.double(logLik(model)))
    expect_equal(diff(clues_loglik(model, rbind(0 * s, s))), model$log_lr)
    expect_equal(glance(model)$p.value, pchisq(2 * model$log_lr, length(s), lower.tail = FALSE))
    expect_equal(AIC(model), 2 * length(s) - 2 * model$log_lik)
    expect_equal(tidy(model)$std.error, unname(sqrt(diag(vcov(model)))))
    expect_true(all(tidy(model, conf.level = 0.5)$conf.low > tidy(model)$conf.low))
    expect_equal(max(profile(model)$log_lr), model$log_lr, tolerance = 1e-3)
  }
  falls <- fit$log_lik - clues_loglik(fit, c(confint(fit, level = 0.9)))
  expect_equal(falls, rep(qchisq(0.9, 1) / 2, 2), tolerance = 0.01)
  expect_equal(dimnames(confint(two, "s2")), list("s2", c("2.5 %", "97.5 %")))
  expect_error(clues_loglik(two, 0.01), "each of s1, s2", class = "clues_error_argument")
  expect_error(confint(fit, level = 95), "`level`", class = "clues_error_argument")
})

test_that("the trajectory and the posterior agree", {
  trajectory <- clues_trajectory(fit, levels = c(0.5, 0.95))
  expect_equal(trajectory$generation, 0:400)
  ordered <- trajectory[c("lower_95", "lower_50", "median", "upper_50", "upper_95")]
  expect_false(any(apply(ordered, 1, is.unsorted)))
  posterior <- clues_posterior(fit, bins = 1000)
  means <- c(attr(posterior, "frequency") %*% posterior)
  expect_equal(means, trajectory$mean, tolerance = 1e-4)
  expect_gt(clues_trajectory(fit, s = 0)$mean[401], trajectory$mean[401])
})

test_that("plots show the samples, in generations or years", {
  expect_equal(range(-drawn(plot(fit), "GeomLine")$x), c(0, 400))
  expect_equal(range(-drawn(plot(fit, generation_time = 28), "GeomLine")$x), c(0, 11200))
  counts <- data.frame(age = c(50, 200), derived = c(70, 20), total = 100)
  expect_equal(drawn(plot(infer(samples = counts)), "GeomPoint")$y, c(0.7, 0.2), tolerance = 0.01)
  expect_equal(drawn(plot(two, "likelihood"), "GeomPoint")$x, unname(coef(two)))
  expect_draws(plot(infer(times)))
})

test_that("an allele that does not vary has no estimate", {
  absent <- infer(samples = data.frame(age = 1:3, genotype = 0), frequency = NULL)
  expect_equal(c(coef(absent), absent$p_value), c(s = NA_real_, NA))
  expect_output(print(absent), "does not vary")
  expect_output(print(summary(absent)), "does not vary")
  expect_refusal(simulate(absent), "no estimate")
})

test_that("a saved fit works in another session, without its files", {
  copy <- tempfile()
  file.copy(genotypes, copy)
  saved <- tempfile()
  saveRDS(infer(samples = copy, breaks = 150), saved)
  unlink(copy)
  script <- sprintf(
    "saveRDS(cluesr::clues_trajectory(readRDS(%1$s)), %1$s)", encodeString(saved, quote = "'")
  )
  system2(file.path(R.home("bin"), "Rscript"), c("-e", shQuote(script)))
  expect_identical(readRDS(saved), clues_trajectory(two))
})

test_that("the shell gives the same numbers", {
  out <- tempfile()
  flags <- c("--N 20000 --popFreq 0.75 --tCutoff 400 --timeBins 150 --out", out)
  program <- from_environment("CLUES_PROGRAM")
  system2(program, c("infer --ancientSamps", genotypes, flags), stdout = FALSE)
  written <- read.delim(paste0(out, "_inference.txt"))
  expect_equal(c(written$SelectionMLE1, written$SelectionMLE2), round(unname(coef(two)), 8))
  expect_equal(written$logLR, round(two$log_lr, 4))
  posterior <- as.matrix(read.csv(paste0(out, "_post.txt"), header = FALSE))
  expect_equal(c(posterior), c(clues_posterior(two)[, 2:400]), tolerance = 1e-6)
})

test_that("the lactase trees give the reference answer", {
  trees <- file.path(from_environment("CLUES_SHARED"), "data/lactase/times.txt")
  lactase <- clues_infer(trees = trees, frequency = 0.535, n_haploid = 30000, cutoff = 536)
  expect_output(print(lactase), "s = 0.0127 .*Monte Carlo error.*rests on too few trees")
  expect_equal(nrow(ggplot2::layer_data(plot(lactase), 3)), 537)
})
