#' @export
print.clues_fit <- function(x, ...) {
  refuse_dots(...)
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
  refuse_dots(...)
  fit <- check_fit(x$fit)
  cat("Selection on ", allele_phrase(fit), "\n\n", sep = "")
  print(shown_coefficients(x$coefficients), digits = digits, row.names = FALSE)
  cat("\n")
  print_fields(c(
    Course = grep("^the allele", fit$results, value = TRUE), Age = x$origin,
    Test = utils::tail(fit$results, 1), model_fields(fit), evidence_fields(fit),
    Older = left_out_field(fit), Status = status_field(fit), notes_fields(fit)
  ))
  invisible(x)
}

# Epochs are shown in years where those are known. A fitted onset has a line of its own.
shown_coefficients <- function(table) {
  if (!is.null(table[["start_years"]])) {
    table[c("start", "end")] <- table[c("start_years", "end_years")]
    names(table)[match(c("start", "end"), names(table))] <- c("from_years", "to_years")
  }
  hidden <- "^(allele|mc_lower|mc_upper|(start|end|estimate|conf.*)_years)$"
  table <- table[table$term != "onset", !grepl(hidden, names(table))]
  Filter(function(column) !all(is.na(column)), table)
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
  sizes <- sizes_table(options)
  used <- unique(whole(range(sizes[sizes$generation < cutoff_of(fit), 2])))
  c(
    Size = paste(paste(used, collapse = " to "), sub("n_", "", names(sizes)[2])),
    Model = sprintf("h = %s, |s| <= %g", or_else(options$dominance, 0.5), fit$s_max),
    Cutoff = ago(cutoff_of(fit), fit), Onset = onset_field(fit),
    Today = or_else(options$frequency, "frequency not given")
  )
}

ago <- function(generations, fit) {
  paste(whole(in_unit(generations, fit$generation_time)), unit_name(fit$generation_time), "ago")
}

onset_field <- function(fit) {
  if (is.na(onset_of(fit))) {
    return(NULL)
  }
  ends <- unlist(fit$estimates[fit$estimates$term == "onset", c("lower", "upper")])
  interval <- paste(whole(in_unit(ends, fit$generation_time)), collapse = " to ")
  how <- if (length(ends) == 0) "given" else paste("95% interval", interval)
  sprintf("%s (%s)", ago(onset_of(fit), fit), how)
}

evidence_fields <- function(fit) {
  d <- fit$diagnostics
  years <- sprintf(" (%g years a generation)", fit$generation_time)
  check <- if (!is.na(d$p_fit)) sprintf("; check of the fit, p = %.2g", d$p_fit)
  tail <- if (is.na(d$pareto_k)) "" else sprintf(", Pareto k %.2f", d$pareto_k)
  trees <- sprintf("%s (%.2f effective%s)", whole(d$trees), d$effective_trees, tail)
  c(
    Trees = if (d$trees > 0) trees,
    Times = if (d$trees > 0) times_line(d),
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

times_line <- function(diagnostics) {
  if (!identical(diagnostics$branch_lengths, "integrated")) {
    return("fixed, as the trees give them")
  }
  sprintf(
    "integrated over under selection (%s draws; mutation rate %.3g)",
    whole(diagnostics$draws), diagnostics$mutation_rate
  )
}
