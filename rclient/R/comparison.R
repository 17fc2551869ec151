# Backgrounds of MAS5, RMA and gcrma, computed by their own packages.

comparison_methods <- c("mas5", "rma", "mm", "gcrma_raw_minus_corrected", "gcrma_sequence_only", "gcrma_internal")

peerBackgrounds <- function(object, methods = c("mas5", "rma", "mm"), cdf = NULL) {
  if (!is(object, "AffyBatch")) {
    stop_with_error("object must be an AffyBatch, as returned by affy::ReadAffy")
  }
  if (!is.character(methods) || !all(methods %in% comparison_methods)) {
    stop_with_error("methods must be among ", toString(comparison_methods))
  }
  cdf <- cdf %||% find_cdf_environment(object)
  if (!is.environment(cdf)) {
    stop_with_error("install the cdf package of ", object@cdfName, ", or pass its cdf environment as cdf =",
      class = "psaa_no_annotation"
    )
  }
  if ("mm" %in% methods && !has_mismatches(cdf)) {
    stop_with_error("these chips have no MMs; remove \"mm\" from methods")
  }
  register_cdf(object, cdf)
  if (any(startsWith(methods, "gcrma"))) {
    attach_for_gcrma(object)
    affinities <- gcrma::compute.affinities(object@cdfName, verbose = FALSE)
  }
  # A correction can increase a PM. Kroll et al. set the logarithm of such a background to 1.
  get_subtracted_background <- function(corrected) pmax(affy::pm(object) - affy::pm(corrected), exp(1))
  lapply(stats::setNames(nm = methods), function(method) {
    switch(method,
      mas5 = get_subtracted_background(affy::bg.correct.mas(object)),
      rma = get_subtracted_background(affy::bg.correct.rma(object)),
      mm = `dimnames<-`(affy::mm(object), dimnames(affy::pm(object))),
      gcrma_raw_minus_corrected = get_subtracted_background(correct_with_gcrma(object, affinities)),
      gcrma_sequence_only = estimate_gcrma_background(object, affinities, rho = 0),
      gcrma_internal = estimate_gcrma_background(object, affinities, rho = 0.7)
    )
  })
}

# gcrma fails on a batch of one chip, so that chip is duplicated.
correct_with_gcrma <- function(object, affinities) {
  chips <- seq_len(ncol(exprs(object)))
  batch <- if (length(chips) == 1L) object[, c(1L, 1L)] else object
  gcrma::bg.adjust.gcrma(batch, affinities, verbose = FALSE)[, chips]
}

# Returns the background that gcrma subtracts: its optical offset, plus the log-normal mean of non-specific binding
# conditional on the probe's affinity and its MM. `rho` is the PM-MM correlation.
estimate_gcrma_background <- function(object, affinities, rho) {
  adjusted <- gcrma::bg.adjust.optical(object, verbose = FALSE)
  estimate <- affy::pm(object) - affy::pm(adjusted)
  mm <- affy::mm(adjusted)
  pm_affinity <- affy::pm(affinities)[, 1L]
  mm_affinity <- affy::mm(affinities)[, 1L]
  has_sequence <- !is.na(pm_affinity)
  # gcrma assigns the median to probes without a sequence.
  impute_median <- function(values) replace(rep(stats::median(values), length(has_sequence)), has_sequence, values)
  for (chip in seq_len(ncol(mm))) {
    fit <- gcrma::bg.parameters.ns(mm[has_sequence, chip], mm_affinity[has_sequence], pm_affinity[has_sequence])
    mm_residuals <- log(mm[, chip]) - impute_median(fit$bg.mu)
    log_mean <- impute_median(fit$bg.mu2) + rho * mm_residuals + (1 - rho^2) * fit$bg.sigma^2 / 2
    estimate[, chip] <- estimate[, chip] + exp(log_mean)
  }
  estimate
}

# Some PM-only chips keep the MMs of their control sets.
has_mismatches <- function(cdf) mean(unlist(eapply(cdf, anyNA))) < 0.5

list_gcrma_packages <- function(object) c("gcrma", paste0(get_package_stem(object@cdfName), c("cdf", "probe")))

# Returns the reason why gcrma cannot run on `object`, or NULL.
get_missing_gcrma_requirement <- function(object) {
  missing_packages <- Filter(function(package) !nzchar(system.file(package = package)), list_gcrma_packages(object))
  if (length(missing_packages) > 0L) {
    paste("the package", missing_packages[[1L]], "is not installed")
  } else if (!has_mismatches(find_cdf_environment(object))) {
    "these chips have no MMs"
  }
}

defer_call <- function(callback, frame) do.call(on.exit, list(as.call(list(callback)), add = TRUE), envir = frame)

# Makes affy use `cdf`, with no download, until `frame` exits.
register_cdf <- function(object, cdf, frame = parent.frame()) {
  settings <- getOption("BioC")
  cdf_container <- list2env(stats::setNames(list(cdf), object@cdfName))
  settings$affy$probesloc <- list(list(what = "environment", where = cdf_container))
  saved_options <- options(BioC = settings)
  defer_call(function() options(saved_options), frame)
}

# gcrma tries to download annotation that is neither attached nor in the first library. It also sets the random seed
# and assigns its coefficients in the global environment. That state is restored when `frame` exits.
attach_for_gcrma <- function(object, frame = parent.frame()) {
  if (!is.null(missing_requirement <- get_missing_gcrma_requirement(object))) {
    stop_with_error("gcrma cannot run because ", missing_requirement, class = "psaa_no_annotation")
  }
  saved_search_path <- search()
  list_global_state <- function() intersect(c(".Random.seed", "affinity.spline.coefs"), names(globalenv()))
  saved_state <- mget(list_global_state(), globalenv())
  defer_call(function() {
    for (name in setdiff(search(), saved_search_path)) detach(name, character.only = TRUE)
    rm(list = list_global_state(), envir = globalenv())
    list2env(saved_state, globalenv())
  }, frame)
  for (package in setdiff(list_gcrma_packages(object), .packages())) {
    suppressPackageStartupMessages(attachNamespace(package))
  }
}
