# The only interface to the engine. capi/psaa.h describes jobs, and docs/c-api.md their tasks.

# The names of the psaa_status values, from 0.
status_names <- c(
  "ok", "running", "needs_matrix", "cancelled", "bad_request", "bad_input", "wrong_chip", "internal", "no_annotation"
)

# Runs `task` and returns a named list of its tables, as data frames, and its matrices. `inputs` is a named list of
# lists of columns. `read_chunk(first)` returns the intensities of one or more chips from index `first` on.
run_job <- function(task, options = list(), inputs = list(), read_chunk = NULL, progress = FALSE) {
  job <- .Call(c_job_new, get_engine_path())
  on.exit(.Call(c_job_free, job))
  set_options(job, options)
  put_inputs(job, inputs)
  check_status(job, .Call(c_job_start, job, task))
  progress_line <- make_progress_line(progress)
  on.exit(progress_line$clear(), add = TRUE)
  results <- list()
  repeat {
    state <- .Call(c_job_wait, job)
    status <- check_status(job, state$status)
    if (status == "ok") {
      break
    } else if (status == "running") {
      progress_line$update(state)
    } else if (state$matrix == "chips") {
      if (state$first_column > 0L) progress_line$update(state)
      check_status(job, .Call(c_job_set_buffer, job, "chips", read_chunk(state$first_column + 1L)))
    } else {
      results[[state$matrix]] <- .Call(c_allocate_matrix, state$rows, state$columns)
      check_status(job, .Call(c_job_set_buffer, job, state$matrix, results[[state$matrix]]))
    }
  }
  tables <- collect_tables(job)
  results[names(tables)] <- tables
  results
}

get_engine_path <- function() {
  directory <- paste0("engine", Sys.getenv("R_ARCH"))
  file.path(getNamespaceInfo("psaa", "path"), directory, paste0("libpsaa", .Platform$dynlib.ext))
}

check_status <- function(job, code) {
  status <- status_names[[code + 1L]]
  if (!status %in% c("ok", "running", "needs_matrix")) {
    # A failed job has results only if skip_bad skipped every chip.
    skipped <- collect_tables(job)[["skipped"]]
    class <- c(if (!is.null(skipped)) "psaa_all_chips_failed", paste0("psaa_", status))
    stop_with_error(.Call(c_job_get_message, job), class = class, skipped = skipped)
  }
  status
}

set_options <- function(job, options) {
  for (name in names(options)) {
    values <- options[[name]]
    if (!is.null(values) && !is.atomic(values)) {
      stop_with_error("this function has no argument ", name, " that accepts a ", class(values)[[1L]])
    }
    if (anyNA(values)) {
      stop_with_error("the option ", name, " must be a number, a string, TRUE or FALSE, not NA")
    }
    # Unlike as.character, sprintf keeps full precision and ignores options(OutDec, scipen).
    texts <- if (is.numeric(values)) sprintf("%.17g", values) else as.character(values)
    for (text in if (is.logical(values)) tolower(texts) else texts) {
      check_status(job, .Call(c_job_set_option, job, name, text))
    }
  }
}

put_inputs <- function(job, inputs) {
  for (table in names(inputs)) {
    columns <- drop_nulls(as.list(inputs[[table]]))
    for (i in seq_along(columns)) {
      check_status(job, .Call(c_job_put_column, job, table, names(columns)[[i]], as_column(columns[[i]])))
    }
  }
}

as_column <- function(values) {
  if (is.numeric(values) || typeof(values) %in% c("logical", "raw", "character")) values else as.character(values)
}

# A table of bytes is file content and has no rows, so it stays a list.
collect_tables <- function(job) {
  tables <- list()
  index <- 0L
  while (!is.null(column <- .Call(c_job_get_result, job, index))) {
    tables[[column$table]] <- c(tables[[column$table]], stats::setNames(list(column$values), column$name))
    index <- index + 1L
  }
  lapply(tables, function(columns) if (is.raw(columns[[1L]])) columns else list2DF(columns))
}

make_progress_line <- function(enabled) {
  current_text <- ""
  write_line <- function(text) {
    if (enabled && text != current_text) {
      message("\r", strrep(" ", nchar(current_text)), "\r", text, appendLF = FALSE)
      current_text <<- text
    }
  }
  list(
    update = function(state) {
      count <- if (state$total > 0) sprintf("%.0f of %.0f ", state$done, state$total) else "preparing "
      write_line(paste0("psaa: ", count, if (nzchar(state$stage)) state$stage else "the annotation"))
    },
    clear = function() write_line("")
  )
}
