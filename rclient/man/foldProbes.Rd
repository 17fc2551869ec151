\name{foldProbes}
\alias{foldProbes}
\title{Fold DNA probes}
\description{Finds the minimum free energy structure of each sequence.}
\usage{
foldProbes(sequences, temperature = 45, sodium = 1, ..., energies = NULL,
           progress = interactive())
}
\arguments{
  \item{sequences}{Sequences of A, C, G and T from 5' to 3': strings, a \code{DNAStringSet}, or a data frame with a
    column \code{sequence}, such as that of a probe package.}
  \item{temperature}{In degrees Celsius.}
  \item{sodium}{In mol/l.}
  \item{energies, \dots}{A file of folding energies, \code{magnesium} and \code{threads}: see \link{psaa-options}.}
  \item{progress}{Whether to show progress.}
}
\value{
  A data frame of \code{sequence}; \code{dG} in kcal/mol, which is \code{Inf} where no pair can form;
  \code{structure} in dot-bracket notation; and \code{longest_free}, the longest stretch of unpaired bases. The
  names of the sequences become its row names.
}
\seealso{\code{\link{plotFold}}}
\examples{
foldProbes(c("GGGGCCAAAAGGCCCCTTATTATAT", "TGGCTCCTGCTGAGGTCCCCTTTCC"))
}
