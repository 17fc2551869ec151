# Runs and scores the methods.

# Returns list(tables, values, fold_changes): a table for each task, and the expression results by method.
score_methods <- function(methods, study, settings) {
  scorers <- list_scorers(study, settings)
  runs <- Filter(length, Map(names(methods), f = function(task) {
    by_name <- methods[[task]]
    Filter(length, Map(run_method, names(by_name), by_name, task, list(scorers[[task]]), list(study$cdf)))
  }))
  if (length(runs) == 0L) {
    stop("no method was run")
  }
  results <- list(
    tables = lapply(runs, function(by_method) bind_rows(lapply(by_method, `[[`, "row"))),
    values = lapply(runs$expression, `[[`, "values")
  )
  if (!is.null(study$groups)) {
    results$fold_changes <- compare_fold_changes(results$values, study)
    results$tables$fold_change <- bind_rows(lapply(results$fold_changes, summarize_fold_changes))
  }
  results
}

list_scorers <- function(study, settings) {
  concentrations <- settings$concentrations
  list(
    background = function(values, run) {
      pm <- if (is.matrix(values)) affy::pm(study$batch)
      scores <- psaa::scoreBackground(values, concentrations, pm, affy::probeNames(study$batch), settings$absent)
      scores[c("d", "leak", "probes")]
    },
    expression = function(values, run) {
      spike_scores <- if (!is.null(concentrations)) psaa::scoreExpression(values, concentrations)
      c(score_reproducibility(values, run, study), spike_scores)
    },
    detection = function(values, run) psaa::scoreDetection(values, concentrations, settings$absent)
  )
}

score_reproducibility <- function(values, run, study) {
  score_main_sets <- function(kind, values, sets) {
    is_main <- sets %in% study$main_sets
    inputs <- list(values = psaa:::make_score_table(values[is_main, , drop = FALSE], sets[is_main]))
    psaa:::run_score(kind, if (is.null(study$groups)) list() else list(groups = study$groups), inputs)
  }
  scores <- list()
  if (ncol(values) >= 8L || !is.null(study$groups)) {
    halves <- run_silently(run(study$half_cdf))
    scores <- score_main_sets("halves", halves, sub("/[12]$", "", rownames(halves)))
  }
  if (!is.null(study$groups)) {
    scores <- c(scores, score_main_sets("replicates", values, rownames(values)))
  }
  Filter(is.finite, as.list(scores))
}

# Some methods print their progress, and psaa's notes were shown when the chips were read.
run_silently <- function(code) {
  utils::capture.output(value <- suppressMessages(code))
  value
}

# Returns list(row, values), or NULL if the method cannot run on these chips.
run_method <- function(method, run, task, score, cdf) {
  message(task, ": ", method)
  tryCatch(
    {
      seconds <- system.time(values <- run_silently(run(cdf)))[["elapsed"]]
      scores <- tryCatch(score(values, run), psaa_error = function(e) message("  not scored: ", conditionMessage(e)))
      row <- as.data.frame(c(list(task = task, method = method, seconds = seconds), scores))
      list(row = row, values = if (task == "expression") values)
    },
    error = function(e) message("  omitted: ", conditionMessage(e))
  )
}

# Returns, for rma and gcrma, a data frame of the main sets: the log2 fold changes between the two largest groups by
# combined and by the peer, and the third of the sets to which the mean of their expression ranks belongs.
compare_fold_changes <- function(values, study) {
  sizes <- table(study$groups[nzchar(study$groups)])
  groups <- names(sizes)[order(-sizes)[1:2]]
  peers <- if (!is.null(values$combined)) intersect(c("rma", "gcrma"), names(values))
  Map(peers, f = function(peer) {
    matrices <- lapply(values[c("combined", peer)], function(matrix) matrix[study$main_sets, , drop = FALSE])
    changes <- lapply(matrices, function(matrix) {
      means <- lapply(groups, function(group) rowMeans(matrix[, study$groups == group, drop = FALSE]))
      means[[2L]] - means[[1L]]
    })
    ranks <- rank(rank(rowMeans(matrices[[1L]])) + rank(rowMeans(matrices[[2L]])))
    stats::na.omit(data.frame(
      peer, contrast = paste(groups[[2L]], "-", groups[[1L]]), level = cut(ranks, 3L, c("low", "middle", "high")),
      by_psaa = changes[[1L]], by_baseline = changes[[2L]]
    ))
  })
}

# fc_ratio compares the 5% largest changes, chosen by both methods together, since the rest is mostly noise.
summarize_fold_changes <- function(changes) {
  bind_rows(lapply(split(changes, changes$level, drop = TRUE), function(sets) {
    size <- abs(sets$by_psaa / stats::sd(sets$by_psaa) + sets$by_baseline / stats::sd(sets$by_baseline))
    top <- sets[which(size >= stats::quantile(size, 0.95, na.rm = TRUE)), ]
    data.frame(
      task = "fold_change", method = "combined", peer = sets$peer[[1L]], level = as.character(sets$level[[1L]]),
      fc_ratio = sum(abs(top$by_psaa)) / sum(abs(top$by_baseline)), fc_r = stats::cor(sets$by_psaa, sets$by_baseline)
    )
  }))
}

bind_rows <- function(rows) {
  columns <- unique(unlist(lapply(rows, names)))
  do.call(rbind, lapply(unname(rows), function(row) replace(row, setdiff(columns, names(row)), NA)[columns]))
}
