"""The calls of LocalService, with which a private sidecar reads this machine's files."""

import os
from collections.abc import Iterator
from itertools import chain
from typing import Any

from ._batch import Batch
from ._call import Call
from ._design import Design
from ._paths import check_readable
from ._reply import Reply
from ._service import Service
from .errors import InputError, LimitError
from .v1 import local_pb2
from .v1 import psaa_pb2 as pb


def list_chips(local: Service, call: Call, paths: list[str]) -> Batch:
    """Expand directories, list files and archives, and check the headers of the CEL files."""
    if not call.options.skip_bad:
        for path in paths:
            check_readable(path)
    request = local_pb2.ListChipsRequest(
        paths=map(os.fsencode, paths), working_directory=os.getcwdb(), options=call.options
    )
    response = local.channel.call_unary("ListChips", request, call.get_timeout())
    return Batch(
        list(response.chips),
        columns=response.columns,
        rows=response.rows,
        chip_type=response.chip_type,
        warnings=list(response.warnings),
    )


def create_upload_batch(local: Service, call: Call, batch: Batch) -> Batch:
    """Return a batch that sends the content of the chips in place of their paths."""
    if not batch.chips[0].path:
        return batch

    def iterate_messages() -> Iterator[pb.ProcessRequest]:
        for chip in batch.chips:
            request = local_pb2.ReadChipRequest(path=chip.path)
            try:
                responses = list(local.channel.call_stream("ReadChip", request, call.get_timeout()))
            except (InputError, LimitError) as error:
                if not call.options.skip_bad:
                    raise
                yield pb.ProcessRequest(fault=str(error))
            else:
                yield from (pb.ProcessRequest(cel=response.cel) for response in responses)

    return batch.replace_paths(iterate_messages)


def resolve_design(local: Service, call: Call, design: Design, batch: Batch) -> Design:
    """Find and parse the annotation of `batch`, and return it as a self-contained design."""
    return Design(call_resolve_design(local, call, design, batch).design_parts)


def call_resolve_design(local: Service, call: Call, design: Design, batch: Batch, **start_fields: Any) -> Reply:
    start = local_pb2.ResolveDesignRequest.Start(
        options=call.options,
        annotation=design.local,
        chip_type=batch.chip_type or call.options.chip_type,
        columns=batch.columns,
        rows=batch.rows,
        **start_fields,
    )
    parts = (local_pb2.ResolveDesignRequest(design=part) for part in design.iterate_parts())
    return local.run_call("ResolveDesign", chain([local_pb2.ResolveDesignRequest(start=start)], parts), call)
