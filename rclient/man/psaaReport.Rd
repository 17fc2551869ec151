\name{psaaReport}
\alias{psaaReport}
\title{A quality report}
\description{
  Writes one self-contained HTML page that shows which chips pass QC, and why the others are flagged. It has RLE, NUSE,
  RNA degradation, 3'/5' ratios, spike-in controls, PCA, distances between chips, MA plots and an image of each chip.
}
\usage{
psaaReport(object, file = "psaa-report.html", model = "combined", probes = NULL,
           controls = NULL, ..., title = NULL, phenoData = NULL,
           reference = NULL, multiqc = NULL)
}
\arguments{
  \item{object}{Raw chips: an \code{AffyBatch}, a \code{FeatureSet}, paths of CEL files or a matrix.}
  \item{model, probes, controls, \dots}{The model, the annotation and the options: see \link{psaa-options}.}
  \item{file}{The output page, ending in \file{.html}, or \code{NULL} for none.}
  \item{title}{The page's title.}
  \item{phenoData}{As in \code{\link{psaa}}; the default is the object's own. Its columns color the plots, and are
    checked for swapped labels, contradicted sex and confounding with scan date.}
  \item{reference}{As in \code{\link{psaa}}. The chips, even a single one, are then compared with the frozen batch.}
  \item{multiqc}{A file for MultiQC's custom content. MultiQC finds names that end in \file{_mqc.json}.}
}
\value{The page's table, invisibly: a data frame with a row for each chip. Findings about the whole batch are warnings.}
\examples{
chips <- psaaExample()
quality <- psaaReport(chips$batch, tempfile(fileext = ".html"), probes = chips$probes)
quality
}
