# What the plots of a whole genome share.

# The rows that a figure of 2,000 by 500 pixels can tell apart.
visible <- function(points) {
  pixel <- function(x, count) round(count * (x - min(x)) / max(diff(range(x)), 1e-9))
  points[!duplicated(pixel(points$x, 2000) * 501 + pixel(points$y, 500)), ]
}

# Chromosomes end to end: each site's `x` and `shade`, and the axis.
lay_out_genome <- function(sites, marked) {
  chroms <- unique(sites$chrom)
  index <- match(sites$chrom, chroms)
  shade <- ifelse(marked %in% TRUE, "hit", as.character(index %% 2))
  if (length(chroms) == 1) {
    name <- if (is.na(chroms)) "Position (Mb)" else paste("Chromosome", chroms, "(Mb)")
    return(list(x = sites$pos / 1e6, shade = shade, axis = number_axis(name)))
  }
  starts <- c(tapply(sites$pos, index, min))
  spans <- c(tapply(sites$pos, index, max)) - starts
  shifts <- unname(cumsum(c(0, spans + sum(spans) / 200))[seq_along(spans)] - starts)
  axis <- ggplot2::scale_x_continuous(
    "Chromosome", unname(starts + shifts + spans / 2),
    labels = chroms, guide = sparse_axis()
  )
  list(x = sites$pos + shifts[index], shade = shade, axis = axis)
}

# The legend calls the marked points by their `label`.
genome_plot <- function(points, layout, label) {
  shades <- c(`1` = ink[["posterior"]], `0` = "#8FB6DC", hit = ink[["samples"]])
  size <- if (nrow(points) < 1000) 1.6 else 1.1
  ggplot2::ggplot(points, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_point(ggplot2::aes(colour = .data$shade), size = size, stroke = 0.2) +
    ggplot2::scale_colour_manual(
      NULL, values = shades, limits = names(shades),
      breaks = c("hit", "1"), labels = c(label, "Other sites"),
      guide = ggplot2::guide_legend(order = 1, override.aes = list(size = 2))
    ) +
    layout$axis +
    ggplot2::scale_y_continuous(
      quote(-log[10] ~ italic(p)),
      limits = c(0, NA), expand = ggplot2::expansion(c(0.01, 0.1))
    ) +
    theme_clues()
}
