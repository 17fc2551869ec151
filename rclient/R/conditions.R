stop_with_error <- function(..., class = "psaa_bad_request", skipped = NULL) {
  stop(errorCondition(paste0(...), skipped = skipped, class = c(class, "psaa_error")))
}

signal_warning <- function(text, ..., class = NULL) {
  warning(warningCondition(text, ..., class = c(class, "psaa_warning")))
}

# Emits result$notes as messages, result$warnings as psaa_warning and result$skipped as one psaa_skipped warning.
signal_warnings <- function(result) {
  for (note in result[["notes"]]$note) {
    message("psaa: ", note)
  }
  for (text in result[["warnings"]]$warning) {
    signal_warning(text)
  }
  skipped <- result[["skipped"]]
  if (NROW(skipped) > 0L) {
    text <- paste(c(paste0("skipped ", format_chip_count(nrow(skipped)), ":"), skipped$reason), collapse = "\n  ")
    signal_warning(text, skipped = skipped, class = "psaa_skipped")
  }
  invisible()
}
