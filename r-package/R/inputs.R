# Each function here takes an argument in any of its forms, and gives the one that a fit stores.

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
  do.call(rbind, c(list(none), unname(lapply(samples, as_samples, generation_time))))
}

# A column as text that loses no digit, so that data frames and files share one reader.
as_cells <- function(column) {
  cells <- if (is.numeric(column)) sprintf("%.17g", column) else enc2utf8(as.character(column))
  replace(cells, is.na(column), "")
}

as_frequency <- function(frequency) {
  if (is.null(frequency) || is_string(frequency)) {
    return(frequency)
  }
  if (!is.numeric(frequency) || !length(frequency) %in% 1:2 || anyNA(frequency)) {
    abort_argument("frequency", "must be a number, a count such as \"47/100\", or NULL if unknown")
  }
  short <- sprintf("%.15g", frequency)
  paste(ifelse(as.double(short) == frequency, short, as_cells(frequency)), collapse = "/")
}

as_sizes <- function(sizes, argument) {
  per_individual <- c(n_haploid = 1, n_diploid = 2)
  if (is_string(sizes)) {
    sizes <- tryCatch(clues_read_coal(sizes), clues_error_argument = function(error) {
      abort_argument(argument, "pass `clues_read_coal(path, group)`, with ", conditionMessage(error))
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
