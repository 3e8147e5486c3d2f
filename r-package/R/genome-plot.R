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
  shade <- ifelse(marked, "hit", as.character(index %% 2))
  if (length(chroms) == 1) {
    name <- if (is.na(chroms)) "Position (Mb)" else paste("Chromosome", chroms, "(Mb)")
    return(list(x = sites$pos / 1e6, shade = shade, axis = ggplot2::xlab(name)))
  }
  starts <- c(tapply(sites$pos, index, min))
  spans <- c(tapply(sites$pos, index, max)) - starts
  shifts <- unname(cumsum(c(0, spans + sum(spans) / 200))[seq_along(spans)] - starts)
  axis <- ggplot2::scale_x_continuous(
    "Chromosome", unname(starts + shifts + spans / 2),
    labels = chroms, guide = ggplot2::guide_axis(check.overlap = TRUE)
  )
  list(x = sites$pos + shifts[index], shade = shade, axis = axis)
}

genome_plot <- function(points, layout) {
  shades <- c(`1` = ink[["posterior"]], `0` = "#8FB6DC", hit = ink[["samples"]])
  ggplot2::ggplot(points, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_point(ggplot2::aes(colour = .data$shade), size = 1.1, stroke = 0.2) +
    ggplot2::scale_colour_manual(values = shades, guide = "none") +
    layout$axis +
    ggplot2::scale_y_continuous(
      quote(-log[10] ~ italic(p)),
      limits = c(0, NA), expand = ggplot2::expansion(c(0.01, 0.1))
    ) +
    theme_clues()
}
