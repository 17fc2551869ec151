# Converts the arguments in `...` to engine options, including those that come from rma and gcrma.

# The arguments of rma, justRMA, gcrma and justGCRMA that have no meaning here, and their replacements.
unsupported_arguments <- c(
  NCprobe = "pass the negative controls as controls =, by probe set name or by row of pm()",
  bgversion = "use model = \"rma\" for RMA's current background correction",
  widget = "pass the CEL files as filenames =, or their directory as celfile.path =",
  read.verbose = "use verbose ="
)
unsupported_arguments[c("optimize.by", "hdf5", "hdf5FilePath")] <-
  "chips are always streamed; use threads = to trade speed for memory"
unsupported_arguments[c("affinity.info", "affinity.source")] <-
  "affinities are fitted to each chip; pass custom probe sequences as probes ="
unsupported_arguments[c(
  "fast", "type", "k", "stretch", "correction", "rho", "GSB.adjust", "optical.correct", "minimum"
)] <- "it is a parameter of gcrma's background model; select a background model with model ="

# `compress` and `destructive` need no action: compression is detected, and the input is never modified.
collect_chip_options <- function(object, ..., rm.mask = FALSE, rm.outliers = FALSE, rm.extra = FALSE, subset = NULL,
                                 compress = NULL, destructive = NULL) {
  flags <- list(rm.mask = rm.mask, rm.outliers = rm.outliers, rm.extra = rm.extra)
  Map(check_flag, flags, names(flags))
  if (any(unlist(flags)) && !is.character(object)) {
    stop_with_error("rm.mask, rm.outliers and rm.extra apply to CEL files; for an AffyBatch, pass them to ReadAffy")
  }
  if (!is.null(subset) && (length(subset) == 0L || !(is.character(subset) || is.factor(subset)))) {
    stop_with_error("subset must be the names of one or more probe sets")
  }
  removals <- Filter(isTRUE, list(rm_mask = rm.extra || rm.mask, rm_outliers = rm.extra || rm.outliers))
  c(collect_options(...), removals, drop_nulls(list(subset = subset)))
}

collect_options <- function(...) {
  options <- list(...)
  if (length(options) > 0L && (is.null(names(options)) || !all(nzchar(names(options))))) {
    stop_with_error("options must be named, as in temperature = 37")
  }
  for (name in intersect(names(options), names(unsupported_arguments))) {
    stop_with_error("psaa has no argument ", name, "; ", unsupported_arguments[[name]])
  }
  options
}

# Applies rma's argument `background` to `model`.
resolve_model <- function(model, background) {
  if (!is_string(model) || grepl("[./]", model)) {
    stop_with_error(
      "model must be one name, such as \"combined\"; pass all CEL files in one vector, and other arguments by name, ",
      "as in probes ="
    )
  }
  check_flag(background, "background")
  if (background) model else "none"
}

check_flag <- function(value, name) {
  if (!isTRUE(value) && !isFALSE(value)) {
    stop_with_error(name, " must be TRUE or FALSE")
  }
}

make_energies_input <- function(energies) if (!is.null(energies)) list(path = resolve_input_path(energies, "energies"))
