# Writes R's results for test_binding_parity.py:
# Rscript binding_parity.R INPUT_TYPE PROBES CEL_DIRECTORY OUTPUT_DIRECTORY
suppressPackageStartupMessages(library(psaa))
arguments <- commandArgs(trailingOnly = TRUE)
probes <- arguments[2]
files <- sort(list.files(arguments[3], "\\.CEL\\.gz$", full.names = TRUE), method = "radix")

save_matrix <- function(values, name) {
  writeLines(as.character(rownames(values)), file.path(arguments[4], paste0(name, ".rows")))
  writeBin(as.vector(values), file.path(arguments[4], paste0(name, ".values")))
}

chips <- if (arguments[1] == "AffyBatch") affy::ReadAffy(filenames = files) else files
results <- if (is.character(chips)) justPSAA(chips, probes = probes) else psaa(chips, probes = probes)
save_matrix(exprs(results), "expression")
save_matrix(Biobase::assayDataElement(psaaCalls(chips, probes = probes), "se.exprs"), "calls")
save_matrix(as.matrix(psaaBackground(chips, probes = probes)), "background")
