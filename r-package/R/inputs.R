# Each function here takes an argument in any of its forms, and gives the one that a fit stores.

# The arguments that describe a model, as options. Any other option passes as it is.
model_options <- function(arguments, needs_size = TRUE) {
  sizes <- Filter(Negate(is.null), arguments[names(arguments) %in% size_options])
  if (length(sizes) > 1 || needs_size && length(sizes) == 0) {
    abort_argument("n_haploid", "give the population size as exactly one of this and `n_diploid`")
  }
  for (name in names(sizes)) {
    arguments[[name]] <- sizes_text(as_sizes(sizes[[name]], name))
  }
  if (!is.null(arguments[["frequency"]])) {
    arguments$frequency <- as_frequency(arguments$frequency)
  }
  library_names(arguments)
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

# Trees and samples in any of their forms, with the `options` that name more, read and joined.
read_site <- function(trees, samples, options, threads = 1) {
  if (is_string(trees)) {
    is_times <- unwrap(rust_is_times_file(check_path(trees)))
    options[[if (is_times) "times" else "trees"]] <- check_path(trees)
    trees <- NULL
  }
  events <- as_trees(trees, options$branch_lengths)
  inputs <- list(trees = events, samples = no_samples(), options = options)
  inputs$options <- c(options, sample_options(samples))
  alleles <- if (all(c("allele", "other_allele") %in% names(trees))) {
    c(as_cells(trees$allele[1]), as_cells(trees$other_allele[1]))
  }
  leaves <- as.character(attr(trees, "leaves"))
  reply <- rust_read_site(inputs, as.character(alleles), leaves, check_count(threads, "threads"))
  site <- unwrap(reply, c(times = "trees"))
  site$trees$event <- structure(site$trees$event, levels = tree_events, class = "factor")
  site[c("trees", "samples")] <- lapply(site[c("trees", "samples")], list2DF)
  if (length(site$branches$tree) > 0) {
    # The column shows if the attribute is ever lost.
    site$trees$branch_lengths <- factor("integrated")
    attr(site$trees, "branches") <- list2DF(site$branches)
  }
  tables <- c(list(trees), if (is.data.frame(samples)) list(samples) else samples)
  site$notes <- unique(c(unlist(lapply(tables, attr, "notes")), site$notes))
  site
}

no_samples <- function() {
  data.frame(generation = double(), l0 = double(), l1 = double(), l2 = double(), age_sd = double())
}

as_trees <- function(trees, branch_lengths = NULL) {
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
  events <- list2DF(list(
    tree = match(id, unique(id)), event = event, time = check_numbers(trees$time, "trees$time")
  ))
  is_undated <- "branch_lengths" %in% names(trees) && !identical(tolower(branch_lengths), "fixed")
  structure(events, branches = if (is_undated) branches_of(trees, id))
}

# The nodes of trees that are to be dated.
branches_of <- function(trees, id) {
  branches <- attr(trees, "branches")
  if (!all(id %in% branches$tree)) {
    abort_argument(
      "trees", "have lost their mutations, which dating needs. Choose trees as in ",
      "`trees[trees$tree <= 10, ]`, or give `branch_lengths = \"fixed\"`"
    )
  }
  branches[branches$tree %in% id, ]
}

# An option for each file or table.
sample_options <- function(samples) {
  if (is_string(samples)) {
    return(list(samples = check_path(samples)))
  }
  if (is.data.frame(samples) || is.matrix(samples)) {
    return(list(samples = lapply(as.data.frame(samples), as_cells)))
  }
  if (!is.null(samples) && !is.list(samples) && !(is.character(samples) && !anyNA(samples))) {
    abort_argument("samples", "must be a data frame, a file's path, or a list of those")
  }
  do.call(c, unname(lapply(samples, sample_options)))
}

as_frequency <- function(frequency) {
  if (is_string(frequency)) {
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
  other <- setdiff(size_options, argument)
  if (other %in% labels) {
    abort_argument(argument, "these sizes are `", other, "`; pass them as that")
  }
  if (ncol(sizes) != 2 || any(grepl("year", labels))) {
    abort_argument(argument, "a table needs two columns: `generation`, and the size from then back")
  }
  if (grepl("^(gen|time|start|age)", labels[2])) {
    sizes <- sizes[2:1]
  }
  list2DF(lapply(sizes, check_numbers, argument))
}

# A table of generations and sizes, as the library's "0:1000,50:200".
sizes_text <- function(sizes) {
  paste0(exact(sizes[[1]]), ":", exact(sizes[[2]]), collapse = ",")
}

# The reverse, from a model's options.
sizes_table <- function(options) {
  argument <- intersect(size_options, names(options))
  periods <- strsplit(as_cells(options[[argument]]), ",")[[1]]
  starts <- ifelse(grepl(":", periods), sub(":.*", "", periods), 0)
  sizes <- data.frame(as.double(starts), as.double(sub(".*:", "", periods)))
  stats::setNames(sizes, c("generation", argument))
}
