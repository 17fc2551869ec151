# The figures of Kroll et al.

# Fig. 2.
plot_stacking <- function(stacking, fit) {
  strength_sd <- replace(stacking$sd, is.na(stacking$sd), 0)
  low <- stacking$strength - strength_sd
  high <- stacking$strength + strength_sd
  with_panels(1L, {
    open_plot(grDevices::extendrange(stacking$dG), c(low, high), "Dinucleotide strengths against stacking energies",
      sprintf("Mean and SD over %s; r = %.3f with -dG", format_chip_count(fit$chips), fit$r),
      "dG of the RNA/DNA stack (kcal/mol)", "Strength (ln intensity)"
    )
    abline(fit$intercept, fit$slope, col = palette_colors[["orange"]], lwd = 1.5)
    segments(stacking$dG, low, y1 = high, col = palette_colors[["blue"]])
    points(stacking$dG, stacking$strength, pch = 16L, col = palette_colors[["blue"]])
    label_points(stacking$dG, stacking$strength, stacking$dinucleotide)
  })
}

# Section III.2.
plot_identity <- function(identity) {
  percentages <- matrix(NA_real_, 3L, 3L)
  percentages[cbind(identity$dx + 2L, 2L - identity$dy)] <- 100 * identity$identity
  expected_percentage <- 100 * identity$chance[[1L]]
  with_panels(1L, mar = color_key_margins, {
    plot(NA, xlim = c(-1.5, 1.5), ylim = c(1.5, -1.5), axes = FALSE, ann = FALSE)
    add_titles("Bases shared with adjacent probes", sprintf("%.1f%% are equal by chance", expected_percentage),
      "Offset in x (cells)", "Offset in y (cells)"
    )
    axis(1L, -1:1, tick = FALSE)
    axis(2L, -1:1, tick = FALSE)
    draw_heatmap(percentages, c(-1.5, 1.5), c(1.5, -1.5), c(20, 100), "Equal bases (%)")
    text(identity$dx, identity$dy, ifelse(identity$pairs > 0L, sprintf("%.1f%%", 100 * identity$identity), "no probes"),
      col = ifelse(identity$pairs > 0L & identity$identity < 0.7, "white", "black"), font = 2L
    )
    text(0, 0, "The MM, or the PM\nif there are none", cex = 0.8)
  })
}

# Fig. 3 and 4.
plot_profiles <- function(profile, series) {
  available_series <- unique(profile$series)
  series <- series %||% setdiff(available_series, c("nm", "gcrma_raw_minus_corrected", "gcrma_sequence_only"))
  if (length(series) == 0L || !all(series %in% available_series)) {
    stop_with_error("series must be among ", toString(available_series))
  }
  sets <- split(profile, factor(profile$probeset, unique(profile$probeset)))
  if (length(sets) > 6L) {
    stop_with_error("the analysis has ", length(sets), " probe sets; a plot shows at most 6")
  }
  observed <- series %in% c("PM", "MM")
  method_index <- cumsum(!observed)
  colors <- ifelse(observed, "black", palette_colors[(method_index - 1L) %% 7L + 1L])
  method_symbols <- c(18L, 2L, 0L, 6L, 4L, 3L, 8L, 5L, 7L)
  symbols <- ifelse(observed, ifelse(series == "PM", 16L, 1L), method_symbols[pmax(method_index, 1L)])
  draw_set <- function(set) {
    values <- tapply(set$intensity, set[c("probe", "series")], identity)[, series, drop = FALSE]
    open_plot(set$probe, values, paste("Probe set", set$probeset[[1L]]), set$chip[[1L]], "Probe index",
      "Intensity (scanner units)",
      log = "y"
    )
    matlines(values[, !observed, drop = FALSE], lty = 1L, col = colors[!observed])
    matpoints(values, pch = symbols, col = colors, cex = ifelse(observed, 1.1, 0.7))
  }
  with_panels(length(sets), columns = ceiling(length(sets) / 3), legend_lines = 2.5 + 0.4 * max(nchar(series)), {
    for (set in sets) draw_set(set)
    area <- if (length(sets) > 1L) "nic" else "npc"
    legend(grconvertX(1, area), grconvertY(0.5, area), series,
      col = colors, pch = symbols, lty = ifelse(observed, 0L, 1L), bty = "n", cex = 0.8, xpd = NA, seg.len = 1.5,
      yjust = 0.5
    )
  })
}

# Table 2.
plot_deviation <- function(deviation, summary) {
  summary <- summary[order(-summary$d), ]
  rows <- seq_len(nrow(summary))
  with_panels(1L, mar = c(4, 1.5 + 0.42 * max(nchar(summary$method)), 3.6, 3.2), {
    open_plot(c(0, deviation$d), c(0.5, nrow(summary) + 0.5), "Error of the background on absent probes",
      "Bars pool the chips, and points are single chips; lower is better",
      expression(d == "mean of" ~ (ln ~ PM - ln ~ background)^2), NULL,
      yaxt = "n", bty = "n"
    )
    rect(0, rows - 0.35, summary$d, rows + 0.35, col = palette_colors[["sky"]], border = NA)
    points(deviation$d, match(deviation$method, summary$method), pch = 1L, cex = 0.8)
    axis(2L, rows, summary$method, tick = FALSE)
    axis(4L, rows, sprintf("%.3f", summary$d), tick = FALSE)
  })
}
