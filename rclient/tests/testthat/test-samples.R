test_that("phenoData is matched by name, never by position", {
  sheet <- data.frame(file = basename(simulated$files), group = factor(c("w", "x", "y", "z")))[c(3, 1, 4, 2), ]
  get_groups <- function(phenoData, ...) {
    eset <- justPSAA(simulated$files, model = "none", probes = simulated$probes, phenoData = phenoData, ...)
    expect_true(methods::validObject(eset))
    eset$group
  }
  expected <- factor(c("w", "x", "y", "z"))
  named <- data.frame(group = sheet$group, row.names = sheet$file)
  expect_identical(get_groups(sheet), expected)
  expect_identical(get_groups(named), expected)
  expect_identical(get_groups(Biobase::AnnotatedDataFrame(named)), expected)
  expect_identical(get_groups(named, sampleNames = letters[1:4]), expected)
  expect_identical(get_groups(cbind(sheet, file = 1:4, scores = I(diag(4)))), expected)
  path <- withr::local_tempfile(fileext = ".csv")
  utils::write.csv2(sheet, path, row.names = FALSE, eol = "\r\n")
  expect_identical(get_groups(path), as.character(expected))
  expect_error(get_groups(sheet["group"]), class = "psaa_error")
  expect_error(get_groups(sheet[-1, ]), basename(simulated$files[[3]]), fixed = TRUE)
  expect_error(get_groups(as.matrix(sheet)), "must be a data frame")
  require_packages("S4Vectors")
  expect_identical(get_groups(S4Vectors::DataFrame(named)), expected)
})

test_that("a batch's replaced phenoData is matched by name too", {
  batch <- simulated$batch
  names <- Biobase::sampleNames(batch)
  for (sheet in list(data.frame(dose = 4:1, row.names = rev(names)), data.frame(dose = 4:1, file = rev(names)))) {
    Biobase::pData(batch) <- sheet
    for (f in c(psaa, psaaCalls)) {
      eset <- f(batch, "nm", probes = simulated$probes)
      expect_true(methods::validObject(eset))
      expect_identical(eset$dose, 1:4)
    }
  }
  Biobase::pData(batch) <- data.frame(dose = 1:4)
  expect_error(psaa(batch, probes = simulated$probes), "phenoData of this AffyBatch.*never matched by position")
})

test_that("missing and duplicate chip names are replaced, and never matched to phenoData", {
  run <- function(chips, ...) psaa(chips, "none", probes = simulated$probes, ...)
  intensities <- unname(exprs(simulated$batch))
  expect_error(run(intensities, phenoData = data.frame(dose = 4:1)), "must have column names")
  expect_identical(run(psaa:::replace_intensities(simulated$batch, intensities))$group, simulated$batch$group)
  colnames(intensities) <- c("a", "a", NA, "")
  expect_identical(colnames(run(intensities)), c("a", "a.1", "3", "4"))
  expect_identical(colnames(psaaBackground(intensities, "nm", simulated$probes)), c("a", "a.1", "3", "4"))
})

read_pheno_data <- function(content, fileext) {
  path <- withr::local_tempfile(fileext = fileext)
  writeBin(if (is.raw(content)) content else charToRaw(paste0(content, "\n", collapse = "")), path)
  eset <- justPSAA(simulated$files[1:2], "none", simulated$probes, sampleNames = c("GSM1", "GSM2"), phenoData = path)
  Biobase::pData(eset)
}

test_that("a GEO series matrix has a column for each characteristic", {
  samples <- read_pheno_data(fileext = ".txt", c(
    '!Series_title\t"Test"', '!Sample_title\t"second"\t"first"', '!Sample_geo_accession\t"GSM2"\t"GSM1"',
    '!Sample_characteristics_ch1\t"sex: F"\t"age: 30"', '!Sample_characteristics_ch1\t"age: 41"\t"sex: M"',
    "!series_matrix_table_begin", '"ID_REF"\t"GSM2"\t"GSM1"', "!series_matrix_table_end"
  ))
  expect_identical(samples$sex, c("M", "F"))
  expect_equal(samples$age, c(30, 41))
})

test_that("an SDRF may repeat rows, and a CSV file may be in Windows-1252", {
  samples <- read_pheno_data(fileext = ".sdrf.txt", c(
    "Source Name\tArray Data File\tDerived Array Data File", "b\tGSM2.CEL\tb.txt", "b\tGSM2.CEL\tb.chp",
    "a\tGSM1.CEL\ta.txt"
  ))
  expect_identical(samples$`Source Name`, c("a", "b"))
  withr::local_locale(LC_CTYPE = "C")
  content <- iconv("file;dose\r\nGSM2;5 \u00b5M\r\nGSM1;0 \u00b5M\r\n", "UTF-8", "CP1252", toRaw = TRUE)[[1]]
  expect_identical(read_pheno_data(content, ".csv")$dose, c("0 \u00b5M", "5 \u00b5M"))
})
