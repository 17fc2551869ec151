# affy's cdf environments, which map each probe set to a matrix of PM and MM cell indices.

# As in affy, a variable named after the chip type takes precedence over the cdf package.
find_global_cdf <- function(name) {
  if (isTRUE(nzchar(name))) get0(name, globalenv(), mode = "environment", inherits = FALSE)
}

get_package_stem <- function(cdf_name) sub("cdf$", "", affy::cleancdfname(cdf_name))

# Returns the directory of the installed cdf or probe package of a chip type, or NULL.
find_affy_package <- function(name, kind) {
  directory <- if (isTRUE(nzchar(name))) system.file(package = paste0(get_package_stem(name), kind))
  if (isTRUE(nzchar(directory))) directory
}

# Returns the cdf environment that affy would use for an AffyBatch, or NULL. It attaches and downloads nothing.
find_cdf_environment <- function(object) {
  cdf <- find_global_cdf(object@cdfName)
  if (is.null(cdf) && !is.null(directory <- find_affy_package(object@cdfName, "cdf"))) {
    objects <- new.env()
    utils::data(list = basename(directory), package = basename(directory), envir = objects)
    cdf <- objects[[basename(directory)]]
  }
  cdf
}

# Returns the set and the 0-based PM and MM cells of each row of affy's pm().
flatten_cdf <- function(cdf) {
  sets <- sort_by_locale(names(cdf))
  matrices <- mget(sets, cdf)
  sizes <- lengths(matrices, use.names = FALSE) %/% 2L
  cells <- unlist(matrices, use.names = FALSE)
  if (!is.numeric(cells) || length(cells) != 2L * sum(sizes)) {
    stop_with_error("a cdf environment must hold, for each probe set, a matrix of cells with the columns pm and mm")
  }
  cells <- as.integer(cells) - 1L
  pm_indices <- sequence(sizes, from = 2L * (cumsum(sizes) - sizes) + 1L)
  list(probeset = rep.int(sets, sizes), pm = cells[pm_indices], mm = cells[pm_indices + rep.int(sizes, sizes)])
}

# Returns the cdf environment of a probe table. With `paired`, each MM is one row below its PM.
make_cdf_environment <- function(probes, columns, paired = TRUE) {
  cells <- split(probes$y * columns + probes$x + 1L, probes$probeset)
  list2env(lapply(cells, function(pm) cbind(pm = pm, mm = if (paired) pm + columns else NA)), parent = emptyenv())
}
