\name{psaa}
\alias{psaa}
\alias{justPSAA}
\alias{exprs}
\title{Expression values}
\description{
  Normalizes the chips, removes each chip's spatial and sequence-dependent bias, corrects the background and computes a
  robust weighted summary of each probe set. With \code{model = "rma"} the values are those of \code{affy::rma} and
  \code{oligo::rma}. \code{justPSAA} streams CEL files, so only its result grows with their number.
}
\usage{
psaa(object, model = "combined", probes = NULL, controls = NULL, ...,
     reference = NULL, phenoData = NULL, BPPARAM = NULL)

justPSAA(filenames = NULL, ..., celfile.path = NULL,
         sampleNames = NULL, description = NULL, notes = NULL)
}
\arguments{
  \item{object}{Raw chips: an \code{AffyBatch}, a \code{FeatureSet}, paths of CEL files or a matrix.}
  \item{model, probes, controls, \dots}{The model, the annotation and the options: see \link{psaa-options}.
    \code{justPSAA} passes \code{\dots} to \code{psaa}.}
  \item{reference}{The result of \code{\link{psaaReference}}, or a reference file. Each chip is then processed alone,
    on the reference's scale, and the reference's model and options are the defaults.}
  \item{phenoData}{A data frame, an \code{AnnotatedDataFrame}, or the path of a sample sheet: CSV, TSV, \file{.xlsx}, an
    SDRF or a GEO series matrix. Its rows, like those of the object's own phenoData, are matched to the chips by name
    and never by position.}
  \item{BPPARAM}{A \code{BiocParallelParam}, to distribute the chips over several machines with the same results. The
    workers need \pkg{psaa}, the annotation packages, and any files under the same paths. \code{skip_bad} then
    defaults to \code{TRUE}.}
  \item{filenames}{CEL files, directories, archives or list files. The default is \code{celfile.path}, or else the
    working directory.}
  \item{celfile.path}{The directory of \code{filenames}.}
  \item{sampleNames}{Names for the chips, in place of their file names.}
  \item{description, notes}{A \code{MIAME} object, and notes to store in it.}
}
\value{
  An \code{ExpressionSet} with the metadata of the chips and:
  \item{exprs}{The log2 values. \pkg{psaa} exports \pkg{Biobase}'s \code{\link[Biobase]{exprs}}.}
  \item{se.exprs}{Their standard errors: \code{Biobase::assayDataElement(result, "se.exprs")}.}
  \item{fData}{\code{category}, \code{entrez_id}, \code{symbol} and \code{gene_name}, if the chip's \code{.db} package
    is found or \code{genes} is set.}
  \item{preproc}{\code{Biobase::preproc(result)$skipped} lists any skipped chips.}
}
\seealso{\code{\link{psaaFetch}}, \code{\link{psaaCalls}}, \code{\link{scoreExpression}}}
\examples{
chips <- psaaExample()
eset <- psaa(chips$batch, probes = chips$probes)
head(exprs(eset))
head(Biobase::assayDataElement(eset, "se.exprs"))

justPSAA(chips$files, probes = chips$probes, phenoData = chips$samples)
}
