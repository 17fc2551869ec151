# Returns the result's phenoData: the argument, else that of the chips' object, else NULL.
resolve_pheno_data <- function(phenoData, chips) {
  object <- chips[["object"]]
  if (!is.null(phenoData)) {
    return(match_samples(phenoData, chips))
  }
  if (is.null(object)) {
    return(NULL)
  }
  if (identical(Biobase::sampleNames(object@phenoData), chips$names)) {
    return(object@phenoData)
  }
  # `pData<-` accepts rows in any order without checking their names.
  tryCatch(match_samples(object@phenoData, chips), psaa_error = function(e) {
    stop_with_error("the phenoData of this ", class(object), " does not match its chips: ", conditionMessage(e),
      class = "psaa_bad_input"
    )
  })
}

# Reorders the rows of `phenoData` to match the chips by name.
match_samples <- function(phenoData, chips) {
  if (isTRUE(chips[["unnamed"]])) {
    stop_with_error("phenoData is matched to the chips by name, so the matrix must have column names")
  }
  if (is(phenoData, "DataFrame")) {
    phenoData <- as.data.frame(phenoData, optional = TRUE)
  }
  inputs <- list()
  if (is_string(phenoData)) {
    inputs$sheet <- list(path = resolve_input_path(phenoData, "phenoData"))
  } else if (is.data.frame(phenoData) || is(phenoData, "AnnotatedDataFrame")) {
    inputs$samples <- as_sample_sheet(if (is.data.frame(phenoData)) phenoData else Biobase::pData(phenoData))
  } else {
    stop_with_error("phenoData must be a data frame, an AnnotatedDataFrame or the path of a sample sheet")
  }
  match_names <- function(names) run_job("match_samples", inputs = c(inputs, list(chips = list(name = names))))
  matched <- tryCatch(match_names(chips$names),
    psaa_error = function(e) match_names(chips[["original_names"]] %||% stop(e))
  )
  if (!is(phenoData, "AnnotatedDataFrame")) {
    frame <- if (is.character(phenoData)) mark_utf8(matched$samples[-1L]) else as.data.frame(phenoData)
    phenoData <- make_annotated_frame(frame)
  }
  phenoData <- phenoData[matched$matches$row + 1L, ]
  rownames(phenoData@data) <- chips$names
  phenoData
}

# Returns the atomic columns of `frame`, preceded by its row names unless they are automatic.
as_sample_sheet <- function(frame) {
  c(if (is.character(attr(frame, "row.names"))) list(`row names` = rownames(frame)), get_atomic_columns(frame))
}

get_atomic_columns <- function(frame) {
  Filter(function(column) is.atomic(column) && length(column) == nrow(frame), as.list(frame))
}
