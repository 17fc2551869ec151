"""Converts a method's keywords to the settings of one call."""

import difflib
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ._payload import read_file
from ._progress import open_progress
from .arguments import Progress
from .errors import InputError
from .v1 import psaa_pb2 as pb

_MAX_TIMEOUT_SECONDS = 365 * 24 * 3600
_MAX_ENERGIES_BYTES = 2 << 20  # the engine's limit, in UTF-16


@dataclass(frozen=True)
class Call:
    options: pb.Options
    progress: Progress
    deadline: float | None = None

    def get_timeout(self) -> float | None:
        return None if self.deadline is None else max(self.deadline - time.monotonic(), 0)


@contextmanager
def open_call(keywords: Mapping[str, Any], keyword_type: type, progress_unit: str = "") -> Iterator[Call]:
    """`keyword_type` is the TypedDict of the method's keywords."""
    for name in keywords.keys() - keyword_type.__annotations__.keys():
        matches = difflib.get_close_matches(name, keyword_type.__annotations__, n=1)
        raise TypeError(f"unexpected keyword {name!r}" + "".join(f"; did you mean {match!r}?" for match in matches))
    timeout = keywords.get("timeout")
    # A very large timeout overflows in gRPC, which then treats it as expired.
    deadline = None if timeout is None or timeout > _MAX_TIMEOUT_SECONDS else time.monotonic() + timeout
    with open_progress(keywords.get("progress", True), progress_unit) as progress:
        yield Call(_encode_options(keywords), progress, deadline)


def _encode_options(keywords: Mapping[str, Any]) -> pb.Options:
    options = pb.Options()
    set_fields(options, set(options.DESCRIPTOR.fields_by_name) - {"energies"}, keywords)
    if (path := keywords.get("energies")) is not None:
        options.energies_file = bytes(read_file(path, _MAX_ENERGIES_BYTES, "energies").content)
        if not options.energies_file:
            raise InputError(f"energies: {path} is empty")
    return options


def set_fields(message: object, names: Iterable[str], keywords: Mapping[str, Any]) -> None:
    """Copy the named keywords that are not None to the fields of a protobuf message."""
    for name in names:
        if (value := keywords.get(name)) is not None:
            try:
                setattr(message, name, value)
            except (TypeError, ValueError) as error:
                raise InputError(f"{name} cannot be {value!r}: {error}") from None
