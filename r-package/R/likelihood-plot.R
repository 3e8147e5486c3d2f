term_labels <- function(fit) {
  e <- fit$estimates
  epochs <- sprintf("s, generations %s to %s", whole(e$start), whole(e$end))
  others <- c(h = "Dominance, h", onset = "Onset, generations ago")
  unname(ifelse(is.na(e$start), others[e$term], epochs))
}

plot_likelihood <- function(fit, ...) {
  labels <- term_labels(fit)
  terms <- data.frame(fit$estimates[c("term", "estimate", "lower", "upper")], top = fit$log_lr)
  terms$label <- factor(labels, labels)
  curves <- profile(fit, ...)
  curves$label <- terms$label[match(curves$term, terms$term)]
  of_s <- bquote("Selection coefficient," ~ italic(s) * ", of" ~ .(allele_phrase(fit)))

  ggplot2::ggplot(curves) +
    ggplot2::geom_rect(
      ggplot2::aes(xmin = .data$lower, xmax = .data$upper), terms,
      ymin = -Inf, ymax = Inf, fill = "#E4EEF8"
    ) +
    guide_layer(0) +
    curve_layer(ggplot2::aes(.data$value, .data$log_lr)) +
    ggplot2::geom_point(
      ggplot2::aes(.data$estimate, .data$top), terms[!is.na(terms$estimate), ],
      colour = ink[["posterior"]], size = 2
    ) +
    (if (nrow(terms) > 1) ggplot2::facet_wrap("label", scales = "free")) +
    ggplot2::labs(x = if (!anyNA(fit$estimates$start)) of_s, y = "Log-likelihood ratio") +
    theme_clues()
}

plot_surface <- function(fit, ...) {
  surface <- stats::setNames(clues_surface(fit, ...), c("x", "y", "log_lr"))
  surface$fall <- pmax(fit$log_lr - surface$log_lr, 0)
  labels <- utils::tail(term_labels(fit), 2)
  peak <- utils::tail(fit$estimates$estimate, 2)
  levels <- c(0.5, 0.95, 0.999)

  ggplot2::ggplot(surface, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_contour_filled(
      ggplot2::aes(z = .data$fall),
      breaks = c(-1, stats::qchisq(levels, 2) / 2)
    ) +
    ggplot2::annotate("point", peak[1], peak[2], colour = ink[["samples"]], size = 2) +
    ggplot2::scale_fill_manual(
      "Confidence region",
      values = c(ink[["posterior"]], "#8FB6DC", "#E4EEF8"), labels = paste0(100 * levels, "%"),
      drop = FALSE
    ) +
    ggplot2::labs(x = labels[1], y = labels[2]) +
    theme_clues()
}
