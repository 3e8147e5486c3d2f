# Each function here takes an argument in any of its forms, and gives the one that a fit stores.

as_model <- function(n_haploid, n_diploid, cutoff, breaks, h, s_max, onset = NULL) {
  size <- Filter(Negate(is.null), list(n_haploid = n_haploid, n_diploid = n_diploid))
  if (length(size) != 1) {
    abort_argument("n_haploid", "give the population size as exactly one of this and `n_diploid`")
  }
  list(
    sizes = as_sizes(size[[1]], names(size)),
    size_argument = names(size),
    cutoff = as.double(check_number(cutoff, "cutoff", optional = TRUE)),
    breaks = check_numbers(breaks, "breaks"),
    h = as_setting(h, "h"),
    onset = as_setting(if (is.null(onset)) Inf else onset, "onset"),
    s_max = check_number(s_max, "s_max")
  )
}

# A number or "fit", as text.
as_setting <- function(x, argument) {
  if (is_string(x)) x else exact(check_number(x, argument))
}

# Values, or a matrix's columns, in the order of `wanted`. Names that are none of those, such as
# expand.grid()'s, leave them as they come.
in_order <- function(x, wanted, argument) {
  given <- if (is.matrix(x)) colnames(x) else names(x)
  if (!any(given %in% wanted)) {
    return(x)
  }
  if (!identical(sort(given), sort(wanted))) {
    abort_argument(argument, "must be named for each of ", toString(wanted))
  }
  if (is.matrix(x)) x[, wanted, drop = FALSE] else x[wanted]
}

as_evidence <- function(trees, samples, generation_time, position, options) {
  if (is_string(trees) && !unwrap(rust_is_times_file(check_path(trees)))) {
    options$trees <- trees
    trees <- NULL
  }
  site <- NULL
  if (length(as_options(options)) > 0 || !is.null(position)) {
    site <- read_site(c(options, list(generation_time = generation_time)), position)
  }
  if (is.null(trees)) {
    trees <- site$trees
  }
  tables <- c(if (is.data.frame(samples) || is.matrix(samples)) list(samples) else samples)
  tables <- c(as.list(tables), if (is.null(options$trees)) list(site$samples))
  parts <- Filter(length, c(list(trees), tables))
  alleles <- Find(length, lapply(parts, alleles_of))
  tables <- lapply(tables, reconcile, alleles, attr(trees, "leaves"))
  # The library has already done that for genotypes that it read beside the trees.
  tables <- c(tables, if (!is.null(options$trees)) list(site$samples))
  list(
    trees = as_trees(trees),
    samples = as_samples(tables, generation_time),
    allele = alleles[["allele"]],
    notes = unique(unlist(lapply(parts, attr, "notes")))
  )
}

alleles_of <- function(table) {
  if (is.data.frame(table) && nrow(table) > 0 && "other_allele" %in% names(table)) {
    vapply(table[1, c("allele", "other_allele")], as.character, "")
  }
}

# Fits samples that were read apart to the trees: one allele is derived, and nobody counts twice.
reconcile <- function(samples, alleles, leaves) {
  own <- alleles_of(samples)
  if (is.data.frame(samples) && "sample" %in% names(samples)) {
    samples <- samples[!samples$sample %in% c(leaves, sub("[_.-][012]$", "", leaves)), ]
  }
  if (!is.null(own) && !setequal(own, alleles)) {
    abort("evidence", "the inputs have different alleles: ", toString(alleles), "; ", toString(own))
  }
  if (!is.null(own) && own[["allele"]] != alleles[["allele"]]) {
    haploid <- is.na(samples$l2)
    samples[haploid, c("l0", "l1")] <- samples[haploid, c("l1", "l0")]
    samples[!haploid, c("l0", "l2")] <- samples[!haploid, c("l2", "l0")]
  }
  if (!identical(nrow(samples), 0L) || is.null(leaves)) samples
}

as_trees <- function(trees) {
  if (is_string(trees)) {
    return(clues_read_times(trees))
  }
  if (is.null(trees)) {
    trees <- data.frame(event = character(), time = double())
  }
  if (!is.data.frame(trees) || !all(c("event", "time") %in% names(trees))) {
    abort_argument("trees", "must be a file's path, or a data frame with `event` and `time`")
  }
  event <- factor(tolower(trees$event), tree_events)
  if (anyNA(event)) {
    abort_argument(
      "trees", "row ", which(is.na(event))[1], ": `event` must be one of ", toString(tree_events)
    )
  }
  id <- if ("tree" %in% names(trees)) trees$tree else rep(1L, nrow(trees))
  if (anyNA(id)) {
    abort_argument("trees", "row ", which(is.na(id))[1], ": `tree` is missing")
  }
  list2DF(list(
    tree = match(id, unique(id)), event = event, time = check_numbers(trees$time, "trees$time")
  ))
}

as_samples <- function(samples, generation_time) {
  if (is_string(samples)) {
    return(clues_read_samples(samples, generation_time))
  }
  if (is.data.frame(samples) || is.matrix(samples)) {
    cells <- lapply(as.data.frame(samples), as_cells)
    return(list2DF(unwrap(rust_tidy_samples(cells, generation_time))))
  }
  if (!is.null(samples) && !is.list(samples) && !(is.character(samples) && !anyNA(samples))) {
    abort_argument("samples", "must be a data frame, a file's path, or a list of those")
  }
  none <- data.frame(generation = double(), l0 = double(), l1 = double(), l2 = double())
  none$age_sd <- double()
  do.call(rbind, c(list(none), unname(lapply(samples, as_samples, generation_time))))
}

# A column as text that loses no digit, so that data frames and files share one reader.
as_cells <- function(column) {
  cells <- if (is.numeric(column)) exact(column) else enc2utf8(as.character(column))
  replace(as.character(cells), is.na(column), "")
}

exact <- function(x) {
  short <- sprintf("%.15g", replace(x, is.na(x), 0))
  ifelse(as.double(short) == x, short, sprintf("%.17g", x))
}

as_frequency <- function(frequency) {
  if (is.null(frequency) || is_string(frequency)) {
    return(frequency)
  }
  if (!is.numeric(frequency) || !length(frequency) %in% 1:2 || anyNA(frequency)) {
    abort_argument("frequency", "must be a number, a count such as \"47/100\", or NULL if unknown")
  }
  if (setequal(names(frequency), c("derived", "ancestral"))) {
    frequency <- c(frequency[["derived"]], sum(frequency))
  }
  if (length(frequency) == 2) {
    frequency <- in_order(frequency, c("derived", "total"), "frequency")
  }
  paste(exact(frequency), collapse = "/")
}

as_sizes <- function(sizes, argument) {
  per_individual <- c(n_haploid = 1, n_diploid = 2)
  if (is_string(sizes)) {
    sizes <- tryCatch(clues_read_coal(sizes), clues_error_argument = function(error) {
      abort_argument(argument, "use `clues_read_coal(path, group)`. ", conditionMessage(error))
    })
  } else if (is.matrix(sizes)) {
    sizes <- as.data.frame(sizes)
  } else if (!is.data.frame(sizes)) {
    sizes <- data.frame(generation = 0, size = check_number(sizes, argument))
  }
  labels <- tolower(names(sizes))
  other <- setdiff(names(per_individual), argument)
  if (other %in% labels) {
    abort_argument(argument, "these sizes are `", other, "`; pass them as that")
  }
  if (ncol(sizes) != 2 || any(grepl("year", labels))) {
    abort_argument(argument, "a table needs two columns: `generation`, and the size from then back")
  }
  if (grepl("^(gen|time|start|age)", labels[2])) {
    sizes <- sizes[2:1]
  }
  data.frame(
    generation = check_numbers(sizes[[1]], argument),
    n_haploid = check_numbers(sizes[[2]], argument) * per_individual[[argument]]
  )
}
