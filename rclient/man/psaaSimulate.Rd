\name{psaaSimulate}
\alias{psaaSimulate}
\alias{psaaExample}
\title{Simulated chips}
\description{
  Writes the CEL files and the probe table of a small spike-in experiment with known truth, so that psaa can be tried
  without a download. The chips follow simple formulas: results on them are no evidence of accuracy on real ones.
  \code{psaaExample} also reads them.
}
\usage{
psaaSimulate(folder = tempfile("simulated"), ...)
psaaExample(...)
}
\arguments{
  \item{folder}{The output directory. No file is replaced.}
  \item{\dots}{The numbers of \code{chips} (8), \code{sets} (600) and \code{probes_per_set} (11); the \code{seed} (1),
    which is not R's; \code{pm_only = TRUE} for antigenomic controls in place of MMs; and \code{columns}, for a chip
    that is not square.}
}
\value{
  A list of:
  \item{files}{The paths of the CEL files.}
  \item{probes}{The probe table.}
  \item{samples}{The \code{group} and \code{replicate} of each chip. Group b has twice the spikes of group a.}
  \item{concentrations}{The spikes on each chip, in pM.}
  \item{absent}{The other sets that have no target.}
  \item{true_background}{Of each probe on the first chip, without scan noise.}
  \code{psaaExample} adds:
  \item{batch}{An \code{AffyBatch}, with \code{samples} as its phenoData.}
  \item{cdf}{Its cdf environment. \pkg{psaa} needs none, but \pkg{affy}'s functions, including \code{show}, look for
    it in the global variable \code{Simulated}.}
}
\examples{
chips <- psaaExample(chips = 4)
head(chips$probes)

Simulated <- chips$cdf
head(affy::pm(chips$batch))
}
