\name{psaa-options}
\alias{psaa-options}
\title{Chips, annotation and options}
\description{
  The arguments shared by \code{\link{psaa}}, \code{\link{psaaCalls}}, \code{\link{psaaBackground}},
  \code{\link{bg.correct.psaa}}, \code{\link{psaaReference}}, \code{\link{psaaReport}} and \code{\link{psaaAnalyse}}.
  Pass them by name.
}
\section{Chips}{
  \code{object} has raw intensities, as one of:
  \itemize{
    \item paths of CEL files, directories, tar or zip archives such as \file{GSE12654_RAW.tar}, or list files;
    \item an \code{AffyBatch}, or a \code{FeatureSet} of \pkg{oligo}. These objects do not record masked cells, unless
      the reader set them to \code{NA};
    \item a numeric matrix with a column for each chip, and the cell at (x, y) in row \code{y * columns + x + 1}. If
      neither the annotation gives the shape nor the chip is square, set \code{shape = c(columns, rows)}.
  }
}
\section{Models}{
  \describe{
    \item{\code{"combined"}}{The default: sequence, folding, position on the chip and crosstalk. A probe's own PM and
      MM are not among its inputs.}
    \item{\code{"nm"}}{An affinity for each base at each position.}
    \item{\code{"psaa"}}{The same, with less weight on bases that are paired in the probe's fold.}
    \item{\code{"neighbor"}}{Dinucleotides and the adjacent cells. It needs MMs, and its estimate rises with specific
      signal.}
    \item{\code{"rma"}, \code{"none"}}{RMA's correction, or none. They need no sequences, and have neither backgrounds
      nor calls.}
  }
}
\section{Annotation}{
  The chip type selects the cdf and probe packages, or the pd package. They are searched for in \code{packages}, the
  directories in \env{PSAA_PACKAGES}, the cache of \code{\link{psaaFetch}} and \code{.libPaths()}. Packages are read
  without being loaded, and are never downloaded. The following arguments override them.
  \describe{
    \item{\code{cdfname}}{The name of a custom CDF, such as BrainArray's \code{"HGU133A_Hs_ENTREZG"}, or of a package.}
    \item{\code{target}}{A pd package's level, as in \pkg{oligo}: \code{"core"} (the default), \code{"probeset"},
      \code{"extended"}, \code{"full"} or \code{"mps1"}. On a tiling array each probe is a set.}
    \item{\code{packages}}{Directories of package tarballs or installed packages.}
    \item{\code{probes}}{The sequences: a probe or pd package, or a data frame or file with the columns
      \code{probeset}, \code{x}, \code{y} (both from 0) and \code{sequence}, or the vendor's names for them. Its probe
      sets are used if the chip's packages are not found.}
    \item{\code{cdf}}{The probe sets: a CDF file, a cdf package or a cdf environment. \code{FALSE} selects those of
      \code{probes}.}
    \item{\code{pgf}, \code{clf}, \code{bgp}, \code{mps}, \code{bpmap}, \code{fasta}}{The vendor's library files.}
    \item{\code{genes}}{In place of the chip's \code{.db} package: a GEO platform table, a NetAffx CSV file, or a data
      frame with their columns, such as \code{ID}, \code{Gene symbol} and \code{Gene ID}.}
    \item{\code{controls}}{Negative controls to train on: names of probe sets, a file of them, or a numeric or logical
      index into the rows of \code{pm(object)}. The default is the MMs, else the antigenomic probes, else absent PMs.}
    \item{\code{mismatches}}{The position of the MMs: \code{"auto"}, \code{"below"} each PM, or \code{"none"}.}
  }
}
\section{Options}{
  \describe{
    \item{\code{level}}{\code{"probeset"}, or \code{"gene"} to summarize all probes of a gene together. Controls and
      probe sets of several genes are then omitted, and the row names are symbols.}
    \item{\code{chip_type}}{Selects the files of one type from a mixed source.}
    \item{\code{skip_bad}}{Skip bad chips. The warning has the class \code{psaa_skipped}, and their names and the
      reasons in its field \code{skipped}.}
    \item{\code{allow_mixed_types}}{Accept CEL files whose headers have different chip types.}
    \item{\code{trust_annotation}}{Accept chips whose intensities the annotation does not explain.}
    \item{\code{temperature}, \code{sodium}, \code{magnesium}}{The folding conditions: 45 degrees Celsius, 1 M and 0 M.}
    \item{\code{energies}}{A file of folding energies, in place of the built-in ones.}
    \item{\code{tb}, \code{cutoff}, \code{tune}}{For \code{"psaa"}: the weight of a base in a stable stem (0.35), the
      energy at which it is reached (-3.6 kcal/mol), and whether to optimize both on each chip.}
    \item{\code{threshold}}{For \code{"neighbor"}: train on the pairs below this intensity. The default omits the top
      quartile.}
    \item{\code{threads}}{All cores by default. Results do not depend on it.}
    \item{\code{progress}, or \code{verbose}}{Show progress. The default is \code{interactive()}.}
  }
}
\section{Arguments of rma and gcrma}{
  \describe{
    \item{\code{normalize}}{\code{FALSE} omits normalization.}
    \item{\code{background}}{\code{FALSE} is \code{model = "none"}.}
    \item{\code{subset}}{The names of the probe sets to normalize and summarize. Like \code{level}, it does not
      apply to results by probe.}
    \item{\code{rm.mask}, \code{rm.outliers}, \code{rm.extra}}{Treat the masked cells, the outlier cells or both of CEL
      files as missing. Every model but \code{"rma"} already does so for masked cells.}
    \item{\code{compress}, \code{destructive}}{Ignored: compression is detected, and the input is never modified.}
  }
  Each of their other arguments raises an error that names its replacement.
}
\section{Conditions}{
  Errors have the class \code{psaa_error}, and one of \code{psaa_bad_request}, \code{psaa_bad_input},
  \code{psaa_wrong_chip}, \code{psaa_no_annotation} and \code{psaa_internal}. If \code{skip_bad} skips every chip, the
  error also has the class \code{psaa_all_chips_failed} and the field \code{skipped}. Warnings have the class
  \code{psaa_warning}.
}
\examples{
chips <- psaaExample()
psaaBackground(chips$batch, "psaa", probes = chips$probes, temperature = 37, threads = 1)
}
