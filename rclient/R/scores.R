scoreBackground <- function(background, concentrations = NULL, pm = NULL, probesets = NULL,
                            absent = NULL, leak_set = NULL) {
  if (is(background, "ProbeBackground")) {
    pm <- pm %||% as.matrix(background, "pm")
    probesets <- background@probes$probeset
    background <- as.matrix(background)
  }
  if (!identical(dim(pm), dim(background)) || length(probesets) != NROW(background)) {
    stop_with_error("a matrix of backgrounds requires pm (a matrix of the same size) and probesets (one for each row)")
  }
  colnames(pm) <- colnames(background)
  inputs <- list(values = make_score_table(background, probesets), pm = make_score_table(pm, probesets))
  run_score("background", c(make_absent_option(absent), leak_set = leak_set), inputs, concentrations)
}

scoreExpression <- function(values, concentrations, pairs = NULL) {
  inputs <- list(values = make_score_table(get_set_matrix(values)))
  if (!is.null(pairs)) {
    if (NCOL(pairs) != 2L) {
      stop_with_error("pairs must have two columns of chip names, the second with the doubled spikes")
    }
    pairs <- as.matrix(pairs)
    inputs$pairs <- list(first = as.character(pairs[, 1L]), second = as.character(pairs[, 2L]))
  }
  run_score("expression", list(), inputs, concentrations)
}

scoreDetection <- function(calls, concentrations = NULL, absent = NULL, alpha = 0.04) {
  inputs <- list(values = make_score_table(get_set_matrix(calls, "se.exprs")))
  run_score("detection", c(make_absent_option(absent), alpha = alpha), inputs, concentrations)
}

scoreControls <- function(values, positive, negative) {
  inputs <- list(values = make_score_table(get_set_matrix(values)))
  run_score("controls", list(positive = positive, negative = negative), inputs)
}

run_score <- function(kind, options, inputs, concentrations = NULL) {
  result <- run_job("score", c(options, kind = kind), c(inputs, make_concentration_inputs(concentrations)))
  signal_warnings(result)
  result$scores
}

make_concentration_inputs <- function(concentrations) {
  if (is.character(concentrations) && !is.matrix(concentrations)) {
    list(sheet = list(path = resolve_input_path(concentrations, "concentrations")))
  } else if (!is.null(concentrations)) {
    list(concentrations = as_sample_sheet(as.data.frame(concentrations)))
  }
}

make_absent_option <- function(absent) if (length(absent) > 1L) list(absent_sets = absent) else list(absent = absent)

get_set_matrix <- function(x, element = "exprs") {
  if (is(x, "ExpressionSet")) Biobase::assayDataElement(x, element) else x
}

make_score_table <- function(values, probesets = rownames(values)) {
  if (!is.matrix(values) || !is.numeric(values) || is.null(probesets) || is.null(colnames(values))) {
    stop_with_error("the values to score must be a numeric matrix with probe sets as rownames and chips as colnames")
  }
  chips <- lapply(seq_len(ncol(values)), function(i) as.double(values[, i]))
  c(list(probeset = probesets), stats::setNames(chips, colnames(values)))
}
