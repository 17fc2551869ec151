test_that("the report escapes chip names, and a failed run keeps the previous file", {
  file <- withr::local_tempfile(fileext = ".html")
  batch <- simulated$batch
  Biobase::sampleNames(batch) <- c("<b>&", "=1+1", "a\tb", "\"q\"")
  quality <- psaaReport(batch, file, probes = simulated$probes, title = "My chips")
  expect_identical(quality$chip, Biobase::sampleNames(batch))
  page <- readLines(file, warn = FALSE)
  expect_match(page, "My chips", all = FALSE)
  expect_false(any(grepl("<b>&", page, fixed = TRUE)))
  expect_error(psaaReport(write_truncated_copy(simulated$files[[1]]), file, probes = simulated$probes), "short.CEL")
  expect_identical(readLines(file, warn = FALSE), page)
  expect_error(
    psaaReport(simulated$files[[1]], write_truncated_copy(simulated$files[[2]]), probes = simulated$probes),
    "end in .html"
  )
})

read_page <- function(chips, ...) {
  file <- withr::local_tempfile(fileext = ".html")
  psaaReport(chips, file, "nm", probes = simulated$probes, ...)
  paste(readLines(file, warn = FALSE), collapse = "\n")
}

test_that("the report has the samples of phenoData, or else of the object", {
  samples <- data.frame(tissue = factor(rep(c("cerebellum", "liver"), 2)), row.names = basename(simulated$files))
  sheet <- withr::local_tempfile(fileext = ".csv")
  utils::write.csv(samples, sheet)
  batch <- simulated$batch
  expect_false(grepl("cerebellum", read_page(batch)))
  expect_true(grepl("cerebellum", read_page(simulated$files, phenoData = samples)))
  expect_true(grepl("cerebellum", read_page(simulated$files, phenoData = sheet)))
  batch$tissue <- samples$tissue
  expect_true(grepl("cerebellum", read_page(batch)))

  expect_error(read_page(batch, phenoData = samples[-1, , drop = FALSE]), rownames(samples)[[1]], fixed = TRUE)
  Biobase::pData(batch) <- data.frame(dose = 1:4)
  expect_warning(read_page(batch), "no sample groups", class = "psaa_warning")
})

test_that("a single chip is compared with a reference", {
  chips <- psaaSimulate()
  reference <- psaaReference(chips$files[-1], "nm", chips$probes)
  run <- function(...) psaaReport(chips$files[1], NULL, probes = chips$probes, ...)
  expect_true(is.finite(run(reference = reference)$rle_iqr))
  expect_false(isTRUE(run(model = "nm")$rle_iqr > 0))
})

test_that("multiqc writes MultiQC's custom content", {
  require_packages("jsonlite")
  path <- withr::local_tempfile(fileext = "_mqc.json")
  quality <- psaaReport(simulated$files, NULL, "nm", simulated$probes, multiqc = path)
  expect_named(jsonlite::read_json(path)$data, quality$chip, ignore.order = TRUE)
})
