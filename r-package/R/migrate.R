# The layout of saved results. A change needs a new number, and a step in migrate_fit().
fit_format <- 2L

# A result from any release, in today's layout.
check_fit <- function(fit, class = "clues_fit", maker = "clues_infer()") {
  if (!inherits(fit, class)) {
    abort_argument("fit", "must come from `", maker, "`")
  }
  if (!isTRUE(fit$format <= fit_format)) {
    abort_argument("fit", "was saved by a later version of cluesr; update the package")
  }
  if (class == "clues_fit" && fit$format == 1) migrate_fit(fit) else fit
}

# Format 1 had the profile interval first, no check of the fit, and its model as fields.
migrate_fit <- function(fit) {
  e <- fit$estimates
  e[c("profile_lower", "profile_upper")] <- e[c("lower", "upper")]
  sampled <- !is.na(e$mc_lower)
  e[sampled, c("lower", "upper")] <- e[sampled, c("mc_lower", "mc_upper")]
  fit$diagnostics$p_fit <- NA_real_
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
