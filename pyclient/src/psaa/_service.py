"""The calls of PsaaService, in terms of batches, designs and Arrow tables."""

import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import chain
from typing import Any, Self

from ._batch import Batch
from ._call import Call
from ._channel import Channel, UnknownDesignError
from ._design import Design
from ._payload import Payload, StreamedFile
from ._reply import Reply, collect_reply
from ._sidecar import Sidecar
from .errors import UnavailableError
from .v1 import psaa_pb2 as pb


class Service:
    def __init__(self, channel: Channel, timeout: float) -> None:
        self.channel = channel
        self._resources = ExitStack()
        self._resources.callback(channel.close)
        self.close = weakref.finalize(self, self._resources.close)
        self._design_ids: dict[object, str] = {}
        self._local: Service | None = None
        self._local_lock = threading.Lock()
        try:
            self.info: pb.GetInfoResponse = channel.call_unary("GetInfo", pb.GetInfoRequest(), timeout)
            if not self.info.defaults.HasField("level"):
                raise UnavailableError(
                    f"{channel.address} runs psaa {self.info.version}; upgrade it to 0.99.1 or later"
                )
        except BaseException:
            self.close()
            raise
        self.limits = dict(self.info.limits)

    @classmethod
    def connect_to_sidecar(cls, sidecar: Sidecar) -> Self:
        try:
            address, token = sidecar.wait_for_address()
            return cls(Channel(address, token=token, sidecar=sidecar), timeout=60)
        except BaseException:
            sidecar.stop()
            raise

    def get_local_service(self) -> "Service":
        """Return the service that reads this machine's files. A client of a shared server starts one on first use."""
        self.channel.check_open()
        if self.channel.sidecar:
            return self
        with self._local_lock:
            if self._local is None or not self._local.channel.is_alive():
                self._local = Service.connect_to_sidecar(Sidecar(["--max-waiting=1000"]))
                self._resources.callback(self._local.close)
            return self._local

    def run_call(self, method: str, request: Any, call: Call) -> Reply:
        return collect_reply(self.channel.call_stream(method, request, call.get_timeout()), call.progress)

    def match_samples(self, call: Call, chips: Sequence[str], form: str, sheet: Payload) -> Reply:
        parts: list[dict[str, Any]] = [{"start": {"chips": chips}}]
        parts += ({form: chunk} for chunk in sheet.iterate_chunks())
        return self.run_call("MatchSamples", (pb.MatchSamplesRequest(**part) for part in parts), call)

    def process_batch(
        self,
        call: Call,
        batch: Batch,
        design: Design,
        reference: Payload | StreamedFile | None = None,
        **start_fields: Any,
    ) -> Reply:
        def iterate_requests(design_id: str) -> Iterator[pb.ProcessRequest]:
            start = pb.ProcessRequest.Start(
                options=call.options,
                design_id=design_id,
                local_annotation=design.local,
                chips=batch.chips,
                columns=batch.columns,
                rows=batch.rows,
                warnings=batch.warnings,
                **start_fields,
            )
            parts: Iterable[dict[str, Any]] = () if design_id else design.iterate_parts()
            return chain(
                [pb.ProcessRequest(start=start)],
                (pb.ProcessRequest(design=part) for part in parts),
                (pb.ProcessRequest(reference=chunk) for chunk in reference.iterate_chunks()) if reference else (),
                batch.iterate_messages(),
            )

        if design.local is not None:
            return self.run_call("Process", iterate_requests(""), call)
        if design.cache_key in self._design_ids:
            with suppress(UnknownDesignError):
                return self.run_call("Process", iterate_requests(self._design_ids[design.cache_key]), call)
        reply = self.run_call("Process", iterate_requests(""), call)
        self._design_ids[design.cache_key] = reply.summary.design_id
        return reply
