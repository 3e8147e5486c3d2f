late <- clues_simulate(
  20000, 0.04, frequency = 0.8, cutoff = 400, onset = 150, genotypes = 400, seed = 1
)
constant <- clues_infer(late)

test_that("a simulation is seeded, and the shell's is the same", {
  simulate <- function(...) {
    clues_simulate(2000, 0.05, start = 0.1, cutoff = 100, leaves = 10, haplotypes = 5, ...)
  }
  expect_identical(simulate(seed = 3), simulate(seed = 3))
  set.seed(1)
  first <- simulate()
  expect_false(identical(simulate()$trees, first$trees))
  set.seed(1)
  expect_identical(simulate(), first)
  expect_output(print(first), "from 0.100 to .*10 leaves")
  expect_error(simulate(loci = 3), "`loci`.*time series", class = "clues_error_argument")

  out <- tempfile()
  flags <- "simulate --N 2000 --s 0.05 --start 0.1 --tCutoff 100 --leaves 10 --seed 3 --out"
  system2(from_environment("CLUES_PROGRAM"), c(flags, out), stdout = FALSE)
  expect_equal(clues_read_times(paste0(out, "_times.txt"))$time, simulate(seed = 3)$trees$time)
})

test_that("a simulated time series feeds the inference", {
  counts <- clues_simulate(
    c(pop0 = 300, pop1 = 600), c(0.3, 0), times = 5 * 0:4, populations = 2, start = 0.2, seed = 1
  )
  fit <- clues_series(counts, n_haploid = 400, migration = "none", selection = "own")
  expect_true(all(fit$loci$lower < c(0.3, 0) & c(0.3, 0) < fit$loci$upper))
})

test_that("the onset is found, and its model preferred", {
  fit <- clues_infer(late, onset = "fit")
  expect_true(confint(fit)["onset", 1] < 150 && 150 < confint(fit)["onset", 2])
  expect_equal(clues_loglik(fit, coef(fit)), fit$log_lik)
  expect_equal(clues_infer(late, onset = coef(fit)[["onset"]])$log_lr, fit$log_lr, tolerance = 1e-4)
  expect_output(print(fit), "since the onset.*ask for simulations")
  expect_true(is.na(fit$p_value))

  two <- clues_infer(late, breaks = 150)
  table <- anova(fit, constant, two)
  expect_equal(table$against, c("neutral", "one s", "one s"))
  expect_equal(table$aic, AIC(constant, fit, two)$AIC, tolerance = 1e-6)
  expected <- pchisq(2 * (two$log_lr - constant$log_lr), 1, lower.tail = FALSE)
  expect_equal(table$p_value[3], expected, tolerance = 1e-5)
  expect_true(tidy(two)$p.value[1] < 1e-6 && tidy(two)$p.value[2] > 0.01)
  expect_error(anova(constant, clues_infer(late, cutoff = 300)), "cutoff", class = "clues_error")
  expect_error(anova(constant, infer(times)), "same trees", class = "clues_error")
})

test_that("dominance has an interval, a surface and a simulated test", {
  sweep <- clues_simulate(20000, 0.03, 0.8, cutoff = 300, h = 1, genotypes = 500, seed = 2)
  fit <- clues_infer(sweep, h = "fit", simulations = 9, seed = 1)
  expect_true(confint(fit)["h", 1] < 1 && 1 < confint(fit)["h", 2])
  expect_equal(c(fit$p_value, glance(fit)$p_simulated), c(0.1, 0.1))
  surface <- clues_surface(fit, points = 4)
  neutral <- fit$log_lik - fit$log_lr
  expect_equal(clues_loglik(fit, surface[1:2]) - neutral, surface$log_lr, tolerance = 1e-4)
  expect_gt(nrow(ggplot2::layer_data(plot(fit, "surface", points = 11))), 10)
  expect_equal(max(ggplot2::layer_data(plot(fit, "likelihood", points = 5), 3)$PANEL == 2), 1)
  expect_error(clues_surface(constant), "two parameters", class = "clues_error_argument")
})

test_that("drawn paths fill the bands, and the likeliest lies within them", {
  paths <- clues_paths(constant, 400, seed = 1)
  expect_identical(paths, clues_paths(constant, 400, seed = 1, threads = 1))
  bands <- clues_trajectory(constant)[paths$generation + 1, ]
  outside <- paths$frequency < bands$lower_95 | paths$frequency > bands$upper_95
  expect_equal(mean(outside[paths$generation > 10]), 0.05, tolerance = 0.3)
  likeliest <- clues_likeliest_path(constant)$frequency
  expect_lt(max(abs(likeliest - bands$median[1:401])), 0.01)
})

test_that("uncertain ages widen the interval, in years as in generations", {
  samples <- late$samples
  samples$age_sd <- 40
  blurred <- clues_infer(late, samples)
  expect_gt(blurred$estimates$se, constant$estimates$se)
  years <- data.frame(age = 25 * samples$generation, age_sd = 1000, samples[c("l0", "l1", "l2")])
  expect_equal(coef(clues_infer(late, years, generation_time = 25)), coef(blurred))
})
