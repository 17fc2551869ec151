psaa <- function(object, model = "combined", probes = NULL, controls = NULL, ...,
                 reference = NULL, phenoData = NULL, BPPARAM = NULL) {
  request <- make_reference_request(object, if (!missing(model)) model, probes, controls, ...,
    reference = reference, defaults = get_worker_defaults(BPPARAM)
  )
  samples <- resolve_pheno_data(phenoData, request$chips)
  options <- list(standard_errors = TRUE, features = TRUE)
  result <- if (is.null(BPPARAM)) {
    run_request("expression", request, options)
  } else if (is.null(reference)) {
    prepare_on_workers("expression", request, BPPARAM, options)
  } else {
    complete_on_workers("expression", request, BPPARAM, options)
  }
  signal_warnings(result)
  matrices <- drop_nulls(list(exprs = result$values, se.exprs = result[["standard_errors"]]))
  make_expression_set(matrices, result, request, samples)
}

justPSAA <- function(filenames = NULL, ..., celfile.path = NULL, sampleNames = NULL, description = NULL, notes = NULL) {
  if (!is.null(filenames) && !is.character(filenames)) {
    stop_with_error("filenames must be paths of CEL files, directories or archives; for objects, use psaa()")
  }
  if (!is.null(description) && !is(description, "MIAME")) {
    stop_with_error("description must be a MIAME object")
  }
  # An empty vector, as from a glob without matches, must not default to the working directory.
  if (is.null(filenames)) {
    filenames <- celfile.path %||% "."
  } else if (!is.null(celfile.path)) {
    filenames <- file.path(celfile.path, filenames)
  }
  eset <- psaa(filenames, ..., chip_names = sampleNames)
  if (!is.null(description)) {
    Biobase::preproc(description) <- utils::modifyList(Biobase::preproc(description), Biobase::preproc(eset))
    Biobase::experimentData(eset) <- description
  }
  if (!is.null(notes)) {
    Biobase::notes(eset) <- notes
  }
  eset
}

psaaCalls <- function(object, model = "combined", probes = NULL, controls = NULL, ...,
                      alpha1 = 0.04, alpha2 = 0.06, phenoData = NULL, BPPARAM = NULL) {
  if (!is.numeric(c(alpha1, alpha2)) || !isTRUE(0 < alpha1 & alpha1 <= alpha2 & alpha2 < 1)) {
    stop_with_error("the thresholds must be single numbers with 0 < alpha1 <= alpha2 < 1")
  }
  request <- make_request(object, model, probes, controls, ..., by_set = TRUE, defaults = get_worker_defaults(BPPARAM))
  samples <- resolve_pheno_data(phenoData, request$chips)
  options <- list(features = TRUE)
  result <- if (is.null(BPPARAM)) {
    run_request("calls", request, options)
  } else {
    complete_on_workers("calls", request, BPPARAM, options)
  }
  signal_warnings(result)
  p_values <- result$values
  calls <- array(c("P", "M", "A")[1L + (p_values >= alpha1) + (p_values >= alpha2)], dim(p_values))
  make_expression_set(list(exprs = calls, se.exprs = p_values), result, request, samples)
}
