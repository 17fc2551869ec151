\name{psaaCalls}
\alias{psaaCalls}
\title{Detection calls}
\description{
  Tests, for each probe set and chip, whether the PMs exceed their background. It needs no MMs, and accounts for the
  overlap between the probes of a set.
}
\usage{
psaaCalls(object, model = "combined", probes = NULL, controls = NULL, ...,
          alpha1 = 0.04, alpha2 = 0.06, phenoData = NULL, BPPARAM = NULL)
}
\arguments{
  \item{object}{Raw chips: an \code{AffyBatch}, a \code{FeatureSet}, paths of CEL files or a matrix.}
  \item{model, probes, controls, \dots}{The model, the annotation and the options: see \link{psaa-options}.}
  \item{alpha1, alpha2}{A set is present below the p-value \code{alpha1}, and marginal below \code{alpha2}.}
  \item{phenoData, BPPARAM}{As in \code{\link{psaa}}.}
}
\value{
  An \code{ExpressionSet} like that of \code{affy::mas5calls}: \code{exprs} has \code{"P"}, \code{"M"} or
  \code{"A"}, and the element \code{se.exprs} the p-values.
}
\seealso{\code{\link{scoreDetection}}}
\examples{
chips <- psaaExample()
calls <- psaaCalls(chips$batch, probes = chips$probes)
table(exprs(calls))
head(Biobase::assayDataElement(calls, "se.exprs"))
}
