test_that("detection is scored correctly on a small example", {
  p <- rbind(spike_at = c(0.5, 0.01, 0.3), `AFFX-MurIL2_at` = c(0.01, 0.6, 0.7), gene_at = 0)
  colnames(p) <- c("a", "b", "c")
  concentrations <- data.frame(spike_at = c(2, 1, 0), row.names = c("c", "b", "a"))
  scores <- scoreDetection(p, concentrations)
  expect_equal(unlist(scores), c(low_detected = 1, low_spikes = 2, absent_detected = 1, absent_sets = 4))
  expect_equal(scoreDetection(p, concentrations, alpha = 0.4)$low_detected, 2)
  expect_equal(scoreDetection(p, absent = c("gene_at", "spike_at"))$absent_detected, 4)
  expect_equal(scoreDetection(p, absent = "^gene")$absent_detected, 3)
  expect_error(scoreDetection(unname(p)), "probe sets as rownames")
})

test_that("controls are scored by their order", {
  values <- cbind(chip = c(exon1 = 5, exon2 = 2, intron1 = 3, intron2 = 1))
  expect_equal(scoreControls(values, c("exon1", "exon2"), c("intron1", "intron2"))$auc, 0.75)
  expect_equal(scoreControls(values, "exon2", "intron1")$auc, 0)
})

test_that("result objects and their matrices have the same scores", {
  background <- psaaBackground(simulated$batch, probes = simulated$probes)
  expected <- scoreBackground(
    as.matrix(background), simulated$concentrations, as.matrix(background, "pm"), simulated$probes$probeset
  )
  expect_identical(scoreBackground(background, simulated$concentrations), expected)
  expect_gt(expected$d, 0)
  expect_error(scoreBackground(as.matrix(background)), "requires pm")

  eset <- psaa(simulated$batch, probes = simulated$probes)
  expect_gt(scoreExpression(eset, simulated$concentrations)$slope, 0.3)
  expect_equal(scoreExpression(eset, simulated$concentrations, pairs = t(colnames(eset)[1:2]))$pairs, 1)
})

test_that("spike columns are matched in any case, and an unmatched one is named in a warning", {
  eset <- psaa(simulated$batch, "none", probes = simulated$probes)
  expected <- scoreExpression(eset, simulated$concentrations)
  concentrations <- stats::setNames(simulated$concentrations, toupper(names(simulated$concentrations)))
  concentrations$unknown_at <- 1
  expect_warning(actual <- scoreExpression(eset, concentrations), "unknown_at", class = "psaa_warning")
  expect_identical(actual, expected)
})
