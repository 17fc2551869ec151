test_that("peerBackgrounds accepts a cdf environment and restores affy's options", {
  before <- options()
  backgrounds <- peerBackgrounds(simulated$batch, c("mas5", "mm"), simulated$cdf)
  expect_identical(options("BioC"), before["BioC"])
  local_cdf(simulated$batch, simulated$cdf)
  expect_named(backgrounds, c("mas5", "mm"))
  for (background in backgrounds) {
    expect_identical(dimnames(background), dimnames(affy::pm(simulated$batch)))
  }
  expect_identical(unname(backgrounds$mm), unname(affy::mm(simulated$batch)))
})

test_that("a missing requirement is named in the error", {
  expect_error(peerBackgrounds(simulated$batch), "cdf package", class = "psaa_no_annotation")
  expect_error(peerBackgrounds(simulated$batch, "gcrma_internal", simulated$cdf), "is not installed")
  expect_error(
    peerBackgrounds(simulated$batch, "mm", make_cdf_environment(simulated$probes, simulated$batch@ncol, FALSE)),
    "no MMs"
  )
  expect_error(peerBackgrounds(simulated$files), "AffyBatch")
  expect_error(peerBackgrounds(simulated$batch, "plier"), "among mas5")
})
