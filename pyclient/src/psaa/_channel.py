"""The gRPC connection. It converts status codes to psaa's exceptions."""

import ipaddress
import os
from collections.abc import Generator, Iterator
from typing import Any
from urllib.parse import urlsplit

import grpc

from . import errors
from ._sidecar import Sidecar
from .v1.local_pb2_grpc import LocalServiceStub
from .v1.psaa_pb2_grpc import PsaaServiceStub


class UnknownDesignError(errors.PsaaError):
    """The design is not in the cache of the replica that received the call."""


_EXCEPTION_BY_CODE: dict[Any, type[errors.PsaaError]] = {
    grpc.StatusCode.INVALID_ARGUMENT: errors.InputError,
    grpc.StatusCode.FAILED_PRECONDITION: errors.MismatchError,
    grpc.StatusCode.NOT_FOUND: UnknownDesignError,
    grpc.StatusCode.RESOURCE_EXHAUSTED: errors.LimitError,
    grpc.StatusCode.UNAUTHENTICATED: errors.AuthenticationError,
    grpc.StatusCode.DEADLINE_EXCEEDED: errors.DeadlineError,
    grpc.StatusCode.UNAVAILABLE: errors.UnavailableError,
    grpc.StatusCode.ABORTED: errors.DownloadError,
}


def is_local_address(address: str) -> bool:
    if address.startswith("unix:"):
        return True
    try:
        host = urlsplit(f"//{address}").hostname or ""
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Channel:
    def __init__(
        self,
        address: str,
        *,
        token: str | None = None,
        tls: bool = False,
        root_certificates: bytes | None = None,
        sidecar: Sidecar | None = None,
    ) -> None:
        self.address, self.sidecar = address, sidecar
        self._owner_pid: int | None = os.getpid()
        self._metadata = [("authorization", f"Bearer {token}")] if token else []
        options = [
            ("grpc.enable_http_proxy", not is_local_address(address)),
            ("grpc.enable_retries", False),
            ("grpc.max_receive_message_length", 256 << 20),  # one message lists all chips
        ]
        if tls:
            self._channel = grpc.secure_channel(address, grpc.ssl_channel_credentials(root_certificates), options)
        else:
            self._channel = grpc.insecure_channel(address, options)
        self._methods = vars(PsaaServiceStub(self._channel)) | vars(LocalServiceStub(self._channel))

    def call_unary(self, method: str, request: Any, timeout: float | None) -> Any:
        self.check_open()
        call = self._methods[method].future(request, timeout=timeout, metadata=self._metadata)
        try:
            if error := call.exception():
                raise self._convert_rpc_error(error, timeout)
            return call.result()
        finally:
            call.cancel()

    def call_stream(self, method: str, request: Any, timeout: float | None) -> Generator[Any, None, None]:
        """`request` is a message or an iterator of messages. Closing the result cancels the call."""
        self.check_open()
        exceptions: list[BaseException] = []

        # gRPC iterates over the requests on its own thread, where it would only log an exception.
        def capture_exceptions(requests: Iterator[Any]) -> Iterator[Any]:
            try:
                yield from requests
            except GeneratorExit:
                raise
            except BaseException as error:
                exceptions.append(error)

        if isinstance(request, Iterator):
            request = capture_exceptions(request)
        call = self._methods[method](request, timeout=timeout, metadata=self._metadata)
        try:
            yield from call
        except grpc.RpcError as error:
            exceptions.append(self._convert_rpc_error(error, timeout))
        finally:
            call.cancel()
        # Raised inside the handler, its context would be gRPC's error, which cannot be pickled.
        if exceptions:
            raise exceptions[0]

    def check_open(self) -> None:
        if self._owner_pid != os.getpid():
            state = "is closed" if self._owner_pid is None else "belongs to the parent of this forked process"
            raise errors.PsaaError(f"this client {state}; create another with psaa.start() or psaa.connect()")

    def _convert_rpc_error(self, error: Any, timeout: float | None) -> errors.PsaaError:
        error_type, message = _EXCEPTION_BY_CODE.get(error.code(), errors.PsaaError), error.details()
        # A server that reaches the deadline before the client resets the stream.
        if timeout is not None and error.code() == grpc.StatusCode.CANCELLED and "RST_STREAM" in message:
            error_type = errors.DeadlineError
        if error_type is errors.DeadlineError:
            message = f"the call to {self.address} timed out: {message}"
        elif error_type is errors.UnavailableError and self.sidecar:
            message = f"the sidecar is unavailable: {self.sidecar.get_exit_message() or message}"
        elif error_type is errors.UnavailableError:
            message = f"no psaa server is reachable at {self.address}: {message}"
        return error_type(message)

    def is_alive(self) -> bool:
        """Return False if the private sidecar has exited."""
        return self.sidecar is None or self.sidecar.process.poll() is None

    def close(self) -> None:
        if self._owner_pid == os.getpid():
            self._owner_pid = None
            self._channel.close()
            if self.sidecar:
                self.sidecar.stop()
