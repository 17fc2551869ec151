bg.correct.psaa <- function(object, model = "combined", probes = NULL, controls = NULL, ...) {
  if (is.character(object)) {
    stop_with_error("object must be in memory; read the CEL files first, for example with affy::ReadAffy")
  }
  request <- make_request(object, model, probes, controls, ...)
  result <- run_request("correct", request)
  signal_warnings(result)
  if (nrow(result$skipped) > 0L) {
    object <- if (is.matrix(object)) object[, result$chips$column, drop = FALSE] else object[, result$chips$column]
  }
  intensities <- if (is.matrix(object)) object else exprs(object)[, , drop = FALSE]
  intensities[result$rows$cell, ] <- result$values
  if (is.matrix(object)) intensities else replace_intensities(object, intensities)
}

# Creates new assayData, because the existing one may be an environment shared with the caller's object.
replace_intensities <- function(object, intensities) {
  elements <- utils::modifyList(as.list(object@assayData), list(exprs = intensities))
  object@assayData <- do.call(Biobase::assayDataNew, c(elements, storage.mode = Biobase::storageMode(object)))
  object
}

.onLoad <- function(libname, pkgname) {
  affy::upDate.bgcorrect.methods(union(affy::bgcorrect.methods(), "psaa"))
}
