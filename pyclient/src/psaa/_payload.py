"""Converts between files or Arrow tables and the protocol's chunks."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ._paths import expand_path, format_path
from .arguments import Path
from .errors import LimitError
from .v1 import psaa_pb2 as pb

CHUNK_BYTES = 1 << 18  # fits the CPU cache during gRPC's copies


@dataclass(frozen=True)
class Payload:
    name: str
    content: bytes | memoryview

    def iterate_chunks(self) -> Iterator[dict[str, Any]]:
        """Yield the fields of each Chunk, which saves one copy of the data over yielding a Chunk."""
        view = memoryview(self.content)
        for offset in range(0, max(len(view), 1), CHUNK_BYTES):
            end = offset + CHUNK_BYTES
            yield {"name": "" if offset else self.name, "data": bytes(view[offset:end]), "more": end < len(view)}


@dataclass(frozen=True)
class StreamedFile:
    """A payload that is read as it is sent, so that the server can reject it by its first bytes."""

    path: str

    def iterate_chunks(self) -> Iterator[dict[str, Any]]:
        with open(self.path, "rb") as file:
            while data := file.read(CHUNK_BYTES):
                yield {"name": format_path(self.path), "data": data, "more": True}
        yield {"name": format_path(self.path)}


class PayloadAssembler:
    """Concatenates the chunks of consecutive payloads."""

    def __init__(self) -> None:
        self._name = ""
        self._blocks: list[bytes] = []

    def add_chunk(self, chunk: pb.Chunk) -> Payload | None:
        """Return the payload if `chunk` completes it."""
        if not self._blocks:
            self._name = chunk.name
        self._blocks.append(chunk.data)
        if chunk.more:
            return None
        blocks, self._blocks = self._blocks, []
        return Payload(self._name, b"".join(blocks))


def read_file(path: Path, max_bytes: int, parameter: str) -> Payload:
    with open(expand_path(path), "rb") as file:
        name = format_path(file.name)
        if os.fstat(file.fileno()).st_size <= max_bytes:
            content = file.read(max_bytes + 1)  # a pipe or a device has no size
            if len(content) <= max_bytes:
                return Payload(name, content)
    raise LimitError(f"{name} exceeds the limit of {max_bytes >> 20} MiB for {parameter}")


def encode_table(name: str, table: pa.Table) -> Payload:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return Payload(name, memoryview(sink.getvalue()))


def encode_csv(name: str, table: pa.Table) -> Payload:
    import pyarrow.csv

    sink = pa.BufferOutputStream()
    pyarrow.csv.write_csv(table, sink)
    return Payload(name, memoryview(sink.getvalue()))


def decode_table(payload: Payload) -> pa.Table:
    return pa.ipc.open_stream(pa.py_buffer(payload.content)).read_all()
