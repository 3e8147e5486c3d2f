#' Plot a fit
#'
#' The trajectory plot shows the posterior median with its credible bands. Points are the
#' [ancient samples in bins of age][clues_bins()], each with a 95% interval, and ticks mark their
#' ages. Bins of under 20 alleles do not stretch the axis: one that lies above it is a triangle at
#' the top. Dashed lines are the breaks and any onset. [clues_plot()] draws several fits together.
#'
#' The likelihood plot shows each parameter's profile, with its 95% interval shaded. With sampled
#' trees that includes their Monte Carlo error, so it is wider than the curve suggests. The surface
#' shows the last two parameters together, such as `s` and `h`, with 50%, 95% and 99.9% regions.
#'
#' @inheritParams clues_trajectory
#' @param x,object A fit from [clues_infer()].
#' @param type What to plot.
#' @param generation_time Years in a generation, for times in years; `NULL` for generations.
#' @param ... Passed on to [clues_trajectory()], [profile.clues_fit()] or [clues_surface()].
#' @return A ggplot, to which layers and themes can be added.
#' @examples
#' fit <- clues_infer(samples = clues_example("genotypes.txt"), frequency = 0.75, n_haploid = 20000)
#' plot(fit, generation_time = 28)
#' plot(fit, "likelihood")
#' @export
plot.clues_fit <- function(x, type = c("trajectory", "likelihood", "surface"),
                           levels = c(0.5, 0.95), generation_time = x$generation_time, ...) {
  if (inherits(type, "clues_fit")) {
    abort_argument("type", "is a fit; `clues_plot()` draws several together")
  }
  type <- check_choice(type, c("trajectory", "likelihood", "surface"), "type")
  refuse_unused(type, c(levels = type != "trajectory" && !missing(levels)))
  fit <- check_fit(x)
  years <- check_generation_time(generation_time)
  switch(type,
    trajectory = plot_trajectory(fit, levels, years, ...),
    likelihood = plot_likelihood(fit, years, ...),
    surface = plot_surface(fit, years, ...)
  )
}

#' @rdname plot.clues_fit
#' @importFrom ggplot2 autoplot
#' @export
autoplot.clues_fit <- function(object, ...) {
  plot(object, ...)
}

#' Plot several fits in one figure
#'
#' Each fit's median trajectory and credible band, in a colour of its own, with its ancient samples
#' as in [plot.clues_fit()]. Samples that all the fits share are grey.
#'
#' @inheritParams clues_infer
#' @param ... Fits from [clues_infer()], or a list of them. Their names go in the legend.
#' @param level The credible band to draw.
#' @param generation_time Years in a generation, for fits that have none. The axis is in years if
#'   every fit then has one.
#' @return A ggplot.
#' @examples
#' fit <- clues_infer(samples = clues_example("genotypes.txt"), frequency = 0.75, n_haploid = 20000)
#' clues_plot(constant = fit, changing = update(fit, breaks = 200))
#' @export
clues_plot <- function(..., level = 0.95, generation_time = NULL,
                       threads = getOption("clues.threads", 0)) {
  fits <- named_fits(list(...), substitute(list(...))[-1])
  fallback <- check_generation_time(generation_time)
  years <- lapply(fits, function(fit) or_else(fit$generation_time, fallback))
  if (any(lengths(years) == 0)) {
    years[] <- list(NULL)
  }
  stacked <- function(table_of) {
    one <- function(fit, name) {
      table <- table_of(fit)
      table$time <- in_unit(table$generation, years[[name]])
      table$fit <- factor(rep(name, nrow(table)), names(fits))
      table[names(table) != "years"]
    }
    do.call(rbind, Map(one, fits, names(fits)))
  }
  level <- check_number(level, "level")
  paths <- stacked(function(fit) clues_trajectory(fit, levels = level, threads = threads))
  paths[c("lower", "upper")] <- paths[band_columns(level)]
  bins <- stacked(clues_bins)
  own <- unique(bins[names(bins) != "fit"])
  is_shared <- nrow(own) * length(fits) == nrow(bins)
  top <- frequency_limit(paths$upper, bins)
  alleles <- unique(vapply(fits, allele_phrase, ""))

  ggplot2::ggplot(paths, ggplot2::aes(.data$time, colour = .data$fit)) +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper, fill = .data$fit),
      colour = NA, alpha = 0.18
    ) +
    (if (is_shared) bin_layers(own, top, colour = "grey30") else bin_layers(bins, top)) +
    ggplot2::geom_line(ggplot2::aes(y = .data$median), linewidth = 0.7) +
    ggplot2::scale_colour_manual(
      NULL, values = fit_colours(length(fits)), aesthetics = c("colour", "fill"),
      guide = ggplot2::guide_legend(order = 1)
    ) +
    trajectory_axes(years[[1]], if (length(alleles) == 1) alleles else "each allele", top)
}

# Those with no name are named as they were `written`, or else by number.
named_fits <- function(fits, written) {
  if (length(fits) == 1 && is.list(fits[[1]]) && !is.object(fits[[1]])) {
    fits <- fits[[1]]
    written <- vector("list", length(fits))
  }
  if (length(fits) == 0) {
    abort_argument("...", "needs at least one fit")
  }
  name <- function(i) {
    if (is.name(written[[i]])) as.character(written[[i]]) else paste("Fit", i)
  }
  given <- or_else(names(fits), character(length(fits)))
  names(fits) <- make.unique(ifelse(nzchar(given), given, vapply(seq_along(fits), name, "")))
  check_fits(fits)
}

fit_colours <- function(count) {
  colours <- c(ink[["posterior"]], ink[["samples"]], "#009E73", "#CC79A7", "#56B4E9", "#E69F00")
  if (count <= length(colours)) colours else grDevices::hcl.colors(count, "Dark 3")
}

check_generation_time <- function(generation_time) {
  years <- check_number(generation_time, "generation_time", optional = TRUE)
  if (isTRUE(years <= 0)) {
    abort_argument("generation_time", "must be a positive number of years")
  }
  years
}
