# The figures of Gharaibeh et al.

r_squared <- expression(R^2)
attenuation_axes <- c(tb = "tb (weight of a paired base)", cutoff = "Cutoff (kcal/mol)")
probe_type_colors <- c(PM = palette_colors[["blue"]], MM = palette_colors[["red"]])
probe_type_symbols <- c(PM = 16L, MM = 2L)

add_probe_type_legend <- function(types, labels = types) {
  legend("topright", labels, col = probe_type_colors[types], pch = probe_type_symbols[types], bty = "n", cex = 0.85)
}

# Fig. 1.
plot_linear <- function(linear) {
  predictors <- c(gc = "GC count", dG = "dG", longest_free = "Longest free")
  types <- unique(linear$probe_type)
  linear$log_r2 <- log10(linear$r2)
  decades <- floor(min(linear$log_r2[is.finite(linear$log_r2)], -1)):0
  scales <- split(linear, linear$scale)
  with_panels(length(scales), for (fits in rev(scales)) {
    open_plot(c(0.5, 3.5), decades, paste("Linear models of", fits$scale[[1L]], "intensity"),
      "A point per chip; crossed if p > 0.05", "Predictor", r_squared,
      xaxt = "n", yaxt = "n"
    )
    axis(1L, 1:3, predictors, gap.axis = 0)
    axis(2L, decades, parse(text = paste0("10^", decades)))
    abline(h = decades, col = "grey92")
    x <- match(fits$predictor, names(predictors)) + 0.3 * (match(fits$probe_type, types) - (length(types) + 1) / 2)
    points(x, fits$log_r2, col = probe_type_colors[fits$probe_type], pch = probe_type_symbols[fits$probe_type])
    nonsignificant <- which(fits$p_value > 0.05)
    points(x[nonsignificant], fits$log_r2[nonsignificant], pch = 4L, cex = 1.5)
    add_probe_type_legend(types)
  })
}

# Fig. 4.
plot_search <- function(search, best) {
  r2 <- tapply(search$r2, search[c("cutoff", "tb")], identity)
  cutoffs <- sort(unique(search$cutoff))
  tbs <- sort(unique(search$tb))
  get_extent <- function(values) range(values) + c(-0.5, 0.5) * diff(values[1:2])
  # R-squared falls steeply far from the optimum, which would compress the color scale.
  limits <- stats::quantile(r2, c(0.15, 1), names = FALSE)
  with_panels(1L, mar = color_key_margins, {
    y_limits <- extend_upper_limit(get_extent(tbs), 0.14)
    open_plot(get_extent(cutoffs), y_limits, "Fit of psaa over tb and cutoff", best$chip,
      attenuation_axes[["cutoff"]], attenuation_axes[["tb"]],
      xaxs = "i", yaxs = "i", yaxt = "n"
    )
    axis(2L, pretty(tbs))
    draw_heatmap(r2, get_extent(cutoffs), get_extent(tbs), limits, expression(R^2 ~ "of ln PM"))
    contour(cutoffs, tbs, r2, levels = pretty(limits, 8L), col = "grey25", drawlabels = FALSE, add = TRUE)
    symbols <- c(21L, 24L)
    fills <- c(palette_colors[["red"]], "white")
    points(c(best$cutoff, -3.6), c(best$tb, 0.35), pch = symbols, bg = fills, cex = 1.5)
    labels <- sprintf("%s: tb %g, cutoff %g", c("Best", "Published"), c(best$tb, 0.35), c(best$cutoff, -3.6))
    legend("topleft", labels, pch = symbols, pt.bg = fills, bty = "n", cex = 0.85)
  })
}

# Fig. 5.
plot_shuffle <- function(shuffle, gain) {
  colors <- palette_colors[c("blue", "red", "green", "grey")]
  symbols <- c(16L, 2L, 3L, NA)
  with_panels(2L, for (varied in names(attenuation_axes)) {
    fits <- shuffle[shuffle$varied == varied, ]
    fixed_parameter <- setdiff(names(attenuation_axes), varied)
    open_plot(fits[[varied]], extend_upper_limit(c(fits$r2, gain$r2_nm), 0.3),
      sprintf("True and control folds, at %s = %g", fixed_parameter, fits[[fixed_parameter]][[1L]]), gain$chip[[1L]],
      attenuation_axes[[varied]], expression(R^2 ~ "of ln PM")
    )
    abline(h = gain$r2_nm[[1L]], col = palette_colors[["grey"]], lty = 2L)
    for (i in seq_along(gain$folds)) {
      lines(fits[fits$folds == gain$folds[[i]], c(varied, "r2")], type = "o", col = colors[[i]], pch = symbols[[i]])
    }
    legend("topleft", c(paste("psaa,", gain$folds, "folds"), "nm"),
      col = colors, pch = symbols, lty = c(1L, 1L, 1L, 2L), bty = "n", cex = 0.85
    )
  })
}

# Table 1.
plot_gain <- function(gain, summary) {
  change <- gain$r2_psaa - gain$r2_nm
  with_panels(1L, {
    open_plot(grDevices::extendrange(gain$r2_nm), extend_upper_limit(c(0, change)), "Gain in fit from folding",
      "A point for each chip; p of a paired one-sided Wilcoxon test", expression(R^2 ~ "of nm"),
      expression(R^2 ~ "of psaa" - R^2 ~ "of nm")
    )
    abline(h = 0, col = palette_colors[["grey"]], lty = 2L)
    types <- gain$probe_type
    points(gain$r2_nm, change, col = probe_type_colors[types], pch = probe_type_symbols[types], cex = 1.2)
    add_probe_type_legend(summary$probe_type, sprintf("%s, p = %.2g", summary$probe_type, summary$p_value))
  })
}

plot_affinities <- function(affinity) {
  panels <- split(affinity, affinity[c("model", "probe_type")], drop = TRUE)
  with_panels(length(panels), for (fit in panels[order(!endsWith(names(panels), "PM"))]) {
    plot_affinity(tapply(fit$affinity, fit[c("position", "base")], identity),
      sprintf("Affinities of %s, on %ss", fit$model[[1L]], fit$probe_type[[1L]]), fit$chip[[1L]], affinity$affinity
    )
  })
}
