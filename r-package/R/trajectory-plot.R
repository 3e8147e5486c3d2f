plot_trajectory <- function(fit, levels, years, ...) {
  check_dots(clues_trajectory, ...)
  levels <- sort(unique(check_numbers(levels, "levels")), decreasing = TRUE)
  trajectory <- clues_trajectory(fit, levels = levels, ...)
  trajectory$time <- in_unit(trajectory$generation, years)
  bins <- clues_bins(fit)
  bins$time <- in_unit(bins$generation, years)
  top <- frequency_limit(unlist(trajectory[grep("^(median|upper)", names(trajectory))]), bins)
  changes <- c(epochs_of(fit)$start[-1], onset_of(fit))

  ggplot2::ggplot(trajectory, ggplot2::aes(.data$time)) +
    band_layers(trajectory, levels) +
    guide_layer(data.frame(x = in_unit(changes[!is.na(changes)], years))) +
    curve_layer(ggplot2::aes(y = .data$median)) +
    age_layer(in_unit(plotted_samples(fit)$generation, years)) +
    bin_layers(bins, top, colour = ink[["samples"]]) +
    trajectory_axes(years, allele_phrase(fit), top)
}

is_small <- function(bins) {
  bins$alleles < 20
}

# The top of the axis. A small bin can lie anywhere, so it has no say.
frequency_limit <- function(frequencies, bins) {
  min(1.1 * max(frequencies, bins$frequency[!is_small(bins)], 0.01), 1)
}

trajectory_axes <- function(years, allele, top) {
  list(
    ggplot2::scale_x_reverse(
      if (is.null(years)) "Generations before present" else "Years before present",
      labels = with_commas, expand = ggplot2::expansion(0.015), guide = sparse_axis()
    ),
    ggplot2::scale_y_continuous(paste("Frequency of", allele), expand = ggplot2::expansion(0.03)),
    ggplot2::coord_cartesian(ylim = c(0, top)),
    theme_clues()
  )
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

age_layer <- function(times) {
  if (length(times) > 0) {
    ggplot2::geom_rug(
      data = data.frame(time = unique(times)), colour = ink[["samples"]], alpha = 0.5,
      linewidth = 0.2, length = ggplot2::unit(0.018, "npc")
    )
  }
}

# `...` is any fixed colour.
bin_layers <- function(bins, top, ...) {
  if (nrow(bins) == 0) {
    return(NULL)
  }
  list(
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper), bins,
      alpha = ifelse(is_small(bins), 0.2, 0.5), linewidth = 0.35, show.legend = FALSE, ...
    ),
    ggplot2::geom_point(
      ggplot2::aes(y = pmin(.data$frequency, top), size = .data$alleles), bins,
      shape = ifelse(bins$frequency > top, 17, 19),
      show.legend = c(size = TRUE, colour = FALSE), ...
    ),
    size_scale("Ancient alleles", bins$alleles)
  )
}
