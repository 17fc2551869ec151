sets <- sort(unique(simulated$probes$probeset))
# The first two sets are one gene, the third has two genes, and the fourth has none.
genes <- data.frame(
  ID = sets, `Gene symbol` = paste0("G", seq_along(sets)), `Gene ID` = as.character(99990 + seq_along(sets)),
  `Gene title` = "a \"simulated\" gene", check.names = FALSE
)
genes[2, -1] <- genes[1, -1]
genes[3, -1] <- list("A///B", "1///2", "a///b")
genes[4, -1] <- NA

run_with_genes <- function(f, ...) suppressMessages(f(simulated$batch, "nm", simulated$probes, ...))

test_that("fData has the genes of a table, and no columns without one", {
  path <- withr::local_tempfile(fileext = ".csv")
  utils::write.csv(genes[rev(seq_along(sets)), ], path, row.names = FALSE, na = "")
  for (f in c(psaa, psaaCalls)) {
    eset <- run_with_genes(f, genes = genes)
    expect_true(methods::validObject(eset))
    features <- Biobase::fData(eset)
    expect_named(features, c("category", "entrez_id", "symbol", "gene_name"))
    expect_identical(features$symbol[-3], genes$`Gene symbol`[-3])
    expect_identical(features[sets[[10]], "gene_name"], genes$`Gene title`[[10]])
    expect_identical(Biobase::fData(run_with_genes(f, genes = path)), features)
    plain <- run_with_genes(f)
    expect_identical(exprs(plain), exprs(eset))
    expect_identical(ncol(Biobase::fData(plain)), 0L)
  }
})

test_that("level = gene has a row for each gene, in one process or several", {
  require_packages("BiocParallel")
  eset <- run_with_genes(psaa, genes = genes, level = "gene")
  expect_true(methods::validObject(eset))
  expect_setequal(rownames(eset), genes$`Gene symbol`[-(2:4)][!startsWith(sets[-(2:4)], "AFFX")])
  expect_identical(Biobase::fData(eset)$symbol, rownames(eset))
  expect_equal(run_with_genes(psaa, genes = genes, level = "gene", BPPARAM = BiocParallel::SerialParam()), eset)
  reference <- run_with_genes(psaaReference, genes = genes, level = "gene")
  expect_identical(rownames(run_with_genes(psaa, genes = genes, reference = reference)), rownames(eset))
  expect_error(run_with_genes(psaa, level = "gene"), "Simulated.*option genes", class = "psaa_no_annotation")
})
