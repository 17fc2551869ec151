\name{peerBackgrounds}
\alias{peerBackgrounds}
\title{The backgrounds of MAS5, RMA and gcrma}
\description{
  Runs other methods, from \pkg{affy} and \pkg{gcrma}, and returns the background that each implies, for
  \code{\link{scoreBackground}}.
}
\usage{
peerBackgrounds(object, methods = c("mas5", "rma", "mm"), cdf = NULL)
}
\arguments{
  \item{object}{An \code{AffyBatch} of raw chips.}
  \item{methods}{Any of those below.}
  \item{cdf}{The chip's cdf environment, if its cdf package is not installed.}
}
\details{
  \describe{
    \item{\code{"mas5"}, \code{"rma"}}{The raw PM minus the corrected one, and at least e, as in Kroll et al.}
    \item{\code{"mm"}}{The MM.}
    \item{\code{"gcrma_raw_minus_corrected"}}{The same definition, applied to gcrma. gcrma rescales after it subtracts, so
      this is not the background that it uses.}
    \item{\code{"gcrma_internal"}}{The background that it subtracts, from the sequence and the probe's own MM.}
    \item{\code{"gcrma_sequence_only"}}{The same without the MM, and so independent of the probe's target.}
  }
  The last three need \pkg{gcrma}, MMs, and the chip's cdf and probe packages.
  Nothing is downloaded, and the search path and the random seed are restored. A single chip is duplicated for gcrma,
  which needs two.
}
\section{Comparison script}{
  The script \code{system.file("scripts", "compare.R", package = "psaa")} scores and times the backgrounds, expression
  values and calls of all methods on a directory of CEL files. Run it with \code{Rscript}; \code{--help} lists its options.
}
\value{A list, by method, of matrices with the rows and columns of \code{pm(object)}, in scanner units.}
\seealso{\code{\link{psaaAnalyse}}}
\examples{
chips <- psaaExample(chips = 2)  # simulated
backgrounds <- peerBackgrounds(chips$batch, c("mas5", "mm"), cdf = chips$cdf)
sapply(backgrounds, median)
}
