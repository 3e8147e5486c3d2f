test_that("an interrupt stops a long job, and the session carries on", {
  skip_on_os("windows")
  fit <- infer(times, cutoff = 5000)
  system(sprintf("(sleep 1; kill -INT %d)", Sys.getpid()), wait = FALSE)
  hours_of_work <- seq(0, 0.1, length.out = 3e6)
  outcome <- tryCatch(clues_loglik(fit, hours_of_work), interrupt = function(e) "interrupted")
  expect_equal(outcome, "interrupted")
  expect_equal(clues_loglik(fit, 0), 0)
})

test_that("forked workers can use threads after their parent has", {
  skip_on_os("windows")
  work <- function(...) coef(infer(times, threads = 2))
  expected <- work()
  expect_identical(parallel::mclapply(1:2, work, mc.cores = 2), list(expected, expected))
})
