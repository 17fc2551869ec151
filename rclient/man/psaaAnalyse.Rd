\name{psaaAnalyse}
\alias{psaaAnalyse}
\alias{print.ProbeAnalysis}
\alias{plot.ProbeAnalysis}
\title{The papers' analyses, on your own chips}
\description{
  Reproduces a table or figure of the two papers behind the models: Gharaibeh et al. (G) on probe folding, and Kroll et
  al. (K) on adjacent cells.
}
\usage{
psaaAnalyse(object, kind, ..., scale = NULL, seed = NULL, sets = NULL,
            absent = NULL, concentrations = NULL, peers = NULL)

\method{print}{ProbeAnalysis}(x, chip = 1L, rows = 25L, digits = 3L, ...)
\method{plot}{ProbeAnalysis}(x, chip = 1L, series = NULL, ...)
}
\arguments{
  \item{object}{Raw chips: an \code{AffyBatch}, a \code{FeatureSet}, paths of CEL files or a matrix.}
  \item{kind}{One of the analyses below.}
  \item{\dots}{The annotation and the options: see \link{psaa-options}. \code{print} passes them to
    \code{print.data.frame}, and \code{plot} ignores them.}
  \item{scale}{For \code{"linear"}: \code{"raw"} or \code{"log"} intensities. The default is both.}
  \item{seed}{For \code{"shuffle"}: an integer, by default 0. R's own seed is neither used nor changed.}
  \item{sets}{For \code{"profile"}: the names of the probe sets to show. A plot has at most six.}
  \item{absent, concentrations}{For \code{"deviation"}: the sets that have no target, and the spikes, which count
    where they are at 0 pM. Both are as in \code{\link{scoreBackground}}.}
  \item{peers}{For \code{"profile"} and \code{"deviation"}: \code{FALSE} omits MAS5 and gcrma, which are slower
    and hold all chips in memory. They need an \code{AffyBatch} or CEL files, and gcrma its own package and the
    chip's cdf and probe packages; a message names any omitted method. See \code{\link{peerBackgrounds}}.}
  \item{x}{The result of \code{psaaAnalyse}.}
  \item{rows, digits}{How much of each table to print.}
  \item{chip}{The number or name of the chip to show, where one is shown at a time: in the plots of \code{"search"} and
    \code{"shuffle"}, the printing of \code{"linear"}, and both for \code{"affinity"} and \code{"profile"}.}
  \item{series}{For \code{"profile"}: which of \code{"PM"}, \code{"MM"} and the methods to draw.}
}
\section{Analyses}{
  \describe{
    \item{\code{"linear"}}{G, Eq. 2 to 4 and Fig. 1. \code{$linear} has the line, R-squared and p-value of intensity
      on GC count, on dG and on the longest free stretch. The paper's R-squared for GC is that of the log scale.}
    \item{\code{"search"}}{G, Fig. 4. \code{$search} has the R-squared of \code{"psaa"} over a grid of \code{tb} and
      \code{cutoff}, and \code{$search_best} the best point. To fit with it, pass \code{tune = TRUE} to
      \code{\link{psaaBackground}}. The lowest 15\% of the grid have one color.}
    \item{\code{"shuffle"}}{G, Fig. 5. Each probe keeps its bases, and takes the fold of its shuffled sequence or of a
      random one. \code{$shuffle} has the curves, and \code{$shuffle_gain} the gain over \code{"nm"}, which should vanish
      with these control folds.}
    \item{\code{"gain"}}{G, Table 1. \code{$gain} has the R-squared of \code{"nm"} and \code{"psaa"} by chip, and
      \code{$gain_summary} their means and the paired one-sided Wilcoxon test. A p-value under 0.05 needs five
      chips.}
    \item{\code{"affinity"}}{G, Eq. 5 and 6. \code{$affinity} has each base's effect on ln intensity, centered within
      its position.}
    \item{\code{"stacking"}}{K, Fig. 2, Table 1 and Eq. 7; it needs MMs. \code{$strengths} and \code{$weights} have
      the coefficients of \code{"neighbor"} by chip, \code{$stacking} the mean strengths beside RNA/DNA stacking
      energies, and \code{$stacking_fit} their line and correlation.}
    \item{\code{"identity"}}{K, section III.2. \code{$identity} has the fraction of equal bases between an MM (a PM, if
      there are none) and each adjacent probe, and \code{$composition} the fraction of each base.}
    \item{\code{"profile"}}{K, Fig. 3 and 4. \code{$profile} has the PM, the MM and each method's background at each
      probe of \code{sets}.}
    \item{\code{"deviation"}}{K, Table 2. \code{$deviation} has each method's mean of (ln PM - ln background) squared
      over absent probes, by chip, and \code{$deviation_summary} over all chips. This favors an estimate that
      follows specific signal, so see also the leak of \code{\link{scoreBackground}}.}
  }
}
\value{
  A \code{ProbeAnalysis}: a list of the data frames above, and of \code{skipped} if chips were skipped. \code{print}
  and \code{plot} return it invisibly.
}
\references{
  Gharaibeh RZ, Fodor AA, Gibas CJ (2007). Using probe secondary structure information to enhance Affymetrix GeneChip
  background estimates. \emph{Computational Biology and Chemistry} 31(2), 92--98.

  Kroll KM, Barkema GT, Carlon E (2007). Modelling background intensity in Affymetrix Genechips. arXiv:0712.3494.
}
\seealso{\code{\link{plot.ProbeBackground}}, \code{\link{plotFold}}}
\examples{
chips <- psaaExample(chips = 2)  # simulated
search <- psaaAnalyse(chips$batch, "search", probes = chips$probes)
search
plot(search)

plot(psaaAnalyse(chips$batch, "profile", probes = chips$probes,
                 sets = "spike01_at"))
psaaAnalyse(chips$batch, "deviation", probes = chips$probes,
            absent = chips$absent)
}
