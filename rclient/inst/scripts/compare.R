#!/usr/bin/env Rscript

usage <- "Compares psaa's models with rma, gcrma and MAS5 on a directory of CEL files.

Usage: Rscript compare.R DIRECTORY [OPTIONS]

  --samples FILE         A sample sheet.
  --group COLUMN         Its column of groups. Adds the scores of replicates and of fold changes.
  --concentrations FILE  A row for each chip, and a column of pM for each spiked probe set.
  --absent REGEX         The sets that have no target. By default, the controls of human 3' chips.
  --probes FILE          The chip's probe table, instead of its probe package.
  --skip REGEX           Methods to omit, such as 'mas5|gcrma_slow', which are the slowest.
  --output PREFIX        Writes PREFIX.tsv and PREFIX.pdf, and replaces neither. The default is comparison.

?psaa::scoreBackground defines the scores, and ?psaa::peerBackgrounds the other methods' backgrounds."

exit_with_message <- function(..., status = 2L) {
  message(...)
  quit(status = status)
}

parse_arguments <- function(arguments) {
  if (any(arguments %in% c("-h", "--help"))) {
    writeLines(usage)
    quit()
  }
  option_names <- c("samples", "group", "concentrations", "absent", "probes", "skip", "output")
  arguments <- unlist(lapply(arguments, function(argument) {
    if (startsWith(argument, "--")) regmatches(argument, regexpr("=", argument), invert = TRUE) else argument
  }))
  settings <- list(output = "comparison")
  while (length(arguments) > 0L) {
    name <- if (startsWith(arguments[[1L]], "--")) substring(arguments[[1L]], 3L)
    if (is.null(name) && is.null(settings$directory)) {
      settings$directory <- arguments[[1L]]
      arguments <- arguments[-1L]
    } else if (isTRUE(name %in% option_names) && length(arguments) > 1L) {
      settings[[name]] <- arguments[[2L]]
      arguments <- arguments[-(1:2)]
    } else {
      exit_with_message("compare.R: ", arguments[[1L]], " is unexpected or has no value\n\n", usage)
    }
  }
  settings
}

check_settings <- function(settings) {
  if (is.null(settings$directory)) {
    exit_with_message(usage)
  }
  if (is.null(settings$samples) != is.null(settings$group)) {
    exit_with_message("compare.R: --samples and --group require each other")
  }
}

load_module <- function(name) {
  module <- new.env()
  sys.source(system.file("scripts", "compare", name, package = "psaa"), module)
  module
}

run_comparison <- function(settings) {
  outputs <- paste0(settings$output, c(".tsv", ".pdf"))
  if (any(file.exists(outputs)) || file.access(dirname(settings$output), 2L) != 0L) {
    exit_with_message("compare.R: ", toString(outputs), " must be new files in a writable directory; set --output")
  }
  study <- load_module("study.R")$read_study(settings)
  scoring <- load_module("scoring.R")
  results <- scoring$score_methods(load_module("methods.R")$list_methods(study, settings), study, settings)
  utils::write.table(scoring$bind_rows(results$tables), outputs[[1L]], sep = "\t", quote = FALSE, row.names = FALSE)
  for (task in names(results$tables)) {
    cat("\n", task, "\n", sep = "")
    print(rapply(results$tables[[task]][-1L], round, "numeric", how = "replace", digits = 3L), row.names = FALSE)
  }
  load_module("plots.R")$write_plots(outputs[[2L]], results, study)
  cat("\nWrote ", outputs[[1L]], " and ", outputs[[2L]], ".\n", sep = "")
}

settings <- parse_arguments(commandArgs(trailingOnly = TRUE))
check_settings(settings)
tryCatch(run_comparison(settings), error = function(e) {
  exit_with_message("compare.R: ", conditionMessage(e), status = 1L)
})
