\name{psaaFetch}
\alias{psaaFetch}
\title{Download a GEO series or a chip's annotation}
\description{
  Downloads the CEL files and the sample metadata of a GEO series, and the annotation packages of its chip type. It is
  the only function of \pkg{psaa} that uses the network. It resumes interrupted downloads, verifies sizes and
  checksums, and skips what is already present.
}
\usage{
psaaFetch(targets, directory = ".", ..., packages = NULL, progress = interactive())
}
\arguments{
  \item{targets}{GEO series accessions such as \code{"GSE12654"}; or, for the annotation alone, chip types such as
    \code{"HG-U133A"}, BrainArray names such as \code{"HGU133A_Hs_ENTREZG"}, or paths of CEL files.}
  \item{directory}{The parent of each series' directory.}
  \item{\dots}{\code{cdfname}, \code{target} and \code{chip_type}, as in \link{psaa-options}; the base URLs of mirrors,
    \code{geo_url}, \code{bioconductor_url} and \code{brainarray_url}; \code{bioconductor_release} and
    \code{brainarray_version}.}
  \item{packages}{Directories whose packages, like those in \code{.libPaths()}, need no download.}
  \item{progress}{Whether to show progress.}
}
\details{
  A series' directory has its CEL files and \file{samples.tsv}, or a subdirectory with them for each chip type. Packages
  go to \pkg{psaa}'s cache, which the command line and Python share, and are not installed in R. The variable
  \env{PSAA_CACHE} sets its location, and \env{https_proxy} and \env{http_proxy} a proxy.

  The function is tested against a local server with the repositories' documented layouts, not against the live servers.
}
\value{
  Invisibly, a data frame with the \code{kind} (\code{"chips"}, \code{"samples"}, \code{"package"} or
  \code{"genes"}), \code{name}, \code{chip_type}, \code{path} and \code{status} (\code{"downloaded"} or
  \code{"present"}) of each item. \code{"genes"} is a GEO platform table for the argument \code{genes}, downloaded if the
  chip has no \code{.db} package.
}
\seealso{\code{\link{justPSAA}}}
\examples{
\dontrun{
psaaFetch("GSE12654")
eset <- justPSAA("GSE12654", level = "gene", phenoData = "GSE12654/samples.tsv")
}
}
