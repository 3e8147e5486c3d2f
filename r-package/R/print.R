#' @export
print.clues_fit <- function(x, ...) {
  x <- check_fit(x)
  cat("Selection on ", allele_phrase(x), "\n\n", sep = "")
  if (length(x$results) > 0) {
    cat(paste0("  ", x$results, "\n"), "\n", sep = "")
  }
  print_fields(c(evidence_fields(x), Status = status_field(x), notes_fields(x)))
  invisible(x)
}

#' @export
print.summary.clues_fit <- function(x, digits = 3, ...) {
  fit <- x$fit
  cat("Selection on ", allele_phrase(fit), "\n\n", sep = "")
  print(x$coefficients[names(x$coefficients) != "allele"], digits = digits, row.names = FALSE)
  cat("\n")
  print_fields(c(
    Course = grep("^the allele", fit$results, value = TRUE), Test = utils::tail(fit$results, 1),
    model_fields(fit), evidence_fields(fit),
    Older = left_out_field(fit), Status = status_field(fit), notes_fields(fit)
  ))
  invisible(x)
}

allele_phrase <- function(fit) {
  if (fit$allele == "derived") "the derived allele" else paste("allele", fit$allele)
}

significant <- function(x, digits = 3) {
  ifelse(is.na(x), "unknown", formatC(x, digits = digits, format = "fg", flag = "#"))
}

whole <- function(x) {
  formatC(round(x), format = "f", digits = 0, big.mark = ",")
}

model_fields <- function(fit) {
  options <- fit$inputs$options
  ploidy <- if (is.null(options$n_diploid)) "haploid" else "diploid"
  periods <- strsplit(as_cells(options[[paste0("n_", ploidy)]]), ",")[[1]]
  sizes <- as.double(sub(".*:", "", periods))
  is_used <- !grepl(":", periods) | as.double(sub(":.*", "", periods)) < cutoff_of(fit)
  c(
    Size = paste(paste(unique(whole(range(sizes[is_used]))), collapse = " to "), ploidy),
    Model = sprintf("h = %s, |s| <= %g", or_else(options$dominance, 0.5), fit$s_max),
    Onset = setdiff(as_cells(options$onset), "Inf"),
    Today = or_else(options$frequency, "frequency not given")
  )
}

evidence_fields <- function(fit) {
  d <- fit$diagnostics
  years <- sprintf(" (%g years a generation)", fit$generation_time)
  check <- if (!is.na(d$p_fit)) sprintf("; check of the fit, p = %.2g", d$p_fit)
  tail <- if (is.na(d$pareto_k)) "" else sprintf(", Pareto k %.2f", d$pareto_k)
  trees <- sprintf("%s (%.2f effective%s)", whole(d$trees), d$effective_trees, tail)
  c(
    Trees = if (d$trees > 0) trees,
    Samples = if (d$samples > 0) paste0(whole(d$samples), " used", years, check)
  )
}

left_out_field <- function(fit) {
  d <- fit$diagnostics
  in_trees <- sprintf(
    ", and in each tree %s coalescences and %s leaves",
    whole(d$coalescences_left_out), whole(d$leaves_left_out)
  )
  paste0("beyond the cutoff lie ", whole(d$samples_left_out), " samples", if (d$trees > 0) in_trees)
}

status_field <- function(fit) {
  sprintf("%s (clues %s, %s)", fit$status, fit$version, fit$diagnostics$simd)
}

notes_fields <- function(fit) {
  labels <- rep(c("Note", "Input"), c(length(fit$notes), length(fit$input_notes)))
  stats::setNames(c(fit$notes, fit$input_notes), labels)
}

print_fields <- function(fields) {
  labels <- formatC(paste0(names(fields), ":"), width = -9)
  for (i in seq_along(fields)) {
    width <- max(getOption("width") - 9, 30)
    writeLines(strwrap(fields[i], width, initial = labels[i], prefix = strrep(" ", 9)))
  }
}
