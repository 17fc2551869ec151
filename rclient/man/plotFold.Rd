\name{plotFold}
\alias{plotFold}
\title{Draw folded probes}
\description{
  Draws the stems and loops of each probe's minimum-energy structure, with its dG and its longest stretch of unpaired
  bases (the first, if several are as long). A structure whose dG is above 0 is less stable than the unfolded
  strand.
}
\usage{
plotFold(sequences, ...)
}
\arguments{
  \item{sequences}{Up to 16 sequences, or rows of the result of \code{\link{foldProbes}}.}
  \item{\dots}{The folding conditions, for \code{\link{foldProbes}}.}
}
\value{The folds, as from \code{\link{foldProbes}}, invisibly.}
\examples{
plotFold("CGATCCGTGAAGACGGATCATCAGC")
plotFold("GCGCAAAAGCGCTTTCCGGAAAACCGG", temperature = 37)
}
