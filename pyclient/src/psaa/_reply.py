"""The responses of a call, collected into Arrow tables and files."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from ._payload import Payload, PayloadAssembler, decode_table
from .arguments import Progress
from .errors import PsaaError
from .results import Details, attach_features
from .v1 import psaa_pb2 as pb


@dataclass
class Reply:
    tables: dict[str, pa.Table] = field(default_factory=dict)
    chips: dict[str, pa.Table] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    design_parts: dict[str, Payload] = field(default_factory=dict)
    rows: list[int] = field(default_factory=list)
    summary: pb.ProcessResponse.Summary = field(default_factory=pb.ProcessResponse.Summary)

    def get_details(self) -> Details:
        # An analysis has neither fits nor scan dates.
        names = self.tables["fits"].column(0).to_pylist() if self.summary.scan_dates else []
        return Details(
            model=self.summary.model,
            chip_type=self.summary.chip_type,
            scan_dates=dict(zip(names, self.summary.scan_dates, strict=True)),
            skipped=self.get_skipped_chips(),
            notes=list(self.summary.notes),
            warnings=list(self.summary.warnings),
        )

    def get_skipped_chips(self) -> dict[str, str]:
        columns = self.tables["skipped"].columns if "skipped" in self.tables else []
        return dict(zip(*(column.to_pylist() for column in columns), strict=True))

    def build_matrix(self, column: str = "value") -> pa.Table:
        """Return the labels and then a column for each chip, with the details and features attached."""
        labels = self.tables["labels"]
        arrays = [*labels.columns, *(result[column] for result in self.chips.values())]
        table = self.get_details().attach(pa.Table.from_arrays(arrays, names=[*labels.column_names, *self.chips]))
        return attach_features(table, self.tables["features"]) if "features" in self.tables else table


def collect_reply(responses: Generator[Any, None, None], progress: Progress) -> Reply:
    reply, assembler = Reply(), PayloadAssembler()
    try:
        with closing(responses):
            for response in responses:
                for descriptor, part in response.ListFields():
                    _add_part(reply, assembler, descriptor.name, part, progress)
    except PsaaError as error:
        error.skipped = reply.get_skipped_chips()
        raise
    return reply


def _add_part(reply: Reply, assembler: PayloadAssembler, kind: str, part: Any, progress: Progress) -> None:
    match kind:
        case "progress":
            progress(part.stage, part.done, part.total)
        case "transfer":
            progress(part.name, part.done, part.total)
        case "summary":
            reply.summary = part
        case "note":
            reply.summary.notes.append(part)
        case "warning":
            reply.summary.warnings.append(part)
        case "rows":
            reply.rows += part
        case "design":
            ((descriptor, chunk),) = part.ListFields()
            if payload := assembler.add_chunk(chunk):
                reply.design_parts[descriptor.name] = payload
        case "file":
            if payload := assembler.add_chunk(part):
                reply.files[payload.name] = bytes(payload.content)
        case "chip" | "table":
            if payload := assembler.add_chunk(part):
                (reply.chips if kind == "chip" else reply.tables)[payload.name] = decode_table(payload)
