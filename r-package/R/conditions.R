abort <- function(kind, ..., argument = NULL) {
  message <- paste0(if (!is.null(argument)) paste0("`", argument, "`: "), ...)
  classes <- c(paste0("clues_error_", kind), "clues_error")
  stop(errorCondition(message, argument = argument, class = classes))
}

abort_argument <- function(argument, ...) {
  abort("argument", ..., argument = argument)
}

# The reply of a job that Rust runs on other threads. Meanwhile `progress` hears the share done.
await <- function(reply, progress = function(share) NULL) {
  job <- reply$value
  if (typeof(job) != "externalptr") {
    return(reply)
  }
  on.exit(rust_stop(job))
  repeat {
    reply <- rust_poll(job)
    if (is.null(reply$share)) {
      return(reply)
    }
    progress(reply$share)
    Sys.sleep(0) # Where R takes an interrupt.
  }
}

# The value in a reply from Rust, or its condition. `arguments` gives the caller's names for
# the library's.
unwrap <- function(reply, arguments = character()) {
  reply <- await(reply)
  if (is.null(reply$kind)) {
    return(reply$value)
  }
  renamed <- c(arguments, dominance = "h")[reply$argument]
  argument <- if (!is.na(renamed)) unname(renamed) else if (nzchar(reply$argument)) reply$argument
  abort(reply$kind, reply$message, argument = argument)
}

check_names <- function(arguments, known = character()) {
  given <- or_else(names(arguments), character(length(arguments)))
  if (!all(nzchar(given))) {
    abort_argument("...", "holds an unknown argument with no name")
  }
  for (name in setdiff(given, known)) {
    near <- utils::head(agrep(name, known, value = TRUE), 1)
    abort_argument(name, "is an unknown argument", sprintf("; did you mean `%s`?", near))
  }
}

# For a method that has `...` only because its generic does. They are not evaluated.
refuse_dots <- function(...) {
  check_names(as.list(substitute(list(...)))[-1])
}

# The `...` must all be named arguments of `to`, other than its first.
check_dots <- function(to, ...) {
  check_names(list(...), names(formals(to))[-1])
}

# `given` says, by name, whether each argument that this `type` of plot cannot use was given.
refuse_unused <- function(type, given) {
  for (name in names(which(given))) {
    abort_argument(name, "has no effect on a plot of type \"", type, "\"")
  }
}

is_string <- function(x) {
  is.character(x) && length(x) == 1 && !is.na(x)
}

or_else <- function(x, otherwise) {
  if (is.null(x)) otherwise else x
}

check_string <- function(x, argument) {
  if (!is_string(x)) {
    abort_argument(argument, "must be a single string")
  }
  enc2utf8(x)
}

check_path <- function(path) {
  path.expand(check_string(path, "path"))
}

# Any number of numbers; none for NULL.
check_numbers <- function(x, argument) {
  if (!is.null(x) && (!is.numeric(x) || anyNA(x))) {
    abort_argument(argument, "must be numeric, with no missing value")
  }
  as.double(x)
}

check_number <- function(x, argument, optional = FALSE) {
  if (optional && is.null(x)) {
    return(NULL)
  }
  if (!is.numeric(x) || length(x) != 1 || is.na(x)) {
    abort_argument(argument, "must be a single number")
  }
  as.double(x)
}

check_count <- function(x, argument) {
  x <- check_number(x, argument)
  if (x < 0 || x != round(x)) {
    abort_argument(argument, "must be a whole number, 0 or more, not ", x)
  }
  x
}

# NULL takes one from R's own stream, so that `set.seed()` works too.
check_seed <- function(seed) {
  if (is.null(seed)) as.double(sample.int(.Machine$integer.max, 1)) else check_count(seed, "seed")
}

check_choice <- function(x, choices, argument) {
  if (identical(x, choices)) {
    return(choices[1])
  }
  if (!is_string(x) || !x %in% choices) {
    abort_argument(argument, "must be one of ", toString(dQuote(choices, FALSE)))
  }
  x
}
