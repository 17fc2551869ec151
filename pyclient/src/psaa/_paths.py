"""Conversions of the paths that users pass."""

import os
import pathlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, TypeGuard

from .arguments import Path


def is_path(value: object) -> TypeGuard[Path]:
    return isinstance(value, str | os.PathLike)


def expand_path(path: Path) -> str:
    return os.path.expanduser(os.fsdecode(path))


def make_absolute(path: Path) -> str:
    """A sidecar keeps the working directory that it started in. Unlike abspath, this is right for symlink/.."""
    return str(pathlib.Path(expand_path(path)).absolute())


def format_path(path: str | bytes) -> str:
    """A path need not be valid UTF-8, but a protobuf string must."""
    return os.fsencode(path).decode(errors="replace")


def check_readable(path: str) -> None:
    """Raise Python's own OSError. It never opens a readable pipe, and accepts a member of an archive."""
    if not os.access(path, os.R_OK):
        with suppress(NotADirectoryError):
            open(path, "rb").close()


def iterate_paths(values: Iterable[Any]) -> Iterator[str]:
    """Yield the absolute form of each value that is a path."""
    return (make_absolute(value) for value in values if is_path(value))
