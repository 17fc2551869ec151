# Writes the first simulated chip as a text CEL file, after applying `edit` to its lines.
write_text_cel <- function(edit = identity, name = "chip.CEL", open = file, eol = "\n", frame = parent.frame()) {
  columns <- simulated$batch@ncol
  values <- exprs(simulated$batch)[, 1]
  cell <- seq_along(values) - 1L
  lines <- c(
    "[CEL]", "Version=3", "", "[HEADER]", paste0("Cols=", columns), paste0("Rows=", simulated$batch@nrow),
    "DatHeader=[0..65535]  chip:CLS=1 RWS=1 \024 \024 Handwritten.1sq \024 \024 6", "",
    "[INTENSITY]", paste0("NumberCells=", length(values)), "CellHeader=X\tY\tMEAN\tSTDV\tNPIXELS",
    sprintf("%3d\t%3d\t%.1f\t1.0\t 25", cell %% columns, cell %/% columns, values), ""
  )
  path <- file.path(withr::local_tempdir(.local_envir = frame), name)
  connection <- open(path, "wb")
  on.exit(close(connection))
  writeLines(edit(lines), connection, sep = eol)
  path
}

fit_file <- function(path, ...) psaaBackground(path, "nm", probes = simulated$probes, ...)
get_background_values <- function(path) c(as.matrix(fit_file(path)))

test_that("a CEL file is read regardless of its name, compression and line endings", {
  expected <- get_background_values(write_text_cel())
  expect_equal(expected, get_background_values(simulated$files[[1]]), tolerance = 1e-3)
  expect_identical(get_background_values(dirname(write_text_cel(name = "chip.cel", eol = "\r\n"))), expected)
  expect_identical(get_background_values(dirname(write_text_cel(name = "chip.CEL.gz", open = gzfile))), expected)
  expect_identical(get_background_values(write_text_cel(name = "compressed.CEL", open = gzfile)), expected)
})

test_that("a chip without a type needs a probe table", {
  path <- write_text_cel(function(lines) lines[!startsWith(lines, "DatHeader")])
  expect_identical(get_background_values(path), get_background_values(write_text_cel()))
  expect_error(psaaBackground(path), "do not state their type.*probes", class = "psaa_no_annotation")
})

test_that("a malformed, missing or repeated line is an error with its line number", {
  corruptions <- list(
    function(lines) replace(lines, 500, "12\t3"), function(lines) lines[-500],
    function(lines) replace(lines, 500, lines[[499]])
  )
  for (corrupt in corruptions) {
    expect_error(fit_file(write_text_cel(corrupt)), "chip.CEL.*line [0-9]+", class = "psaa_bad_input")
  }
})

test_that("masked cells are counted", {
  masks <- c("[MASKS]", "NumberCells=3", "CellHeader=X\tY", with(simulated$probes[1:3, ], paste0(x, "\t", y)))
  expect_identical(summary(fit_file(write_text_cel(function(lines) c(lines, masks))))$masked, 3L)
})

test_that("an oversized header is an error before any allocation", {
  path <- write_text_cel(function(lines) sub("^(Cols|Rows)=.*", "\\1=2000000", lines))
  expect_error(fit_file(path), "chip.CEL.*2000000", class = "psaa_bad_input")
})

test_that("EXP, DAT and CHP files are identified in the error", {
  others <- list(
    EXP = charToRaw("Affymetrix GeneChip Experiment Information\r\nVersion\t1\r\n"),
    DAT = c(as.raw(0xFC), raw(600)), CHP = c(writeBin(c(65L, 1L), raw(), endian = "little"), raw(600))
  )
  for (kind in names(others)) {
    path <- withr::local_tempfile(fileext = ".CEL")
    writeBin(others[[kind]], path)
    expect_error(fit_file(c(simulated$files[[1]], path)), paste0(basename(path), ".*", kind), class = "psaa_bad_input")
  }
})

test_that("real text, binary and Command Console files have the values that affy reads", {
  annotation <- c(
    `brain-u95av2` = "HG-U95Av2_probe_tab.gz", `binary-u95av2` = "HG-U95Av2_probe_tab.gz",
    `clariom-s` = "Clariom_S_Human_probes.tsv.gz"
  )
  for (directory in names(annotation)) {
    file <- find_shared_files(file.path("data", directory, "*.CEL*"))[[1]]
    table <- find_shared_files(file.path("data/annotation", annotation[[directory]]))
    run <- function(chips) suppressMessages(exprs(psaa(chips, "none", probes = table, cdf = FALSE)))
    expect_equal(run(file), run(affy::ReadAffy(filenames = file)), tolerance = 1e-7)
  }
})

test_that("a published file with a malformed line is an error", {
  table <- find_shared_files("data/annotation/HG-U95Av2_probe_tab.gz")
  expect_error(
    justPSAA(find_shared_files("data/damaged"), "none", probes = table), "GSM317653.*255404", class = "psaa_bad_input"
  )
})

test_that("rm.mask, rm.outliers and rm.extra remove the cells that the file lists", {
  list_cells <- function(section, rows) {
    c(
      section, paste0("NumberCells=", length(rows)), "CellHeader=X\tY",
      with(simulated$probes[rows, ], paste0(x, "\t", y)), ""
    )
  }
  path <- write_text_cel(function(lines) c(lines, list_cells("[MASKS]", 1:5), list_cells("[OUTLIERS]", 12:16)))
  get_values <- function(...) exprs(justPSAA(path, "rma", simulated$probes, normalize = FALSE, ...))[, 1]
  sets <- simulated$probes$probeset[c(1, 12)]
  get_changes <- function(...) unname(abs(get_values(...)[sets] - get_values()[sets]) > 0.01)
  expect_identical(get_changes(rm.mask = TRUE), c(TRUE, FALSE))
  expect_identical(get_changes(rm.outliers = TRUE), c(FALSE, TRUE))
  expect_identical(get_changes(rm.extra = TRUE), c(TRUE, TRUE))
  expect_error(psaa(simulated$batch, probes = simulated$probes, rm.mask = TRUE), "pass them to ReadAffy")
})
