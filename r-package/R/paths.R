#' Whole trajectories
#'
#' `clues_paths()` draws trajectories from the posterior, each with its own tree and selection.
#' They answer what bands cannot, such as when the allele first passed 10%.
#' `clues_likeliest_path()` is the one that needs the least drift, under the fitted selection and
#' its heaviest tree.
#'
#' @inheritParams clues_infer
#' @param fit A fit from [clues_infer()].
#' @param n The number of trajectories.
#' @return A data frame of `generation` and `frequency`, and for draws their `path`.
#' @examples
#' fit <- clues_infer(clues_example("times.txt"), frequency = 0.75, n_haploid = 20000, cutoff = 400)
#' paths <- clues_paths(fit, 50, seed = 1)
#' above <- paths[paths$frequency > 0.1, ]
#' summary(tapply(above$generation, above$path, max))
#' tail(clues_likeliest_path(fit))
#' @export
clues_paths <- function(fit, n = 100, seed = NULL, threads = getOption("clues.threads", 0)) {
  fit <- check_fit(fit)
  generations <- 0:cutoff_of(fit)
  n <- check_count(n, "n")
  reply <- rust_paths(fit$inputs, n, check_seed(seed), check_count(threads, "threads"))
  frequency <- unwrap(reply, c(paths = "n"))
  path <- rep(seq_len(n), each = length(generations))
  data.frame(path = path, generation = rep(generations, n), frequency = frequency)
}

#' @rdname clues_paths
#' @export
clues_likeliest_path <- function(fit, threads = getOption("clues.threads", 0)) {
  frequency <- unwrap(rust_likeliest_path(check_fit(fit)$inputs, check_count(threads, "threads")))
  data.frame(generation = seq_along(frequency) - 1L, frequency = frequency)
}
