counts <- data.frame(age = c(1400, 4200, 7000), derived = c(22, 9, 1), total = 40)
dated <- clues_infer(samples = counts, frequency = 0.7, n_diploid = 10000, generation_time = 28)
experiment <- clues_simulate(500, 0.2, times = 10 * 0:3, populations = 2, start = 0.1, seed = 1)
series <- clues_series(experiment, n_haploid = 500)

test_that("a saved fit is updated without its files", {
  copy <- tempfile()
  file.copy(genotypes, copy)
  fit <- unserialize(serialize(infer(times, copy, allele = "T"), NULL))
  unlink(copy)
  expect_equal(update(fit), fit)
  changed <- update(fit, breaks = 150, h = 1, n_diploid = 10000)
  expect_equal(changed$estimates, infer(times, genotypes, breaks = 150, h = 1)$estimates)
  expect_equal(update(changed, breaks = NULL, h = NULL)$estimates, fit$estimates)
  expect_equal(coef(update(fit, frequency = NULL)), coef(infer(times, genotypes, frequency = NULL)))
  expect_equal(tidy(update(fit, trees = NULL)), tidy(infer(samples = genotypes, allele = "T")))
  expect_equal(coef(update(fit, samples = haplotypes)), coef(infer(times, haplotypes)))
  expect_equal(update(dated, simulations = 9)$p_simulated, 0.1)
  expect_refusal(update(dated, generation_time = 25), "already converted")

  # The tree's leaves, and the samples that have a read.
  count <- 100 + sum(rowSums(clues_read_samples(genotypes)[c("l0", "l1", "l2")]) < 3)
  expect_equal(nobs(fit), count)
  expect_equal(BIC(fit, changed)$BIC, log(count) * 1:2 - 2 * c(fit$log_lik, changed$log_lik))
})

test_that("predictions follow the trajectory, in either unit", {
  path <- clues_trajectory(dated, levels = 0.8)
  expect_equal(predict(dated, c(0, 150, 251)), c(path$mean[c(1, 151)], NA))
  bands <- predict(dated, data.frame(years = 4200), "credible", level = 0.8)
  expect_equal(c(bands), unlist(path[151, c("mean", "lower_80", "upper_80")], use.names = FALSE))
  expect_equal(fitted(dated), rep(path$mean[c(51, 151, 251)], each = 40))
  expect_equal(augment(dated)$years, rep(counts$age, each = 40))
  expect_equal(augment(dated, counts)$.fitted, unique(fitted(dated)))
  expect_equal(fitted(infer(times)), clues_trajectory(infer(times))$mean)
  expect_refusal(predict(infer(times), data.frame(years = 1)), "generation time")
})

test_that("a fit is simulated with its own design and estimates", {
  fit <- infer(times, c(genotypes, haplotypes), breaks = 150)
  studies <- simulate(fit, 2, seed = 1)
  expect_identical(studies, simulate(fit, 2, seed = 1))
  expect_false(identical(studies[[1]]$samples, studies[[2]]$samples))
  design <- function(samples) table(samples$generation, is.na(samples$l2))
  used <- subset(fit$inputs$samples, pmin(l0, l1, l2, na.rm = TRUE) < 1)
  expect_equal(design(studies[[1]]$samples), design(used))
  expect_equal(c(studies[[1]]$truth$s, studies[[1]]$frequency), c(unname(coef(fit)), 0.75))
  expect_equal(nobs(clues_infer(studies[[1]])), nobs(fit))
  expect_equal(simulate(dated, s = 0, n_haploid = 500)[[1]]$truth$s, 0)
  expect_equal(simulate(dated)[[1]]$sizes$n_haploid, 20000)
})

test_that("a series is updated, and predicts each population", {
  own <- update(series, selection = "own", n_diploid = 300)
  expect_equal(own$loci, clues_series(experiment, selection = "own", n_haploid = 600)$loci)
  rows <- augment(series)
  expect_setequal(rows$count, experiment$counts$count)
  expect_equal(rows$.fitted, rows$count / rows$total, tolerance = 0.15)
  expect_equal(predict(series, rows[8:1, 1:2]), rev(fitted(series)))
  expect_refusal(predict(series, 5), "among pop0, pop1")
  expect_equal(nobs(series), 1)
  expect_equal(tidy(series)$estimate, unname(coef(series)))
  expect_equal(data.frame(series)$s, series$loci$s)
})

test_that("times are given and shown in years", {
  two <- update(dated, breaks = clues_years(2800), cutoff = "8400 years")
  expect_equal(tidy(two)$end, c(100, 300))
  expect_equal(tidy(two)$end_years, c(2800, 8400))
  expect_output(print(two), "2,800 to 8,400 years ago")
  expect_output(print(summary(two)), "2800 +8400.*arose.*years ago.*Cutoff: +8,400 years ago")
  expect_equal(anova(two)$breaks_years, c(NA, "2,800"))
  expect_match(levels(plot(two, "likelihood", points = 3)$data$label)[2], "2,800 to 8,400 years")

  late <- update(dated, onset = clues_years(5600))
  expect_output(print(summary(late)), "Onset: +5,600 years ago .given")
  expect_equal(-drawn(plot(late), "GeomVline")$xintercept, 5600)
  free <- update(dated, onset = "fit")
  onset <- 28 * coef(free)[["onset"]]
  expect_equal(anova(free, late, dated)$onset_years, c(5600, NA, onset))
  expect_equal(tidy(free)$estimate_years, c(NA, onset))
  expect_equal(drawn(plot(free, "likelihood", points = 3), "GeomPoint")$x[2], onset)
  expect_equal(summary(dated)$age, clues_age(dated))
})

test_that("an unknown argument is called unknown", {
  scan <- scan_panel(region = "1:1-500000")
  shared <- list(print, plot, ggplot2::autoplot)
  models <- c(shared, summary, coef, tidy, nobs, update, predict, fitted, augment)
  methods <- list(
    list(dated, c(models, vcov, confint, logLik, glance, anova, profile, simulate, clues_plot)),
    list(series, c(models, as.data.frame)), list(scan, c(shared, clues_refit)),
    list(experiment, c(print, as.data.frame, clues_series)), list(summary(dated), c(print)),
    list(vcf, c(clues_read_genotypes, clues_read_trees))
  )
  unknown <- "`nonsense`: is an unknown argument"
  for (case in methods) {
    for (method in case[[2]]) expect_refusal(method(case[[1]], nonsense = 1), unknown)
  }
  for (call in c(clues_infer, clues_scan, clues_simulate, clues_series)) {
    expect_refusal(call(n_haploid = 100, nonsense = NULL), unknown)
  }
  expect_refusal(plot(dated, "likelihood", nonsense = 1), unknown)
  expect_refusal(plot(scan, "qq", nonsense = 1), unknown)
  expect_refusal(update(dated, brakes = 5), "unknown argument")
  expect_refusal(plot(dated, "surface", levels = 0.5), "no effect")
  expect_refusal(plot(series, locus = 1), "no effect")
})

test_that("bins are a table, and small ones do not set the axis", {
  bins <- clues_bins(dated)
  expect_equal(bins$years, counts$age)
  expect_equal(bins$frequency, counts$derived / 40, tolerance = 1e-6)
  expect_equal(clues_bins(dated, 1)$alleles, 120)
  expect_equal(nrow(clues_bins(infer(times))), 0)
  rare <- data.frame(age = c(20, 60, 100), derived = c(10, 1, 4), total = c(200, 1, 200))
  figure <- plot(infer(samples = rare, frequency = 0.06, cutoff = 100))
  expect_lt(figure$coordinates$limits$y[2], 0.15)
  expect_equal(drawn(figure, "GeomPoint")$shape, c(19, 17, 19))
})

test_that("several fits share a figure", {
  changing <- update(dated, breaks = 100)
  figure <- clues_plot(dated, two = changing)
  expect_equal(levels(figure$data$fit), c("dated", "two"))
  medians <- c(clues_trajectory(dated)$median, clues_trajectory(changing)$median)
  expect_equal(sort(drawn(figure, "GeomLine")$y), sort(medians))
  expect_equal(-drawn(figure, "GeomPoint")$x, counts$age)
  mixed <- clues_plot(list(dated, infer(times)))
  expect_equal(max(mixed$data$time), 400)
  expect_draws(mixed)
})
