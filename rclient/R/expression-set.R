# Wraps `matrices`, of probe sets by chips, in an ExpressionSet with the metadata of the chips.
# It fills the slots of an empty object, because the constructor's validation takes longer than processing a chip.
make_expression_set <- function(matrices, result, request, samples) {
  chips <- request$chips
  columns <- result$chips$column
  sets <- sort_by_locale(result$rows[[1L]])
  rows <- match(sets, result$rows[[1L]])
  names <- chips$names[columns]
  matrices <- lapply(matrices, function(values) `dimnames<-`(values[rows, , drop = FALSE], list(sets, names)))

  object <- chips[["object"]]
  drop_skipped <- function(frame) if (length(columns) < length(chips$names)) frame[columns, ] else frame
  eset <- empty_expression_set
  eset@assayData <- do.call(Biobase::assayDataNew, matrices)
  eset@featureData <- make_feature_data(result[["features"]], rows, sets)
  eset@annotation <- get_annotation_name(result, request)
  if (is.null(object)) {
    eset@phenoData <- make_annotated_frame(data.frame(sample = columns, row.names = names))
    dates <- replace_empty_with_na(result$chips$scan_date)
    eset@protocolData <- make_annotated_frame(data.frame(ScanDate = dates, row.names = names))
    eset@experimentData@preprocessing$filenames <- chips[["paths"]][columns]
  } else {
    eset@protocolData <- drop_skipped(object@protocolData)
    eset@experimentData <- object@experimentData
  }
  if (!is.null(samples)) {
    eset@phenoData <- drop_skipped(samples)
  }
  if (nrow(result$skipped) > 0L) {
    eset@experimentData@preprocessing$skipped <- result$skipped
  }
  eset
}

empty_expression_set <- Biobase::ExpressionSet()

# Without a gene source, fData has no columns, as after rma.
make_feature_data <- function(features, rows, sets) {
  columns <- if (!is.null(features[["symbol"]])) mark_utf8(features[-1L]) else data.frame()
  columns <- lapply(columns, function(values) replace_empty_with_na(values[rows]))
  make_annotated_frame(structure(columns, row.names = sets, class = "data.frame"), empty_expression_set@featureData)
}

make_annotated_frame <- function(data, template = empty_expression_set@phenoData) {
  names(data) <- make.unique(names(data))
  template@data <- data
  template@varMetadata <- data.frame(labelDescription = rep(NA_character_, ncol(data)), row.names = names(data))
  template
}

replace_empty_with_na <- function(texts) replace(texts, !nzchar(texts), NA)
