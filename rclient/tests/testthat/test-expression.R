test_that("psaa keeps the batch's metadata", {
  batch <- simulated$batch
  batch$dose <- 4:1
  Biobase::experimentData(batch) <- Biobase::MIAME(title = "A title")
  eset <- psaa(batch, probes = simulated$probes)
  expect_true(methods::validObject(eset))
  expect_identical(Biobase::featureNames(eset), sort(unique(simulated$probes$probeset)))
  for (part in c(Biobase::phenoData, Biobase::protocolData, Biobase::experimentData, Biobase::annotation)) {
    expect_identical(part(eset), part(batch))
  }
  expect_identical(dim(eset[1:5, eset$dose > 2]), c(Features = 5L, Samples = 2L))
})

test_that("justPSAA equals psaa after ReadAffy", {
  expected <- psaa(simulated$batch, probes = simulated$probes)
  eset <- justPSAA(simulated$files, probes = simulated$probes)
  expect_true(methods::validObject(eset))
  expect_identical(exprs(eset), exprs(expected))
  expect_identical(Biobase::protocolData(eset)$ScanDate, Biobase::protocolData(expected)$ScanDate)
  expect_identical(Biobase::annotation(eset), Biobase::annotation(expected))

  directory <- dirname(simulated$files[[1]])
  get_values <- function(...) exprs(justPSAA(..., probes = simulated$probes))
  expect_identical(get_values(celfile.path = directory), exprs(expected))
  expect_identical(get_values(withr::local_tempfile(lines = simulated$files)), exprs(expected))
  renamed <- get_values(basename(simulated$files), celfile.path = directory, sampleNames = letters[1:4])
  expect_identical(renamed, `colnames<-`(exprs(expected), letters[1:4]))
  expect_error(justPSAA(simulated$files, probes = simulated$probes, sampleNames = "a"), "4 unique names")
})

test_that("calls follow the p-values, in the layout of mas5calls", {
  calls <- psaaCalls(simulated$batch, probes = simulated$probes, alpha1 = 0.01, alpha2 = 0.2)
  expect_true(methods::validObject(calls))
  expect_identical(exprs(calls), ifelse(get_p_values(calls) < 0.01, "P", ifelse(get_p_values(calls) < 0.2, "M", "A")))
  expect_setequal(exprs(calls), c("P", "M", "A"))
  expect_error(psaaCalls(simulated$batch, "rma", probes = simulated$probes), "no background by probe")
  expect_error(psaaCalls(simulated$batch, probes = simulated$probes, alpha1 = 0.5), "alpha1 <= alpha2")
  expect_error(psaaCalls(simulated$batch, probes = simulated$probes, alpha1 = "0.01"), "single numbers")
})

test_that("every model returns a positive standard error for each value", {
  for (model in c("combined", "nm", "rma", "none")) {
    eset <- psaa(simulated$batch, model, probes = simulated$probes)
    errors <- Biobase::assayDataElement(eset, "se.exprs")
    expect_identical(dimnames(errors), dimnames(exprs(eset)))
    expect_true(all(is.finite(errors) & errors > 0))
  }
})

test_that("se.exprs has the standard errors of the command line", {
  path <- withr::local_tempfile(fileext = ".tsv")
  run_cli_table("expression", "--probes", simulated_probes_path, "--se", path, simulated$files)
  expected <- as.matrix(utils::read.delim(path, row.names = 1, check.names = FALSE))
  actual <- Biobase::assayDataElement(justPSAA(simulated$files, probes = simulated$probes), "se.exprs")
  expect_equal(actual[rownames(expected), ], expected, tolerance = 1e-4)
})

test_that("the engine's warnings are R warnings", {
  expect_warning(eset <- justPSAA(simulated$files[c(1, 1, 2)], "none", simulated$probes), class = "psaa_warning")
  expect_identical(ncol(exprs(eset)), 3L)
})

test_that("an archive is a chip source, and chip_type selects from a mixed one", {
  require_packages("BiocParallel")
  expected <- exprs(justPSAA(simulated$files, "nm", probes = simulated$probes))
  withr::local_dir(withr::local_tempdir())
  file.copy(c(simulated$files, simulated_probes_path, find_shared_files("data/formats/cel_v4/Test3.CEL")), ".")
  utils::tar("GSE1_RAW.tar", c(basename(simulated$files), "probes.tsv"), tar = "internal")
  utils::tar("mixed.tar.gz", c("Test3.CEL", basename(simulated$files)), "gzip", tar = "internal")
  get_values <- function(...) exprs(justPSAA(..., model = "nm", probes = simulated$probes))
  expect_identical(get_values("GSE1_RAW.tar"), expected)
  expect_identical(get_values("GSE1_RAW.tar", BPPARAM = BiocParallel::SerialParam()), expected)
  expect_error(justPSAA("mixed.tar.gz"), "Test3.*chip.type", class = "psaa_wrong_chip")
  expect_identical(get_values("mixed.tar.gz", chip_type = "Simulated"), expected)
})
