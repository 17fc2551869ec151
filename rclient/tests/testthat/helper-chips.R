# The tests neither read nor write the user's cache and packages.
Sys.setenv(PSAA_CACHE = tempfile("cache"), PSAA_PACKAGES = "")

# Small simulated chips, for all tests.
simulated <- psaaExample(chips = 4)
simulated_probes_path <- file.path(dirname(simulated$files[[1]]), "probes.tsv")

skip_or_fail <- function(reason) {
  if (identical(Sys.getenv("CI"), "true")) stop(reason) else skip(reason)
}

# Real chips are outside the repository, and are not part of R CMD check.
find_shared_files <- function(pattern) {
  skip_on_cran()
  paths <- Sys.glob(file.path(Sys.getenv("PSAA_SHARED", "../../../../shared"), pattern))
  if (length(paths) == 0L) skip_or_fail(paste("no shared test data at", pattern))
  paths
}

require_packages <- function(...) {
  skip_on_cran()
  for (package in c(...)) {
    if (!requireNamespace(package, quietly = TRUE)) skip_or_fail(paste(package, "is not installed"))
  }
}

cache <- new.env()

load_latin_square <- function() {
  files <- find_shared_files("data/latin-square-u95a/*.CEL.gz")
  if (is.null(cache$latin_square)) {
    table <- find_shared_files("data/annotation/HG-U95Av2_probe_tab.gz")
    probes <- stats::setNames(utils::read.delim(table)[c(1, 2, 3, 5)], c("probeset", "x", "y", "sequence"))
    cache$latin_square <- list(
      files = files, batch = affy::ReadAffy(filenames = files), table = table, probes = probes,
      cdf = make_cdf_environment(probes, 640),
      concentrations = find_shared_files("data/latin-square-u95a/concentrations_pM.tsv")
    )
  }
  cache$latin_square
}

make_cdf_environment <- psaa:::make_cdf_environment

# Assigns the cdf environment of `batch` in the global environment until the test ends.
local_cdf <- function(batch, cdf, frame = parent.frame()) {
  name <- batch@cdfName
  assign(name, cdf, globalenv())
  withr::defer(rm(list = name, envir = globalenv()), frame)
}

expect_equal_values <- function(actual, expected, tolerance = 1e-6) {
  expect_identical(dimnames(exprs(actual)), dimnames(exprs(expected)))
  expect_lt(max(abs(exprs(actual) - exprs(expected))), tolerance)
}

# Discards the output and the messages of `code`.
run_silently <- function(code) {
  utils::capture.output(result <- suppressMessages(code))
  result
}

get_p_values <- function(calls) Biobase::assayDataElement(calls, "se.exprs")

run_cli_table <- function(...) {
  skip_on_cran()
  if (!file.exists(Sys.getenv("PSAA_BIN"))) skip_or_fail("PSAA_BIN does not name bin/psaa")
  output <- withr::local_tempfile(fileext = ".tsv")
  expect_equal(system2(Sys.getenv("PSAA_BIN"), shQuote(c(..., "-o", output)), stderr = FALSE), 0L)
  utils::read.delim(output, check.names = FALSE)
}

# Returns the command line's output as a matrix of rows by chips.
run_cli_matrix <- function(...) {
  table <- run_cli_table(...)
  `rownames<-`(as.matrix(table[setdiff(names(table), c("probeset", "x", "y"))]), table$probeset)
}

# Returns the output of a script in Rscript --vanilla.
run_rscript <- function(script, ...) {
  skip_on_cran()
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
  rscript <- file.path(R.home("bin"), "Rscript")
  system2(rscript, shQuote(c("--vanilla", script, ...)), stdout = TRUE, stderr = TRUE, timeout = 300)
}

# Returns the output of `code` in a new R session, in which `chips` is the simulated example.
run_in_new_session <- function(code) {
  script <- withr::local_tempfile(fileext = ".R")
  data <- withr::local_tempfile(fileext = ".rds")
  saveRDS(simulated[c("files", "probes", "batch")], data)
  writeLines(c(sprintf("chips <- readRDS(%s)", deparse(data)), deparse(substitute(code))), script)
  run_rscript(script)
}

# Copies the first half of `file`, and returns the path of the copy.
write_truncated_copy <- function(file, name = "short.CEL") {
  path <- file.path(tempfile(), name)
  dir.create(dirname(path))
  writeBin(readBin(file, "raw", file.size(file) %/% 2), path)
  path
}
