vcf <- clues_example("panel.vcf.gz")
ages <- clues_example("ages.tsv")
scan_panel <- function(...) clues_scan(vcf, ages, generation_time = 28, n_haploid = 10000, ...)
scan <- scan_panel(curve_points = 3)

test_that("a scan finds the sweeps, and leads back to their fits", {
  expect_equal(scan$p_adjusted, p.adjust(scan$p_value, "BH"))
  expect_output(print(scan), "200 sites.*sweep")
  peaks <- clues_peaks(scan)
  expect_setequal(peaks$id, c("sweep40", "sweep170"))
  fit <- clues_refit(subset(peaks, s > 0), "sweep170")
  expect_equal(unname(coef(fit)), scan$s[171], tolerance = 1e-6)
  expect_output(print(fit), "allele A.*GT: 300 samples used")
  curve <- subset(clues_curves(scan), id == "sweep170")
  expect_equal(curve$log_lr, clues_loglik(fit, curve$s) - clues_loglik(fit, 0), tolerance = 1e-6)
})

test_that("peaks take their neighbours, on their own chromosome", {
  made <- data.frame(
    chrom = c("1", "1", "1", "1", "2"), pos = c(10, 20, 30, 35, 20), log_lr = 1,
    log10_p = c(-5, -9, -4, -3, -6), p_adjusted = 0.01
  )
  peaks <- clues_peaks(made, distance = 10)
  expect_equal(as.list(peaks[c("pos", "start", "end", "sites")]), list(
    pos = c(20, 20, 35), start = c(10, 20, 35), end = c(30, 20, 35), sites = c(3, 1, 1)
  ))
  expect_equal(nrow(clues_peaks(made, threshold = 0.001)), 0)
})

test_that("too large a size inflates the statistics, and the correction undoes that", {
  expect_equal(clues_inflation(scan), median(2 * scan$log_lr) / qchisq(0.5, 1), tolerance = 1e-5)
  inflated <- clues_scan(vcf, ages, generation_time = 28, n_haploid = 1e6)
  expect_gt(clues_inflation(inflated), 1.15 * clues_inflation(scan))
  expect_equal(median(clues_correct(inflated)$p_corrected), 0.5, tolerance = 1e-3)
  expect_equal(clues_correct(scan, 0.5)$p_corrected, scan$p_value, tolerance = 1e-4)
})

test_that("plots show every test", {
  expect_equal(sort(ggplot2::layer_data(plot(scan))$y), sort(-scan$log10_p))
  expect_setequal(ggplot2::layer_data(plot(scan), 2)$label, c("sweep40", "sweep170"))
  expect_equal(max(ggplot2::layer_data(plot(scan, "qq"), 3)$y), -min(scan$log10_p))
  figure <- tempfile(fileext = ".pdf")
  expect_silent(ggplot2::ggsave(figure, plot(scan[1:30, ]), width = 6, height = 4))
})

test_that("worker processes give the same table, and report progress", {
  old <- future::plan(future::multisession, workers = 2)
  enabled <- options(progressr.enable = TRUE)
  on.exit({
    future::plan(old)
    options(enabled)
  })
  ticks <- 0
  count <- function(condition) ticks <<- ticks + sum(condition$amount)
  shared <- withCallingHandlers(scan_panel(curve_points = 3), progression = count)
  expect_identical(shared, scan)
  expect_gt(ticks, 0)
  expect_error(scan_panel(groups = "none"), "`groups`", class = "clues_error_argument")
})

test_that("the shell writes the same table", {
  out <- tempfile()
  flags <- c("scan --vcf", vcf, "--ages", ages, "--generation-time 28 --N 10000 --curve-points 3")
  system2(from_environment("CLUES_PROGRAM"), c(flags, "--out", out), stdout = FALSE)
  expect_equal(clues_read_scan(out), scan, tolerance = 1e-6, ignore_attr = c("inputs", "format"))
})

test_that("readers give data frames that clues_infer() takes", {
  direct <- clues_infer(
    genotypes = vcf, ages = ages, position = "2:7100000", generation_time = 28, n_haploid = 10000
  )
  samples <- clues_read_genotypes(vcf, clues_read_ages(ages, 28), "sweep170")
  expect_equal(attr(samples, "field"), "GT")
  expect_equal(clues_infer(samples = samples, n_haploid = 10000)$estimates, direct$estimates)
  expect_error(clues_read_genotypes(vcf, ages, 5, 28), "nearest", class = "clues_error_argument")
  expect_error(scan_panel(nonsense = 1), "nonsense", class = "clues_error_argument")
})

test_that("trees and genotypes read apart are joined as when read together", {
  folder <- tempfile()
  dir.create(folder)
  write <- function(name, ...) {
    writeLines(c(...), file.path(folder, name))
    file.path(folder, name)
  }
  newick <- write("t.newick", "((0:10,1:10):990,((2:100,3:70):400,4:500):500);")
  write("t.sites", "NAMES a_0 a_1 b_0 b_1 c_0", "150 TTCCT")
  calls <- write(
    "g.vcf", "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT b x y", "7 150 . C T . . . GT 0/0 1 1/1"
  )
  dates <- data.frame(id = c("b", "x", "y"), age = c(30, 40, 50))
  together <- clues_infer(newick, genotypes = calls, ages = dates, n_haploid = 500)
  trees <- clues_read_trees(newick)
  apart <- clues_infer(trees, subset(clues_read_genotypes(calls, dates), TRUE), n_haploid = 500)
  expect_equal(together$inputs$samples$l0, c(1, 1))
  parts <- c("estimates", "allele", "inputs")
  expect_equal(apart[parts], together[parts])
  expect_equal(trees$time[trees$event == "join"], 500)
})
