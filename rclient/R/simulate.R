psaaSimulate <- function(folder = tempfile("simulated"), ...) {
  files <- run_job("simulate", collect_options(folder = path.expand(folder), ...))$files$path
  read_table <- function(name, ...) utils::read.delim(file.path(folder, name), check.names = FALSE, ...)
  list(
    files = files, probes = read_table("probes.tsv"), samples = read_table("samples.tsv", row.names = 1L),
    concentrations = read_table("concentrations.tsv", row.names = 1L),
    absent = readLines(file.path(folder, "absent.txt")),
    true_background = read_table("true_background.tsv")[[4L]]
  )
}

psaaExample <- function(...) {
  chips <- psaaSimulate(...)
  chips$batch <- affy::ReadAffy(filenames = chips$files, phenoData = chips$samples)
  chips$cdf <- make_cdf_environment(chips$probes, chips$batch@ncol, paired = !isTRUE(list(...)$pm_only))
  chips
}
