"""Converts the arguments of the client's methods to calls."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

import pyarrow as pa

from . import _local
from ._batch import Batch, to_chip_paths
from ._call import Call, open_call
from ._design import ROLES, create_local_design, encode_subset
from ._frames import is_pandas_frame, is_table, to_flat_table, to_ordered_values
from ._matrix import create_matrix_batch, is_matrix
from ._paths import expand_path, is_path, iterate_paths
from ._payload import Payload, StreamedFile, encode_table, read_file
from ._reply import Reply
from ._service import Service
from .arguments import CallOptions, Chips, FoldOptions, Frame, Options, Path
from .errors import InputError
from .results import Reference
from .v1 import psaa_pb2 as pb

_SEQUENCES_PER_MESSAGE = 10_000


def process_chips(
    service: Service,
    task: str,
    chips: Chips,
    keywords: Mapping[str, Any],
    reference: Reference | Path | None = None,
    **start_fields: Any,
) -> tuple[Reply, list[str]]:
    """Return the reply, and the paths of the inputs."""
    with open_call(keywords, Options) as call:
        local = service.get_local_service()
        design = create_local_design(keywords, service.limits["design_bytes"])
        reference_payload = (
            StreamedFile(expand_path(reference)) if is_path(reference) else read_reference(service, reference)
        )
        paths = None if is_matrix(chips) else to_chip_paths(chips)
        batch = _create_batch(local, call, chips, paths, keywords)
        input_paths = list_input_paths([*(paths or ()), reference], batch, keywords)
        if local is not service:
            design = _local.resolve_design(local, call, design, batch)
            batch = _local.create_upload_batch(local, call, batch)
        start_fields |= {"task": f"TASK_{task.upper()}", "subset": encode_subset(keywords)}
        reply = service.process_batch(call, batch, design, reference_payload, **start_fields)
    reply.get_details().warn(stacklevel=4)
    return reply, input_paths


def _create_batch(
    local: Service, call: Call, chips: Chips, paths: list[str] | None, keywords: Mapping[str, Any]
) -> Batch:
    if paths is None:
        batch = create_matrix_batch(chips)
        batch.columns, batch.rows = keywords.get("columns") or 0, keywords.get("rows") or 0
        if bool(batch.columns) != bool(batch.rows):
            raise InputError("columns and rows are the shape of one chip; pass both or neither")
    else:
        batch = _local.list_chips(local, call, paths)
    batch.rename_chips(keywords.get("names"))
    return batch


def list_input_paths(arguments: Iterable[object], batch: Batch, keywords: Mapping[str, Any]) -> list[str]:
    """Return the files that saving a result must not replace."""
    named_paths = iterate_paths([*arguments, *(keywords.get(name) for name in (*ROLES, "energies"))])
    return [*named_paths, *(os.fsdecode(chip.path) for chip in batch.chips if chip.path)]


def read_reference(service: Service, reference: Reference | Path | None) -> Payload | None:
    if isinstance(reference, Reference):
        return Payload("the reference", reference.content)
    return None if reference is None else read_file(reference, service.limits["reference_bytes"], "a psaa reference")


def list_features(service: Service, chips: Path | Iterable[Path] | None, keywords: Mapping[str, Any]) -> pa.Table:
    with open_call(keywords, Options) as call:
        local = service.get_local_service()
        design = create_local_design(keywords, local.limits["design_bytes"])
        batch = Batch([]) if chips is None else _local.list_chips(local, call, to_chip_paths(chips))
        start_fields = {"subset": encode_subset(keywords), "chip_paths": [chip.path for chip in batch.chips]}
        reply = _local.call_resolve_design(local, call, design, batch, features_only=True, **start_fields)
    reply.get_details().warn(stacklevel=3)
    return reply.tables["features"]


def fold_sequences(service: Service, sequences: Any, keywords: Mapping[str, Any]) -> pa.Table:
    if isinstance(sequences, str) and sequences.isalpha() and not os.path.exists(sequences):
        sequences = [sequences]
    if is_table(sequences):
        raise InputError("sequences is a table; pass its column of sequences")

    def iterate_requests() -> Iterator[pb.FoldRequest]:
        yield pb.FoldRequest(start={"options": call.options})
        if is_path(sequences):
            payload = read_file(sequences, service.limits["file_bytes"], "a file of sequences")
            yield from (pb.FoldRequest(file=chunk) for chunk in payload.iterate_chunks())
            return
        remaining, offset = iter(to_ordered_values(sequences, "sequences")), 0
        while block := list(islice(remaining, _SEQUENCES_PER_MESSAGE)):
            yield _encode_sequences(block, offset)
            offset += len(block)

    with open_call(keywords, FoldOptions) as call:
        return service.run_call("Fold", iterate_requests(), call).tables["folds"]


def _encode_sequences(block: list[Any], offset: int) -> pb.FoldRequest:
    try:
        lines = "\n".join(block)
    except TypeError:
        index = next(i for i, sequence in enumerate(block) if not isinstance(sequence, str))
        raise InputError(f"sequence {offset + index + 1} is {block[index]!r}, not a string of bases") from None
    if lines.count("\n") == len(block) - 1:
        return pb.FoldRequest(lines=lines)
    return pb.FoldRequest(sequences={"values": block})  # a sequence contains the separator


def match_samples(service: Service, sheet: Path | Frame, chips: list[str]) -> Any:
    """Return a pandas frame with a row for each chip."""
    form, payload = _encode_sheet(service, sheet, "samples")
    with open_call({}, CallOptions) as call:
        reply = service.match_samples(call, chips, form, payload)
    if form == "file":
        return reply.tables["samples"].remove_column(0).to_pandas()
    frame: Any = sheet if is_pandas_frame(sheet) else pa.table(sheet).to_pandas()
    return frame.iloc[reply.rows].reset_index(drop=not any(frame.index.names) or frame.index.name in frame.columns)


def encode_sheet_field(service: Service, sheet: Path | Frame | None, parameter: str) -> dict[str, Any]:
    """Return the field `parameter`_file or `parameter`_table, or no field if `sheet` is None."""
    if sheet is None:
        return {}
    form, payload = _encode_sheet(service, sheet, parameter)
    return {f"{parameter}_{form}": bytes(payload.content)}


def _encode_sheet(service: Service, sheet: Path | Frame, parameter: str) -> tuple[str, Payload]:
    if is_path(sheet):
        return "file", read_file(sheet, service.limits["file_bytes"], parameter)
    return "table", encode_table(f"the table of {parameter}", to_flat_table(sheet, parameter))
