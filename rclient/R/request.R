# Returns list(chips, options, inputs, progress), the input of a task on chips. `...` are engine options.
# `by_set` is TRUE if the result has a row for each probe set, and FALSE if it has the rows of pm().
make_request <- function(object, model, probes = NULL, controls = NULL, ...,
                         cdf = NULL, cdfname = NULL, pgf = NULL, clf = NULL, bgp = NULL, mps = NULL, bpmap = NULL,
                         fasta = NULL, genes = NULL, packages = NULL, target = NULL, shape = NULL, energies = NULL,
                         background = TRUE, verbose = interactive(), progress = verbose,
                         chip_names = NULL, by_set = FALSE, defaults = list()) {
  options <- collect_chip_options(object, model = resolve_model(model, background), ...)
  for (name in intersect(names(options), if (!by_set) c("level", "subset"))) {
    stop_with_error(name, " applies only to results by probe set")
  }
  options <- c(options, defaults[setdiff(names(defaults), names(options))])
  chips <- rename_chips(as_chips(object, shape, options), chip_names)
  if (is(object, "FeatureSet") && !is.null(c(cdf, pgf, bpmap))) {
    chips$shape <- read_pd_shape(chips, packages)
  }
  sources <- list(
    probes = probes, cdf = cdf, pgf = pgf, clf = clf, bgp = bgp, mps = mps, bpmap = bpmap, fasta = fasta, genes = genes
  )
  annotation <- make_annotation_request(chips, sources, cdfname, target, packages)
  request <- list(
    chips = chips, progress = isTRUE(progress),
    # oligo's rma summarizes the background sets of an expression array, which its pm() omits.
    options = c(options, annotation$options, omit_background_sets = !by_set && is(object, "FeatureSet")),
    inputs = c(annotation$inputs, list(
      energies = make_energies_input(energies), other_inputs = list(path = c(chips[["arguments"]], chips[["paths"]]))
    ))
  )
  add_controls(request, controls)
}

# Returns the shape of a FeatureSet whose pd package does not supply the probe sets.
read_pd_shape <- function(chips, packages) {
  request <- make_annotation_request(chips, list(), cdfname = NULL, target = NULL, packages)
  design <- run_request("describe", c(request, list(chips = chips)), list(model = "none"))$design
  c(design$columns, design$rows)
}

matrix_names <- c("values", "spread", "standard_errors")

# Runs `task` on the chips of `request`. The result's matrices lack the columns of skipped chips, and
# result$chips$column has the 1-based indices of the remaining chips.
run_request <- function(task, request, options = list(), read_chunk = make_chunk_reader(request$chips)) {
  chips <- request$chips
  inputs <- request$inputs
  if (is.null(chips[["paths"]])) {
    inputs$chips <- list(name = chips$names)
    options[c("columns", "rows")] <- as.list(chips[["shape"]] %||% c(0L, 0L))
  } else {
    inputs$files <- list(path = chips$paths, name = chips$names)
  }
  defaults <- list(fetch_function = "psaaFetch", omit_coefficients = if (task != "describe") TRUE)
  options <- Reduce(utils::modifyList, list(request$options, options), defaults)
  result <- run_job(task, options, inputs, read_chunk, isTRUE(request$progress))
  result$warnings <- unique(rbind(chips[["warnings"]], result[["warnings"]]))
  if (!is.null(result[["rows"]][["x"]])) {
    result$rows$cell <- result$rows$y * result$design$columns + result$rows$x + 1L
  }
  if (!is.null(result[["values"]])) {
    columns <- result$chips$column <- result$chips$column + 1L
    if (length(columns) < length(chips$names)) {
      for (name in intersect(matrix_names, names(result))) result[[name]] <- result[[name]][, columns, drop = FALSE]
    }
  }
  result
}

# Returns the value for Biobase::annotation() of the result.
get_annotation_name <- function(result, request) {
  object <- request$chips[["object"]]
  has_cdfname <- is(object, "AffyBatch") && !is.null(request$options[["cdfname"]])
  if (is.null(object) || has_cdfname) setdiff(result$design$annotation, "") else object@annotation
}
