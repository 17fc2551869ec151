test_that("the background has the rows and columns of pm(), for each model", {
  local_cdf(simulated$batch, simulated$cdf)
  pm <- affy::pm(simulated$batch)
  for (model in c("combined", "psaa", "nm", "neighbor")) {
    background <- psaaBackground(simulated$batch, model, probes = simulated$probes)
    expect_identical(dimnames(as.matrix(background)), dimnames(pm))
    expect_identical(as.matrix(background, "pm"), pm)
    expect_true(all(as.matrix(background) > 0 & as.matrix(background, "sd") > 0))
    expect_identical(background@probes$probeset, affy::probeNames(simulated$batch))
    expect_identical(summary(background)$chip, colnames(pm))
    expect_true(all(c("r2_pm", "r2_mm", "saturated") %in% names(summary(background))))
    expect_identical(colnames(coef(background)), colnames(pm))
    first <- c(combined = "bleed_left", psaa = "A1", nm = "level", neighbor = "p0")[[model]]
    expect_identical(rownames(coef(background))[[1]], first)
    expect_output(show(background), paste("PM probes on 4 chips, model", model))
  }
  expect_true(all(paste0("p", 1:5) %in% rownames(coef(background))))
})

test_that("a background can be indexed, and converts to the command line's table", {
  background <- psaaBackground(simulated$batch, "nm", probes = simulated$probes)
  values <- as.matrix(background)
  expect_identical(colnames(background), Biobase::sampleNames(simulated$batch))
  expect_identical(background[2:3, 4], values[2:3, 4])
  expect_identical(background[, 1, drop = FALSE], values[, 1, drop = FALSE])
  expect_identical(utils::head(background), utils::head(values))
  printed <- run_cli_table("background", "--model", "nm", "--probes", simulated_probes_path, simulated$files)
  expect_equal(as.data.frame(background), printed, tolerance = 1e-5)
})

test_that("an AffyBatch, its matrix and its files have the same background without a cdf", {
  expected <- as.matrix(psaaBackground(simulated$batch, probes = simulated$probes))
  expect_identical(nrow(expected), nrow(simulated$probes))
  shape <- c(simulated$batch@ncol, simulated$batch@nrow)
  expect_identical(
    as.matrix(psaaBackground(exprs(simulated$batch), probes = simulated$probes, shape = shape)), expected
  )
  from_files <- psaaBackground(simulated$files, probes = simulated$probes)
  expect_identical(as.matrix(from_files), `rownames<-`(expected, NULL))
  expect_error(as.matrix(from_files, "pm"), "no intensities")
})

test_that("a chip's background depends on neither the other chips nor the threads", {
  batch_values <- as.matrix(psaaBackground(simulated$batch, probes = simulated$probes, threads = 3))
  single_values <- as.matrix(psaaBackground(simulated$batch[, 3], probes = simulated$probes, threads = 1))
  expect_identical(single_values, batch_values[, 3, drop = FALSE])
})

test_that("intensities are neither copied nor changed", {
  skip_if_not(capabilities("profmem"))
  intensities <- exprs(simulated$batch)
  before <- intensities + 0
  log <- withr::local_tempfile()
  utils::Rprofmem(log, threshold = 8 * length(intensities) - 1)
  background <- psaaBackground(simulated$batch, probes = simulated$probes)
  eset <- psaa(simulated$batch, probes = simulated$probes)
  utils::Rprofmem(NULL)
  expect_identical(grep("^[0-9]", readLines(log), value = TRUE), character())
  expect_identical(exprs(simulated$batch), before)
})

test_that("controls may be set names, a file or an index", {
  sets <- unique(simulated$probes$probeset)
  sets <- sets[seq(1, length(sets), 3)]
  fit <- function(controls) psaaBackground(simulated$batch, "nm", probes = simulated$probes, controls = controls)
  by_name <- fit(sets)
  is_control <- simulated$probes$probeset %in% sets
  expect_identical(unique(summary(by_name)$training), "controls")
  expect_identical(fit(is_control), by_name)
  expect_identical(fit(which(is_control)), by_name)
  expect_identical(fit(withr::local_tempfile(lines = sets)), by_name)
  expect_error(fit(is_control[-1]), "PM probes")
  expect_error(fit(1e7), "integers from 1 to")
  expect_error(fit(-1), "integers from 1 to")
  expect_error(fit("no_such_at"), "no_such_at")
})

test_that("bg.correct.psaa changes only the PMs, and is a method of expresso", {
  local_cdf(simulated$batch, simulated$cdf)
  raw <- exprs(simulated$batch) + 0
  corrected <- bg.correct.psaa(simulated$batch, probes = simulated$probes)
  expect_s4_class(corrected, "AffyBatch")
  expect_identical(exprs(simulated$batch), raw)
  expect_identical(affy::mm(corrected), affy::mm(simulated$batch))
  expect_true(all(affy::pm(corrected) > 0))
  expect_lt(median(affy::pm(corrected)), median(affy::pm(simulated$batch)))
  shape <- c(corrected@ncol, corrected@nrow)
  expect_identical(bg.correct.psaa(raw, probes = simulated$probes, shape = shape), exprs(corrected))

  withr::local_package("affy")
  run_expresso <- function(batch, ...) {
    utils::capture.output(eset <- affy::expresso(batch, ..., normalize = FALSE, pmcorrect.method = "pmonly",
      summary.method = "avgdiff", verbose = FALSE
    ))
    exprs(eset)
  }
  expect_identical(
    run_expresso(simulated$batch, bgcorrect.method = "psaa", bgcorrect.param = list(probes = simulated$probes)),
    run_expresso(corrected, bg.correct = FALSE)
  )
})

test_that("a background saved by version 0.99.0 has its summary and coefficients", {
  for (model in c("combined", "psaa", "nm", "neighbor")) {
    expected <- psaaBackground(simulated$batch[, 1], model, probes = simulated$probes)
    saved <- expected
    attr(saved@fits, "statistic_count") <- NULL
    expect_identical(summary(saved), summary(expected))
    expect_identical(coef(saved), coef(expected))
  }
})

test_that("level and subset are errors for results by probe", {
  expect_error(
    bg.correct.psaa(simulated$batch, probes = simulated$probes, subset = "spike01_at"), "subset applies only"
  )
  expect_error(psaaBackground(simulated$batch, probes = simulated$probes, level = "gene"), "level applies only")
})
