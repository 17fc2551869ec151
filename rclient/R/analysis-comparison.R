# Adds MAS5 and gcrma to the engine's tables, as in Fig. 4 and Table 2 of Kroll et al.

# Returns list(rows, pm, backgrounds) in the engine's row order, or NULL if affy cannot read the chips in `names`.
run_comparison_methods <- function(request, names) {
  chip_indices <- match(names, request$chips$names)
  if (is(request$chips[["object"]], "AffyBatch")) {
    batch <- request$chips$object[, chip_indices]
  } else if (!is.null(request$chips[["paths"]]) && all(file.exists(request$chips$paths[chip_indices]))) {
    batch <- affy::ReadAffy(filenames = request$chips$paths[chip_indices], sampleNames = names)
  } else {
    message("psaa: MAS5 and gcrma are skipped because they require an AffyBatch or CEL files outside archives")
    return(NULL)
  }
  request$chips <- subset_chips(request$chips, chip_indices[[1L]])
  fitted <- run_request("background", request)
  rows <- fitted$rows

  cdf <- find_cdf_environment(batch) %||%
    make_cdf_environment(rows, fitted$design$columns, paired = !is.na(fitted$fits$r2_mm))
  methods <- "mas5"
  if (is.null(missing_requirement <- get_missing_gcrma_requirement(batch))) {
    methods <- c(methods, "gcrma_raw_minus_corrected", "gcrma_sequence_only", "gcrma_internal")
  } else {
    message("psaa: gcrma is skipped because ", missing_requirement)
  }
  order <- match(rows$cell, flatten_cdf(cdf)$pm + 1L)
  select_rows <- function(values, index) `dimnames<-`(values[index, , drop = FALSE], list(NULL, names))
  backgrounds <- lapply(peerBackgrounds(batch, methods, cdf), select_rows, order)
  list(rows = rows, pm = select_rows(exprs(batch), rows$cell), backgrounds = backgrounds)
}

add_comparison_profiles <- function(tables, comparison) {
  probes <- tables$profile[tables$profile$series == "PM", ]
  format_position <- function(rows) paste(rows$x, rows$y)
  row_indices <- match(format_position(probes), format_position(comparison$rows))
  indices <- cbind(row_indices, match(probes$chip, colnames(comparison$pm)))
  for (method in names(comparison$backgrounds)) {
    probes$series <- method
    probes$intensity <- comparison$backgrounds[[method]][indices]
    tables$profile <- rbind(tables$profile, probes, make.row.names = FALSE)
  }
  tables
}

add_comparison_deviations <- function(tables, comparison, absent, concentrations) {
  for (method in names(comparison$backgrounds)) {
    score_chips <- function(chips) {
      scores <- scoreBackground(comparison$backgrounds[[method]][, chips, drop = FALSE], concentrations,
        pm = comparison$pm[, chips, drop = FALSE], probesets = comparison$rows$probeset, absent = absent
      )
      scores[c("probes", "d")]
    }
    chips <- colnames(comparison$pm)
    chip_scores <- data.frame(chip = chips, method, do.call(rbind, lapply(chips, score_chips)))
    pooled <- data.frame(method, chips = sum(chip_scores$probes > 0L), score_chips(chips))
    tables$deviation <- rbind(tables$deviation, chip_scores)
    tables$deviation_summary <- rbind(tables$deviation_summary, pooled)
  }
  tables
}
