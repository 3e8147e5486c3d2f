term_labels <- function(fit, years) {
  e <- fit$estimates
  ends <- lapply(e[c("start", "end")], function(time) whole(in_unit(time, years)))
  epochs <- sprintf("s, %s to %s %s ago", ends$start, ends$end, unit_name(years))
  others <- c(h = "Dominance, h", onset = sprintf("Onset, %s ago", unit_name(years)))
  unname(ifelse(is.na(e$start), others[e$term], epochs))
}

# What turns each term's values into those that are plotted.
term_scales <- function(terms, years) {
  ifelse(terms == "onset", in_unit(1, years), 1)
}

plot_likelihood <- function(fit, years, ...) {
  check_dots(profile.clues_fit, ...)
  labels <- term_labels(fit, years)
  e <- fit$estimates
  terms <- e[c("estimate", "lower", "upper")] * term_scales(e$term, years)
  terms <- data.frame(terms, top = fit$log_lr, label = factor(labels, labels))
  curves <- profile(fit, ...)
  curves$value <- curves$value * term_scales(curves$term, years)
  curves$label <- terms$label[match(curves$term, e$term)]
  sampled <- if (fit$diagnostics$trees > 1) ", with the trees' Monte Carlo error"
  of_s <- bquote("Selection coefficient," ~ italic(s) * ", of" ~ .(allele_phrase(fit)))
  panels <- ggplot2::facet_wrap("label", scales = "free", labeller = ggplot2::label_wrap_gen(18))

  ggplot2::ggplot(curves) +
    ggplot2::geom_rect(
      ggplot2::aes(xmin = .data$lower, xmax = .data$upper), terms,
      ymin = -Inf, ymax = Inf, fill = "#E4EEF8"
    ) +
    guide_layer(data.frame(x = 0, label = terms$label[!is.na(e$start)])) +
    curve_layer(ggplot2::aes(.data$value, .data$log_lr)) +
    ggplot2::geom_point(
      ggplot2::aes(.data$estimate, .data$top), terms[!is.na(terms$estimate), ],
      colour = ink[["posterior"]], size = 2
    ) +
    (if (nrow(terms) > 1) panels) +
    number_axis(most = if (nrow(terms) > 1) 3 else 7) +
    ggplot2::labs(
      x = if (!anyNA(e$start)) of_s, y = "Log-likelihood ratio",
      subtitle = paste0("Shaded: the 95% interval", sampled)
    ) +
    theme_clues()
}

plot_surface <- function(fit, years, ...) {
  check_dots(clues_surface, ...)
  surface <- stats::setNames(clues_surface(fit, ...), c("x", "y", "log_lr"))
  surface$fall <- pmax(fit$log_lr - surface$log_lr, 0)
  labels <- utils::tail(term_labels(fit, years), 2)
  scales <- term_scales(utils::tail(fit$estimates$term, 2), years)
  surface$y <- surface$y * scales[2]
  peak <- utils::tail(fit$estimates$estimate, 2) * scales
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
    number_axis(labels[1]) +
    ggplot2::scale_y_continuous(labels[2], labels = with_commas) +
    theme_clues()
}
