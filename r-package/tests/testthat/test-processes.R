test_that("an interrupt stops each long job, and the session carries on", {
  skip_on_os("windows")
  fit <- infer(times, cutoff = 5000)
  few <- infer(samples = data.frame(age = 50 * 1:4, derived = 30, total = 40))
  panel <- long_panel(20)
  counts <- clues_simulate(500, times = 10 * 0:3, loci = 200, populations = 3, seed = 1)$counts
  # Each would take minutes or more.
  jobs <- expression(
    clues_loglik(fit, seq(0, 0.1, length.out = 3e6)), profile(fit, 1e6),
    clues_surface(update(few, breaks = 100), 200),
    clues_infer(times, frequency = 0.75, n_haploid = 1e7, cutoff = 2e4, accuracy = "reference"),
    clues_scan(panel, ages, generation_time = 28, n_haploid = 1e6, accuracy = "reference"),
    clues_series(counts, migration = "each", accuracy = "reference"),
    clues_simulate(500, times = c(0, 1e5), loci = 1e5)
  )
  for (job in jobs) {
    started <- Sys.time()
    system(sprintf("(sleep 1; kill -INT %d)", Sys.getpid()), wait = FALSE)
    # A job that ends early waits for the signal, which must not reach the other tests.
    is_done <- FALSE
    finish <- function() {
      try(eval(job))
      is_done <<- TRUE
      Sys.sleep(5)
    }
    tryCatch(finish(), interrupt = identity)
    expect_false(is_done, label = deparse1(job))
    expect_lt(difftime(Sys.time(), started, units = "secs"), 15, label = deparse1(job))
  }
  expect_equal(clues_loglik(fit, 0), 0)
})

test_that("the progress bar moves during a scan and a series", {
  steps <- NULL
  note <- function(config, state, ...) steps <<- c(steps, state$step / config$max_steps)
  bar <- progressr::make_progression_handler("note", list(update = note), enable = TRUE)
  old <- options(progressr.handlers = list(bar), clues.threads = 1)
  on.exit(options(old))
  panel <- long_panel(40)
  moves <- function(run) {
    steps <<- NULL
    run(genotypes = panel, ages = ages, generation_time = 28, n_haploid = 10000, progress = TRUE)
    length(unique(steps[steps > 0 & steps < 1]))
  }
  expect_gte(moves(clues_scan), 3)
  # The series is so quick that it is seen only a few times on its way.
  expect_gte(moves(clues_series), 1)
})

test_that("forked workers can use threads after their parent has", {
  skip_on_os("windows")
  work <- function(...) coef(infer(times, threads = 2))
  expected <- work()
  expect_identical(parallel::mclapply(1:2, work, mc.cores = 2), list(expected, expected))
})
