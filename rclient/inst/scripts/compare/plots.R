# Plots the scores, the expression values and the fold changes.

psaa_color <- "#0072B2"

# The title and axis label of each score, by task.
score_labels <- list(
  expression = list(
    half_match = c("Halves of a set that find each other", "Fraction of sets; higher is better"),
    half_fc_r = c("Fold changes of the two halves", "Correlation; 1 is ideal"),
    rep_sd = c("Variation within groups", "Standard deviation (log2); lower is better"),
    auc = c("Two-fold spikes ranked above nulls", "AUC; 1 is ideal"),
    low_auc = c("The same, up to 4 pM", "AUC; 1 is ideal"),
    slope = c("Response to concentration", "log2 expression per log2 pM; 1 is ideal"),
    low_slope = c("The same, up to 4 pM", "log2 expression per log2 pM; 1 is ideal"),
    null_999 = c("False fold changes", "99.9th percentile (log2); lower is better")
  ),
  background = list(
    d = c("Error on absent probes", "d (squared ln intensity); lower is better"),
    leak = c("Signal that leaks into the background", "Fold rise from 0 pM to the maximum; 1 is ideal")
  ),
  detection = list(
    low_detected = c("Spikes detected at 0.5 to 2 pM", "Sets with p < 0.04; more is better"),
    absent_detected = c("Absent sets detected", "Sets with p < 0.04; fewer is better")
  )
)

write_plots <- function(path, results, study) {
  pdf(path, width = 10, height = 10)
  on.exit(dev.off())
  for (task in intersect(names(score_labels), names(results$tables))) {
    plot_scores(task, results$tables[[task]])
  }
  if (length(results$fold_changes) > 0L) {
    plot_fold_changes(results$fold_changes)
  }
  if (length(results$values) > 0L) {
    plot_expression(results$values, study$spikes)
  }
}

plot_scores <- function(task, scores) {
  labels <- c(score_labels[[task]], list(seconds = c("Time, from chips in memory", "Seconds")))
  if (isTRUE(all(scores$low_spikes == 0L))) {
    labels$low_detected <- NULL
  }
  columns <- Filter(function(column) any(is.finite(scores[[column]])), intersect(names(labels), names(scores)))
  par(mfrow = c(max(3L, ceiling(length(columns) / 2)), 2L), mar = c(4.5, 12, 3, 1), oma = c(0, 0, 2, 0), las = 1L)
  for (column in columns) {
    plot_bars(stats::setNames(scores[[column]], scores$method), labels[[column]][[1L]], labels[[column]][[2L]])
  }
  title(tools::toTitleCase(task), outer = TRUE, cex.main = 1.6)
}

plot_bars <- function(values, main, xlab) {
  values <- rev(values[is.finite(values)])
  is_psaa <- names(values) %in% c("combined", "psaa", "nm", "neighbor")
  rows <- barplot(values,
    horiz = TRUE, col = ifelse(is_psaa, psaa_color, "grey70"), border = NA, main = main, xlab = xlab,
    xlim = range(0, 1.25 * values, if (all(values == 0)) 1), cex.names = 0.85
  )
  text(pmax(values, 0), rows, signif(values, 3L), pos = 4L, cex = 0.85, xpd = NA)
}

plot_fold_changes <- function(fold_changes) {
  par(mfrow = c(2L, 3L), mar = c(4.5, 4.5, 3, 1), pty = "s")
  on.exit(par(pty = "m"))
  for (changes in fold_changes) {
    for (sets in split(changes, changes$level, drop = TRUE)) {
      limits <- range(sets$by_baseline, sets$by_psaa)
      plot(sets$by_baseline, sets$by_psaa,
        xlim = limits, ylim = limits, pch = 16L, cex = 0.5, col = adjustcolor(psaa_color, 0.4),
        xlab = sets$peer[[1L]], ylab = "combined",
        main = paste(tools::toTitleCase(as.character(sets$level[[1L]])), "expression")
      )
      abline(0, 1, lty = 2L)
    }
  }
  title(paste("log2 fold changes,", fold_changes[[1L]]$contrast[[1L]]), outer = TRUE, cex.main = 1.6)
}

# Plots each method's response to the spikes or, without spikes, the distribution of its values.
plot_expression <- function(values, spikes) {
  par(mfrow = c(3L, 3L), mar = c(4.5, 4.5, 3, 1))
  for (method in names(values)) {
    if (length(spikes) == 0L) {
      hist(values[[method]], 60L, main = method, xlab = "Expression (log2)", ylab = NULL, col = psaa_color, border = NA)
      next
    }
    concentration <- t(as.matrix(spikes))
    spiked <- values[[method]][names(spikes), ][concentration > 0]
    plot(concentration[concentration > 0], spiked,
      log = "x", main = method, xlab = "Concentration (pM)", ylab = "Expression (log2)", col = psaa_color, xaxt = "n"
    )
    axis(1L, 4^(-2:6), 4^(-2:6))
    abline(mean(spiked - log2(concentration[concentration > 0])), log2(10), lty = 2L)
    legend("topleft", "Slope of 1", lty = 2L, bty = "n")
  }
  title(paste("Expression of", if (length(spikes) == 0L) "all sets" else "the spikes"), outer = TRUE, cex.main = 1.6)
}
