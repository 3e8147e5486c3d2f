# Each of the shell's commands, as a user of R's public functions would do it. A command takes the
# shell's options, and gives its tables by the shell's names.
library(cluesr)

# The arguments that R takes in another form.
arguments <- function(options, without = NULL) {
  if (!is.null(options[["coal"]])) {
    options$n_haploid <- clues_read_coal(options[["coal"]], options[["group"]])
  }
  names(options)[names(options) == "dominance"] <- "h"
  options[!names(options) %in% c("coal", "group", without)]
}

compared <- function(fit, given, breaks) {
  with_breaks <- function(breaks) {
    given$breaks <- breaks
    do.call(clues_infer, given)
  }
  models <- rbind(anova(fit)[1, ], anova(fit, with_breaks(NULL), with_breaks(breaks)))
  models$delta_aic <- models$aic - min(models$aic)
  models
}

paths <- function(fit, count, seed) {
  drawn <- clues_paths(fit, count, seed)
  likeliest <- stats::setNames(clues_likeliest_path(fit), c("generation", "likeliest"))
  cbind(likeliest, split(drawn$frequency, paste0("draw", drawn$path)))
}

infer <- function(options) {
  samples <- c("ancient_samps", "ancient_haps", "samples")
  asked <- c("compare", "level", "no_allele_traj", "bins", "paths", "surface")
  given <- arguments(options, c("times", samples, asked))
  given$trees <- c(options[["times"]], options[["trees"]])
  given$samples <- unname(unlist(options[samples]))
  fit <- do.call(clues_infer, given)

  test <- c(Filter(function(x) is.atomic(x) && length(x) == 1, fit), fit$diagnostics)
  test$df <- glance(fit)$df
  test$allele[test$allele == "derived"] <- NA
  tables <- list(estimates = fit$estimates, test = as.data.frame(test))
  if (is.null(options$no_allele_traj)) {
    tables$trajectory <- clues_trajectory(fit)
    names(tables$trajectory) <- sub("_95$", "", names(tables$trajectory))
    tables$age <- clues_age(fit)
  }
  if (!is.null(options$bins)) {
    posterior <- clues_posterior(fit, bins = options$bins)
    tables$post <- stats::setNames(as.data.frame(posterior), colnames(posterior))
  }
  if (!is.null(options$level)) {
    tables$CI <- as.data.frame(confint(fit, level = options$level))
    names(tables$CI) <- paste0(100 * options$level, c("%_lower", "%_upper"))
  }
  tables$models <- if (!is.null(options$compare)) compared(fit, given, options$compare)
  tables$surface <- if (!is.null(options$surface)) clues_surface(fit)
  tables$paths <- if (!is.null(options$paths)) paths(fit, options$paths, options$seed)
  tables
}

peaks <- function(options) {
  scan <- clues_read_scan(options$scan)
  is_corrected <- !is.null(c(options$correct, options$inflation))
  if (is_corrected) {
    scan <- clues_correct(scan, options$inflation)
  }
  clumping <- options[names(options) %in% c("threshold", "distance")]
  list(peaks = do.call(clues_peaks, c(list(scan), clumping)), corrected = if (is_corrected) scan)
}

convert <- function(options) {
  names(options)[names(options) == "trees"] <- "path"
  trees <- do.call(clues_read_trees, options)
  list(times = trees[order(trees$tree, trees$event == "ancestral_coalescence", trees$time), ])
}

series <- function(options) {
  names(options)[names(options) == "counts"] <- "data"
  if (length(options$n_haploid) > 1) {
    sizes <- utils::read.table(text = options$n_haploid, sep = "=")
    options$n_haploid <- stats::setNames(sizes[[2]], sizes[[1]])
  }
  do.call(clues_series, arguments(options))
}

commands <- list(
  infer = infer, peaks = peaks, convert = convert, series = series,
  scan = function(options) list(scan = do.call(clues_scan, arguments(options))),
  merge = function(options) list(scan = do.call(rbind, lapply(options$shards, clues_read_scan))),
  simulate = function(options) do.call(clues_simulate, arguments(options))
)

# Writes a job's tables as PREFIX_name.tsv.
run <- function(prefix, command, options) {
  tables <- Filter(is.data.frame, unclass(commands[[command]](options)))
  for (name in names(tables)) {
    table <- lapply(tables[[name]], function(x) if (is.logical(x)) as.integer(x) else x)
    path <- paste0(prefix, "_", name, ".tsv")
    utils::write.table(list2DF(table), path, sep = "\t", quote = FALSE, row.names = FALSE)
  }
}
