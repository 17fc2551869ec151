# Converts any supported input to a list of:
#   names        unique chip names
#   unnamed      TRUE if any name is a generated column number
#   paths        paths of CEL files or archive members; or
#   intensities  a matrix of cells by chips
#   shape        column and row counts; NULL takes them from the annotation
#   type         the chip type, cdf name or pd package; may be NULL
#   object       the AffyBatch or FeatureSet, if any
#   arguments    the paths that the caller passed, including directories and list files
#   warnings     the warnings from listing them
as_chips <- function(object, shape, options) {
  if (!is.null(shape) && !is.matrix(object)) {
    stop_with_error("shape applies only to a matrix")
  }
  if (is(object, "AffyBatch")) {
    describe_object_chips(object, c(object@ncol, object@nrow), type = object@cdfName)
  } else if (is(object, "FeatureSet")) {
    check_feature_set(object)
    describe_object_chips(object, NULL, type = object@annotation)
  } else if (is.character(object) && !is.matrix(object)) {
    list_file_chips(object, options)
  } else if (is.numeric(object) && is.matrix(object)) {
    describe_matrix_chips(object, shape)
  } else {
    stop_with_error(
      "the chips must be an AffyBatch, a FeatureSet, the paths of CEL files or a numeric matrix of cells by chips, ",
      "not ", if (is.matrix(object)) paste(typeof(object), "matrix") else class(object)[[1L]],
      if (is(object, "ExpressionSet")) ", whose probes are already summarized"
    )
  }
}

check_feature_set <- function(object) {
  if (is(object, "SnpFeatureSet") || is(object, "SnpCnvFeatureSet")) {
    stop_with_error(
      "this is a SNP array (", class(object), ", ", object@annotation, "); psaa supports expression and tiling arrays"
    )
  }
  if (!identical(Biobase::assayDataElementNames(object), "exprs")) {
    stop_with_error("this ", class(object), " has several channels; psaa supports one-channel arrays")
  }
}

# The names come from protocolData, because replacing phenoData or the intensities can drop theirs.
describe_object_chips <- function(object, shape, ...) {
  intensities <- exprs(object)
  names <- Biobase::sampleNames(object@protocolData)
  describe_matrix_chips(intensities, shape, if (length(names) == ncol(intensities)) names, object = object, ...)
}

describe_matrix_chips <- function(intensities, shape, names = NULL, ...) {
  if (any(dim(intensities) == 0L)) {
    stop_with_error("the intensity matrix has no chips or no cells")
  }
  if (!is.null(shape) && !(is.numeric(shape) && length(shape) == 2L)) {
    stop_with_error("shape must be two numbers: the chip's column and row counts")
  }
  names <- names %||% colnames(intensities) %||% character(ncol(intensities))
  unnamed <- names %in% c(NA, "")
  names[unnamed] <- which(unnamed)
  list(names = make.unique(names), unnamed = any(unnamed), intensities = intensities, shape = shape, ...)
}

list_file_chips <- function(paths, options) {
  if (anyNA(paths) || !all(nzchar(paths))) {
    stop_with_error("a path of a CEL file is NA or empty")
  }
  paths <- path.expand(paths)
  listing <- run_job("list_files", options, list(files = list(path = paths)))
  design <- listing$design
  list(
    names = listing$files$name, paths = listing$files$path, shape = c(design$columns, design$rows),
    type = if (nzchar(design$chip_type)) design$chip_type, arguments = paths, warnings = listing$warnings
  )
}

rename_chips <- function(chips, names) {
  if (is.null(names)) {
    return(chips)
  }
  if (length(names) != length(chips$names) || anyDuplicated(names) || anyNA(names)) {
    stop_with_error("sampleNames must be ", length(chips$names), " unique names, one for each chip")
  }
  utils::modifyList(chips, list(names = as.character(names), original_names = chips$names))
}

# A matrix of doubles is passed whole, without a copy. Other matrices are converted one chunk at a time.
make_chunk_reader <- function(chips) {
  intensities <- chips[["intensities"]]
  if (is.matrix(intensities) && is.double(intensities)) {
    return(function(first) intensities)
  }
  function(first) {
    columns <- first:min(ncol(intensities), first + get_chunk_size(nrow(intensities)) - 1L)
    intensities[, columns, drop = FALSE] + 0
  }
}

# Returns the maximum number of chips in a chunk.
get_chunk_size <- function(row_count) max(1L, getOption("psaa.values_per_part", 2^24) %/% row_count)

subset_chips <- function(chips, columns) {
  list(
    names = chips$names[columns], paths = chips[["paths"]][columns], shape = chips[["shape"]],
    intensities = chips[["intensities"]][, columns, drop = FALSE]
  )
}
