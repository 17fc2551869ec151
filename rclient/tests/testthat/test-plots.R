# Returns the strings and raster images that `code` draws, and expects no warning and no change of par().
record_plot <- function(code) {
  withr::local_pdf(NULL)
  grDevices::dev.control("enable")
  settings <- c("mfrow", "mar", "oma", "cex", "mgp", "las", "bty", "xpd")
  before <- par(settings)
  expect_silent(code)
  expect_identical(par(settings), before)
  arguments <- unlist(lapply(grDevices::recordPlot()[[1]], function(step) as.list(step[[2]])[-1]), recursive = FALSE)
  images <- Filter(grDevices::is.raster, arguments)
  list(text = unlist(Filter(is.character, Filter(Negate(grDevices::is.raster), arguments))), images = images)
}

expect_drawn <- function(code, ...) {
  text <- record_plot(code)$text
  for (expected in c(...)) expect_match(text, expected, fixed = TRUE, all = FALSE)
}

test_that("each analysis has a plot with a title and units, for one chip and for several", {
  expected <- list(
    linear = c("Linear models of raw", "Linear models of log"), search = c("Best: tb", "(kcal/mol)"),
    shuffle = c("psaa, shuffled folds", "(kcal/mol)"), gain = c("Gain in fit from folding", "PM, p = "),
    affinity = c("Affinities of psaa, on MMs", "(ln intensity)"), stacking = c("Dinucleotide", "(kcal/mol)", "GC"),
    identity = c("96.0%", "(cells)"), profile = c("Probe set spike02_at", "(scanner units)", "neighbor"),
    deviation = c("Error of the background", "combined")
  )
  expect_named(expected, names(psaa:::analysis_layouts))
  arguments <- list(
    profile = list(sets = c("spike01_at", "spike02_at"), peers = FALSE),
    deviation = list(absent = simulated$absent, peers = FALSE)
  )
  for (files in list(simulated$files[1], simulated$files[1:2])) {
    for (kind in names(expected)) {
      analysis <- do.call(psaaAnalyse, c(list(files, kind, probes = simulated$probes), arguments[[kind]]))
      expect_drawn(plot(analysis, chip = length(files)), expected[[kind]])
      expect_output(print(analysis), psaa:::analysis_layouts[[kind]]$heading, fixed = TRUE)
    }
  }
})

test_that("a profile draws the selected series", {
  profile <- psaaAnalyse(simulated$files[1], "profile", probes = simulated$probes, sets = "spike01_at", peers = FALSE)
  expect_setequal(
    intersect(record_plot(plot(profile, series = c("MM", "nm")))$text, profile$profile$series), c("MM", "nm")
  )
  expect_drawn(plot(profile, series = "PM"), "PM")
  expect_error(plot(profile, series = "gcrma"), "among PM, MM")
})

test_that("a background has the plots that its model and its chips allow", {
  fit <- function(chips, model) psaaBackground(chips, model, probes = simulated$probes)
  for (model in c("combined", "psaa", "nm")) {
    expect_drawn(plot(fit(simulated$batch[, 1:2], model), chip = 2),
      "Background:", "Residuals:", "Observed against fitted", "Affinity by position", basename(simulated$files[[2]])
    )
  }
  from_file <- fit(simulated$files[1], "neighbor")
  expect_drawn(plot(from_file), "Background (scanner units)")
  expect_error(plot(from_file, "affinity"), "no affinities")
  expect_error(plot(from_file, "residuals"), "no intensities")
  expect_error(plot(from_file, "other"), "among background")
  expect_error(plot(from_file, chip = "other"), "from 1 to 1")
})

test_that("a bright corner is drawn in that corner, on the right chip after a skipped one", {
  shape <- c(simulated$batch@ncol, simulated$batch@nrow)
  intensities <- exprs(simulated$batch)[, 1:3]
  intensities[, 1] <- 100
  corner <- with(simulated$probes, (y * shape[[1]] + x + 1)[x >= shape[[1]] - 12 & y < 12])
  intensities[corner, 2] <- 50000
  background <- suppressWarnings(
    psaaBackground(intensities, "nm", probes = simulated$probes, shape = shape, skip_bad = TRUE)
  )
  map <- as.matrix(record_plot(plot(background, "residuals"))$images[[1]])
  maximum_color <- grDevices::hcl.colors(100, "Blue-Red 3")[[100]]
  expect_identical(unique(c(map[1:2, ncol(map) - 1:2])), maximum_color)
  expect_lt(mean(map == maximum_color, na.rm = TRUE), 0.05)
})

test_that("a single plot uses the caller's layout", {
  background <- psaaBackground(simulated$batch[, 1], "nm", probes = simulated$probes)
  withr::local_pdf(NULL)
  par(mfrow = c(1, 3))
  plot(background, "fitted")
  plotFold("CGATCCGTGAAGACGGATCATCAGC")
  expect_identical(par("mfg"), c(1L, 2L, 1L, 3L))
})

test_that("a long name is shortened to fit its panel", {
  withr::local_pdf(NULL, width = 3, height = 3)
  plot.new()
  fitted <- psaa:::fit_text(paste0("first", strrep("x", 200), "last"), 1, 1)
  expect_match(fitted$text, "^firstx+\\.\\.\\.x+last$")
  expect_lt(strwidth(fitted$text, "inches", cex = fitted$cex), 3)
  expect_identical(psaa:::fit_text("short", 1, 1), list(text = "short", cex = 1))
})

test_that("a fold has bonds and backbone segments of unit length", {
  withr::local_seed(1)
  sequences <- vapply(
    sample(10:60, 200, TRUE), function(n) paste(sample(names(psaa:::base_colors), n, TRUE), collapse = ""), ""
  )
  lengths <- unlist(lapply(foldProbes(sequences)$structure, function(structure) {
    partner <- psaa:::parse_dot_bracket(structure)
    bases <- psaa:::compute_fold_layout(partner)[seq_along(partner) + 1]
    Mod(c(diff(bases), bases[partner > 0] - bases[partner]))
  }))
  expect_equal(range(lengths), c(1, 1))

  hairpin <- "GGGGCCAAAAGGCCCCTTATTATAT"
  title <- sprintf("dG = %.2f kcal/mol", foldProbes(hairpin, temperature = 37)$dG)
  expect_drawn(plotFold(c(hairpin, "AAAAAAAA"), temperature = 37), title, "stretch: 9", "No bases can pair")
  expect_error(plotFold(sequences), "1 to 16")
  expect_error(plotFold(foldProbes(hairpin), temperature = 37), "folded already")
})
