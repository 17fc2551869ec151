"""psaa's exceptions and warnings."""

from collections.abc import Mapping
from types import MappingProxyType


class PsaaError(Exception):
    """The base class of psaa's errors. Raised directly, it is an internal error of the server."""

    skipped: Mapping[str, str] = MappingProxyType({})
    """If `skip_bad` left out every chip: the reason for each."""


class InputError(PsaaError, ValueError):
    """A file, a matrix or an option is invalid. The message names it and the cause."""


class MismatchError(InputError):
    """The chips, the annotation, the model and the reference are each valid, but incompatible."""


class LimitError(PsaaError):
    """The request exceeds one of the server's limits, or the server is overloaded or out of disk or memory."""


class AuthenticationError(PsaaError, PermissionError):
    """The token is missing or invalid."""


class DeadlineError(PsaaError, TimeoutError):
    """The call exceeded its timeout and was canceled."""


class UnavailableError(PsaaError, ConnectionError):
    """The server cannot be started or reached, or the connection was lost."""


class DownloadError(PsaaError, ConnectionError):
    """`fetch` could not download a file."""


class SkippedChipWarning(UserWarning):
    """`skip_bad` left out chips."""


class InputWarning(UserWarning):
    """The input has a probable mistake, such as a scan that is listed twice."""


class AnnotationWarning(UserWarning):
    """An informational note, such as the number of probes on which two annotation files disagree."""
