# Reshapes `table` to one column of `value` for each level of `across`.
pivot_wider <- function(table, rows, across, value) {
  wide <- stats::reshape(table[c(rows, across, value)], direction = "wide", idvar = rows, timevar = across)
  stats::setNames(wide, c(rows, unique(table[[across]])))
}

# How each kind of analysis prints: its heading and tables. A kind with `pivot` prints one chip, reshaped by it.
analysis_layouts <- list(
  linear = list(
    heading = "Intensity against GC count, dG and the longest free stretch", printed = "linear",
    pivot = function(table) table[names(table) != "chip"]
  ),
  search = list(heading = "The best tb and cutoff of the model psaa, on PMs", printed = "search_best"),
  shuffle = list(heading = "The gain of psaa over nm with true, shuffled and random folds", printed = "shuffle_gain"),
  gain = list(heading = "R-squared of nm and psaa, with a paired one-sided Wilcoxon test", printed = "gain_summary"),
  affinity = list(
    heading = "The affinity of each base at each position", printed = "affinity",
    pivot = function(table) pivot_wider(table, c("model", "probe_type", "position"), "base", "affinity")
  ),
  stacking = list(
    heading = "Dinucleotide strengths against RNA/DNA stacking energies", printed = c("stacking_fit", "stacking")
  ),
  identity = list(heading = "Sequence identity between adjacent cells", printed = c("identity", "composition")),
  profile = list(
    heading = "PM, MM and backgrounds along probe sets", printed = "profile",
    pivot = function(table) pivot_wider(table, c("probeset", "probe"), "series", "intensity")
  ),
  deviation = list(heading = "Mean squared error of ln background on absent probes", printed = "deviation_summary")
)

psaaAnalyse <- function(object, kind, ..., scale = NULL, seed = NULL, sets = NULL, absent = NULL,
                        concentrations = NULL, peers = NULL) {
  check_analysis(if (!missing(kind)) kind, peers, ...names())
  options <- list(kind = kind, scale = scale, seed = seed, sets = sets)
  if (!is.null(absent)) {
    options[[if (length(absent) > 1L) "sets" else "absent"]] <- absent
  }
  # This model only validates each chip; the analysis fits its own.
  request <- make_request(object, model = "nm", ..., by_set = TRUE)
  analysis_request <- request
  analysis_request$inputs <- c(request$inputs, make_concentration_inputs(concentrations))
  result <- run_request("analyse", analysis_request, options)
  signal_warnings(result)
  tables <- result[c(result$tables$name, if (nrow(result$skipped) > 0L) "skipped")]
  if (kind %in% comparison_kinds && !isFALSE(peers)) {
    comparison <- run_comparison_methods(request, result$chips$name)
    tables <- switch(kind,
      profile = add_comparison_profiles(tables, comparison),
      deviation = add_comparison_deviations(tables, comparison, absent, concentrations)
    )
  }
  structure(tables, kind = kind, class = "ProbeAnalysis")
}

comparison_kinds <- c("profile", "deviation")

# Checks the arguments that the engine does not receive.
check_analysis <- function(kind, peers, other_names) {
  if (!is_string(kind) || !kind %in% names(analysis_layouts)) {
    stop_with_error("kind must be one of ", toString(names(analysis_layouts)))
  }
  for (name in c(intersect(other_names, "model"), if (!is.null(peers) && !kind %in% comparison_kinds) "peers")) {
    stop_with_error(name, " does not apply to the analysis \"", kind, "\"")
  }
  check_flag(peers %||% TRUE, "peers")
}

print.ProbeAnalysis <- function(x, chip = 1L, rows = 25L, digits = 3L, ...) {
  layout <- analysis_layouts[[attr(x, "kind")]]
  cat(layout$heading, "\n", sep = "")
  for (name in intersect(c(layout$printed, "skipped"), names(x))) {
    table <- x[[name]]
    if (name != "skipped" && !is.null(layout$pivot)) {
      table <- select_chip_rows(table, chip)
      name <- paste0(name, ", for ", table$chip[[1L]])
      table <- layout$pivot(table)
    }
    cat("\n$", name, "\n", sep = "")
    print(utils::head(table, rows), digits = digits, row.names = FALSE, ...)
    if (nrow(table) > rows) {
      cat("and", nrow(table) - rows, "more rows\n")
    }
  }
  other_tables <- setdiff(names(x), c(layout$printed, "skipped"))
  if (length(other_tables) > 0L) {
    cat("\nAlso: ", toString(paste0("$", other_tables)), "\n", sep = "")
  }
  invisible(x)
}

select_chip_rows <- function(table, chip) {
  chips <- unique(table$chip)
  table[table$chip == chips[[get_chip_index(chip, chips)]], ]
}

plot.ProbeAnalysis <- function(x, chip = 1L, series = NULL, ...) {
  select_chip <- function(table) select_chip_rows(table, chip)
  switch(attr(x, "kind"),
    linear = plot_linear(x$linear),
    search = plot_search(select_chip(x$search), select_chip(x$search_best)),
    shuffle = plot_shuffle(select_chip(x$shuffle), select_chip(x$shuffle_gain)),
    gain = plot_gain(x$gain, x$gain_summary),
    affinity = plot_affinities(select_chip(x$affinity)),
    stacking = plot_stacking(x$stacking, x$stacking_fit),
    identity = plot_identity(x$identity),
    profile = plot_profiles(select_chip(x$profile), series),
    deviation = plot_deviation(x$deviation, x$deviation_summary)
  )
  invisible(x)
}
