test_that("data frames give what their files give", {
  expected <- infer(times, list(genotypes, haplotypes))$estimates
  trees <- clues_read_times(times)
  mixed <- rbind(clues_read_samples(haplotypes), clues_read_samples(genotypes))
  reversed <- trees[rev(seq_len(nrow(trees))), c("time", "event")]
  expect_equal(infer(reversed, mixed)$estimates, expected)
  tables <- list(read.table(genotypes), read.table(haplotypes))
  expect_equal(infer(times, tables)$estimates, expected)
  expect_equal(infer(times, c(genotypes, haplotypes))$estimates, expected)
})

test_that("calls, counts, likelihoods and years agree", {
  age <- rep(c(50L, 200L), each = 10)
  carrier <- rep(c(1L, 0L, 1L, 0L), c(7, 3, 2, 8))
  expected <- infer(samples = unname(cbind(age, 1 - carrier, carrier)))$estimates
  counts <- data.frame(age = c(50, 200), derived = c(7, 2), total = 10)
  expect_equal(infer(samples = counts)$estimates, expected)
  calls <- data.frame(id = "x", Age = 28 * age, genotype = factor(carrier), ploidy = 1)
  expect_equal(infer(samples = calls, generation_time = 28)$estimates, expected)
})

test_that("sizes and frequencies take each of their forms", {
  fit <- function(...) coef(clues_infer(times, cutoff = 300, ...))
  coal <- tempfile()
  writeLines(c("pop", "0 100", "0 0 0.0001 0.00005"), coal)
  expected <- fit(n_haploid = coal, frequency = "75/100")
  sizes <- data.frame(size = c(1e4, 5e3), generation = c(100, 0))
  expect_equal(fit(n_diploid = sizes, frequency = c(75, 100)), expected)
  expect_false(isTRUE(all.equal(fit(n_haploid = sizes, frequency = c(75, 100)), expected)))
  expect_error(fit(n_diploid = coal), "n_haploid", class = "clues_error_argument")
  expect_error(fit(n_diploid = 1, n_haploid = 2), "exactly one", class = "clues_error_argument")
  expect_error(fit(), "population size", class = "clues_error_argument")
})

test_that("bad arguments are named in classed conditions", {
  bad <- list(
    frequency = 98, frequency = 1, frequency = 0.1, frequency = NA, frequency = "half",
    cutoff = -1, breaks = 900, breaks = NA, h = Inf, h = "a", s_max = 3, threads = 1.5,
    generation_time = c(1, 2), samples = 4, samples = data.frame(age = 1, a = NA, b = 1, c = 1),
    trees = data.frame(time = 1, event = "x"), trees = data.frame(time = 1:2, event = "join")
  )
  for (i in seq_along(bad)) {
    arguments <- list(trees = times)
    arguments[names(bad)[i]] <- bad[i]
    error <- expect_error(do.call(infer, arguments), class = "clues_error_argument")
    expect_equal(error$argument, names(bad)[i])
  }
  expect_error(clues_infer(times, n_diploid = -1), "`n_diploid`", class = "clues_error")
  expect_error(infer(), class = "clues_error_evidence")
  expect_error(infer(samples = genotypes, cutoff = 5), "years", class = "clues_error_evidence")
})

test_that("a file's error gives its name and line, whatever they hold", {
  path <- file.path(tempdir(), "100%s%n.txt")
  expect_error(infer(path), "100%s%n.txt", fixed = TRUE, class = "clues_error_io")
  writeLines(c("1,2,3", "4,%s"), path)
  expect_error(infer(path), "100%s%n.txt, line 2", fixed = TRUE, class = "clues_error_format")
})

test_that("tibbles, factors and integers are taken like any other", {
  skip_if_not_installed("tibble")
  plain <- data.frame(age = c(50, 200), derived = c(70, 20), total = 100)
  fancy <- tibble::tibble(age = factor(c(50, 200)), derived = c(70L, 20L), total = 100L)
  sizes <- tibble::tibble(generation = 0L, n_haploid = 20000L)
  fit <- clues_infer(samples = fancy, frequency = 0.75, n_haploid = sizes, cutoff = 400L)
  expect_equal(fit$estimates, infer(samples = plain)$estimates)
  trees <- tibble::as_tibble(clues_read_times(times))
  expect_equal(infer(trees)$estimates, infer(times)$estimates)

  counts <- data.frame(chrom = "X", generation = c(0, 10, 20), count = c(5, 9, 20), total = 40)
  fancy <- tibble::tibble(
    chrom = factor("X"), generation = 10L * 0:2, count = c(5L, 9L, 20L), total = 40L
  )
  plain <- clues_series(counts, n_haploid = 500)
  expect_equal(clues_series(fancy, n_haploid = 500L)$loci, plain$loci)
})

test_that("awkward names stay text, in results and in messages", {
  name <- "=1+\"a\"\t100%s%n"
  expect_output(print(infer(times, allele = name)), name, fixed = TRUE)
  population <- sub("\t", " ", name)
  counts <- data.frame(chrom = name, population, generation = 0:1, count = 1, total = 9)
  expect_equal(clues_series(counts, n_haploid = 500)$loci$chrom, name)
  expect_error(clues_series(counts[c(1, 1), ]), name, fixed = TRUE, class = "clues_error")
})
