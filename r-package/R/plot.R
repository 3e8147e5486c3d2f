ink <- c(posterior = "#0B5394", samples = "#C8500A", guide = "grey45")

#' Plot a fit
#'
#' The trajectory plot shows the posterior median with its credible bands. Points are the
#' ancient samples (or, without any, the trees' ancient leaves) in groups of similar age, each at
#' the frequency that it alone suggests, with a 95% interval; ticks mark their ages. The
#' likelihood plot shows each parameter's profile, with its 95% interval shaded. The surface shows
#' the last two parameters together, such as `s` and `h`, with their 50%, 95% and 99.9% regions.
#'
#' @inheritParams clues_trajectory
#' @param x,object A fit from [clues_infer()].
#' @param type What to plot.
#' @param generation_time Years in a generation, for an axis in years; `NULL` for generations.
#' @param ... Passed on to [clues_trajectory()], [profile.clues_fit()] or [clues_surface()].
#' @return A ggplot, to which layers and themes can be added.
#' @examples
#' fit <- clues_infer(samples = clues_example("genotypes.txt"), frequency = 0.75, n_haploid = 20000)
#' plot(fit, generation_time = 28)
#' plot(fit, "likelihood")
#' @export
plot.clues_fit <- function(x, type = c("trajectory", "likelihood", "surface"),
                           levels = c(0.5, 0.95), generation_time = x$generation_time, ...) {
  switch(check_choice(type, c("trajectory", "likelihood", "surface"), "type"),
    trajectory = plot_trajectory(check_fit(x), levels, generation_time, ...),
    likelihood = plot_likelihood(check_fit(x), ...),
    surface = plot_surface(check_fit(x), ...)
  )
}

#' @rdname plot.clues_fit
#' @importFrom ggplot2 autoplot
#' @export
autoplot.clues_fit <- function(object, ...) {
  plot(object, ...)
}

theme_clues <- function() {
  ggplot2::theme_classic(base_size = 11) + ggplot2::theme(
    axis.text = ggplot2::element_text(colour = "black"),
    axis.line = ggplot2::element_line(linewidth = 0.4),
    axis.ticks = ggplot2::element_line(linewidth = 0.4, colour = "black"),
    legend.position = "bottom",
    legend.margin = ggplot2::margin(),
    legend.title = ggplot2::element_text(size = ggplot2::rel(0.85)),
    strip.background = ggplot2::element_blank(),
    panel.spacing = ggplot2::unit(1.5, "lines"),
    plot.margin = ggplot2::margin(10, 16, 6, 6)
  )
}

curve_layer <- function(mapping) {
  ggplot2::geom_line(mapping, colour = ink[["posterior"]], linewidth = 0.7)
}

guide_layer <- function(x) {
  ggplot2::geom_vline(xintercept = x, colour = ink[["guide"]], linetype = "dashed", linewidth = 0.3)
}

plot_trajectory <- function(fit, levels, generation_time, ...) {
  generation_time <- check_number(generation_time, "generation_time", optional = TRUE)
  if (isTRUE(generation_time <= 0)) {
    abort_argument("generation_time", "must be a positive number of years")
  }
  unit <- if (is.null(generation_time)) 1 else generation_time
  levels <- sort(unique(check_numbers(levels, "levels")), decreasing = TRUE)
  trajectory <- clues_trajectory(fit, levels = levels, ...)
  trajectory$time <- trajectory$generation * unit

  ggplot2::ggplot(trajectory, ggplot2::aes(.data$time)) +
    band_layers(trajectory, levels) +
    guide_layer(epochs_of(fit)$start[-1] * unit) +
    curve_layer(ggplot2::aes(y = .data$median)) +
    sample_layers(fit, unit) +
    ggplot2::scale_x_reverse(
      if (is.null(generation_time)) "Generations before present" else "Years before present",
      labels = function(x) format(x, big.mark = ",", scientific = FALSE, trim = TRUE),
      expand = ggplot2::expansion(0.015)
    ) +
    ggplot2::scale_y_continuous(paste("Frequency of", allele_phrase(fit)), limits = c(0, NA)) +
    theme_clues()
}

band_layers <- function(trajectory, levels) {
  if (length(levels) == 0) {
    return(NULL)
  }
  labels <- paste0(100 * levels, "%")
  band <- function(level, label) {
    ends <- stats::setNames(trajectory[band_columns(level)], c("lower", "upper"))
    data.frame(time = trajectory$time, ends, band = factor(label, labels))
  }
  shades <- grDevices::colorRampPalette(c("#CFE0F1", "#8FB6DC"))(length(levels))
  list(
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper, fill = .data$band),
      do.call(rbind, Map(band, levels, labels))
    ),
    ggplot2::scale_fill_manual(
      "Credible band",
      values = shades, guide = ggplot2::guide_legend(order = 1, reverse = TRUE)
    )
  )
}

sample_layers <- function(fit, unit) {
  samples <- plotted_samples(fit)
  if (nrow(samples) == 0) {
    return(NULL)
  }
  samples$time <- samples$generation * unit
  groups <- sample_groups(samples)
  list(
    ggplot2::geom_rug(
      data = unique(samples["time"]), colour = ink[["samples"]], alpha = 0.5, linewidth = 0.2,
      length = ggplot2::unit(0.018, "npc")
    ),
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper), groups,
      colour = ink[["samples"]], alpha = 0.45, linewidth = 0.35
    ),
    ggplot2::geom_point(
      ggplot2::aes(y = .data$frequency, size = .data$alleles), groups,
      colour = ink[["samples"]]
    ),
    ggplot2::scale_size_area("Ancient alleles", max_size = 3, n.breaks = 4)
  )
}

plotted_samples <- function(fit) {
  samples <- fit$inputs$samples
  if (nrow(samples) == 0) {
    trees <- fit$inputs$trees
    leaves <- trees[trees$tree == 1 & trees$event %in% tree_events[1:2], ]
    derived <- as.double(leaves$event == "derived_leaf")
    samples <- data.frame(generation = leaves$time, l0 = 1 - derived, l1 = derived)
    samples$l2 <- rep(NA_real_, nrow(samples))
  }
  informative <- pmin(samples$l0, samples$l1, samples$l2, na.rm = TRUE) < 1
  samples[informative & samples$generation <= cutoff_of(fit), ]
}

# Up to 14 groups of similar age, each with the frequency and interval that it alone gives.
sample_groups <- function(samples) {
  count <- min(14, max(2, nrow(samples) %/% 12))
  few_ages <- length(unique(samples$time)) <= count
  summarise <- function(group) {
    haploid <- is.na(group$l2)
    log_lik <- function(x) {
      sum(log(ifelse(
        haploid, group$l0 * (1 - x) + group$l1 * x,
        group$l0 * (1 - x)^2 + group$l1 * 2 * x * (1 - x) + group$l2 * x^2
      )))
    }
    x <- sin(seq(0, pi / 2, length.out = 301))^2
    heights <- vapply(x, log_lik, double(1))
    accepted <- x[heights >= max(heights) - stats::qchisq(0.95, 1) / 2]
    data.frame(
      time = mean(group$time), alleles = sum(2 - haploid),
      frequency = x[which.max(heights)], lower = min(accepted), upper = max(accepted)
    )
  }
  groups <- split(samples, if (few_ages) samples$time else cut(samples$time, count), drop = TRUE)
  do.call(rbind, lapply(groups, summarise))
}
