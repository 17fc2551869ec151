\name{psaaBackground}
\alias{psaaBackground}
\alias{ProbeBackground-class}
\alias{as.matrix.ProbeBackground}
\alias{coef.ProbeBackground}
\alias{dim.ProbeBackground}
\alias{dimnames.ProbeBackground}
\alias{[.ProbeBackground}
\alias{as.data.frame.ProbeBackground}
\alias{summary.ProbeBackground}
\alias{show,ProbeBackground-method}
\title{The background of every probe}
\description{
  Estimates the intensity that each PM probe would show if its target were absent. Each chip is fitted alone.
}
\usage{
psaaBackground(object, model = "combined", probes = NULL, controls = NULL, ...)

\method{as.matrix}{ProbeBackground}(x, what = c("background", "sd", "pm"), ...)
\method{summary}{ProbeBackground}(object, ...)
\method{coef}{ProbeBackground}(object, ...)
}
\arguments{
  \item{object}{Raw chips: an \code{AffyBatch}, a \code{FeatureSet}, paths of CEL files or a matrix. For
    \code{summary} and \code{coef}, a \code{ProbeBackground}.}
  \item{model, probes, controls, \dots}{The model, the annotation and the options: see \link{psaa-options}.}
  \item{x}{A \code{ProbeBackground}.}
  \item{what}{The background in scanner units; the standard deviation of ln PM about ln background where the
    target is absent; or the raw PMs, unless the chips were files.}
}
\value{
  A \code{ProbeBackground}. \code{as.matrix} has the rows and columns of \code{pm(object)}, or the rows of the probe
  table if that defines the probe sets. \code{summary} has a row of statistics for each chip, and \code{coef} a column of
  coefficients. \code{dim}, \code{dimnames} and \code{[} act on that matrix, and \code{as.data.frame} prepends the columns
  \code{probeset}, \code{x} and \code{y}.

  The slot \code{probes} has the \code{probeset}, \code{x}, \code{y} and \code{cell} of each row, and
  \code{fallback}, which is true where its sequence could not be used. \code{shape} has the
  chip's columns and rows, and \code{skipped} the chips that were skipped. The object refers to the intensities
  without copying them, so saving it saves them too.
}
\seealso{\code{\link{plot.ProbeBackground}}, \code{\link{bg.correct.psaa}}, \code{\link{psaa}}, \code{\link{scoreBackground}}}
\examples{
chips <- psaaExample()
background <- psaaBackground(chips$batch, probes = chips$probes)
background
head(as.data.frame(background))
summary(background)
}
