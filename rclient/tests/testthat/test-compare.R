# Runs the installed script, and returns its output and exit status.
run_compare_script <- function(...) {
  output <- suppressWarnings(run_rscript(system.file("scripts", "compare.R", package = "psaa"), ...))
  list(output = output, status = c(attr(output, "status"), 0L)[[1]])
}

get_simulated_path <- function(name = "") file.path(dirname(simulated$files[[1]]), name)

test_that("the comparison scores and times every method on simulated chips", {
  prefix <- withr::local_tempfile()
  absent <- paste0("^(", paste(simulated$absent, collapse = "|"), ")$")
  arguments <- c(
    get_simulated_path(), "--probes", get_simulated_path("probes.tsv"),
    "--concentrations", get_simulated_path("concentrations.tsv"), paste0("--absent=", absent), "--output", prefix
  )
  run <- run_compare_script(arguments)
  expect_identical(run$status, 0L)
  expect_match(run$output, "gcrma is omitted, since the package .* is not installed", all = FALSE)
  scores <- utils::read.delim(paste0(prefix, ".tsv"))
  models <- c("combined", "psaa", "nm", "neighbor")
  expect_identical(split(scores$method, scores$task), list(
    background = c(models, "mas5", "rma", "mm"), detection = c(models, "mas5"),
    expression = c(models, "none", "rma", "mas5")
  ))
  expect_true(all(scores$seconds >= 0))
  by_task <- split(scores, scores$task)
  expect_false(anyNA(c(by_task$background$d, by_task$expression$auc, by_task$detection$absent_sets)))
  background <- psaaBackground(simulated$batch, probes = simulated$probes)
  expected <- scoreBackground(background, simulated$concentrations, absent = absent)
  expect_equal(scores$d[scores$task == "background" & scores$method == "combined"], expected$d)
  rma <- scoreExpression(psaa(simulated$batch, "rma", probes = simulated$probes), simulated$concentrations)
  expect_equal(scores$slope[scores$task == "expression" & scores$method == "rma"], rma$slope, tolerance = 1e-6)
  expect_identical(readBin(paste0(prefix, ".pdf"), "raw", 4), charToRaw("%PDF"))

  repeated <- run_compare_script(arguments)
  expect_identical(repeated$status, 2L)
  expect_identical(utils::read.delim(paste0(prefix, ".tsv")), scores)
})

test_that("on PM-only chips without concentrations, the comparison runs the applicable methods", {
  directory <- withr::local_tempdir()
  chips <- psaaSimulate(directory, chips = 2, pm_only = TRUE)
  run <- run_compare_script(directory, "--probes", file.path(directory, "probes.tsv"), "--absent", chips$absent[[1]],
    "--skip", "psaa|combined", "--output", file.path(directory, "out")
  )
  expect_identical(run$status, 0L)
  expect_match(run$output, "need MMs", all = FALSE)
  scores <- utils::read.delim(file.path(directory, "out.tsv"))
  expect_identical(split(scores$method, scores$task), list(
    background = c("nm", "mas5", "rma"), detection = "nm", expression = c("nm", "none", "rma")
  ))
  expect_true(all(scores$d[scores$task == "background"] > 0))
  expect_null(scores$auc)
})

test_that("the comparison names an invalid argument or a corrupt chip, and writes nothing", {
  invalid <- run_compare_script(get_simulated_path(), "--probe")
  expect_identical(invalid$status, 2L)
  expect_match(invalid$output[[1]], "--probe is unexpected")
  directory <- dirname(write_truncated_copy(simulated$files[[1]]))
  corrupt <- run_compare_script(
    directory, "--probes", get_simulated_path("probes.tsv"), "--output", file.path(directory, "out")
  )
  expect_identical(corrupt$status, 1L)
  expect_match(corrupt$output, "short.CEL", all = FALSE)
  expect_identical(dir(directory), "short.CEL")
})

test_that("with a group column, the comparison scores a study without spike-ins", {
  directory <- withr::local_tempdir()
  chips <- psaaSimulate(directory, chips = 8)
  groups <- rep(c("a", "b"), 4)
  sheet <- file.path(directory, "groups.csv")
  utils::write.csv(data.frame(file = basename(chips$files), dose = groups), sheet, row.names = FALSE)
  arguments <- c(
    directory, "--probes", file.path(directory, "probes.tsv"), "--samples", sheet, "--skip", "psaa|nm|neighbor|mas5|mm",
    "--output", file.path(directory, "out")
  )
  unknown <- run_compare_script(arguments, "--group", "sex")
  expect_identical(unknown$status, 1L)
  expect_match(unknown$output, "no column sex; it has .*dose", all = FALSE)

  expect_identical(run_compare_script(arguments, "--group", "dose")$status, 0L)
  scores <- utils::read.delim(file.path(directory, "out.tsv"))
  expression <- scores[scores$task == "expression", ]
  expect_identical(expression$method, c("combined", "none", "rma"))
  expect_false(anyNA(expression$half_match))
  expect_true(all(expression$half_fc_r > 0.8))
  values <- Biobase::exprs(justPSAA(chips$files, probes = chips$probes))
  variances <- c(apply(values[, groups == "a"], 1, stats::var), apply(values[, groups == "b"], 1, stats::var))
  expect_equal(expression$rep_sd[[1]], sqrt(mean(variances)), tolerance = 1e-6)
  changes <- scores[scores$task == "fold_change", ]
  expect_identical(changes$level, c("low", "middle", "high"))
  expect_gt(changes$fc_r[[3]], 0.95)
})
