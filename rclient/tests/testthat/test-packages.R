as_probe_package <- function(probes) {
  frame <- data.frame(
    sequence = I(probes$sequence), x = probes$x, y = probes$y, Probe.Set.Name = I(probes$probeset),
    Probe.Interrogation.Position = seq_len(nrow(probes)), Target.Strandedness = factor("Antisense")
  )
  structure(frame, class = c("probetable", "data.frame"))
}

test_that("installed packages are read in any storage format, and are not loaded", {
  local_library()
  batch <- simulated$batch
  expected <- exprs(psaa(batch, probes = simulated$probes))
  storages <- list(
    gzip = list(LazyData = "yes"), xz = list(LazyData = "yes", LazyDataCompression = "xz"), eager = list()
  )
  for (storage in names(storages)) {
    batch@cdfName <- paste0("Test_Chip-", storage)
    packages <- paste0("testchip", storage, c("probe", "cdf"))
    expect_error(psaa(batch), paste0(packages[[1]], ".*not found.*psaaFetch"), class = "psaa_no_annotation")
    expect_error(psaa(batch, "rma"), paste0(packages[[2]], ".*not found.*psaaFetch"))
    install_data(packages[[1]], as_probe_package(simulated$probes), storages[[storage]])
    expect_identical(exprs(psaa(batch)), expected)
    install_data(packages[[2]], simulated$cdf, storages[[storage]])
    expect_identical(exprs(psaa(batch)), expected)
    expect_identical(exprs(justPSAA(simulated$files, cdfname = packages[[2]])), expected)
    expect_identical(Biobase::annotation(psaa(simulated$batch, cdfname = batch@cdfName)), paste0("testchip", storage))
    expect_identical(psaaBackground(batch)@probes, psaaBackground(batch, cdf = simulated$cdf)@probes)
    expect_identical(psaaBackground(batch, "nm", cdf = FALSE)@probes$x, simulated$probes$x)
    expect_false(any(packages %in% loadedNamespaces()))
  }
})

test_that("the cdf package of a chip of another size is an error", {
  local_library()
  install_package("othercdf", function(root) {
    objects <- list2env(list(othercdf = simulated$cdf, otherdim = list2env(list(NROW = 100L, NCOL = 100L))))
    save(list = names(objects), envir = objects, file = file.path(root, "data", "othercdf.rda"))
  })
  expect_error(
    psaa(simulated$batch, "rma", cdfname = "other"), "othercdf is for 100 columns by 100", class = "psaa_wrong_chip"
  )
})

test_that("BrainArray's packages have the values of the equivalent probe table", {
  files <- find_shared_files("data/annotation/hgu133ahsentrezg*.rda")
  chip <- find_shared_files("data/latin-square-u133a/*.CEL.gz")
  local_library()
  for (file in files) {
    copy_data <- function(root) file.copy(file, file.path(root, "data"))
    install_package(sub(".rda", "", basename(file), fixed = TRUE), copy_data)
  }
  eset <- justPSAA(chip, "nm", cdfname = "HGU133A_Hs_ENTREZG")
  expect_identical(Biobase::annotation(eset), "hgu133ahsentrezg")
  table <- find_shared_files("data/annotation/HG-U133A_entrez_probes.tsv.gz")
  expect_identical(exprs(eset), exprs(justPSAA(chip, "nm", probes = table, cdf = FALSE)))
})

test_that("a custom cdf changes the sets and not the background, and differences are reported", {
  complete <- psaaBackground(simulated$batch, "psaa", probes = simulated$probes)
  rows <- which(seq_len(nrow(simulated$probes)) %% 3 > 0)
  custom <- make_cdf_environment(
    transform(simulated$probes[rows, ], probeset = toupper(probeset)), simulated$batch@ncol
  )
  expect_message(partial <- psaaBackground(simulated$batch, "psaa", probes = simulated$probes, cdf = custom), "[0-9]+ ")
  expect_identical(as.matrix(partial), as.matrix(complete)[rownames(as.matrix(partial)), ])
  expect_identical(nrow(partial), length(rows))
  expect_error(
    psaaBackground(simulated$batch, probes = simulated$probes, cdf = list2env(list(a = "b"))), "matrix of cells"
  )
})

test_that("a cdf package has the rows of pm() in any locale, for backgrounds and for controls", {
  local_library()
  probes <- transform(simulated$probes, probeset = ifelse(nchar(probeset) %% 2 == 0, toupper(probeset), probeset))
  probes$probeset[1:22] <- rep(c("a_at", "B_at"), each = 11)
  cdf <- make_cdf_environment(probes, simulated$batch@ncol)
  install_data("simulatedcdf", cdf)
  for (locale in c("C", "C.UTF-8", "en_US.UTF-8")) {
    suppressWarnings(withr::local_collate(locale))
    expected <- psaaBackground(simulated$batch, "nm", probes, cdf = cdf)
    expect_identical(psaaBackground(simulated$batch, "nm", probes), expected)
    controls <- expected@probes$probeset %in% simulated$absent
    expect_identical(
      psaaBackground(simulated$batch, "nm", probes, controls),
      psaaBackground(simulated$batch, "nm", probes, controls, cdf = cdf)
    )
  }
})

test_that("a missing BrainArray package is attributed to BrainArray", {
  expect_error(justPSAA(simulated$files, cdfname = "HGU133B_Hs_ENTREZG"),
    "BrainArray.*hgu133bhsentrezgcdf.*psaaFetch\\(\"HGU133B_Hs_ENTREZG\"\\)", class = "psaa_no_annotation"
  )
})

test_that("the model rma equals affy::rma by every route to a cdf package", {
  files <- find_shared_files("data/brain-u95av2/*.CEL.gz")[1:3]
  tarball <- find_shared_files("data/packages/hgu95av2hsentrezgcdf_*")
  name <- "HGU95Av2_Hs_ENTREZG"
  run <- function(chips = files, ...) suppressMessages(psaa(chips, "rma", ...))
  source_directory <- withr::local_tempdir()
  utils::untar(tarball, exdir = source_directory)
  results <- list(
    run(cdf = tarball), run(cdfname = name, packages = dirname(tarball)),
    run(cdfname = name, packages = source_directory),
    run(cdf = file.path(source_directory, "hgu95av2hsentrezgcdf/data/hgu95av2hsentrezgcdf.rda"))
  )
  local_library()
  install_source(tarball)
  batch <- affy::ReadAffy(filenames = files, cdfname = name)
  results <- c(results, run(cdfname = name), run(batch))
  local_cdf(batch, psaa:::find_cdf_environment(batch))
  expected <- affy::rma(batch, verbose = FALSE)
  for (actual in results) expect_equal_values(actual, expected)
})
