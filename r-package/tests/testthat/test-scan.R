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
  expect_draws(plot(scan[1:30, ]))
  expect_draws(plot(scan[1, ]))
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
  plain <- read.delim(out)
  expect_equal(names(plain), make.names(names(scan)))
  expect_equal(plain$s, scan$s, tolerance = 1e-6)
  for (table in list(out, plain, clues_read_scan(out))) {
    expect_equal(clues_refit(table, "sweep40")$log_lr, scan$log_lr[41], tolerance = 1e-6)
  }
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

test_that("a refit does not depend on the shell's file of sizes", {
  paths <- c(coal = tempfile(), out = tempfile())
  writeLines(c("pop", "0 100", "0 0 0.0001 0.00005"), paths[1])
  flags <- c("scan --vcf", vcf, "--ages", ages, "--generation-time 28 --region 1")
  flags <- c(flags, "--coal", paths[1], "--out", paths[2])
  system2(from_environment("CLUES_PROGRAM"), flags, stdout = FALSE)
  fit <- clues_refit(paths[[2]], "sweep40")
  unlink(paths)
  expect_output(print(summary(fit)), "10,000 to 20,000 haploid")
})

test_that("a row is refitted after dplyr's verbs, although its ages were a data frame", {
  skip_if_not_installed("dplyr")
  dates <- read.delim(ages)
  halved <- dates[c(TRUE, FALSE), ]
  first <- scan_panel(dates = dates, region = "1")
  second <- scan_panel(dates = halved, region = "2")
  from_file <- scan_panel(region = "1")
  both <- unserialize(serialize(dplyr::bind_rows(first, second), NULL))
  grouped <- dplyr::group_by(both, chrom)
  tables <- list(
    both, rbind(first, second), subset(both, s > 0), dplyr::filter(both, s > 0),
    dplyr::arrange(both, p_value), dplyr::mutate(both, z = s / se), dplyr::as_tibble(both),
    dplyr::slice_min(both, p_value, n = 2), dplyr::ungroup(dplyr::slice_min(grouped, p_value)),
    dplyr::select(both, chrom, pos, id, allele, other_allele, model, source), grouped,
    dplyr::bind_rows(dplyr::as_tibble(from_file), dplyr::as_tibble(second)),
    rbind(from_file, second), merge(both, data.frame(id = c("sweep40", "sweep170")))
  )
  for (table in tables) {
    refitted <- lapply(c("sweep40", "sweep170"), clues_refit, scan = table)
    expect_equal(sapply(refitted, `[[`, "log_lr"), both$log_lr[c(41, 171)], tolerance = 1e-5)
  }
  expect_refusal(clues_refit(dplyr::select(both, -source)), "does not record")
  file <- tempfile()
  write.table(both, file, sep = "\t", row.names = FALSE)
  expect_refusal(clues_refit(read.delim(file)), "does not record")
  expect_equal(nobs(clues_refit(read.delim(file), 171, ages = halved)), 150)
})

test_that("a refit takes another model, and notices other data", {
  expect_named(coef(clues_refit(scan, 41, h = "fit", n_diploid = 900)), c("s", "h"))
  expect_refusal(clues_refit(scan, 41, ages = read.delim(ages)[1:100, ]), "no longer give")
})

test_that("bound scans are adjusted together, and subsets keep their adjustment", {
  skip_if_not_installed("dplyr")
  parts <- lapply(c("1", "2:1-5000000", "2:5000001-99000000"), function(x) scan_panel(region = x))
  expect_false(isTRUE(all.equal(parts[[1]]$p_adjusted, scan$p_adjusted[1:100])))
  for (bound in list(do.call(rbind, parts), dplyr::bind_rows(parts))) {
    expect_equal(bound$p_adjusted, p.adjust(bound$p_value, "BH"), tolerance = 1e-6)
    points <- drawn(plot(bound, threshold = 0.3), "GeomPoint")
    line <- drawn(plot(bound, threshold = 0.3), "GeomHline")$yintercept
    expect_equal(line, -log10(0.3 * sum(bound$p_adjusted <= 0.3) / 200), tolerance = 1e-6)
    expect_equal(points$y > line, bound$p_adjusted <= 0.3)
    kept <- bound$s > 0
    for (part in list(bound[kept, ], subset(bound, kept), dplyr::filter(bound, kept))) {
      expect_equal(part$p_adjusted, bound$p_adjusted[kept])
    }
    expect_equal(nrow(dplyr::filter(bound, s > 1)), 0)
  }
})

test_that("a short region is corrected only by a given factor, and its plots say so", {
  region <- scan_panel(region = "2:6000000-8000000")
  expect_refusal(clues_correct(region), "whole genome")
  corrected <- clues_correct(region, 1.5)
  expected <- pchisq(2 * region$log_lr / 1.5, 1, lower.tail = FALSE)
  expect_equal(corrected$p_corrected, expected, tolerance = 1e-5)
  for (type in c("manhattan", "qq")) {
    expect_match(deparse1(plot(corrected, type)$labels$subtitle), "Corrected.*1.50")
    expect_draws(plot(corrected, type))
  }
  expect_null(plot(region)$labels$subtitle)
})

test_that("the lactase region is not corrected by its own sweep", {
  files <- c("lactase_region.vcf", "lactase_region_samples.tsv")
  files <- file.path(from_environment("CLUES_SHARED"), "data", "britain", files)
  region <- clues_scan(files[1], files[2], generation_time = 28, n_haploid = 30000)
  expect_refusal(clues_correct(region), "whole genome")
  expect_equal(clues_peaks(clues_correct(region, 1.2))$id[1], "rs4988235")
})
