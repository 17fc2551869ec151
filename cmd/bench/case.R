# Times one call in a new session. Arguments: the call, a directory of CEL files, a file of sequences.

arguments <- commandArgs(trailingOnly = TRUE)
call <- str2lang(arguments[[1]])
files <- list.files(arguments[[2]], full.names = TRUE)

package <- if (is.call(call[[1]])) as.character(call[[1]][[2]]) else "psaa"
if (!nzchar(system.file(package = package))) {
  quit(status = 77)
}
suppressPackageStartupMessages(library(package, character.only = TRUE))

if ("batch" %in% all.vars(call)) {
  suppressPackageStartupMessages(library(affy))
  # The files are links to a few chips, each of which is read once.
  originals <- normalizePath(files)
  distinct <- ReadAffy(filenames = unique(originals))
  values <- exprs(distinct)[, match(originals, unique(originals)), drop = FALSE]
  colnames(values) <- basename(files)
  batch <- new("AffyBatch",
    exprs = values, cdfName = cdfName(distinct), annotation = annotation(distinct),
    nrow = nrow(distinct), ncol = ncol(distinct)
  )
  rm(distinct, values)
}
if ("sequences" %in% all.vars(call)) {
  sequences <- readLines(arguments[[3]])
}
seconds <- system.time(result <- eval(call))[["elapsed"]]
if (inherits(result, "ExpressionSet")) {
  stopifnot(ncol(result) == length(files))
}
cat("\n", seconds, 0, "\n")
