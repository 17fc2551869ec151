# `intensities` is the caller's matrix of cells by chips, not a copy, or NULL for CEL files. `chips` indexes its columns
# that were not skipped. `fits` has a row for each chip: its statistics, then its coefficients.
setClass("ProbeBackground", slots = c(
  background = "matrix", sd = "matrix", probes = "data.frame", fits = "data.frame", shape = "integer",
  model = "character", annotation = "character", intensities = "ANY", chips = "integer", skipped = "data.frame"
))

psaaBackground <- function(object, model = "combined", probes = NULL, controls = NULL, ...) {
  request <- make_request(object, model, probes, controls, ...)
  result <- run_request("background", request, list(omit_coefficients = FALSE))
  signal_warnings(result)
  shape <- c(columns = result$design$columns, rows = result$design$rows)
  pm_order <- get_pm_order(result)
  if (is.unsorted(pm_order)) {
    result$rows <- list2DF(lapply(result$rows, `[`, pm_order))
    # Permuting one column at a time avoids a second copy of each matrix.
    for (name in c("values", "spread")) {
      for (column in seq_len(ncol(result$values))) result[[name]][, column] <- result[[name]][pm_order, column]
    }
  }
  probes <- result$rows
  probes$fallback <- probes$fallback > 0L
  intensities <- request$chips[["intensities"]]
  labels <- list(rownames(intensities)[probes$cell], request$chips$names[result$chips$column])
  fits <- structure(result$fits, statistic_count = result$design$statistic_columns)
  # Calling `dimnames<-` directly wraps the matrix, whereas the assignment form would copy it.
  new("ProbeBackground",
    background = `dimnames<-`(result$values, labels), sd = `dimnames<-`(result$spread, labels),
    probes = probes, fits = fits, shape = shape, model = model,
    annotation = get_annotation_name(result, request), intensities = intensities, chips = result$chips$column,
    skipped = result$skipped
  )
}

as.matrix.ProbeBackground <- function(x, what = c("background", "sd", "pm"), ...) {
  switch(match.arg(what),
    background = x@background,
    sd = x@sd,
    pm = {
      if (is.null(x@intensities)) {
        stop_with_error("a background computed from CEL files has no intensities; compute it from an AffyBatch")
      }
      x@intensities[x@probes$cell, x@chips, drop = FALSE]
    }
  )
}

dim.ProbeBackground <- function(x) dim(x@background)

dimnames.ProbeBackground <- function(x) dimnames(x@background)

`[.ProbeBackground` <- function(x, ...) x@background[...]

as.data.frame.ProbeBackground <- function(x, ...) {
  data.frame(x@probes[c("probeset", "x", "y")], x@background, row.names = NULL, check.names = FALSE)
}

summary.ProbeBackground <- function(object, ...) object@fits[seq_len(get_statistic_count(object))]

coef.ProbeBackground <- function(object, ...) {
  coefficients <- t(as.matrix(object@fits[-seq_len(get_statistic_count(object))]))
  colnames(coefficients) <- colnames(object@background)
  coefficients
}

# An object saved by version 0.99.0 lacks the attribute. In that version, each model's first coefficient has one of
# these names.
get_statistic_count <- function(object) {
  first_coefficients <- c("bleed_left", "level", "A1", "p0")
  attr(object@fits, "statistic_count") %||% (match(TRUE, names(object@fits) %in% first_coefficients) - 1L)
}

setMethod("show", "ProbeBackground", function(object) {
  chip_count <- ncol(object)
  cat(sprintf(
    "ProbeBackground: %d PM probes on %s, model %s\n", nrow(object), format_chip_count(chip_count), object@model
  ))
  shown <- seq_len(min(chip_count, 10L))
  fits <- object@fits[shown, c("chip", "training", "r2_pm", "r2_mm")]
  fits$median_background <- apply(object@background[, shown, drop = FALSE], 2L, stats::median)
  print(fits, digits = 3L, row.names = FALSE)
  if (chip_count > length(shown)) {
    cat("and", chip_count - length(shown), "more: see summary()\n")
  }
})
