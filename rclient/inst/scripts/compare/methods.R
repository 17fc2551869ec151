# The methods to compare, by task. Each is a function of a cdf environment that returns what its task scores.

models <- c("combined", "psaa", "nm", "neighbor")

list_methods <- function(study, settings) {
  batch <- study$batch
  # affy and psaa look for a cdf environment in the global environment first.
  run_with_cdf <- function(cdf, code) {
    assign(batch@cdfName, cdf, globalenv())
    on.exit(assign(batch@cdfName, study$cdf, globalenv()))
    code
  }
  make_methods <- function(names, run) Map(function(name) function(cdf) run_with_cdf(cdf, run(name)), names)
  run_rma <- function(object, cdf, background) {
    force(object)
    run_with_cdf(cdf, Biobase::exprs(affy::rma(object, background = background, verbose = FALSE)))
  }
  # These are the two steps of gcrma::gcrma. The first needs the original sets.
  run_gcrma <- function(cdf, fast) {
    psaa:::attach_for_gcrma(batch)
    run_rma(gcrma::bg.adjust.gcrma(batch, fast = fast, verbose = FALSE), cdf, FALSE)
  }
  methods <- list(
    expression = c(
      make_methods(models, function(model) Biobase::exprs(psaa::psaa(batch, model, settings$probes))),
      none = function(cdf) run_rma(batch, cdf, FALSE), rma = function(cdf) run_rma(batch, cdf, TRUE),
      gcrma = function(cdf) run_gcrma(cdf, TRUE), gcrma_slow = function(cdf) run_gcrma(cdf, FALSE),
      make_methods("mas5", function(name) log2(Biobase::exprs(affy::mas5(batch))))
    ),
    background = c(
      make_methods(models, function(model) psaa::psaaBackground(batch, model, settings$probes)),
      make_methods(psaa:::comparison_methods, function(method) psaa::peerBackgrounds(batch, method)[[1L]])
    ),
    detection = c(
      make_methods(models, function(model) psaa::psaaCalls(batch, model, settings$probes)),
      mas5 = function(cdf) affy::mas5calls(batch, verbose = FALSE)
    )
  )
  omit_methods(methods, study, settings$skip)
}

omit_methods <- function(methods, study, patterns) {
  if (!is.null(requirement <- psaa:::get_missing_gcrma_requirement(study$batch))) {
    cat("gcrma is omitted, since ", requirement, ".\n", sep = "")
    patterns <- c(patterns, "^gcrma")
  }
  if (!study$is_paired) {
    cat("The methods that need MMs are omitted, since these chips have none.\n")
    patterns <- c(patterns, "^(neighbor|mm)$")
    methods$expression$mas5 <- methods$detection$mas5 <- NULL
  }
  for (pattern in patterns) {
    methods <- lapply(methods, function(by_name) by_name[!grepl(pattern, names(by_name))])
  }
  Filter(length, methods)
}
