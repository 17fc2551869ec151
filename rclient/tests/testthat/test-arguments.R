test_that("a misspelled or misplaced argument is an error", {
  run <- function(...) psaa(simulated$batch, probes = simulated$probes, ...)
  expect_error(run(Model = "rma"), "no option \"Model\"")
  expect_error(run(pheno = simulated$samples), "no argument pheno that accepts a data.frame")
  expect_error(run(shape = c(10, 10)), "only to a matrix")
  expect_error(justPSAA(simulated$files[[1]], simulated$files[[2]]), "all CEL files in one vector")
  expect_error(justPSAA(simulated$files, description = "study.txt"), "MIAME")
  withr::local_dir(dirname(simulated$files[[1]]))
  expect_error(justPSAA(Sys.glob("mistyped/*.CEL"), probes = simulated$probes), "no CEL files")
})

test_that("arguments of rma and gcrma that have no meaning name their replacement", {
  run <- function(...) justPSAA(simulated$files, "nm", probes = simulated$probes, ...)
  expect_error(run(NCprobe = 1:10), "no argument NCprobe; .*controls =")
  expect_error(run(type = "affinities"), "gcrma's background model.*model =")
  expect_error(run(affinity.info = simulated$batch), "no argument affinity.info; .*probes =")
})

test_that("every argument of rma and gcrma is accepted or has a replacement", {
  functions <- c(affy::rma, affy::justRMA)
  if (requireNamespace("gcrma", quietly = TRUE)) {
    functions <- c(functions, getExportedValue("gcrma", "gcrma"), getExportedValue("gcrma", "justGCRMA"))
  }
  accepted <- list(
    compress = TRUE, destructive = FALSE, verbose = FALSE, normalize = TRUE, background = TRUE, notes = "A note",
    rm.mask = FALSE, rm.outliers = FALSE, rm.extra = FALSE, subset = NULL, cdfname = NULL, phenoData = NULL,
    description = NULL, sampleNames = NULL, celfile.path = NULL
  )
  eset <- do.call(justPSAA, c(list(filenames = simulated$files, model = "nm", probes = simulated$probes), accepted))
  expect_identical(exprs(eset), exprs(justPSAA(simulated$files, "nm", simulated$probes)))
  expect_identical(Biobase::notes(eset), list("A note"))
  all_names <- unlist(lapply(functions, function(f) names(formals(f))))
  for (name in setdiff(all_names, c(names(accepted), "object", "filenames", "..."))) {
    expect_error(do.call(justPSAA, c(list(simulated$files), stats::setNames(list(1), name))), paste0(name, "; ."))
  }
})

test_that("normalize, background and subset act as in affy::rma", {
  local_cdf(simulated$batch, simulated$cdf)
  sets <- sort(unique(simulated$probes$probeset))[seq(1, 600, 2)]
  for (arguments in list(list(normalize = FALSE), list(background = FALSE), list(subset = sets))) {
    expected <- do.call(affy::rma, c(list(simulated$batch, verbose = FALSE), arguments))
    expect_equal_values(suppressMessages(do.call(psaa, c(list(simulated$batch, "rma"), arguments))), expected)
  }
  expect_error(psaa(simulated$batch, "rma", subset = character()), "one or more probe sets")
  expect_error(psaa(simulated$batch, "rma", subset = "unknown_at"), "unknown_at")
})
