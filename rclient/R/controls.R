# Adds the argument `controls` to the inputs of `request`.
add_controls <- function(request, controls) {
  if (is.null(controls)) {
    return(request)
  }
  if (length(controls) == 0L || !is.atomic(controls) || anyNA(controls)) {
    stop_with_error("controls must be names of probe sets, a file of them, or an index into the PM rows, without NA")
  }
  if (is.logical(controls) || is.numeric(controls)) {
    request$inputs$controls <- list(row = get_control_rows(request, controls) - 1L)
  } else if (length(controls) == 1L && utils::file_test("-f", as.character(controls))) {
    request$inputs$annotation$controls <- resolve_input_path(as.character(controls), "controls")
  } else {
    request$inputs$controls <- list(probeset = controls)
  }
  request
}

# Converts an index into the rows of pm(object) to row numbers of the engine's annotation, which has
# any background sets of a pd package last.
get_control_rows <- function(request, index) {
  request$options[c("level", "subset")] <- NULL
  pm <- run_request("describe", request, list(omit_background_sets = is(request$chips[["object"]], "FeatureSet")))
  row_count <- nrow(pm$rows)
  if (is.logical(index) && length(index) != row_count) {
    stop_with_error("controls has ", length(index), " values for ", row_count, " PM probes")
  }
  if (is.numeric(index) && !all(index %in% seq_len(row_count))) {
    stop_with_error("controls, as an index into the PM rows, must be integers from 1 to ", row_count)
  }
  get_pm_order(pm)[index]
}
