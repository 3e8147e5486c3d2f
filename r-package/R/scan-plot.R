#' Plot a scan
#'
#' The Manhattan plot marks the significant sites, draws the p-value that they had to reach, and
#' names the strongest peaks. The QQ plot sets the p-values against those expected under neutrality,
#' with a 95% band for independent sites. After [clues_correct()], both show the corrected p-values,
#' and say what the inflation was. Points that would hide each other are drawn once.
#'
#' @inheritParams clues_inflation
#' @param x,object A table from [clues_scan()].
#' @param type What to plot.
#' @param labels How many peaks to name.
#' @param ... Passed on to [clues_peaks()].
#' @return A ggplot.
#' @examples
#' scan <- clues_scan(
#'   clues_example("panel.vcf.gz"), clues_example("ages.tsv"),
#'   generation_time = 28, n_haploid = 10000
#' )
#' plot(scan)
#' plot(scan, "qq")
#' @export
plot.clues_scan <- function(x, type = c("manhattan", "qq"), threshold = 0.05, labels = 5, ...) {
  if (all(is.na(significance(x)$log10_p))) {
    abort_argument("x", "has no site with a test")
  }
  type <- check_choice(type, c("manhattan", "qq"), "type")
  if (type == "manhattan") {
    check_dots(clues_peaks, ...)
    return(plot_manhattan(x, check_number(threshold, "threshold"), labels, ...))
  }
  refuse_unused(type, c(threshold = !missing(threshold), labels = !missing(labels)))
  refuse_dots(...)
  plot_qq(x)
}

#' @rdname plot.clues_scan
#' @export
autoplot.clues_scan <- function(object, ...) {
  plot(object, ...)
}

plot_manhattan <- function(scan, threshold, labels, ...) {
  tested <- significance(scan)
  layout <- lay_out_genome(scan, tested$adjusted <= threshold)
  scan[c("x", "y", "shade")] <- list(layout$x, -tested$log10_p, layout$shade)
  peaks <- utils::head(clues_peaks(scan, threshold, ...), check_count(labels, "labels"))
  ids <- or_else(peaks[["id"]], rep(NA, nrow(peaks)))
  peaks$label <- ifelse(is.na(ids), whole(peaks$pos), ids)
  # Labels near an edge lean inward.
  peaks$hjust <- (peaks$x - min(scan$x)) / max(diff(range(scan$x)), 1e-9)
  peaks$hjust[peaks$hjust > 0.08 & peaks$hjust < 0.92] <- 0.5
  line <- data.frame(y = -log10(critical_p(tested, threshold)))
  points <- visible(as.data.frame(scan)[!is.na(scan$y), c("x", "y", "shade")])

  genome_plot(points, layout, "Significant") +
    ggplot2::geom_text(
      ggplot2::aes(label = .data$label, hjust = .data$hjust), as.data.frame(peaks),
      vjust = -0.8, size = 3, check_overlap = TRUE
    ) +
    ggplot2::geom_hline(
      ggplot2::aes(yintercept = .data$y, linetype = "threshold"), line,
      colour = ink[["guide"]], linewidth = 0.4
    ) +
    ggplot2::scale_linetype_manual(
      NULL, values = "dashed", labels = sprintf("False discovery rate of %g%%", 100 * threshold),
      guide = ggplot2::guide_legend(order = 2)
    ) +
    ggplot2::labs(subtitle = correction_note(scan))
}

# Where the adjusted p-values cross the threshold: it times the share of tests that are significant.
# A subset lacks some of those, but a p-value over its adjusted one is its rank as such a share.
critical_p <- function(tested, threshold) {
  hits <- which(tested$adjusted <= threshold)
  shares <- 10^tested$log10_p[hits] / tested$adjusted[hits]
  threshold * max(max(length(hits), 1) / tested$tests, shares[is.finite(shares)])
}

correction_note <- function(scan) {
  if (is.null(scan[["p_corrected"]])) {
    return(NULL)
  }
  factors <- range(or_else(scan[["inflation"]], clues_inflation(scan)), na.rm = TRUE)
  shown <- paste(unique(sprintf("%.2f", factors)), collapse = " to ")
  bquote("Corrected for inflation; before correction," ~ lambda == .(shown))
}

plot_qq <- function(scan) {
  log10_p <- significance(scan)$log10_p
  observed <- -sort(log10_p)
  n <- length(observed)
  rank <- unique(round(exp(seq(0, log(n), length.out = 200))))
  end <- function(tail) -log10(stats::qbeta(tail, rank, n + 1 - rank))
  band <- data.frame(x = -log10((rank - 0.5) / n), lower = end(0.975), upper = end(0.025))
  inflation <- bquote("Inflation," ~ lambda == .(sprintf("%.2f", clues_inflation(scan))))

  points <- visible(data.frame(x = -log10((seq_len(n) - 0.5) / n), y = observed))
  ggplot2::ggplot(points, ggplot2::aes(.data$x)) +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper), band,
      fill = "#E4EEF8"
    ) +
    ggplot2::geom_abline(colour = ink[["guide"]], linewidth = 0.3) +
    ggplot2::geom_point(ggplot2::aes(y = .data$y), colour = ink[["posterior"]], size = 1.1) +
    ggplot2::labs(
      x = quote(Expected ~ -log[10] ~ italic(p)), y = quote(Observed ~ -log[10] ~ italic(p)),
      subtitle = or_else(correction_note(scan), inflation)
    ) +
    theme_clues()
}
