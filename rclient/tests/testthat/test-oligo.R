# Returns the tables of a pd package for the simulated chips. Each gene has two sets, and the last sets are in no gene.
make_pd_tables <- function() {
  columns <- simulated$batch@ncol
  pm <- with(simulated$probes, data.frame(fid = y * columns + x + 1L, fsetid = match(probeset, unique(probeset)), x, y))
  ids <- unique(pm$fsetid)
  in_genes <- utils::head(ids, -200)
  list(
    pmfeature = pm, shape = c(columns, simulated$batch@nrow),
    featureSet = data.frame(
      fsetid = ids, man_fsetid = unique(simulated$probes$probeset), type = 1L + !ids %in% in_genes
    ),
    core_mps = data.frame(meta_fsetid = 99990L + (in_genes + 1L) %/% 2L, fsetid = in_genes),
    type_dict = data.frame(type = 1:2, type_id = c("main", "control->bgp->antigenomic")),
    sequences = data.frame(fid = pm$fid, sequence = simulated$probes$sequence)
  )
}

read_feature_set <- function(name, class, tables, sequences = list(pmSequence = make_pd_tables()$sequences)) {
  install_pd(name, class, make_pd_tables()$shape, tables, sequences)
  withr::defer(envir = parent.frame(), {
    DBI::dbDisconnect(getExportedValue(name, name)@getdb())
    unloadNamespace(name)
  })
  run_silently(oligo::read.celfiles(simulated$files, pkgname = name, verbose = FALSE))
}

expect_equal_to_oligo_rma <- function(chips, ...) {
  expected <- run_silently(oligo::rma(chips, ...))
  actual <- psaa(chips, "rma", ...)
  expect_s4_class(actual, "ExpressionSet")
  expect_equal_values(actual, expected)
  expect_identical(Biobase::annotation(actual), Biobase::annotation(expected))
  expect_identical(Biobase::pData(actual), Biobase::pData(expected))
  invisible(expected)
}

local_oligo <- function(frame = parent.frame()) {
  require_packages("oligo")
  local_library(frame)
}

test_that("an expression array has the values of its probe table", {
  local_oligo()
  parts <- make_pd_tables()
  controls <- parts$pmfeature$fsetid <= 3
  tables <- list(
    pmfeature = parts$pmfeature[!controls, ], bgfeature = parts$pmfeature[controls, ],
    featureSet = parts$featureSet[1:2]
  )
  sequences <- list(pmSequence = parts$sequences[!controls, ], bgSequence = parts$sequences[controls, ])
  chips <- read_feature_set("pd.test.expression", "AffyExpressionPDInfo", tables, sequences)
  expect_s4_class(chips, "ExpressionFeatureSet")
  expect_equal_to_oligo_rma(chips)
  expect_identical(exprs(psaa(chips)), exprs(psaa(simulated$batch, probes = simulated$probes)))
  expect_identical(get_p_values(psaaCalls(chips)), get_p_values(psaaCalls(simulated$batch, probes = simulated$probes)))

  background <- suppressMessages(psaaBackground(chips, "psaa"))
  expect_identical(as.matrix(background, "pm"), oligo::pm(chips))
  expected <- as.matrix(psaaBackground(simulated$batch, "psaa", probes = simulated$probes))
  expect_identical(as.matrix(background), expected[rownames(oligo::pm(chips)), ])

  is_control <- background@probes$probeset %in% simulated$absent
  expected <- exprs(psaa(chips, "nm", controls = unique(background@probes$probeset[is_control])))
  expect_identical(exprs(psaa(chips, "nm", controls = is_control)), expected)

  corrected <- suppressMessages(bg.correct.psaa(chips))
  expect_s4_class(corrected, "ExpressionFeatureSet")
  expect_lt(median(oligo::pm(corrected)), median(oligo::pm(chips)))
  expect_identical(exprs(psaa(chips, probes = simulated$probes, cdf = FALSE)), exprs(psaa(chips)))
  expect_error(psaa(chips, target = "core"), "must be probeset")
  expect_error(psaa(chips, cdfname = "HGU133A_Hs_ENTREZG"), "does not apply to a FeatureSet")
  expect_error(psaa(chips[1:1001, ]), class = "psaa_wrong_chip")
})

test_that("gene and exon arrays are summarized at each target, and train on their antigenomic probes", {
  local_oligo()
  parts <- make_pd_tables()
  tables <- parts[c("pmfeature", "featureSet", "core_mps", "type_dict")]
  tables$featureSet$man_fsetid <- NULL
  genes <- read_feature_set("pd.test.gene", "AffyGenePDInfo", tables)
  expect_equal_to_oligo_rma(genes)
  expect_equal_to_oligo_rma(genes, target = "probeset")
  background <- suppressMessages(psaaBackground(genes, "nm", mismatches = "none", trust_annotation = TRUE))
  expect_identical(as.matrix(background, "pm"), oligo::pm(genes))
  expect_identical(unique(summary(background)$training), "controls")
  expect_error(psaa(genes, target = "full"), "core or probeset")

  tables$full_mps <- rbind(parts$core_mps, data.frame(meta_fsetid = 7L, fsetid = 1:5))
  exons <- read_feature_set("pd.test.exon", "AffyExonPDInfo", tables)
  expect_equal_to_oligo_rma(exons, target = "full")

  tables$featureSet <- parts$featureSet
  tables$core_mps$transcript_cluster_id <- paste0("TC", tables$core_mps$meta_fsetid)
  transcripts <- read_feature_set("pd.test.hta", "AffyHTAPDInfo", tables)
  expect_equal_to_oligo_rma(transcripts)
  expect_equal_to_oligo_rma(transcripts, target = "probeset")
})

test_that("a generic array has the sets of its mps tables", {
  local_oligo()
  parts <- make_pd_tables()
  tables <- list(
    pmfeature = parts$pmfeature[-2], mps1pm = parts$pmfeature[1:2], featureSet1 = parts$featureSet[1:2]
  )
  chips <- read_feature_set("pd.test.generic", "GenericPDInfo", tables)
  expect_equal_to_oligo_rma(chips)
})

test_that("a tiling array has a row for each probe", {
  local_oligo()
  chips <- read_feature_set("pd.test.tiling", "AffyTilingPDInfo", list(pmfeature = make_pd_tables()$pmfeature[-2]))
  expect_s4_class(chips, "TilingFeatureSet")
  background <- psaaBackground(chips, "nm")
  expect_identical(as.matrix(background, "pm"), oligo::pm(chips))
  expected <- as.matrix(psaaBackground(simulated$batch, "nm", probes = simulated$probes))
  expect_identical(as.matrix(background), expected[rownames(oligo::pm(chips)), ])
  expect_s4_class(bg.correct.psaa(chips), "TilingFeatureSet")
})

test_that("a SNP array and a missing pd package are named in the error", {
  require_packages("oligo")
  make_feature_set <- function(class, annotation) {
    methods::new(methods::getClass(class, where = asNamespace("oligoClasses")),
      exprs = exprs(simulated$batch), annotation = annotation
    )
  }
  expect_error(psaa(make_feature_set("SnpFeatureSet", "pd.mapping50k.xba240")), "SNP array.*pd.mapping50k.xba240")
  expect_error(psaa(make_feature_set("GeneFeatureSet", "pd.absent")), "pd.absent was not found.*psaaFetch")
})

pd_packages <- c(
  pd.hg.u95av2 = "brain-u95av2", pd.clariom.s.human = "clariom-s", pd.testgene.1.0.st = "clariom-s",
  pd.testhta.2.0 = "clariom-s", pd.testgeneric = "clariom-s"
)

for (name in names(pd_packages)) {
  test_that(paste("the model rma equals oligo::rma by every route to", name), {
    local_oligo()
    files <- find_shared_files(file.path("data", pd_packages[[name]], "*.CEL.gz"))[1:2]
    tarball <- find_shared_files(paste0("data/packages/", name, "_*"))
    from_tarball <- suppressMessages(justPSAA(files, "rma", probes = tarball))
    install_source(tarball)
    withr::defer(suppressWarnings(unloadNamespace(name)))
    chips <- run_silently(oligo::read.celfiles(files, pkgname = name, verbose = FALSE))
    expected <- suppressMessages(expect_equal_to_oligo_rma(chips))
    expect_equal_values(from_tarball, expected)
    # The type in the CEL header selects the two packages that are named after it.
    from_library <- suppressMessages(justPSAA(files, "rma", cdfname = if (startsWith(name, "pd.test")) name))
    expect_equal_values(from_library, expected)
    expect_identical(Biobase::annotation(from_library), name)
    expect_equal_values(
      suppressMessages(justPSAA(files, "nm", cdfname = name)), suppressMessages(psaa(chips, "nm")), 1e-4
    )
  })
}

test_that("an AffyBatch uses its cdf package although a pd package has precedence for files", {
  local_oligo()
  parts <- make_pd_tables()
  install_data("simulatedcdf", make_cdf_environment(simulated$probes[1:1100, ], simulated$batch@ncol))
  local_library()
  install_pd(
    "pd.simulated", "AffyExpressionPDInfo", parts$shape, parts[c("pmfeature", "featureSet")],
    list(pmSequence = parts$sequences)
  )
  expect_identical(nrow(exprs(justPSAA(simulated$files, "nm"))), nrow(parts$featureSet))
  expect_identical(nrow(suppressMessages(psaaBackground(simulated$batch, "nm", probes = simulated$probes))), 1100L)
})
