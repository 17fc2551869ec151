# Serves `root` on the loopback interface until the test ends, and returns psaaFetch with that server as all base URLs.
local_repository <- function(root, frame = parent.frame()) {
  require_packages("httpuv")
  port <- httpuv::randomPort()
  # httpuv serves static paths from its own thread, so it responds while R is in psaaFetch.
  server <- httpuv::startServer("127.0.0.1", port, list(staticPaths = list(`/` = root)))
  withr::defer(server$stop(), frame)
  url <- paste0("http://127.0.0.1:", port, "/")
  withr::local_envvar(PSAA_CACHE = tempfile("cache"), .local_envir = frame)
  function(...) psaaFetch(..., geo_url = url, bioconductor_url = url, brainarray_url = url)
}

make_directory <- function(...) {
  dir.create(file.path(...), recursive = TRUE)
  file.path(...)
}

write_brain_series <- function(root, samples) {
  files <- find_shared_files(file.path("data/brain-u95av2", samples$file))
  archive <- file.path(make_directory(root, "series/GSE12nnn/GSE12654/suppl"), "GSE12654_RAW.tar")
  withr::with_dir(dirname(files[[1]]), utils::tar(archive, samples$file, tar = "internal"))
  listing <- data.frame(
    `#Archive/File` = rep(c("Archive", "File"), c(1, length(files))), Name = basename(c(archive, files)),
    Time = "01/17/2021 06:19:10", Size = file.size(c(archive, files)), Type = rep(c("TAR", "CEL"), c(1, length(files))),
    check.names = FALSE
  )
  utils::write.table(listing, file.path(dirname(archive), "filelist.txt"), sep = "\t", quote = FALSE, row.names = FALSE)

  directory <- make_directory(root, "series/GSE12nnn/GSE12654/matrix")
  name <- "GSE12654_series_matrix.txt.gz"
  format_line <- function(key, values) paste(c(key, dQuote(values, FALSE)), collapse = "\t")
  withr::with_connection(list(output = gzfile(file.path(directory, name), "w")), writeLines(con = output, c(
    format_line("!Series_geo_accession", "GSE12654"),
    format_line("!Sample_geo_accession", sub("[.].*", "", samples$file)),
    format_line("!Sample_characteristics_ch1", paste("sex:", samples$sex))
  )))
  writeLines(sprintf('<a href="%s">%s</a>', name, name), file.path(directory, "index.html"))
}

test_that("a fetched series and its packages lead to sex genes by symbol", {
  if (!nzchar(system.file(package = "org.Hs.eg.db"))) skip_or_fail("org.Hs.eg.db is not installed")
  root <- withr::local_tempdir()
  samples <- utils::read.delim(find_shared_files("data/brain-u95av2/samples.tsv"))[2:5, ]
  write_brain_series(root, samples)
  file.copy(find_shared_files("data/packages/hgu95av2hsentrezg*"), make_directory(root, "25.0.0/entrezg.download"))
  fetch_locally <- local_repository(root)
  withr::local_dir(withr::local_tempdir())

  name <- "HGU95Av2_Hs_ENTREZG"
  items <- fetch_locally("GSE12654", cdfname = name)
  expect_true(all(file.exists(items$path)))
  expect_true(startsWith(items$path[items$name == "hgu95av2hsentrezgcdf"], Sys.getenv("PSAA_CACHE")))
  expect_setequal(items$kind, c("chips", "samples", "package"))
  expect_identical(unique(fetch_locally(name)$status), "present")

  eset <- suppressMessages(justPSAA("GSE12654", cdfname = name, level = "gene", phenoData = "GSE12654/samples.tsv"))
  expect_identical(eset$sex, samples$sex)
  differences <- rowMeans(exprs(eset)[, eset$sex == "M"]) - rowMeans(exprs(eset)[, eset$sex == "F"])
  expect_true("RPS4Y1" %in% names(sort(differences, decreasing = TRUE))[1:5])
  expect_identical(Biobase::fData(eset)["RPS4Y1", "entrez_id"], "6192")
})

test_that("a missing series and invalid arguments are errors", {
  fetch_locally <- local_repository(withr::local_tempdir())
  directory <- withr::local_tempdir()
  expect_error(fetch_locally("GSE1", directory), "GSE1", class = "psaa_bad_input")
  expect_error(fetch_locally(character(), directory), "targets must be", class = "psaa_bad_request")
  expect_error(fetch_locally("GSE1", directory, mirror = "a"), "no option \"mirror\"", class = "psaa_bad_request")
})
