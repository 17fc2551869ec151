get_skipped_chips <- function(code) {
  warning <- expect_warning(code, class = "psaa_skipped")
  warning$skipped$chip
}

backends <- list(
  MulticoreParam = function() BiocParallel::MulticoreParam(2),
  SnowParam = function() BiocParallel::SnowParam(2, manager.hostname = "127.0.0.1"),
  BatchtoolsParam = function() {
    registry <- BiocParallel::batchtoolsRegistryargs(file.dir = tempfile())
    BiocParallel::BatchtoolsParam(2, "multicore", registryargs = registry)
  }
)

for (backend in names(backends)) {
  test_that(paste(backend, "returns the values of one process, and skips a bad chip"), {
    require_packages("BiocParallel", "batchtools")
    workers <- suppressMessages(backends[[backend]]())
    files <- append(simulated$files, write_truncated_copy(simulated$files[[1]]), 1)
    expected <- psaaReference(simulated$files, probes = simulated$probes)

    skipped <- get_skipped_chips(reference <- psaaReference(files, probes = simulated$probes, BPPARAM = workers))
    expect_identical(skipped, "short.CEL")

    skipped <- get_skipped_chips(
      eset <- justPSAA(files, probes = simulated$probes, reference = reference, BPPARAM = workers)
    )
    expect_identical(skipped, "short.CEL")
    local_eset <- justPSAA(simulated$files, probes = simulated$probes, reference = expected)
    expect_identical(as.list(eset@assayData), as.list(local_eset@assayData))

    expect_identical(
      get_skipped_chips(calls <- psaaCalls(files, probes = simulated$probes, BPPARAM = workers)), "short.CEL"
    )
    expect_identical(get_p_values(calls), get_p_values(psaaCalls(simulated$files, probes = simulated$probes)))
  })
}

test_that("a batch in memory is distributed too, for every kind of model", {
  require_packages("BiocParallel")
  for (model in c("combined", "psaa", "rma", "none")) {
    distributed <- psaa(simulated$batch, model, probes = simulated$probes, BPPARAM = backends$MulticoreParam())
    expect_equal(distributed, psaa(simulated$batch, model, probes = simulated$probes), tolerance = 0)
  }
})

test_that("bad chips are skipped in any round", {
  require_packages("BiocParallel")
  withr::local_options(psaa.values_per_part = 2 * nrow(exprs(simulated$batch)))
  bad_files <- vapply(sprintf("bad%d.CEL", 1:5), write_truncated_copy, "", file = simulated$files[[1]])
  files <- c(bad_files[1:2], simulated$files[1:2], bad_files[3:5], simulated$files[3:4])
  run <- function(files, ...) justPSAA(files, "nm", probes = simulated$probes, ...)
  serial <- BiocParallel::SerialParam()
  expect_identical(get_skipped_chips(eset <- run(files, BPPARAM = serial)), basename(bad_files))
  expect_identical(exprs(eset), exprs(run(simulated$files)))
  expect_identical(eset$sample, c(3L, 4L, 8L, 9L))

  expect_error(run(files, BPPARAM = serial, skip_bad = FALSE), "bad1.CEL")
  error <- expect_error(run(bad_files, BPPARAM = serial), "bad1.CEL", class = "psaa_all_chips_failed")
  expect_identical(error$skipped$chip, basename(bad_files))
  other <- psaaReference(simulated$files, "none", simulated$probes)
  expect_error(run(files, BPPARAM = serial, reference = other), "made with model none")
  expect_error(run(files, BPPARAM = 2), "BiocParallelParam")
})

test_that("a worker with another annotation than the caller's is an error", {
  request <- psaa:::make_request(simulated$files, "nm", simulated$probes)
  request$options$digest <- psaa:::run_request("describe", request)$design$digest
  request$inputs$probes <- simulated$probes[-1, ]
  expect_error(psaa:::run_request("calls", request), "differs from the calling process", class = "psaa_wrong_chip")
})

test_that("workers return the same values with a probe table whose direction is inferred from the chips", {
  require_packages("BiocParallel")
  files <- find_shared_files("data/clariom-s/*.CEL.gz")[1:2]
  table <- find_shared_files("data/annotation/Clariom_S_Human_probes.tsv.gz")
  run <- function(f, ...) suppressMessages(f(files, "nm", probes = table, ...))
  workers <- backends$MulticoreParam()
  expect_equal_values(run(psaa, BPPARAM = workers), run(psaa), 1e-12)
  reference <- run(psaaReference, BPPARAM = workers)
  expect_equal_values(run(psaa, reference = reference), run(psaa, reference = run(psaaReference)), 1e-12)
})
