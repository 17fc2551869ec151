shape <- c(simulated$batch@ncol, simulated$batch@nrow)
fit_background <- function(intensities, probes = simulated$probes, ...) {
  psaaBackground(intensities, "nm", probes = probes, shape = if (is.matrix(intensities)) shape, ...)
}

test_that("a probe table reads the same from any data frame or file", {
  expected <- as.matrix(fit_background(simulated$batch))
  irregular <- with(simulated$probes, data.frame(
    Sequence = factor(tolower(sequence)), Y = as.double(y), extra = Sys.Date(), X = as.character(x),
    `Probe Set Name` = probeset
  ))
  irregular$list <- as.list(irregular$X)
  expect_identical(as.matrix(fit_background(simulated$batch, irregular)), expected)
  path <- withr::local_tempfile(fileext = ".csv.gz")
  utils::write.csv2(simulated$probes, gzfile(path), eol = "\r\n")
  expect_identical(as.matrix(fit_background(simulated$batch, path)), expected)
  titled <- withr::local_tempfile(fileext = ".csv")
  lines <- c(
    "Probes of my chip,,,", "", utils::capture.output(utils::write.csv(simulated$probes, row.names = FALSE)), ",,,"
  )
  writeBin(c(as.raw(c(0xEF, 0xBB, 0xBF)), charToRaw(paste(lines, collapse = "\r\n"))), titled)
  expect_identical(as.matrix(fit_background(simulated$batch, titled)), expected)

  expect_error(fit_background(simulated$batch, simulated$probes[-2]), "needs the columns")
  expect_error(fit_background(simulated$batch, "no-such.tsv"), "no-such.tsv does not exist")
  expect_error(fit_background(simulated$batch, 1), "path of a file or a data frame")
  expect_error(fit_background(simulated$batch, transform(simulated$probes, x = x + 5000L)), "off a chip")
  expect_error(psaaBackground(simulated$batch, simulated$probes), "model must be one name")
})

test_that("irregular sequences get a flagged fallback estimate", {
  probes <- simulated$probes
  probes$sequence[1:3] <- c(NA, "ACGTNCGTACGTACGTACGTACGTA", "ACGTACGTACGTACGTAC")
  background <- suppressMessages(fit_background(simulated$batch, probes))
  expect_identical(summary(background)$fallbacks, rep(3L, 4))
  expect_identical(which(background@probes$fallback), 1:3)
  expect_true(all(is.finite(as.matrix(background))))
})

test_that("invalid intensities are counted and affect no other values", {
  valid <- exprs(simulated$batch)
  expected <- fit_background(valid)
  corrupted <- valid
  cells <- expected@probes$cell[1:4]
  corrupted[cells, 1] <- c(NA, 0, -1, Inf)
  background <- fit_background(corrupted)
  expect_identical(summary(background)$invalid, c(4L, 0L, 0L, 0L))
  expect_identical(as.matrix(background)[, -1], as.matrix(expected)[, -1])
  expect_equal(as.matrix(background), as.matrix(expected), tolerance = 1e-3)
  corrected <- bg.correct.psaa(corrupted, probes = simulated$probes, shape = shape)
  expect_identical(which(is.na(corrected) & !is.nan(corrected)), sort(cells))
  expect_false(anyNA(exprs(psaa(corrupted, probes = simulated$probes, shape = shape))))
})

test_that("values that are not raw intensities are errors", {
  intensities <- exprs(simulated$batch)
  expect_error(fit_background(log2(intensities)), "log scale")
  expect_error(fit_background(intensities - median(intensities)), "after background correction")
  expect_error(fit_background(intensities * 0 + 100), "constant")
  expect_error(fit_background(intensities[-1, ]), "cells", class = "psaa_wrong_chip")
  expect_error(fit_background(intensities[, 0]), "no chips")
  expect_error(fit_background(psaa(simulated$batch, probes = simulated$probes)), "already summarized")
  expect_error(fit_background(as.data.frame(intensities)), "not data.frame")
  expect_error(psaaBackground(intensities), "option probes", class = "psaa_no_annotation")
})

test_that("integer and double intensities have the same results", {
  rounded <- round(exprs(simulated$batch))
  expect_identical(as.matrix(fit_background(`storage.mode<-`(rounded, "integer"))), as.matrix(fit_background(rounded)))
})

test_that("a bad file is named in the error, or skipped and listed", {
  files <- c(simulated$files[1], write_truncated_copy(simulated$files[[2]]), simulated$files[3:4])
  expect_error(justPSAA(files, probes = simulated$probes), "short.CEL", class = "psaa_bad_input")
  samples <- data.frame(dose = 1:4, row.names = basename(files))
  study <- Biobase::MIAME(title = "A title")
  expect_warning(
    eset <- justPSAA(files, probes = simulated$probes, skip_bad = TRUE, phenoData = samples, description = study),
    "short.CEL", class = "psaa_skipped"
  )
  expect_true(methods::validObject(eset))
  expect_identical(exprs(eset), exprs(justPSAA(files[-2], probes = simulated$probes)))
  expect_identical(eset$dose, c(1L, 3L, 4L))
  expect_identical(Biobase::preproc(eset)$skipped$chip, "short.CEL")
  expect_identical(Biobase::experimentData(eset)@title, "A title")
  expect_error(justPSAA("no-such.CEL", probes = simulated$probes), "no-such.CEL")
})

test_that("a bad chip of a batch is absent from every result", {
  intensities <- exprs(simulated$batch)
  intensities[, 2] <- 100
  batch <- psaa:::replace_intensities(simulated$batch, intensities)
  run_skipping_bad <- function(f) suppressWarnings(f(batch, probes = simulated$probes, skip_bad = TRUE))
  run_on_valid <- function(f) f(batch[, -2], probes = simulated$probes)
  for (f in c(psaa, psaaCalls, bg.correct.psaa)) {
    expect_identical(exprs(run_skipping_bad(f)), exprs(run_on_valid(f)))
    expect_identical(Biobase::pData(run_skipping_bad(f)), Biobase::pData(run_on_valid(f)))
  }
  for (what in c("background", "sd", "pm")) {
    expect_identical(as.matrix(run_skipping_bad(psaaBackground), what), as.matrix(run_on_valid(psaaBackground), what))
  }
})

test_that("equal file names, spaces and accents stay distinct", {
  directories <- file.path(withr::local_tempdir(), c("day 1", rawToChar(charToRaw("d\u00eda 2"))))
  files <- file.path(directories, "chip.cel")
  for (directory in directories) dir.create(directory)
  file.copy(simulated$files[1:2], files)
  eset <- justPSAA(directories, "none", probes = simulated$probes)
  expect_identical(colnames(eset), file.path(basename(directories), "chip.cel"))
})

test_that("chips that are not square keep their x and y", {
  for (columns in c(70L, 260L)) {
    chips <- psaaExample(chips = 2, columns = columns)
    expect_identical(unname(chips$batch@ncol), columns)
    expected <- exprs(justPSAA(chips$files, "nm", probes = chips$probes))
    expect_identical(exprs(psaa(chips$batch, "nm", probes = chips$probes, cdf = chips$cdf)), expected)
    expect_error(psaa(exprs(chips$batch), probes = chips$probes), "shape")
  }
})

test_that("chips with permuted probes show no correlation between sets", {
  withr::local_seed(1)
  cells <- with(simulated$probes, y * shape[[1]] + x + 1L)
  chip_count <- 40
  intensities <- replicate(chip_count, {
    chip <- exprs(simulated$batch)[, 1]
    order <- sample(cells)
    replace(chip, c(cells, cells + shape[[1]]), chip[c(order, order + shape[[1]])])
  })
  values <- exprs(psaa(intensities, probes = simulated$probes, shape = shape, trust_annotation = TRUE))
  correlations <- cor(t(values))[upper.tri(diag(nrow(values)))]
  expect_lt(abs(mean(correlations)), 0.02)
  expect_lt(sd(correlations), 1.1 / sqrt(chip_count - 1))
})

test_that("a matrix may have more than 2^31 values", {
  skip_on_cran()
  memory <- if (file.exists("/proc/meminfo")) scan("/proc/meminfo", list("", 0), nmax = 1, flush = TRUE, quiet = TRUE)
  skip_if_not(isTRUE(memory[[2]] > 20e6), "the system cannot allocate 17 GB")
  # Pages that are never written take no memory. Their chips are blank, and only the last chip is real.
  large_shape <- c(simulated$batch@ncol, 20000)
  chip_count <- 2^31 %/% prod(large_shape) + 2
  # tryCatch would keep a second reference, and the assignment would then copy it all.
  intensities <- .Call(psaa:::c_allocate_matrix, prod(large_shape), chip_count)
  intensities[seq_len(prod(shape)), chip_count] <- exprs(simulated$batch)[, 1]
  run <- function(...) psaa(intensities, "none", probes = simulated$probes, shape = large_shape, ...)
  expect_error(run(), "^1: .*no cell has a positive value")

  skip_if_not(Sys.getenv("PSAA_LONG_TESTS") == "true", "reading 17 GB needs PSAA_LONG_TESTS=true")
  eset <- suppressWarnings(run(skip_bad = TRUE))
  expect_identical(colnames(eset), as.character(chip_count))
  expect_identical(c(exprs(eset)), c(exprs(psaa(simulated$batch[, 1], "none", probes = simulated$probes))))
})
