test_that("the baselines equal affy's on the Latin Square, and have the expected scores", {
  chips <- load_latin_square()
  local_cdf(chips$batch, chips$cdf)
  expected_scores <- utils::read.delim(find_shared_files("reference/peer_expression_scores.tsv"), row.names = 1)
  for (model in c("rma", "none")) {
    expected <- affy::rma(chips$batch, background = model == "rma", verbose = FALSE)
    actual <- psaa(chips$batch, model)
    expect_equal_values(actual, expected)
    scores <- scoreExpression(expected, chips$concentrations)
    expect_lt(max(abs(scores[names(expected_scores)] - expected_scores[model, ])), 6e-4)
  }
})

test_that("affy's backgrounds have the expected scores", {
  chips <- load_latin_square()
  local_cdf(chips$batch, chips$cdf)
  expected_scores <- utils::read.delim(find_shared_files("reference/peer_background_scores.tsv"), row.names = 1)
  pm <- affy::pm(chips$batch)
  sets <- affy::probeNames(chips$batch)
  backgrounds <- peerBackgrounds(chips$batch)
  for (method in names(backgrounds)) {
    scores <- scoreBackground(backgrounds[[method]], utils::read.delim(chips$concentrations), pm, sets)
    expect_lt(max(abs(scores[names(expected_scores)] - expected_scores[method, ])), 6e-4)
  }
})

test_that("gcrma's backgrounds have the expected scores, and restore the session state", {
  chips <- load_latin_square()
  # Neither Debian nor conda-forge has gcrma, so CI may lack it.
  missing_requirement <- psaa:::get_missing_gcrma_requirement(chips$batch)
  skip_if_not(is.null(missing_requirement), missing_requirement)
  expected_scores <- utils::read.delim(find_shared_files("reference/peer_background_scores.tsv"), row.names = 1)
  methods <- grep("^gcrma", rownames(expected_scores), value = TRUE)
  withr::local_seed(1)
  get_state <- function() list(.Random.seed, search(), ls(globalenv()))
  before <- get_state()
  backgrounds <- peerBackgrounds(chips$batch, methods)
  expect_identical(ncol(peerBackgrounds(chips$batch[, 1], "gcrma_raw_minus_corrected")[[1]]), 1L)
  expect_identical(get_state(), before)
  local_cdf(chips$batch, psaa:::find_cdf_environment(chips$batch))
  for (method in methods) {
    scores <- scoreBackground(
      backgrounds[[method]], chips$concentrations, affy::pm(chips$batch), affy::probeNames(chips$batch)
    )
    expect_lt(max(abs(scores[names(expected_scores)] - expected_scores[method, ])), 6e-4)
  }
})

test_that("rma with the vendor's CDF equals affy's on HG-Focus", {
  files <- find_shared_files("data/hg-focus/*.CEL")
  archive <- find_shared_files("data/hg-focus/HG-Focus.zip")
  require_packages("affxparser")
  cdf <- grep("\\.cdf$", utils::unzip(archive, exdir = withr::local_tempdir()), ignore.case = TRUE, value = TRUE)
  units <- affxparser::readCdfCellIndices(cdf, stratifyBy = "pmmm")
  batch <- affy::ReadAffy(filenames = files)
  actual <- justPSAA(files, model = "rma", cdf = archive)
  expect_error(justPSAA(files, cdf = archive), "hgfocusprobe.*psaaFetch")
  local_cdf(batch, list2env(lapply(units, function(unit) t(unit$groups[[1]]$indices))))
  expected <- affy::rma(batch, verbose = FALSE)
  expect_equal_values(actual, expected)
  expect_identical(Biobase::protocolData(actual)$ScanDate, Biobase::protocolData(expected)$ScanDate)
})

test_that("R and the command line return the same backgrounds", {
  chips <- load_latin_square()
  for (model in c("combined", "psaa", "nm", "neighbor")) {
    actual <- as.matrix(psaaBackground(chips$batch[, 1], model, probes = chips$table, cdf = FALSE))
    expected <- run_cli_matrix("background", "--model", model, "--probes", chips$table, chips$files[[1]])
    expect_lt(max(abs(actual / expected - 1)), 1e-5)
  }
})

test_that("R and the command line return the same values and calls on Clariom S", {
  files <- find_shared_files("data/clariom-s/*.CEL.gz")
  table <- find_shared_files("data/annotation/Clariom_S_Human_probes.tsv.gz")
  actual <- suppressMessages(list(
    expression = exprs(justPSAA(files, probes = table)), calls = get_p_values(psaaCalls(files, probes = table))
  ))
  for (task in names(actual)) {
    expected <- run_cli_matrix(task, "--probes", table, files)
    expect_setequal(rownames(actual[[task]]), rownames(expected))
    expect_lt(max(abs(actual[[task]][rownames(expected), colnames(expected)] - expected)), 1e-4)
  }
  expect_error(psaaBackground(files[[1]], "neighbor", probes = table), "MM")
})

test_that("mismatched and mixed chip types are named in the error", {
  chips <- load_latin_square()
  mixed <- c(chips$files[[1]], find_shared_files("data/binary-u95av2/*.CEL"))
  expect_error(justPSAA(mixed, probes = chips$table), "HG_U95A .*HG_U95Av2 \\(GSM242895", class = "psaa_wrong_chip")
  expect_identical(ncol(exprs(justPSAA(mixed, "none", probes = chips$probes, allow_mixed_types = TRUE))), 2L)
  rotated <- transform(chips$probes, x = y, y = 639L - x)
  expect_error(psaaBackground(chips$batch[, 1], "nm", probes = rotated, cdf = FALSE), "rotated")
  expect_error(
    justPSAA(find_shared_files("data/formats/cel_other/multi-data.cel"), probes = chips$probes), "multi-channel"
  )
})

test_that("a PGF and a BPMAP describe their chips", {
  directory <- find_shared_files("data/formats/bpmap_starr")
  bpmap <- file.path(directory, "Scerevisiae_tlg_chr1.bpmap")
  expect_message(tiling <- psaaBackground(directory, "nm", bpmap = bpmap, trust_annotation = TRUE), "fallback")
  expect_identical(ncol(tiling), 3L)
  directory <- find_shared_files("data/formats/pgf_clf")
  exons <- justPSAA(
    directory, "none", pgf = file.path(directory, "HuEx-test.pgf"), clf = file.path(directory, "HuEx-test.clf")
  )
  expect_true(all(is.finite(exprs(exons))))
})

test_that("plain limma is calibrated on random splits of the brain chips", {
  require_packages("limma")
  table <- find_shared_files("data/annotation/HG-U95Av2_probe_tab.gz")
  eset <- suppressMessages(justPSAA(find_shared_files("data/brain-u95av2"), probes = table, cdf = FALSE))
  withr::local_seed(1)
  design <- cbind(1, rep(0:1, each = 3))
  fractions <- replicate(20, {
    fit <- limma::eBayes(limma::lmFit(exprs(eset)[, sample(ncol(eset), 6)], design))
    mean(fit$p.value[, 2] < 0.01)
  })
  expect_lte(mean(fractions), 0.02)
})
