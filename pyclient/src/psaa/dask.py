"""Runs a batch on a Dask distributed cluster.

This process and the workers need the same version of psaa, and must see the CEL files under the same paths. The
annotation and the reference are read here and sent. Results equal those of one `Client`. The keywords are the
client's, but `skip_bad` is on by default, and `threads`, which applies to each task, is 1.
"""

import statistics
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any, Literal, Unpack, overload

import distributed
import pyarrow as pa

from . import _local
from ._batch import iterate_value_messages, to_chip_paths
from ._call import Call, open_call
from ._cluster import GroupScheduler
from ._design import create_local_design, encode_subset
from ._matrix import is_matrix
from ._reply import Reply
from ._service import Service
from ._sidecar import Sidecar
from ._tasks import list_input_paths, read_reference
from ._worker import GroupResult, Job
from .arguments import Options, Path
from .errors import InputError
from .results import Reference
from .v1 import psaa_pb2 as pb

__all__ = ["expression", "reference"]


@overload
def expression(
    cluster: distributed.Client,
    chips: Path | Iterable[Path],
    *,
    reference: Reference | Path | None = None,
    return_se: Literal[False] = False,
    **options: Unpack[Options],
) -> pa.Table: ...


@overload
def expression(
    cluster: distributed.Client,
    chips: Path | Iterable[Path],
    *,
    reference: Reference | Path | None = None,
    return_se: Literal[True],
    **options: Unpack[Options],
) -> tuple[pa.Table, pa.Table]: ...


def expression(
    cluster: distributed.Client,
    chips: Path | Iterable[Path],
    *,
    reference: Reference | Path | None = None,
    return_se: bool = False,
    **options: Unpack[Options],
) -> pa.Table | tuple[pa.Table, pa.Table]:
    """Return log2 expression, as `Client.expression` does.

    With a frozen `reference`, the workers do all the work. Without one, they fit the
    chips and this process summarizes them, in memory that does not grow with their number.
    """
    with _open_run(cluster, chips, options) as run:
        if reference is None:
            reply = run.summarize_batch(task=pb.TASK_EXPRESSION, with_se=return_se, with_features=True)
        else:
            reply = run.apply_reference(reference, return_se)
    reply.get_details().warn(stacklevel=2)
    return (reply.build_matrix(), reply.build_matrix("se")) if return_se else reply.build_matrix()


def reference(cluster: distributed.Client, chips: Path | Iterable[Path], **options: Unpack[Options]) -> Reference:
    """Freeze a batch, as `Client.reference` does. The workers fit the chips, and this process summarizes them."""
    with _open_run(cluster, chips, options) as run:
        reply = run.summarize_batch(task=pb.TASK_REFERENCE)
    reply.get_details().warn(stacklevel=2)
    return Reference(reply.files["reference"], reply.get_details(), run.input_paths)


@contextmanager
def _open_run(cluster: distributed.Client, chips: Any, keywords: Mapping[str, Any]) -> Iterator["_Run"]:
    if not isinstance(cluster, distributed.Client):
        raise TypeError(f"the first argument must be a distributed.Client, not {cluster!r}")
    if is_matrix(chips):
        raise InputError("a cluster accepts only CEL files; for a matrix use psaa.start()")
    with (
        open_call({"skip_bad": True, **keywords}, Options) as call,
        closing(Service.connect_to_sidecar(Sidecar(["--max-chips=1000000"]))) as service,
    ):
        run = _Run(cluster, service, call, to_chip_paths(chips), keywords)
        try:
            yield run
        finally:
            run.scheduler.cancel_pending()


class _Run:
    def __init__(
        self, cluster: distributed.Client, service: Service, call: Call, paths: list[str], keywords: Mapping[str, Any]
    ) -> None:
        self._service, self._call, self._subset = service, call, encode_subset(keywords)
        local_design = create_local_design(keywords, service.limits["design_bytes"])
        self._batch = _local.list_chips(service, call, paths)
        self._batch.rename_chips(keywords.get("names"))
        self._design = _local.resolve_design(service, call, local_design, self._batch)
        self._worker_messages = pb.ProcessResponse.Summary()
        self.input_paths = list_input_paths(paths, self._batch, keywords)
        self.scheduler = GroupScheduler(cluster, call, self._batch.chips)

    def summarize_batch(self, **start_fields: Any) -> Reply:
        """Stream the workers' prepared chips through the local sidecar."""

        def iterate_messages() -> Iterator[pb.ProcessRequest]:
            for chip, result in self._map_chips(None, task=pb.TASK_PREPARE):
                if chip.name in result.skipped:
                    yield pb.ProcessRequest(fault=result.skipped[chip.name])
                else:
                    yield from iterate_value_messages(result.reply.chips[chip.name]["value"])

        batch = self._batch.replace_paths(iterate_messages)
        start_fields |= {"prepared": True, "subset": self._subset}
        reply = self._service.process_batch(self._call, batch, self._design, **start_fields)
        _merge_messages(reply.summary, self._worker_messages)
        return reply

    def apply_reference(self, reference: Reference | Path, with_se: bool) -> Reply:
        """Merge the workers' replies into that of a single call."""
        reply, skipped, chip_types = Reply(), {}, []
        results = self._map_chips(reference, task=pb.TASK_EXPRESSION, with_se=with_se, with_features=True)
        for done, (chip, result) in enumerate(results, 1):
            self._call.progress("chips", done, len(self._batch.chips))
            if chip.name in result.skipped:
                skipped[chip.name] = result.skipped[chip.name]
                continue
            if not reply.chips:
                reply.tables, reply.summary.model = result.reply.tables, result.reply.summary.model
                self.scheduler.start_fields |= {"omit_labels": True, "with_features": False}
            reply.chips[chip.name] = result.reply.chips[chip.name]
            reply.summary.scan_dates.append(chip.scan_date)
            chip_types.append(chip.chip_type or self._call.options.chip_type)
        if not reply.chips:
            error = InputError(f"no chip could be processed: {next(iter(skipped.values()))}")
            error.skipped = skipped
            raise error
        reply.tables["fits"] = pa.table({"chip": list(reply.chips)})
        reply.tables["skipped"] = pa.table({"chip": list(skipped), "reason": list(skipped.values())})
        reply.summary.chip_type = statistics.mode(sorted(filter(None, chip_types)) or [""])
        reply.summary.warnings.extend(self._batch.warnings)
        _merge_messages(reply.summary, self._worker_messages)
        return reply

    def _map_chips(
        self, reference: Reference | Path | None, **start_fields: Any
    ) -> Iterator[tuple[pb.Chip, GroupResult]]:
        options = pb.Options(threads=1)
        options.MergeFrom(self._call.options)
        job = Job(options, self._design, read_reference(self._service, reference))
        self.scheduler.start_fields = {**start_fields, "subset": self._subset}
        for chip, result in self.scheduler.iterate_results(job):
            _merge_messages(self._worker_messages, result.reply.summary)
            yield chip, result


def _merge_messages(target: pb.ProcessResponse.Summary, source: pb.ProcessResponse.Summary) -> None:
    """Append the notes and warnings that `target` lacks."""
    for messages, new_messages in ((target.notes, source.notes), (target.warnings, source.warnings)):
        messages.extend([message for message in new_messages if message not in messages])
