psaaFetch <- function(targets, directory = ".", ..., packages = NULL, progress = interactive()) {
  if (!is.character(targets) || length(targets) == 0L || anyNA(targets)) {
    stop_with_error("targets must be GEO series accessions, chip types, BrainArray names or paths of CEL files")
  }
  if (!is_string(directory)) {
    stop_with_error("directory must be one path")
  }
  options <- c(collect_options(output_directory = path.expand(directory), ...), make_search_options(packages))
  result <- run_job("fetch", options, list(targets = list(target = path.expand(targets))), progress = isTRUE(progress))
  signal_warnings(result)
  invisible(result$items)
}
