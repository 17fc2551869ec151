plotFold <- function(sequences, ...) {
  is_folded <- is.data.frame(sequences) && all(c("sequence", "dG", "structure", "longest_free") %in% names(sequences))
  if (is_folded && ...length() > 0L) {
    stop_with_error("sequences are folded already; pass the folding conditions to foldProbes")
  }
  folds <- if (is_folded) sequences else foldProbes(sequences, ...)
  if (!nrow(folds) %in% 1:16) {
    stop_with_error("plotFold draws 1 to 16 sequences, not ", nrow(folds))
  }
  with_panels(nrow(folds), mar = c(3, 1, 3.6, 1), for (row in seq_len(nrow(folds))) draw_fold(folds[row, ]))
  invisible(folds)
}

draw_fold <- function(fold) {
  partner <- parse_dot_bracket(fold$structure)
  positions <- compute_fold_layout(partner)
  ends <- c(1L, length(positions))
  bases <- positions[-ends]
  plot.new()
  plot.window(range(Re(positions)) + c(-0.5, 0.5), range(Im(positions)) + c(-0.5, 0.5), asp = 1)
  energy <- if (is.finite(fold$dG)) sprintf("dG = %.2f kcal/mol", fold$dG) else "No bases can pair"
  add_titles(energy, fold$sequence)

  draw_circles <- function(centers, radius, ...) {
    symbols(Re(centers), Im(centers), circles = rep(radius, length(centers)), inches = FALSE, add = TRUE, ...)
  }
  run_start <- regexpr(strrep(".", fold$longest_free), fold$structure, fixed = TRUE)
  unpaired_run <- bases[run_start + seq_len(fold$longest_free) - 1L]
  inches_per_unit <- par("pin")[[1L]] / diff(par("usr")[1:2])
  # A line of width 1 is 1/96 inch wide.
  lines(c(unpaired_run[[1L]], unpaired_run), col = "#F7D794", lwd = 96 * 1.1 * inches_per_unit)
  paired <- which(partner > 0L)
  from <- bases[paired]
  to <- bases[partner[paired]]
  segments(Re(from), Im(from), Re(to), Im(to), col = palette_colors[["blue"]], lwd = 96 * 0.16 * inches_per_unit)
  lines(bases, col = "grey40")
  draw_circles(bases, 0.34, bg = ifelse(partner > 0L, palette_colors[["blue"]], "white"), fg = "grey30")
  size <- 0.36 * inches_per_unit / strheight("A", "inches")
  base_letters <- strsplit(fold$sequence, "")[[1L]]
  text(bases, labels = base_letters, cex = size, col = ifelse(partner > 0L, "white", "black"), font = 2L)
  text(positions[ends], labels = c("5'", "3'"), cex = size)
  legend(mean(par("usr")[1:2]), par("usr")[[3L]], c("Paired", paste("Longest free stretch:", fold$longest_free)),
    fill = c(palette_colors[["blue"]], "#F7D794"), border = NA, bty = "n", xjust = 0.5, xpd = NA, cex = 0.8
  )
}

# Returns the index of each base's pairing partner, or 0 if the base is unpaired.
parse_dot_bracket <- function(structure) {
  characters <- strsplit(structure, "")[[1L]]
  partner <- integer(length(characters))
  open <- integer()
  for (base in seq_along(characters)) {
    if (characters[[base]] == "(") {
      open <- c(base, open)
    } else if (characters[[base]] == ")") {
      partner[c(base, open[[1L]])] <- c(open[[1L]], base)
      open <- open[-1L]
    }
  }
  partner
}

# Returns the positions, as complex numbers, of the 5' label, each base and the 3' label. Each loop is a regular polygon
# with unit sides. The two labels close the exterior loop like a base pair.
compute_fold_layout <- function(partner) {
  last <- length(partner) + 2L
  partner <- c(last, ifelse(partner > 0L, partner + 1L, 0L), 1L)
  positions <- replace(complex(last), last, 1)
  # A pair is positioned by its enclosing loop, which starts at a lower index.
  for (first in which(partner > seq_len(last))) {
    corners <- integer()
    base <- first + 1L
    while (base < partner[[first]]) {
      corners <- c(corners, base, if (partner[[base]] > 0L) partner[[base]])
      base <- max(corners) + 1L
    }
    rotation <- complex(argument = -2 * pi / (length(corners) + 2L))
    closing_side <- positions[[first]] - positions[[partner[[first]]]]
    positions[corners] <- positions[[first]] + cumsum(closing_side * rotation^seq_along(corners))
  }
  # Rotates the principal axis to the horizontal.
  positions <- positions - mean(positions)
  positions * complex(argument = -Arg(sum(positions^2)) / 2)
}
