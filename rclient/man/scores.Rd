\name{scores}
\alias{scoreBackground}
\alias{scoreExpression}
\alias{scoreDetection}
\alias{scoreControls}
\title{Scores against known truth}
\description{
  Scores the backgrounds, expression values or calls of any method on a spike-in experiment or on control probes.
}
\usage{
scoreBackground(background, concentrations = NULL, pm = NULL, probesets = NULL,
                absent = NULL, leak_set = NULL)
scoreExpression(values, concentrations, pairs = NULL)
scoreDetection(calls, concentrations = NULL, absent = NULL, alpha = 0.04)
scoreControls(values, positive, negative)
}
\arguments{
  \item{background}{A \code{ProbeBackground}, or a matrix of probes by chips in scanner units.}
  \item{concentrations}{A data frame or a file with a row for each chip, matched by name, and a column of pM for each
    spiked probe set.}
  \item{pm, probesets}{For a matrix of backgrounds: the raw PMs in the same layout, and the set of each row.}
  \item{absent}{The sets that have no target: one regular expression, or several names. By default, the bacterial,
    mouse and yeast controls of human 3' chips. Spikes at 0 pM count too.}
  \item{leak_set}{By default, the spike that goes from 0 to the highest concentration.}
  \item{values}{An \code{ExpressionSet}, or a matrix of sets by chips, in log2.}
  \item{pairs}{Two columns of chip names, the second with doubled spikes. By default they are found from the
    concentrations.}
  \item{calls}{The result of \code{\link{psaaCalls}} or \code{affy::mas5calls}, or a matrix of p-values.}
  \item{alpha}{A p-value below it is a detection.}
  \item{positive, negative}{Names of sets that are expressed and that are not, such as exon and intron controls.}
}
\value{
  A data frame of one row. A score that the known truth does not determine is \code{NA}.
  \item{d, r2}{Over absent probes, the mean of (ln PM - ln background) squared, and the fraction of variance explained.}
  \item{leak}{The background of \code{leak_set} at its highest concentration over that at none; 1 is ideal. Read
    \code{d} only together with it, since a copy of the PM has a \code{d} of 0.}
  \item{auc, low_auc}{How often a two-fold spike, or one that stays within 4 pM, changes more than one of the 100 null
    sets that change most. For controls, how often a positive set is above a negative one.}
  \item{null_999}{The 99.9th percentile of the null sets' absolute log2 fold changes.}
  \item{slope, low_slope}{Of expression on log2 concentration, over all spikes and up to 4 pM; 1 is ideal.}
  \item{ties}{The fraction of null sets that have one value on all chips.}
  \item{low_detected, absent_detected}{The numbers detected among the \code{low_spikes}, at 0.5 to 2 pM, and among
    the \code{absent_sets}.}
}
\section{Scores without spikes}{
  The comparison script of \code{\link{peerBackgrounds}} also reports these, for any study.
  \describe{
    \item{\code{half_match}}{With each probe set summarized in two halves, the fraction of sets whose first half
      correlates across chips better with its own second half than with 99.9\% of the others. It needs 8 chips.}
    \item{\code{half_fc_r}}{The correlation between the two halves' fold changes between groups.}
    \item{\code{rep_sd}}{The root mean square over probe sets of the pooled standard deviation within groups.}
    \item{\code{fc_ratio}}{The size of psaa's fold changes relative to rma's or gcrma's, among the largest 5\%.}
    \item{\code{fc_r}}{The correlation of all fold changes between the two methods.}
  }
}
\examples{
chips <- psaaExample()
background <- psaaBackground(chips$batch, probes = chips$probes)
scoreBackground(background, chips$concentrations, absent = chips$absent)
scoreExpression(psaa(chips$batch, probes = chips$probes), chips$concentrations)
}
