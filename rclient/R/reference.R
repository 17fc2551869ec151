psaaReference <- function(object, model = "combined", probes = NULL, controls = NULL, ...,
                          file = NULL, BPPARAM = NULL) {
  request <- make_request(object, model, probes, controls, ..., by_set = TRUE, defaults = get_worker_defaults(BPPARAM))
  options <- list(output = resolve_output_path(file, "file"))
  result <- if (is.null(BPPARAM)) {
    run_request("reference", request, options)
  } else {
    prepare_on_workers("reference", request, BPPARAM, options)
  }
  signal_warnings(result)
  new_reference(result)
}

new_reference <- function(result) {
  fields <- c(result$frozen, list(settings = as.list(result$settings), content = result$reference$content))
  structure(c(fields, list(skipped = result[["skipped"]])), class = "ProbeReference")
}

# make_request for a task that accepts a reference, whose model and options become the defaults.
# `model` is NULL if the caller passed none.
make_reference_request <- function(object, model, ..., reference, defaults = list()) {
  path <- NULL
  if (is.character(reference)) {
    path <- resolve_input_path(reference, "reference")
    reference <- new_reference(run_job("read_reference", inputs = list(reference = list(path = path))))
  } else if (!is.null(reference) && !inherits(reference, "ProbeReference")) {
    stop_with_error("reference must be the result of psaaReference, or the path of a reference file")
  }
  # A reference stores only a digest of the energies.
  settings <- reference$settings[names(reference$settings) != "energies"]
  request <- make_request(object, model %||% settings$model %||% "combined", ...,
    by_set = TRUE, defaults = c(settings, defaults)
  )
  request$inputs$reference <- list(content = reference$content, path = path)
  request
}

print.ProbeReference <- function(x, ...) {
  cat(sprintf("ProbeReference: %d probe sets, frozen from %d chips, model %s\n", x$sets, x$chips, x$settings$model))
  invisible(x)
}
