# Converts the annotation arguments to the job's inputs and options. The engine finds and reads packages.
# `sources` is a named list of the arguments that accept a path.
make_annotation_request <- function(chips, sources, cdfname, target, packages) {
  sources <- drop_nulls(sources)
  check_annotation_objects(Filter(Negate(is.character), sources))
  object <- chips[["object"]]
  check_cdfname(cdfname, object)
  type <- cdfname %||% chips[["type"]]
  if (!any(c("cdf", "pgf", "bpmap") %in% names(sources))) {
    # An AffyBatch has the rows of affy's pm(), even if a pd package is installed too.
    prefers_cdf <- is(object, "AffyBatch") && is.null(c(target, packages))
    sources$cdf <- find_global_cdf(type) %||% if (prefers_cdf) find_affy_package(type, "cdf")
  }
  cdf <- sources[["cdf"]]
  if (isFALSE(cdf) && !any(c("probes", "pgf", "bpmap", "fasta") %in% names(sources))) {
    sources$probes <- find_affy_package(type, "probe") %||%
      stop_with_error("cdf = FALSE selects the probe sets of a probe table; pass one as probes =")
  }
  paths <- Filter(is.character, sources)
  list(
    inputs = list(
      annotation = c(Map(resolve_input_path, paths, names(paths)), list(genes = serialize_table(sources[["genes"]]))),
      grouping = if (is.environment(cdf)) flatten_cdf(cdf),
      probes = if (is.data.frame(sources[["probes"]])) sources[["probes"]]
    ),
    options = c(make_search_options(packages), list(
      cdfname = cdfname, target = target, find_missing = !isFALSE(cdf),
      lookup_type = if (!is.null(object)) chips[["type"]]
    ))
  )
}

make_search_options <- function(packages) {
  list(packages = vapply(packages, resolve_input_path, "", argument = "packages"), r_libraries = .libPaths())
}

check_annotation_objects <- function(objects) {
  for (name in names(objects)) {
    value <- objects[[name]]
    is_valid <- switch(name, probes = , genes = is.data.frame(value), cdf = is.environment(value) || isFALSE(value))
    if (!isTRUE(is_valid)) {
      alternatives <- switch(name, probes = , genes = " or a data frame", cdf = ", a cdf environment or FALSE")
      stop_with_error(name, " must be the path of a file", alternatives, ", not ", class(value)[[1L]])
    }
  }
}

# Returns a data frame as the bytes of a tab-separated file, and NULL for anything else.
serialize_table <- function(frame) {
  if (is.data.frame(frame)) {
    connection <- rawConnection(raw(), "w")
    on.exit(close(connection))
    saved_options <- options(scipen = 100L) # 100000 must not become 1e+05
    on.exit(options(saved_options), add = TRUE)
    utils::write.table(frame, connection, sep = "\t", na = "", row.names = FALSE, qmethod = "double")
    rawConnectionValue(connection)
  }
}

check_cdfname <- function(cdfname, object) {
  if (!is.null(cdfname) && !is_string(cdfname)) {
    stop_with_error("cdfname must be one name, such as \"HGU133A_Hs_ENTREZG\"; pass a file or an environment as cdf =")
  }
  if (!is.null(cdfname) && is(object, "FeatureSet")) {
    stop_with_error("cdfname does not apply to a FeatureSet, which names its pd package; pass the CEL files")
  }
}

# Returns the permutation of result$rows into the order of pm(). affy sorts a cdf package's sets by locale.
get_pm_order <- function(result) {
  sets <- result$rows[[1L]]
  if (!nzchar(result$design$cdf_package)) {
    return(seq_along(sets))
  }
  order(match(sets, sort_by_locale(unique(sets))), method = "radix")
}
