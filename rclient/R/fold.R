foldProbes <- function(sequences, temperature = 45, sodium = 1, ..., energies = NULL, progress = interactive()) {
  if (is.data.frame(sequences) && "sequence" %in% names(sequences)) {
    sequences <- sequences$sequence
  }
  if (is(sequences, "XString")) {
    sequences <- as.character(sequences)
  }
  if (!is.character(sequences) && !is.factor(sequences) && !is(sequences, "XStringSet")) {
    stop_with_error("sequences must be strings, a DNAStringSet or a data frame with a column sequence")
  }
  options <- collect_options(temperature = temperature, sodium = sodium, ..., omit_sequences = TRUE)
  strings <- list(sequence = unname(as.character(sequences)))
  inputs <- list(sequences = strings, energies = make_energies_input(energies))
  folds <- list2DF(c(strings, run_job("fold", options, inputs, progress = isTRUE(progress))$folds))
  if (!is.null(names(sequences))) {
    rownames(folds) <- make.unique(paste(names(sequences)))
  }
  folds
}
