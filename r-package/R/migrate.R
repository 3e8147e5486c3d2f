# The layout of saved results. A change needs a new number, and a step in each migration.
fit_format <- 2L

# A result from any release, in today's layout.
check_result <- function(fit, class, maker, migrate) {
  if (!inherits(fit, class)) {
    abort_argument("fit", "must come from `", maker, "`")
  }
  if (!isTRUE(fit$format <= fit_format)) {
    abort_argument("fit", "was saved by a later version of cluesr; update the package")
  }
  if (fit$format == 1) migrate(fit) else fit
}

check_fit <- function(fit) {
  check_result(fit, "clues_fit", "clues_infer()", migrate_fit)
}

# From `...`, in which anything else that has a name is an unknown argument.
check_fits <- function(fits) {
  others <- Filter(Negate(is.object), fits)
  check_names(others[nzchar(names(others))])
  lapply(fits, check_fit)
}

check_series <- function(fit) {
  check_result(fit, "clues_series", "clues_series()", migrate_series)
}

# Format 1 had the profile interval first, no check of the fit, and its model as fields.
migrate_fit <- function(fit) {
  e <- fit$estimates
  e[c("profile_lower", "profile_upper")] <- e[c("lower", "upper")]
  sampled <- !is.na(e$mc_lower)
  e[sampled, c("lower", "upper")] <- e[sampled, c("mc_lower", "mc_upper")]
  fit$diagnostics[c("simulations", "p_fit")] <- NA_real_
  fit$given_onset <- as.double(if (grepl("^[0-9.]", fit$inputs$onset)) fit$inputs$onset else NA)
  options <- c(migrate_model(fit$inputs), generation_time = fit$generation_time)
  inputs <- list(trees = fit$inputs$trees, samples = fit$inputs$samples, options = options)
  fit[c("estimates", "s_max", "inputs", "format")] <- list(e, fit$inputs$s_max, inputs, 2L)
  fit
}

# The options for a model of format 1.
migrate_model <- function(model) {
  Filter(length, list(
    n_haploid = sizes_text(model$sizes), cutoff = model$cutoff, breaks = model$breaks,
    dominance = model$h, onset = model$onset, s_max = model$s_max, frequency = model$frequency
  ))
}

# Format 1 had each fitted size and rate as one more option, after the function's own arguments.
migrate_series <- function(fit) {
  options <- fit$inputs$options
  is_later <- cumsum(names(options) %in% c("selection", "dominance", "s_max", "draws")) > 0
  is_fitted <- is_later & names(options) %in% c("n_haploid", "migration")
  # It also kept options for genotypes beside counts, and ignored them.
  ignored <- if (is.null(options[["genotypes"]])) known_options("series", c("Genotypes", "Time"))
  given <- options[!is_fitted & !names(options) %in% ignored$name]
  fitted <- split(as.character(options[is_fitted]), names(options)[is_fitted])
  fixed <- Map(function(name, values) c(given[[name]], values), names(fitted), fitted)
  fixed$migration <- setdiff(fixed$migration, c("each", "shared"))
  fit$inputs[c("options", "fixed")] <- list(given, c(fixed, list(shared_size = NULL)))
  fit$format <- 2L
  fit
}

# A scan of format 1 has its files and its model as an attribute, and not in its rows.
saved_options <- function(scan) {
  inputs <- attr(scan, "inputs")
  c(inputs$options, if (!is.null(inputs)) migrate_model(inputs$model))
}
