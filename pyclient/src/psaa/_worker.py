"""The task that a cluster's worker runs on a group of chips, with its own sidecar."""

import os
import threading
from dataclasses import dataclass
from typing import Any

from ._batch import Batch
from ._call import Call
from ._design import Design
from ._payload import Payload
from ._reply import Reply
from ._service import Service
from ._sidecar import Sidecar
from .errors import PsaaError
from .v1 import psaa_pb2 as pb


@dataclass(frozen=True)
class Job:
    """The inputs that all groups of a run share."""

    options: pb.Options
    design: Design
    reference: Payload | None


@dataclass(frozen=True)
class GroupResult:
    reply: Reply
    skipped: dict[str, str]


def process_group(job: Job, chips: list[pb.Chip], start_fields: dict[str, Any]) -> GroupResult:
    service, call = _get_worker_service(), Call(job.options, lambda stage, done, total: None)
    try:
        reply = service.process_batch(call, Batch(chips), job.design, job.reference, **start_fields)
    except PsaaError as error:
        if not error.skipped:
            raise
        return GroupResult(Reply(), dict(error.skipped))
    reply.tables.pop("fits")
    return GroupResult(reply, reply.get_skipped_chips())


_service_lock = threading.Lock()
_service: Service | None = None


def _get_worker_service() -> Service:
    """All threads of a worker share one sidecar, which prepares the design once. It is restarted if it has exited."""
    global _service
    with _service_lock:
        if _service is None or not _service.channel.is_alive():
            _service = Service.connect_to_sidecar(Sidecar([f"--max-jobs={os.cpu_count() or 1}", "--max-waiting=1000"]))
        return _service
