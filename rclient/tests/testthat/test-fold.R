test_that("folds equal the reference folds", {
  reference <- utils::read.delim(find_shared_files("reference/folds_u95av2_pm.tsv.gz"), nrows = 5000)
  folds <- foldProbes(reference$sequence)
  expect_named(folds, c("sequence", "dG", "structure", "longest_free"))
  expect_equal(folds$dG, reference$dG)
  expect_identical(folds$structure, reference$structure)
})

test_that("conditions apply, and sequences may be strings, factors or a data frame", {
  hairpin <- "GGGGCCAAAAGGCCCCTTATTATAT"
  standard <- foldProbes(hairpin)
  expect_identical(standard$structure, "((((((....)))))).........")
  expect_identical(standard$longest_free, 9L)
  expect_lt(foldProbes(hairpin, temperature = 37.5)$dG, standard$dG)
  expect_gt(foldProbes(hairpin, sodium = 0.05)$dG, standard$dG)
  expect_identical(foldProbes(factor(hairpin)), standard)
  expect_identical(foldProbes(data.frame(sequence = I(hairpin))), standard)
  expect_identical(rownames(foldProbes(c(a = hairpin, b = "ACGT", a = hairpin))), c("a", "b", "a.1"))
  expect_identical(foldProbes(character()), standard[0, ])
})

test_that("Biostrings' sequences fold as strings do", {
  require_packages("Biostrings")
  hairpin <- c(probe = "GGGGCCAAAAGGCCCCTTATTATAT")
  expect_identical(foldProbes(Biostrings::DNAStringSet(hairpin)), foldProbes(hairpin))
  expect_identical(foldProbes(Biostrings::DNAString(hairpin)), foldProbes(unname(hairpin)))
})

test_that("invalid sequences and options are named in the error", {
  expect_error(foldProbes(c("ACGT", "ACXT")), "sequence 2.*ACXT", class = "psaa_bad_input")
  expect_error(foldProbes(c("ACGT", NA)), "sequence 2")
  expect_error(foldProbes(1:3), "must be strings")
  expect_error(foldProbes("ACGT", temperature = NA), "temperature")
  expect_error(foldProbes("ACGT", temperature = "warm"), "temperature cannot be \"warm\"")
  expect_error(foldProbes("ACGT", sodium = c(1, 2)), "sodium cannot be")
  expect_error(foldProbes("ACGT", natrium = 1), "no option \"natrium\"", class = "psaa_bad_request")
})

test_that("options that do not affect folding are errors", {
  for (option in list(list(model = "nm"), list(tb = 0.5), list(skip_bad = TRUE), list(cdfname = "HG-U133A"))) {
    expect_error(do.call(foldProbes, c("ACGT", option)), names(option), class = "psaa_bad_request")
  }
})
