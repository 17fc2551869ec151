run_analysis <- function(kind, ..., chips = simulated$batch) psaaAnalyse(chips, kind, probes = simulated$probes, ...)
first_pm <- exprs(simulated$batch)[with(simulated$probes, y * simulated$batch@ncol + x + 1L), 1]

test_that("the linear models are lm's, on either scale", {
  linear <- run_analysis("linear", chips = simulated$batch[, 1])$linear
  folds <- foldProbes(simulated$probes)
  predictors <- list(
    gc = nchar(gsub("[AT]", "", folds$sequence)), dG = replace(folds$dG, !is.finite(folds$dG), NA),
    longest_free = folds$longest_free
  )
  rows <- which(linear$probe_type == "PM")
  expect_length(rows, 6)
  for (row in rows) {
    intensity <- if (linear$scale[[row]] == "log") log(first_pm) else first_pm
    fit <- summary(lm(intensity ~ predictors[[linear$predictor[[row]]]]))
    expected <- c(coef(fit)[, 1], fit$r.squared, coef(fit)[2, 4])
    expect_equal(unname(unlist(linear[row, c("intercept", "slope", "r2", "p_value")])), unname(expected),
      tolerance = 1e-4
    )
  }
  expect_identical(unique(run_analysis("linear", scale = "log")$linear$scale), "log")
})

test_that("the search returns the maximum of its grid, which tune = TRUE uses", {
  chip <- simulated$batch[, 1]
  search <- run_analysis("search", chips = chip)
  best <- search$search_best
  expect_equal(best$r2, max(search$search$r2))
  fit <- function(...) psaaBackground(chip, "psaa", probes = simulated$probes, ...)
  expect_equal(summary(fit())$r2_pm, best$r2_psaa)
  expect_equal(as.matrix(fit(tune = TRUE)), as.matrix(fit(tb = best$tb, cutoff = best$cutoff)))
})

test_that("control folds depend on seed and do not change .Random.seed", {
  withr::local_seed(1)
  before <- .Random.seed
  run_shuffle <- function(seed) run_analysis("shuffle", seed = seed, chips = simulated$batch[, 1])$shuffle_gain
  first <- run_shuffle(5)
  expect_identical(run_shuffle(5), first)
  expect_identical(run_shuffle(6)$r2 == first$r2, first$folds == "true")
  expect_identical(.Random.seed, before)
})

test_that("the gain is tested as wilcox.test does", {
  gain <- run_analysis("gain")
  pm <- gain$gain[gain$gain$probe_type == "PM", ]
  expect_equal(pm$r2_nm, summary(psaaBackground(simulated$batch, "nm", probes = simulated$probes))$r2_pm)
  expected <- wilcox.test(pm$r2_psaa, pm$r2_nm, paired = TRUE, alternative = "greater")
  expect_equal(gain$gain_summary$p_value[[1]], expected$p.value)
})

test_that("a profile has the chip's PMs and each method's background", {
  set <- simulated$absent[[1]]
  rows <- simulated$probes$probeset == set
  chip <- simulated$batch[, 1]
  expect_message(analysis <- run_analysis("profile", sets = set, chips = chip), "gcrma is skipped")
  series <- split(analysis$profile$intensity, analysis$profile$series)
  expect_equal(series$PM, unname(first_pm[rows]))
  expect_equal(series$psaa, unname(as.matrix(psaaBackground(chip, "psaa", probes = simulated$probes))[rows, ]))
  cells <- as.character(simulated$cdf[[set]][, "pm"])
  expect_equal(series$mas5, unname(peerBackgrounds(chip, "mas5", simulated$cdf)$mas5[cells, ]))
  expect_identical(suppressMessages(run_analysis("profile", sets = set, chips = simulated$files[1])), analysis)
  expect_false("mas5" %in% run_analysis("profile", sets = set, peers = FALSE)$profile$series)
})

test_that("deviations equal scoreBackground's, for the models and for MAS5", {
  deviation <- suppressMessages(
    run_analysis("deviation", absent = simulated$absent, concentrations = simulated$concentrations)
  )
  d <- with(deviation$deviation_summary, stats::setNames(d, method))
  get_deviation <- function(...) {
    scoreBackground(..., concentrations = simulated$concentrations, absent = simulated$absent)$d
  }
  expect_equal(d[["combined"]], get_deviation(psaaBackground(simulated$batch, probes = simulated$probes)))
  local_cdf(simulated$batch, simulated$cdf)
  mas5 <- peerBackgrounds(simulated$batch, "mas5")$mas5
  expect_equal(
    d[["mas5"]], get_deviation(mas5, pm = affy::pm(simulated$batch), probesets = affy::probeNames(simulated$batch))
  )
  expect_equal(mean(deviation$deviation$d[deviation$deviation$method == "mas5"]), d[["mas5"]], tolerance = 0.01)

  shape <- c(simulated$batch@ncol, simulated$batch@nrow)
  expect_message(run_analysis("deviation", chips = exprs(simulated$batch), shape = shape, absent = simulated$absent),
    "MAS5 and gcrma are skipped"
  )
})

test_that("a skipped chip is listed, and the comparison methods skip it too", {
  files <- c(write_truncated_copy(simulated$files[[1]]), simulated$files[2])
  run <- function(files) {
    suppressMessages(run_analysis("deviation", chips = files, absent = simulated$absent, skip_bad = TRUE))
  }
  expect_warning(analysis <- run(files), class = "psaa_skipped")
  expect_identical(analysis$deviation, run(files[2])$deviation)
  expect_output(print(analysis), "short.CEL")
})

test_that("long tables print one chip at a time, in wide format", {
  affinity <- run_analysis("affinity")
  output <- utils::capture.output(print(affinity, chip = 2, rows = 3))
  expect_match(output, paste("for", basename(simulated$files[[2]])), fixed = TRUE, all = FALSE)
  expect_match(output, "position +A +C +G +T$", all = FALSE)
  expect_match(output, "and 97 more rows", all = FALSE)
  expect_error(print(affinity, chip = 5), "from 1 to 4") |> expect_output()
})

test_that("an invalid argument is named in the error", {
  expect_error(run_analysis("other"), "one of linear, search")
  expect_error(run_analysis("gain", scale = "log"), "scale applies to linear")
  expect_error(run_analysis("gain", model = "psaa"), "model does not apply")
  expect_error(run_analysis("linear", scale = "ln"), "raw or log")
  expect_error(run_analysis("shuffle", seed = -1), "seed")
  expect_error(run_analysis("profile"), "names of the probe sets")
  expect_error(run_analysis("profile", sets = "no_at"), "no_at")
  expect_error(run_analysis("profile", sets = simulated$absent[[1]], peers = "no"), "TRUE or FALSE")
})

test_that("on HG-U133A, the best point is near the paper's and control folds have no gain", {
  chip <- find_shared_files("data/latin-square-u133a/*.CEL.gz")
  table <- find_shared_files("data/annotation/HG-U133A_entrez_probes.tsv.gz")
  best <- psaaAnalyse(chip, "search", probes = table, cdf = FALSE)$search_best
  expect_lt(abs(best$tb - 0.35), 0.11)
  expect_lt(abs(best$cutoff + 3.6), 0.5)
  gain <- psaaAnalyse(chip, "shuffle", probes = table, cdf = FALSE)$shuffle_gain
  expect_identical(gain$gain > 0, gain$folds == "true")
  printed <- run_cli_table("analyse", "shuffle", "--table", "shuffle_gain", "--probes", table, chip)
  expect_equal(gain$r2, printed$r2, tolerance = 1e-5)
})
