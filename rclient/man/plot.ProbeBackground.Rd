\name{plot.ProbeBackground}
\alias{plot.ProbeBackground}
\title{Plots of one chip's background}
\description{
  Plots spatial maps of the background and the residuals, the PMs against the background, and the affinity of each
  base.
}
\usage{
\method{plot}{ProbeBackground}(x, which = NULL, chip = 1L, ...)
}
\arguments{
  \item{x}{The result of \code{\link{psaaBackground}}.}
  \item{which}{One or more of the plots below. The default is all that \code{x} allows, on one page.}
  \item{chip}{The number or name of a chip.}
  \item{\dots}{Ignored.}
}
\details{
  \describe{
    \item{\code{"background"}}{A map of the chip, with the median background of each bin of cells. Gray
      bins have no PM. Bands are normal, because probes are laid out by sequence.}
    \item{\code{"residuals"}}{The same for log2(PM / background). Expressed probes are above 0 all over the chip;
      look for patches, rings and streaks.}
    \item{\code{"fitted"}}{The number of probes at each background and PM. Those with no target lie along the line,
      and the others above it.}
    \item{\code{"affinity"}}{Each base's effect on ln intensity, centered within its position. The model
      \code{"neighbor"} has none.}
  }
  The maps' colors span the 1st to the 99th percentile. \code{"residuals"} and \code{"fitted"} need the intensities,
  which a background computed from CEL files does not keep. A single plot follows the current
  \code{par(mfrow)}.
}
\value{\code{x}, invisibly.}
\seealso{\code{\link{psaaAnalyse}}, \code{\link{psaaReport}}}
\examples{
chips <- psaaExample(chips = 2)  # simulated
background <- psaaBackground(chips$batch, probes = chips$probes)
plot(background)
plot(background, "fitted", chip = 2)
}
