"""The chips of a call."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa

from ._frames import to_ordered_values, to_python_values, to_strings
from ._paths import expand_path, is_path
from ._payload import encode_table
from .errors import InputError
from .v1 import psaa_pb2 as pb


@dataclass
class Batch:
    chips: list[pb.Chip]
    iterate_messages: Callable[[], Iterable[pb.ProcessRequest]] = tuple
    """Yields the content of the chips that have no path. It is called again if the call is retried."""
    columns: int = 0
    rows: int = 0
    chip_type: str = ""
    warnings: list[str] = field(default_factory=list)

    def replace_paths(self, iterate_messages: Callable[[], Iterable[pb.ProcessRequest]]) -> "Batch":
        """Return a batch that sends the chips' content, and no path."""
        chips = [pb.Chip(name=chip.name, chip_type=chip.chip_type, scan_date=chip.scan_date) for chip in self.chips]
        return replace(self, chips=chips, iterate_messages=iterate_messages)

    def rename_chips(self, names: Iterable[str] | None) -> None:
        if names is None:
            return
        names = to_strings(to_ordered_values(names, "names"))
        if len(names) != len(self.chips):
            raise InputError(f"names must have one name for each of the {len(self.chips)} chips, not {len(names)}")
        for chip, name in zip(self.chips, names, strict=True):
            chip.name = name
        # The server checks this too, but each task of a cluster has only a few chips.
        name, count = Counter(names).most_common(1)[0]
        if count > 1:
            raise InputError(f"names has {name!r} {count} times; names must be unique")


def to_chip_paths(chips: Any) -> list[str]:
    """Return the paths in the argument `chips`, without expanding directories or list files."""
    if is_path(chips):
        chips = [chips]
    if not isinstance(chips, Iterable) or isinstance(chips, Mapping | bytes):
        raise InputError(f"chips must be CEL paths or a matrix of cells by chips, not {type(chips).__name__}")
    paths = []
    for value in to_python_values(chips):
        if not is_path(value):
            raise InputError(
                f"a list of chips must contain paths, not {type(value).__name__}; pass a matrix as an array"
            )
        paths.append(expand_path(value))
    return paths


def iterate_value_messages(values: pa.Array | pa.ChunkedArray) -> Iterator[pb.ProcessRequest]:
    payload = encode_table("", pa.Table.from_arrays([values], names=["value"]))
    return (pb.ProcessRequest(values=chunk) for chunk in payload.iterate_chunks())
