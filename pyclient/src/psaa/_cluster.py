"""Schedules the groups of a batch on a Dask cluster."""

from collections import deque
from collections.abc import Iterator
from typing import Any

import dask.config
import distributed

from ._call import Call
from ._paths import format_path
from ._reply import Reply
from ._worker import GroupResult, Job, process_group
from .errors import DeadlineError, UnavailableError
from .v1 import psaa_pb2 as pb

_MAX_CHIPS_PER_TASK = 8
_TASKS_PER_THREAD = 3


class GroupScheduler:
    """Runs `process_group` on all chips, with a bounded number of pending tasks."""

    def __init__(self, cluster: distributed.Client, call: Call, chips: list[pb.Chip]) -> None:
        self.start_fields: dict[str, Any] = {}
        """Of the tasks that are submitted next."""
        self._cluster, self._call, self._chips = cluster, call, chips
        self._pending: deque[tuple[list[pb.Chip], distributed.Future]] = deque()
        self._is_canceled = False

    def iterate_results(self, job: Job) -> Iterator[tuple[pb.Chip, GroupResult]]:
        """Yield each chip, in order, with the result of its group."""
        # Unlike scattered data, a task's result is recomputed if its worker is lost. The job is large, but sent once.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "4GB"}):
            job_future = self._cluster.submit(Job, **vars(job), pure=False)
        next_index = 0
        while (next_index < len(self._chips) or self._pending) and not self._is_canceled:
            window_size = _TASKS_PER_THREAD * max(sum(self._cluster.nthreads().values()), 1)
            group_size = min(max(len(self._chips) // window_size, 1), _MAX_CHIPS_PER_TASK)
            while next_index < len(self._chips) and len(self._pending) < window_size:
                group = self._chips[next_index : next_index + group_size]
                self._pending.append(self._submit_group(job_future, group, priority=-next_index))
                next_index += group_size
            group = self._pending[0][0]
            if result := self._collect_first_group(job_future):
                yield from ((chip, result) for chip in group)

    def _submit_group(
        self, job_future: distributed.Future, group: list[pb.Chip], priority: int
    ) -> tuple[list[pb.Chip], distributed.Future]:
        arguments = job_future, group, dict(self.start_fields)
        return group, self._cluster.submit(process_group, *arguments, pure=False, priority=priority)

    def _collect_first_group(self, job_future: distributed.Future) -> GroupResult | None:
        """Return None if the group was resubmitted as single chips, to isolate one that crashes workers."""
        group, future = self._pending[0]
        result: GroupResult | None = None
        try:
            result = future.result(timeout=self._call.get_timeout())
        except TimeoutError:
            raise DeadlineError("the call to the cluster timed out") from None
        except (distributed.KilledWorker, UnavailableError) as error:
            if len(group) == 1 and not self._call.options.skip_bad:
                raise
            if len(group) == 1:
                reason = f"{format_path(group[0].path)}: no worker could process it: {error}"
                result = GroupResult(Reply(), {group[0].name: reason})
        self._pending.popleft()
        if result is None:
            self._pending.extendleft(self._submit_group(job_future, [chip], priority=0) for chip in reversed(group))
        return result

    def cancel_pending(self) -> None:
        """Cancel the tasks that remain after an error or an interrupt."""
        self._is_canceled = True
        self._cluster.cancel([future for _, future in self._pending.copy()])
