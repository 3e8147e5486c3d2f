ink <- c(posterior = "#0B5394", samples = "#C8500A", guide = "grey45")

theme_clues <- function() {
  ggplot2::theme_classic(base_size = 11) + ggplot2::theme(
    axis.text = ggplot2::element_text(colour = "black"),
    axis.line = ggplot2::element_line(linewidth = 0.4),
    axis.ticks = ggplot2::element_line(linewidth = 0.4, colour = "black"),
    legend.position = "bottom",
    legend.margin = ggplot2::margin(),
    legend.title = ggplot2::element_text(size = ggplot2::rel(0.85)),
    plot.subtitle = ggplot2::element_text(size = ggplot2::rel(0.85)),
    strip.background = ggplot2::element_blank(),
    panel.spacing = ggplot2::unit(1.5, "lines"),
    plot.margin = ggplot2::margin(10, 16, 6, 6)
  )
}

curve_layer <- function(mapping) {
  ggplot2::geom_line(mapping, colour = ink[["posterior"]], linewidth = 0.7)
}

guide_layer <- function(lines) {
  ggplot2::geom_vline(
    ggplot2::aes(xintercept = .data$x), lines,
    colour = ink[["guide"]], linetype = "dashed", linewidth = 0.3
  )
}

with_commas <- function(x) {
  format(x, big.mark = ",", scientific = FALSE, trim = TRUE, drop0trailing = TRUE)
}

# Leaves out any label that would touch another.
sparse_axis <- function() {
  ggplot2::guide_axis(check.overlap = TRUE)
}

# An x axis with at `most` so many round numbers.
number_axis <- function(name = ggplot2::waiver(), most = 7) {
  breaks <- function(limits) {
    within <- function(n) Filter(function(x) x >= limits[1] && x <= limits[2], pretty(limits, n))
    Find(function(breaks) length(breaks) <= most, lapply(most:0, within))
  }
  ggplot2::scale_x_continuous(name, breaks, labels = with_commas, guide = sparse_axis())
}

# Points grow with their counts, and the least is still seen.
size_scale <- function(name, counts) {
  ggplot2::scale_size(
    name, unique(range(counts)), with_commas,
    limits = c(0, NA), range = c(0.7, 3),
    guide = ggplot2::guide_legend(order = 2, override.aes = list(shape = 19))
  )
}
