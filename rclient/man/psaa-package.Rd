\name{psaa-package}
\alias{psaa-package}
\docType{package}
\title{Preprocessing of Affymetrix GeneChips}
\description{
  Estimates each probe's background from its sequence, its secondary structure and the adjacent cells, and computes
  expression values and detection calls. Start with \code{vignette("psaa")}, or with \code{\link{justPSAA}} on a
  directory of CEL files.
}
\details{
  \tabular{ll}{
    \code{\link{psaaFetch}} \tab Downloads a GEO series or a chip's annotation\cr
    \code{\link{psaa}}, \code{\link{justPSAA}} \tab Expression values, in place of gcrma or rma\cr
    \code{\link{psaaCalls}} \tab Detection calls\cr
    \code{\link{psaaBackground}}, \code{\link{bg.correct.psaa}} \tab Backgrounds, and corrected chips\cr
    \code{\link{psaaReference}} \tab A frozen reference for later chips\cr
    \code{\link{psaaReport}} \tab A quality report\cr
    \code{\link{psaaAnalyse}} \tab The papers' tables and figures\cr
    \code{\link{foldProbes}}, \code{\link{plotFold}} \tab Secondary structures\cr
    \code{\link{scoreBackground}}, \code{\link{peerBackgrounds}} \tab Scores, and other methods for comparison\cr
    \code{\link{psaaExample}} \tab Simulated chips\cr
    \link{psaa-options} \tab The shared arguments
  }
}
\keyword{package}
