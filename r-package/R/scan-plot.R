#' Plot a scan
#'
#' The Manhattan plot marks the significant sites, and names the strongest peaks. The QQ plot sets
#' the p-values against those expected under neutrality, with a 95% band for independent sites.
#' After [clues_correct()], both show the corrected p-values. Points that would hide each other
#' are drawn once, so a million sites plot quickly.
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
  switch(check_choice(type, c("manhattan", "qq"), "type"),
    manhattan = plot_manhattan(x, check_number(threshold, "threshold"), labels, ...),
    qq = plot_qq(x)
  )
}

#' @rdname plot.clues_scan
#' @export
autoplot.clues_scan <- function(object, ...) {
  plot(object, ...)
}

plot_manhattan <- function(scan, threshold, labels, ...) {
  layout <- lay_out_genome(scan, significance(scan)$adjusted <= threshold)
  scan$x <- layout$x
  scan$y <- -significance(scan)$log10_p
  scan$shade <- layout$shade
  peaks <- utils::head(clues_peaks(scan, threshold, ...), check_count(labels, "labels"))
  peaks$label <- ifelse(is.na(peaks$id), whole(peaks$pos), peaks$id)
  genome_plot(visible(as.data.frame(scan)[!is.na(scan$y), c("x", "y", "shade")]), layout) +
    ggplot2::geom_text(
      ggplot2::aes(label = .data$label), as.data.frame(peaks),
      vjust = -0.8, size = 3, check_overlap = TRUE
    )
}

plot_qq <- function(scan) {
  log10_p <- significance(scan)$log10_p
  observed <- -sort(log10_p)
  n <- length(observed)
  rank <- unique(round(exp(seq(0, log(n), length.out = 200))))
  end <- function(tail) -log10(stats::qbeta(tail, rank, n + 1 - rank))
  band <- data.frame(x = -log10((rank - 0.5) / n), lower = end(0.975), upper = end(0.025))
  scan$log_lr <- scan$log_lr / max(scan[["inflation"]][1], 1)
  inflation <- sprintf("lambda == '%.2f'", clues_inflation(scan))

  points <- visible(data.frame(x = -log10((seq_len(n) - 0.5) / n), y = observed))
  ggplot2::ggplot(points, ggplot2::aes(.data$x)) +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper), band,
      fill = "#E4EEF8"
    ) +
    ggplot2::geom_abline(colour = ink[["guide"]], linewidth = 0.3) +
    ggplot2::geom_point(ggplot2::aes(y = .data$y), colour = ink[["posterior"]], size = 1.1) +
    ggplot2::annotate("text", 0, Inf, label = inflation, parse = TRUE, hjust = 0, vjust = 1.5) +
    ggplot2::labs(
      x = quote(Expected ~ -log[10] ~ italic(p)), y = quote(Observed ~ -log[10] ~ italic(p))
    ) +
    theme_clues()
}
