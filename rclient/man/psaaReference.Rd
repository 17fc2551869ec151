\name{psaaReference}
\alias{psaaReference}
\alias{print.ProbeReference}
\title{Freeze a batch as a reference}
\description{
  Stores the normalization target and the probe parameters of a batch. With them \code{\link{psaa}} puts any later chip
  on the batch's scale, and \code{\link{psaaReport}} compares it with the batch. A reference is valid only for its
  annotation and options.
}
\usage{
psaaReference(object, model = "combined", probes = NULL, controls = NULL, ...,
              file = NULL, BPPARAM = NULL)
}
\arguments{
  \item{object}{Raw chips: an \code{AffyBatch}, a \code{FeatureSet}, paths of CEL files or a matrix.}
  \item{model, probes, controls, \dots}{The model, the annotation and the options: see \link{psaa-options}.}
  \item{file}{An output file, in the format that the command line and Python read. It cannot be an input, a CEL file or
    an annotation file.}
  \item{BPPARAM}{As in \code{\link{psaa}}.}
}
\value{
  A \code{ProbeReference}: a list of the numbers of \code{chips} and \code{sets}, the \code{chip_type}, the
  \code{settings}, the \code{skipped} chips and the file's \code{content}.
}
\examples{
chips <- psaaExample()
reference <- psaaReference(chips$files[-1], probes = chips$probes)
reference
head(exprs(justPSAA(chips$files[1], probes = chips$probes, reference = reference)))
}
