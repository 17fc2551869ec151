# Plotting utilities. The palette is Okabe and Ito's, and no two series differ by color alone.

palette_colors <- c(
  blue = "#0072B2", red = "#D55E00", green = "#009E73", purple = "#CC79A7", orange = "#E69F00", sky = "#56B4E9",
  grey = "#777777", black = "#000000"
)
base_colors <- stats::setNames(palette_colors[c("green", "blue", "orange", "purple")], c("A", "C", "G", "T"))

# Evaluates `code`, which draws `panel_count` plots, and restores par(). A single plot uses the caller's layout.
# `legend_lines` is the width of an additional right margin.
with_panels <- function(panel_count, code, mar = c(4, 4.9, 3.6, 1.2), columns = ceiling(sqrt(panel_count)),
                        legend_lines = 0) {
  style <- list(mar = mar, mgp = c(2.4, 0.6, 0), tcl = -0.3, las = 1L, bty = "l", cex.main = 1, cex.axis = 0.85)
  legend_margins <- c(0, 0, 0, legend_lines)
  if (panel_count > 1L) {
    # Setting mfrow resets cex and mex, so they are set, and restored, after it.
    grid <- c(ceiling(panel_count / columns), columns)
    style <- c(list(mfrow = grid, cex = 0.8, mex = 1, oma = legend_margins), style)
  } else {
    style$mar <- mar + legend_margins
  }
  saved_parameters <- par(names(style))
  on.exit(par(saved_parameters))
  par(style)
  code
}

# Opens an empty plot over the ranges of `x` and `y`. `note` is the subtitle.
open_plot <- function(x, y, main, note, xlab, ylab, ...) {
  plot(range(x, finite = TRUE), range(y, finite = TRUE), type = "n", ann = FALSE, ...)
  add_titles(main, note, xlab, ylab)
}

add_titles <- function(main, note, xlab = NULL, ylab = NULL) {
  main <- fit_text(main, 1, font = 2L)
  note <- fit_text(note, 0.8, font = 1L)
  title(main$text, line = 1.8, cex.main = main$cex)
  mtext(note$text, line = 0.5, cex = par("cex") * note$cex, col = "grey30")
  title(xlab = xlab)
  title(ylab = ylab, line = 3.3)
}

# Fits `text` to the panel width: reduces `cex` down to a minimum, then elides the middle.
# Each candidate is measured, because devices round font sizes.
fit_text <- function(text, cex, font) {
  available_width <- 0.96 * (par("pin")[[1L]] + 2 * min(par("mai")[c(2L, 4L)]))
  label <- text
  prefix_length <- nchar(text) %/% 2L
  while (prefix_length > 2L && strwidth(label, "inches", cex = cex, font = font) > available_width) {
    if (cex * par("cex") > 0.55) {
      cex <- cex - 0.05
    } else {
      prefix_length <- prefix_length - 1L
      label <- paste0(substr(text, 1L, prefix_length), "...", substring(text, nchar(text) - prefix_length + 1L))
    }
  }
  list(text = label, cex = cex)
}

# Positions each label greedily, to minimize its overlap with the points and the earlier labels.
label_points <- function(x, y, labels, cex = 0.8) {
  label_size <- complex(real = max(strwidth(labels, cex = cex)), imaginary = 1.4 * strheight("A", cex = cex))
  # In units of a label's width and height.
  point_positions <- complex(real = x / Re(label_size), imaginary = y / Im(label_size))
  offsets <- c(0.95, -0.95, 1.1i, -1.1i, 0.8 + 0.9i, -0.8 + 0.9i, 0.8 - 0.9i, -0.8 - 0.9i)
  compute_overlap <- function(position, others, width) {
    sum(pmax(width - abs(Re(position - others)), 0) * pmax(1 - abs(Im(position - others)), 0))
  }
  label_positions <- complex()
  for (point in point_positions) {
    cost <- vapply(point + offsets, function(position) {
      compute_overlap(position, point_positions, 0.9) + compute_overlap(position, label_positions, 1.2)
    }, 0)
    label_positions <- c(label_positions, point + offsets[[which.min(cost)]])
  }
  text(Re(label_positions) * Re(label_size), Im(label_positions) * Im(label_size), labels, cex = cex)
}

# Returns the range of `values` with its upper limit raised by `fraction`, to make space for a legend.
extend_upper_limit <- function(values, fraction = 0.25) {
  limits <- range(values, finite = TRUE)
  limits + c(0, fraction * diff(limits))
}

color_key_margins <- c(4, 4.9, 3.6, 5.6)

# Draws an x-by-y matrix over `xlim` and `ylim`, with a color key. Values are clamped to `limits`.
draw_heatmap <- function(values, xlim, ylim, limits, key, palette = "viridis", label = format) {
  if (diff(limits) <= 0) {
    limits <- limits + c(-0.5, 0.5)
  }
  colors <- grDevices::hcl.colors(100L, palette)
  cell_colors <- colors[findInterval(values, seq(limits[[1L]], limits[[2L]], length.out = 101L), all.inside = TRUE)]
  raster <- t(array(cell_colors, dim(values)))[rev(seq_len(ncol(values))), , drop = FALSE]
  rasterImage(raster, xlim[[1L]], ylim[[1L]], xlim[[2L]], ylim[[2L]], interpolate = FALSE)

  x <- grconvertX(grconvertX(1, "npc", "lines") + c(0.6, 1.4, 5), "lines")
  y <- grconvertY(c(0.1, 0.9), "npc")
  rasterImage(as.matrix(rev(colors)), x[[1L]], y[[1L]], x[[2L]], y[[2L]], xpd = NA)
  ticks <- Filter(function(tick) tick >= limits[[1L]] && tick <= limits[[2L]], pretty(limits))
  text(x[[2L]], y[[1L]] + diff(y) * (ticks - limits[[1L]]) / diff(limits), label(ticks),
    pos = 4L, offset = 0.25, cex = 0.8, xpd = NA
  )
  text(x[[3L]], mean(y), key, srt = 90, adj = c(0.5, 0), cex = 0.85, xpd = NA)
}

get_chip_index <- function(chip, names) {
  index <- if (is.numeric(chip)) match(chip, seq_along(names)) else match(chip, names)
  if (length(index) != 1L || is.na(index)) {
    stop_with_error("chip must be a number from 1 to ", length(names), ", or one name, such as \"", names[[1L]], "\"")
  }
  index
}

# `affinities` is a matrix of positions by bases.
plot_affinity <- function(affinities, main, note, limits = affinities) {
  positions <- seq_len(nrow(affinities))
  open_plot(positions, limits, main, note, "Position from the 5' end (bases)", "Affinity (ln intensity)")
  abline(h = 0, col = "grey80")
  matlines(positions, affinities,
    type = "b", lty = 1L, pch = colnames(affinities), col = base_colors[colnames(affinities)], cex = 0.85, font = 2L
  )
}
