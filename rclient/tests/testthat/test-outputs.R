test_that("no output replaces an input, a scan or an annotation file", {
  require_packages("BiocParallel")
  withr::local_dir(withr::local_tempdir())
  file.copy(c(simulated$files[1:2], simulated_probes_path), c("input.CEL", "other.CEL", "probes.tsv"))
  file.copy(
    find_shared_files(c("data/formats/cdf_text/Test3.CDF", "reference/dna_energy_parameters.tsv")),
    c("Test3.CDF", "energies.tsv")
  )
  writeLines("input.CEL", "list.txt")
  writeLines(simulated$absent, "controls.txt")
  writeLines(c("file,group", "input.CEL,a"), "samples.csv")
  Sys.chmod(dir(), "644")
  checksums <- tools::md5sum(dir())
  run <- function(f, ...) {
    f("list.txt", probes = "probes.tsv", energies = "energies.tsv", controls = "controls.txt", ...)
  }
  for (path in setdiff(dir(), "samples.csv")) {
    expect_rejected <- function(code) expect_error(code, paste0(path, " is "), fixed = TRUE, class = "psaa_bad_request")
    expect_rejected(run(psaaReference, file = path))
    expect_rejected(run(psaaReference, file = path, BPPARAM = BiocParallel::SerialParam()))
    expect_rejected(run(psaaReport, file = NULL, multiqc = path))
  }
  expect_error(run(psaaReport, file = NULL, phenoData = "samples.csv", multiqc = "samples.csv"), "one of the inputs")
  expect_identical(tools::md5sum(dir()), checksums)
})

test_that("an output in a missing directory is an error before any chip is read", {
  files <- write_truncated_copy(simulated$files[[1]])
  expect_error(psaaReference(files, probes = simulated$probes, file = "missing/directory"), "missing/directory")
})

test_that("a large file of another format as reference or energies is an error that names it", {
  skip_on_os("windows") # the file is not sparse there
  path <- withr::local_tempfile(fileext = ".bam")
  connection <- file(path, "wb")
  seek(connection, 5 * 2^30, rw = "write")
  writeBin(as.raw(0), connection)
  close(connection)
  expect_error(psaa(simulated$batch, probes = simulated$probes, reference = path), "bam is not a psaa reference")
  expect_error(psaa(simulated$batch, probes = simulated$probes, energies = path), basename(path), class = "psaa_error")
  expect_error(foldProbes("ACGT", energies = path), basename(path), class = "psaa_error")
})
