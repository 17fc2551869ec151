test_that("a reference processes single chips with its stored options", {
  file <- withr::local_tempfile()
  reference <- psaaReference(simulated$batch, "psaa", probes = simulated$probes, tb = 0.5, file = file)
  expect_output(print(reference), "frozen from 4 chips, model psaa")
  batch_values <- exprs(psaa(simulated$batch, "psaa", probes = simulated$probes, tb = 0.5))
  single_values <- exprs(psaa(simulated$batch[, 2], probes = simulated$probes, reference = reference))
  expect_equal(single_values, batch_values[, 2, drop = FALSE], tolerance = 1e-9)
  expect_identical(exprs(justPSAA(simulated$files[2], probes = simulated$probes, reference = file)), single_values)

  expect_error(psaa(simulated$batch, "nm", probes = simulated$probes, reference = file), "made with model psaa")
  expect_error(psaa(simulated$batch, probes = simulated$probes[-1, ], reference = file), "other probe sets")
  expect_error(psaa(simulated$batch, probes = simulated$probes, reference = write_truncated_copy(file)), "short.CEL is")
})
