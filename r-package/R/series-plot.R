#' Plot a time-series analysis
#'
#' The genome, with the called regions' loci marked; one locus's trajectory, with its samples; or
#' the chains of a fit with `draws`.
#'
#' @inheritParams clues_series_trajectory
#' @param x,object A fit from [clues_series()].
#' @param type What to plot.
#' @param threshold The q-value up to which a region is a call.
#' @param ... Passed on to [clues_series_trajectory()].
#' @return A ggplot.
#' @examples
#' counts <- data.frame(generation = 10 * 0:4, count = c(10, 19, 33, 41, 62), total = 100)
#' plot(clues_series(counts, n_haploid = 2000), "trajectory")
#' @export
plot.clues_series <- function(x, type = c("genome", "trajectory", "chains"), locus = NULL,
                              threshold = 0.05, ...) {
  type <- check_choice(type, c("genome", "trajectory", "chains"), "type")
  refuse_unused(type, c(
    locus = type != "trajectory" && !is.null(locus),
    threshold = type != "genome" && !missing(threshold)
  ))
  if (type == "trajectory") check_dots(clues_series_trajectory, ...) else refuse_dots(...)
  switch(type,
    genome = plot_calls(x, check_number(threshold, "threshold")),
    trajectory = plot_counts(clues_series_trajectory(x, locus, ...)),
    chains = plot_chains(x$draws)
  )
}

#' @rdname plot.clues_series
#' @export
autoplot.clues_series <- function(object, ...) {
  plot(object, ...)
}

plot_calls <- function(fit, threshold) {
  loci <- fit$loci[!is.na(fit$loci$log10_p), ]
  if (nrow(loci) == 0) {
    abort_argument("x", "has no locus with a test")
  }
  calls <- fit$regions[fit$regions$q_value <= threshold, ]
  track <- function(table) paste(table$chrom, table$population)
  rows <- split(seq_len(nrow(loci)), track(loci))
  called <- logical(nrow(loci))
  for (i in seq_len(nrow(calls))) {
    near <- rows[[track(calls[i, ])]]
    called[near[loci$pos[near] >= calls$start[i] & loci$pos[near] <= calls$end[i]]] <- TRUE
  }
  layout <- lay_out_genome(loci, called)
  loci[c("x", "y", "shade")] <- list(layout$x, -loci$log10_p, layout$shade)
  panels <- split(loci[c("x", "y", "shade", "population")], paste(loci$population))
  label <- sprintf("In a called region (q-value up to %g)", threshold)
  genome_plot(do.call(rbind, lapply(panels, visible)), layout, label) +
    (if (!anyNA(loci$population)) ggplot2::facet_grid(population ~ .))
}

plot_counts <- function(trajectory) {
  sampled <- trajectory[trajectory$total > 0, ]
  ggplot2::ggplot(trajectory, ggplot2::aes(.data$generation)) +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper),
      fill = ink[["posterior"]], alpha = 0.2
    ) +
    ggplot2::geom_line(ggplot2::aes(y = .data$median), colour = ink[["posterior"]]) +
    ggplot2::geom_point(
      ggplot2::aes(y = .data$count / .data$total, size = .data$total), sampled,
      colour = ink[["samples"]], alpha = 0.7
    ) +
    size_scale("Sample size", sampled$total) +
    number_axis() +
    ggplot2::coord_cartesian(ylim = c(0, 1)) +
    ggplot2::labs(x = "Generation", y = "Allele frequency") +
    (if (length(unique(trajectory$population)) > 1) ggplot2::facet_wrap(~population)) +
    theme_clues()
}

plot_chains <- function(draws) {
  if (nrow(draws) == 0) {
    abort_argument("x", "has no chains: fit it with `draws = 1000`")
  }
  long <- data.frame(draws[1:2], utils::stack(draws[-(1:2)]))
  two_lines <- function(name) sub("[", "\n[", name, fixed = TRUE)
  ggplot2::ggplot(long, ggplot2::aes(.data$draw, .data$values, colour = factor(.data$chain))) +
    ggplot2::geom_line(linewidth = 0.2) +
    ggplot2::facet_wrap(~ind, scales = "free_y", labeller = ggplot2::as_labeller(two_lines)) +
    number_axis(most = 3) +
    ggplot2::scale_y_log10(n.breaks = 4, guide = sparse_axis()) +
    ggplot2::labs(x = "Draw", y = NULL, colour = "Chain") +
    theme_clues()
}
