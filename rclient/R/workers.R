# Distributes chips among BiocParallel workers.

get_worker_defaults <- function(BPPARAM) {
  if (!is.null(BPPARAM) && !is(BPPARAM, "BiocParallelParam")) {
    stop_with_error("BPPARAM must be a BiocParallelParam, such as BiocParallel::SnowParam(4)")
  }
  if (!is.null(BPPARAM)) list(skip_bad = TRUE)
}

# For tasks in which chips are independent: each worker runs the whole task on one chunk.
complete_on_workers <- function(task, request, BPPARAM, options) {
  description <- run_request("describe", request, options["features"])
  chip_count <- length(request$chips$names)
  chunks <- split_chunks(seq_len(chip_count), ceiling(chip_count / BiocParallel::bpnworkers(BPPARAM)))
  request$options <- c(request$options, options[names(options) != "features"], digest = description$design$digest)
  parts <- run_on_workers(task, request, chunks, BPPARAM)
  check_any_succeeded(parts)
  result <- merge_parts(c(list(description["warnings"]), parts))
  for (name in matrix_names) {
    result[[name]] <- do.call(cbind, lapply(parts, `[[`, name))
  }
  c(result, list(rows = Find(has_values, parts)$rows, design = description$design, features = description$features))
}

# For tasks that combine chips: workers run the per-chip stage one round at a time, and this process streams their
# vectors into `task`.
prepare_on_workers <- function(task, request, BPPARAM, options) {
  description <- run_request("describe", request, options[names(options) == "output"])
  design <- description$design
  request$options$digest <- design$digest
  chip_count <- length(request$chips$names)
  worker_count <- BiocParallel::bpnworkers(BPPARAM)
  chunk_size <- min(ceiling(chip_count / worker_count), get_chunk_size(design$columns * design$rows))
  if (!BiocParallel::bpisup(BPPARAM) && is(BPPARAM, "SnowParam") && !is(BPPARAM, "MulticoreParam")) {
    BiocParallel::bpstart(BPPARAM)
    on.exit(BiocParallel::bpstop(BPPARAM))
  }
  parts <- list()
  run_round <- function(first) {
    columns <- first:min(chip_count, first + chunk_size * worker_count - 1L)
    round_parts <- run_on_workers("prepare", request, split_chunks(columns, chunk_size), BPPARAM)
    # A chip that a worker skipped stays NA, so that the engine skips it too.
    values <- matrix(NA_real_, design$prepared_rows, length(columns))
    for (part in Filter(has_values, round_parts)) {
      values[, match(part$chips$column, columns)] <- part$values
    }
    parts <<- c(parts, lapply(round_parts, function(part) part[setdiff(names(part), c("values", "rows"))]))
    if (max(columns) == chip_count) check_any_succeeded(parts)
    values
  }
  driver <- request
  driver$chips <- list(names = request$chips$names, shape = c(design$columns, design$rows))
  header_type <- if (!is.null(request$chips[["paths"]])) request$chips[["type"]]
  options <- c(options, prepared = TRUE, skip_bad = TRUE, chip_type = header_type)
  result <- run_request(task, driver, options, run_round)
  merged <- merge_parts(c(list(description["warnings"]), parts))
  result[names(merged)] <- merged
  result
}

has_values <- function(part) !is.null(part[["values"]])

split_chunks <- function(columns, size) unname(split(columns, (seq_along(columns) - 1L) %/% size))

merge_parts <- function(parts) {
  bind <- function(name) do.call(rbind, lapply(parts, `[[`, name))
  list(
    chips = bind("chips"), skipped = bind("skipped"), notes = unique(bind("notes")), warnings = unique(bind("warnings"))
  )
}

check_any_succeeded <- function(parts) {
  errors <- drop_nulls(lapply(parts, `[[`, "all_failed"))
  if (length(errors) == length(parts)) {
    errors[[1L]]$skipped <- merge_parts(parts)$skipped
    stop(errors[[1L]])
  }
}

run_on_workers <- function(task, request, chunks, BPPARAM) {
  chips <- request$chips
  chips$paths <- if (!is.null(chips[["paths"]])) make_absolute(chips$paths)
  request$chips <- NULL
  request$inputs$other_inputs <- NULL
  request$progress <- FALSE
  request$options$threads <- request$options[["threads"]] %||% if (BiocParallel::bpnworkers(BPPARAM) > 1L) 1L
  chunks <- lapply(chunks, function(columns) list(columns = columns, chips = subset_chips(chips, columns)))
  parts <- BiocParallel::bplapply(chunks, run_chunk, task = task, request = request, BPPARAM = BPPARAM)
  for (part in parts) {
    if (!is.null(part[["error"]])) stop(part$error)
  }
  parts
}

# Runs on a worker. Errors are returned, because BiocParallel would replace their classes.
run_chunk <- function(chunk, task, request) {
  request$chips <- chunk$chips
  request$options$r_libraries <- union(request$options$r_libraries, .libPaths())
  tryCatch(
    {
      part <- run_request(task, request)
      part$chips$column <- chunk$columns[part$chips$column]
      part[intersect(names(part), c(matrix_names, "rows", "chips", "skipped", "notes", "warnings"))]
    },
    psaa_all_chips_failed = function(e) list(all_failed = e, skipped = e$skipped),
    psaa_error = function(e) list(error = e)
  )
}
