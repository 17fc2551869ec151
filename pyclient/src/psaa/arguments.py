"""The types of the arguments that the client's methods share."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias, TypedDict, Union

if TYPE_CHECKING:
    import numpy.typing as npt
    import pandas as pd

Path: TypeAlias = str | os.PathLike[str]


class ArrowStream(Protocol):
    """A pyarrow table, a polars frame, or any other object that exports an Arrow stream."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Frame: TypeAlias = Union[ArrowStream, "pd.DataFrame"]

Chips: TypeAlias = Union[Path, Iterable[Path], Frame, "npt.NDArray[Any]"]
"""CEL files, directories, archives and list files; or a matrix of raw intensities, cells by chips."""

Progress: TypeAlias = Callable[[str, int, int], None]
"""Is called with the stage, the completed count and the total, which is 0 if unknown."""


class CallOptions(TypedDict, total=False):
    """The keywords of every call."""

    progress: bool | Progress
    """By default, long calls show a bar on a terminal or in a notebook."""
    timeout: float | None
    """Seconds after which the call is canceled."""


class PackageOptions(TypedDict, total=False):
    """The keywords that select annotation packages."""

    chip_type: str | None
    """Use only the chips of this type. It is also the type of a matrix's chips."""
    packages: Path | Iterable[Path] | None
    """Directories to search for packages, before $PSAA_PACKAGES, psaa's cache and R's libraries."""
    cdfname: str | None
    """A custom CDF, such as BrainArray's, or a pd package."""
    target: str | None
    """The summarization level of a pd package, such as core or probeset."""


class FetchOptions(CallOptions, PackageOptions, total=False):
    """The keywords of `psaa.fetch`."""

    output_directory: Path
    """The parent of each series' directory; the working directory by default."""
    geo_url: str
    """The base URL of a mirror."""
    bioconductor_url: str
    brainarray_url: str
    bioconductor_release: str
    brainarray_version: str


class FoldOptions(CallOptions, total=False):
    """The keywords of `Client.fold`."""

    temperature: float
    """In Celsius."""
    sodium: float
    """Molar."""
    magnesium: float
    """Molar."""
    energies: Path | None
    """A table of folding energies in place of the built-in one."""
    threads: int
    """All cores by default."""


class Options(FoldOptions, PackageOptions, total=False):
    """The keywords of the methods that take chips. They are the command line's flags, with underscores."""

    probes: Path | Frame | None
    """The vendor's probe_tab, or a table of probeset, x, y and sequence."""
    cdf: Path | None
    pgf: Path | None
    clf: Path | None
    bgp: Path | None
    mps: Path | None
    bpmap: Path | None
    fasta: Path | None
    controls: Path | Frame | Iterable[str] | None
    """Negative controls to train on: a file, a table of x and y, or a list of set names."""
    genes: Path | Frame | None
    """A GEO platform table, a NetAffx CSV file or a table of features, in place of the chip's .db package."""
    subset: Iterable[str] | None
    """The probe sets, or at the level gene the genes, to keep."""
    level: Literal["probeset", "gene"]
    """gene summarizes all probes of a gene together."""

    model: Literal["combined", "psaa", "nm", "neighbor", "rma", "none"]
    tb: float
    """psaa: the weight of a base in a stable stem."""
    cutoff: float
    """psaa: the dG, in kcal/mol, at which tb is reached."""
    tune: bool
    """psaa: search tb and cutoff on each chip."""
    threshold: float
    """neighbor: train on pairs below this intensity."""
    mismatches: Literal["auto", "below", "none"]
    """Where the MM probes are."""
    normalize: bool
    rm_mask: bool
    """rma: treat masked cells as missing, as the other models always do."""
    rm_outliers: bool
    """Treat the scanner's outlier cells as missing."""

    allow_mixed_types: bool
    trust_annotation: bool
    skip_bad: bool
    """Leave out bad chips, warn, and list them in `psaa.details(result).skipped`."""

    names: Sequence[str] | None
    """The chips' names, in place of those of the files or columns."""
    columns: int
    """With `rows`, the shape of a matrix's chips, if they are not square and the annotation has no shape."""
    rows: int
