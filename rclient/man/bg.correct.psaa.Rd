\name{bg.correct.psaa}
\alias{bg.correct.psaa}
\title{Correct chips for their background}
\description{
  Replaces each PM by its specific signal, which is positive and increases with the PM, also near the background. Each
  chip is corrected alone, so the biases that \code{\link{psaa}} estimates from the batch remain. While \pkg{psaa} is
  attached, this is also the method \code{"psaa"} of \code{affy::bg.correct} and \code{affy::expresso}.
}
\usage{
bg.correct.psaa(object, model = "combined", probes = NULL, controls = NULL, ...)
}
\arguments{
  \item{object}{Raw chips: an \code{AffyBatch}, a \code{FeatureSet} or a matrix.}
  \item{model, probes, controls, \dots}{The model, the annotation and the options: see \link{psaa-options}.}
}
\value{An object of the same class, in scanner units. MMs and other cells keep their raw values.}
\seealso{\code{\link{psaa}}, for expression values}
\examples{
chips <- psaaExample()
corrected <- bg.correct.psaa(chips$batch, probes = chips$probes)
summary(exprs(corrected))
}
