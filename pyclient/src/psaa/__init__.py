"""Background correction, expression values and detection calls for Affymetrix GeneChips.

>>> import psaa
>>> psaa.fetch("GSE12654")
>>> with psaa.start() as client:
...     table = client.expression("GSE12654", level="gene")
"""

from ._anndata import to_anndata
from ._fetch import fetch
from .client import Client, connect, start
from .errors import (
    AnnotationWarning,
    AuthenticationError,
    DeadlineError,
    DownloadError,
    InputError,
    InputWarning,
    LimitError,
    MismatchError,
    PsaaError,
    SkippedChipWarning,
    UnavailableError,
)
from .results import Details, Reference, Report, details, features

__all__ = [
    "AnnotationWarning",
    "AuthenticationError",
    "Client",
    "DeadlineError",
    "Details",
    "DownloadError",
    "InputError",
    "InputWarning",
    "LimitError",
    "MismatchError",
    "PsaaError",
    "Reference",
    "Report",
    "SkippedChipWarning",
    "UnavailableError",
    "connect",
    "details",
    "features",
    "fetch",
    "start",
    "to_anndata",
]
