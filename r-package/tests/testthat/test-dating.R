dated <- function(trees = clues_example("sweep.anc"), ...) {
  clues_infer(trees, frequency = 0.5, n_haploid = 20000, precision = 0.5, ...)
}

test_that("a dated fit needs no files, and its trees can be read first", {
  fit <- dated(mutation_rate = 1.25e-8)
  expect_identical(fit$diagnostics$branch_lengths, "integrated")
  expect_output(print(fit), "integrated over under selection")
  expect_identical(coef(update(fit, seed = 1)), coef(fit))
  expect_false(identical(coef(update(fit, seed = 2)), coef(fit)))
  expect_equal(clues_trajectory(fit)$mean[1], 0.5)

  trees <- clues_read_trees(clues_example("sweep.anc"))
  expect_identical(coef(dated(trees[trees$tree == 1, ], mutation_rate = 1.25e-8)), coef(fit))
  expect_error(dated(trees), "mutation_rate")
  fixed <- dated(branch_lengths = "fixed")
  expect_identical(coef(dated(trees, branch_lengths = "fixed")), coef(fixed))
  expect_output(print(fixed), "fixed, as the trees give them")
})

test_that("trees that have lost their mutations are not silently fixed", {
  trees <- clues_read_trees(clues_example("sweep.anc"), mutation_rate = 1.25e-8)
  attr(trees, "branches") <- NULL
  expect_error(dated(trees), "lost their mutations")
})
