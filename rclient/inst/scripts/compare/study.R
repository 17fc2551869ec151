# Reads the chips, their annotation and what is known about the samples.

# psaa reads the files first, since it rejects corrupt ones that affy would misread.
read_study <- function(settings) {
  validated <- read_with_sheet(settings, settings$concentrations)
  groups <- if (!is.null(settings$samples)) read_groups(settings)
  batch <- affy::ReadAffy(
    filenames = Biobase::preproc(validated)$filenames, sampleNames = Biobase::sampleNames(validated)
  )
  cdf <- psaa:::find_cdf_environment(batch)
  if (is.null(cdf)) {
    first <- suppressMessages(psaa::psaaBackground(batch[, 1L], "nm", probes = settings$probes))
    cdf <- psaa:::make_cdf_environment(first@probes, batch@ncol, paired = !is.na(summary(first)$r2_mm))
  }
  assign(batch@cdfName, cdf, globalenv())
  sets <- Biobase::featureNames(validated)
  categories <- Biobase::fData(validated)$category
  is_main <- !startsWith(sets, "AFFX") & if ("main" %in% categories) categories %in% "main" else TRUE
  sheet <- Biobase::pData(validated)
  columns <- match(tolower(names(sheet)), tolower(sets))
  list(
    batch = batch, cdf = cdf, half_cdf = split_sets(cdf), is_paired = psaa:::has_mismatches(cdf), groups = groups,
    main_sets = sets[is_main], spikes = stats::setNames(sheet[!is.na(columns)], sets[columns[!is.na(columns)]])
  )
}

read_with_sheet <- function(settings, sheet) {
  psaa::justPSAA(settings$directory, model = "none", probes = settings$probes, phenoData = sheet)
}

read_groups <- function(settings) {
  sheet <- Biobase::pData(suppressMessages(read_with_sheet(settings, settings$samples)))
  if (!settings$group %in% names(sheet)) {
    stop("the sample sheet has no column ", settings$group, "; it has ", toString(names(sheet)))
  }
  groups <- as.character(sheet[[settings$group]])
  groups[is.na(groups)] <- ""
  if (length(setdiff(groups, "")) < 2L) {
    stop("the column ", settings$group, " must have at least two groups")
  }
  groups
}

# Returns a cdf environment with the sets <name>/1 and <name>/2: the halves of each set, in the order of its probes.
split_sets <- function(cdf) {
  halves <- new.env(parent = emptyenv())
  for (set in names(cdf)) {
    cells <- cdf[[set]]
    for (rows in split(seq_len(nrow(cells)), 2L * seq_len(nrow(cells)) > nrow(cells) + 1L)) {
      halves[[paste0(set, if (rows[[1L]] == 1L) "/1" else "/2")]] <- cells[rows, , drop = FALSE]
    }
  }
  halves
}
