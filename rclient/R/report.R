psaaReport <- function(object, file = "psaa-report.html", model = "combined", probes = NULL, controls = NULL, ...,
                       title = NULL, phenoData = NULL, reference = NULL, multiqc = NULL) {
  # This catches a second CEL file or a model that was passed by position.
  if (is_string(file) && !grepl("\\.html?$", file, ignore.case = TRUE)) {
    stop_with_error("file is the output page and must end in .html, not ", file)
  }
  request <- make_reference_request(object, if (!missing(model)) model, probes, controls, ..., reference = reference)
  options <- list(
    output = resolve_output_path(file, "file"), multiqc = resolve_output_path(multiqc, "multiqc"), title = title
  )
  request$inputs$samples <- make_report_samples(phenoData, request$chips)
  if (is_string(phenoData)) {
    request$inputs$other_inputs$path <- c(request$inputs$other_inputs$path, path.expand(phenoData))
  }
  result <- run_request("report", request, options)
  signal_warnings(result)
  invisible(result$quality)
}

# Returns the columns of `phenoData`, or else of the object's own, or NULL if there are none.
make_report_samples <- function(phenoData, chips) {
  samples <- tryCatch(resolve_pheno_data(phenoData, chips), psaa_error = function(e) {
    if (!is.null(phenoData)) stop(e)
    signal_warning(paste("the report has no sample groups, because", conditionMessage(e)))
    NULL
  })
  if (is.null(samples)) {
    return(NULL)
  }
  frame <- Biobase::pData(samples)
  # ReadAffy and read.celfiles number the chips in the columns sample and index.
  is_index <- names(frame) %in% c("sample", "index") & vapply(frame, is.integer, NA)
  columns <- get_atomic_columns(frame[names(frame) != "chip" & !is_index])
  columns <- lapply(columns, function(values) if (is.numeric(values)) as.double(values) else as.character(values))
  if (length(columns) > 0L) c(list(chip = rownames(frame)), columns)
}
