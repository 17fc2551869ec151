test_that("calls change neither the seed, the options nor the search path", {
  output <- run_in_new_session({
    loadNamespace("psaa")
    set.seed(1)
    get_state <- function() list(.Random.seed, options(), search(), ls(globalenv()), getwd())
    before <- NULL
    before <- get_state()
    psaa::psaaBackground(chips$files, probes = chips$probes)
    psaa::justPSAA(chips$files, probes = chips$probes)
    psaa::psaaCalls(chips$batch, probes = chips$probes)
    psaa::psaaExample(chips = 1)
    cat(identical(get_state(), before))
  })
  expect_identical(output, "TRUE")
})

test_that("printing options change no result", {
  expected <- foldProbes("GGGGCCAAAAGGCCCCTTATTATAT", temperature = 37.25, sodium = 1e-2, threads = 1000)
  withr::local_options(OutDec = ",", scipen = -9, digits = 2)
  expect_identical(foldProbes(expected$sequence, temperature = 37.25, sodium = 1e-2, threads = 1000), expected)
})

test_that("forks, and forks of forks, work after use in the parent", {
  skip_if_not(Sys.info()[["sysname"]] == "Linux")
  output <- run_in_new_session({
    fit <- function(file) as.matrix(psaa::psaaBackground(file, "psaa", probes = chips$probes))
    expected <- lapply(chips$files, fit)
    children <- parallel::mclapply(rep(chips$files, 4), fit, mc.cores = 2, mc.preschedule = FALSE)
    nested <- parallel::mclapply(1:2, function(i) {
      c(list(fit(chips$files[[1]])), parallel::mclapply(chips$files[-1], fit, mc.cores = 2))
    }, mc.cores = 2)
    cat(identical(children, rep(expected, 4)), identical(nested, list(expected, expected)))
    cat("", identical(fit(chips$files[[1]]), expected[[1]]))
  })
  expect_identical(output, "TRUE TRUE TRUE")
})

test_that("SIGCHLD during a call does not affect it", {
  skip_on_os("windows")
  output <- run_in_new_session({
    run <- function() psaa::exprs(psaa::justPSAA(rep(chips$files, 5), probes = chips$probes) |> suppressWarnings())
    expected <- run()
    parent <- Sys.getpid()
    # Only a signal that arrives while R handles the previous one is delivered to a thread of the engine.
    child <- parallel::mcparallel(for (burst in 1:2000) {
      tools::pskill(rep(parent, 20), tools::SIGCHLD)
      Sys.sleep(0.001)
    })
    while (is.null(parallel::mccollect(child, wait = FALSE))) stopifnot(identical(run(), expected))
    cat("done")
  })
  expect_identical(output, "done")
})

test_that("Rprof does not crash the engine, and resumes after a call", {
  output <- run_in_new_session({
    log <- tempfile()
    busy_wait <- function(until = proc.time()[[1]] + 0.1) while (proc.time()[[1]] < until) NULL
    # Newer versions of R raise the interval, with a warning.
    suppressWarnings(utils::Rprof(log, interval = 0.001))
    for (i in 1:10) psaa::justPSAA(chips$files, probes = chips$probes)
    busy_wait()
    utils::Rprof(NULL)
    cat(any(grepl("busy_wait", readLines(log))))
  })
  expect_identical(output, "TRUE")
})

test_that("a long call shows progress, stops on an interrupt, and leaves a working session", {
  skip_on_os("windows")
  output <- run_in_new_session({
    run <- function(files, ...) psaa::exprs(psaa::justPSAA(files, probes = chips$probes, ...))
    expected <- run(chips$files)
    for (attempt in 1:3) {
      done <- 0
      interrupt_once <- function(condition) {
        line <- conditionMessage(condition)
        if (grepl("[1-9][0-9]* of 4000 chips", line)) {
          if (done == 0) tools::pskill(Sys.getpid(), tools::SIGINT)
          done <<- as.integer(sub(".*: ([0-9]+) of.*", "\\1", line))
        }
        invokeRestart("muffleMessage")
      }
      result <- tryCatch(
        withCallingHandlers(run(rep(chips$files, 1000), progress = TRUE), message = interrupt_once),
        interrupt = function(condition) "interrupted"
      )
      cat(identical(result, "interrupted") && done < 2000 && identical(run(chips$files), expected), "")
    }
  })
  expect_identical(output, "TRUE TRUE TRUE ")
})
