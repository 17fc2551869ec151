plot.ProbeBackground <- function(x, which = NULL, chip = 1L, ...) {
  chip <- get_chip_index(chip, colnames(x@background))
  name <- colnames(x@background)[[chip]]
  affinities <- get_fitted_affinities(x, chip)
  available <- c(
    background = TRUE, residuals = !is.null(x@intensities), fitted = !is.null(x@intensities),
    affinity = !is.null(affinities)
  )
  which <- which %||% names(available)[available]
  if (length(which) == 0L || !is.character(which) || !all(which %in% names(available))) {
    stop_with_error("which must be among ", toString(names(available)))
  }
  if ("affinity" %in% which && !available[["affinity"]]) {
    stop_with_error("the model ", x@model, " has no affinities by position; see psaaAnalyse(object, \"stacking\")")
  }
  background <- log2(x@background[, chip])
  pm <- if (any(c("residuals", "fitted") %in% which)) get_log2_pm(x, chip)
  note <- paste0(name, ", model ", x@model)
  with_panels(length(which), mar = color_key_margins, for (panel in which) {
    switch(panel,
      background = plot_chip_map(x, background, "Background", note, "Background (scanner units)",
        label = format_antilog2
      ),
      residuals = plot_chip_map(x, pm - background, "Residuals", note, "log2(PM / background)", diverging = TRUE),
      fitted = plot_fitted(background, pm, note),
      affinity = plot_affinity(affinities, "Affinity by position and base", note)
    )
  })
  invisible(x)
}

format_antilog2 <- function(values) formatC(2^values, digits = 0L, format = "f")

# Returns the log2 PMs of one chip, without copying the other chips.
get_log2_pm <- function(x, chip) {
  x@chips <- x@chips[[chip]]
  log2(pmax(as.matrix(x, "pm")[, 1L], 0))
}

get_fitted_affinities <- function(x, chip) {
  coefficients <- coef(x)[, chip]
  # The coefficients are named by base and position, as documented for coef().
  names <- paste0(rep(names(base_colors), each = length(coefficients)), seq_along(coefficients))
  affinities <- coefficients[intersect(names, names(coefficients))]
  if (length(affinities) > 0L) {
    affinities <- matrix(affinities, ncol = 4L, dimnames = list(NULL, names(base_colors)))
    affinities - rowMeans(affinities)
  }
}

# Plots medians of square bins, because single cells are too small and are dominated by sequence and target effects.
plot_chip_map <- function(x, values, main, note, key, diverging = FALSE, ...) {
  bin_size <- max(4L, ceiling(max(x@shape) / 100))
  bin_counts <- ceiling(x@shape / bin_size)
  is_finite <- is.finite(values)
  bin_index <- (x@probes$y %/% bin_size * bin_counts[[1L]] + x@probes$x %/% bin_size + 1)[is_finite]
  counts <- tabulate(bin_index, prod(bin_counts))
  sorted <- values[is_finite][order(bin_index, values[is_finite])]
  medians <- array(sorted[replace(cumsum(counts) - counts %/% 2L, counts == 0L, NA)], bin_counts)
  limits <- stats::quantile(medians, c(0.01, 0.99), na.rm = TRUE, names = FALSE)
  # Row 0 is at the top, as in the scanner's image.
  plot(NA, xlim = c(0, x@shape[[1L]]), ylim = c(x@shape[[2L]], 0), asp = 1, bty = "n", ann = FALSE, axes = FALSE)
  for (axis_side in 1:2) {
    ticks <- pretty(c(0, x@shape[[axis_side]]))
    axis(axis_side, ticks[ticks <= x@shape[[axis_side]]], pos = c(bin_counts[[2L]] * bin_size, 0)[[axis_side]])
  }
  add_titles(sprintf("%s: medians of %d x %d cells", main, bin_size, bin_size), note, "x (cells)", "y (cells)")
  extent <- bin_counts * bin_size
  rect(0, 0, extent[[1L]], extent[[2L]], col = "grey65", border = NA)
  draw_heatmap(medians[, rev(seq_len(bin_counts[[2L]])), drop = FALSE], c(0, extent[[1L]]), c(extent[[2L]], 0),
    limits = if (diverging) c(-1, 1) * max(abs(limits)) else limits, key,
    palette = if (diverging) "Blue-Red 3" else "viridis", ...
  )
}

# Plots a 2D histogram, because a scatter plot of all probes is slow and overplotted.
plot_fitted <- function(background, pm, note) {
  is_finite <- is.finite(background) & is.finite(pm)
  background <- background[is_finite]
  pm <- pm[is_finite]
  bin_count <- min(120L, max(30L, round(sqrt(length(pm)) / 2)))
  get_bin <- function(values) {
    findInterval(values, seq(min(values), max(values), length.out = bin_count + 1L), all.inside = TRUE)
  }
  counts <- matrix(tabulate((get_bin(pm) - 1L) * bin_count + get_bin(background), bin_count^2), bin_count)
  open_plot(background, pm, "Observed against fitted (line: equal)", note,
    "Background (scanner units)", "PM (scanner units)", xaxt = "n", yaxt = "n"
  )
  for (axis_side in 1:2) {
    ticks <- grDevices::axisTicks(par("usr")[2L * axis_side - 1:0] * log10(2), log = TRUE)
    axis(axis_side, log2(ticks), format(ticks, trim = TRUE, scientific = FALSE, drop0trailing = TRUE))
  }
  log_counts <- log2(replace(counts, counts == 0L, NA))
  draw_heatmap(log_counts, range(background), range(pm), c(0, log2(max(counts, 16))), "Probes",
    label = format_antilog2
  )
  abline(0, 1, col = palette_colors[["red"]], lwd = 1.5)
}
