"""Runs the psaa binary on this machine."""

import os
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from .errors import InputError, UnavailableError

_EXIT_USAGE = 2


def get_binary_path() -> str:
    name = "psaa.exe" if sys.platform == "win32" else "psaa"
    path = os.environ.get("PSAA_BINARY") or os.path.join(os.path.dirname(__file__), "bin", name)
    if not os.access(path, os.X_OK):
        raise UnavailableError(f"there is no psaa executable at {path}; install psaa's wheel, or set PSAA_BINARY")
    return path


def write_file(path: str, content: bytes, input_paths: Iterable[str]) -> None:
    """Write atomically, after the engine's check that `path` is not an input, a scan or an annotation file."""
    if not path:
        raise InputError("path is empty")
    header = b"".join(os.fsencode(input_path) + b"\0" for input_path in input_paths) + b"\0%d\n" % len(content)
    command = [get_binary_path(), "serve", f"--write-file={path}"]
    result = subprocess.run(command, input=header + content, stderr=subprocess.PIPE)
    if result.returncode != 0:
        raise (InputError if result.returncode == _EXIT_USAGE else OSError)(_decode_stderr(result.stderr))


def _decode_stderr(stderr: bytes) -> str:
    return stderr.decode(errors="replace").strip().removeprefix("psaa: ")


class Sidecar:
    """A private server. It stops when its standard input closes, so it never outlives this process."""

    def __init__(self, flags: Sequence[str]) -> None:
        # In its own process group it does not receive the Ctrl-C that cancels one call.
        isolation: dict[str, Any] = {"start_new_session": True}
        if sys.platform == "win32":
            isolation = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed by stop)
        self.process = subprocess.Popen(
            [get_binary_path(), "serve", "--private", "--log-level=error", "--idle-timeout=0", *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            bufsize=0,
            **isolation,
        )
        self._socket_path: str | None = None
        _running_sidecars.add(self)

    def wait_for_address(self) -> tuple[str, str | None]:
        """Return the address once the server listens, and the token if the address is a TCP port."""
        assert self.process.stdout
        with self.process.stdout as stdout:
            address = os.fsdecode(stdout.readline()).rstrip("\n")
            if not address:
                raise UnavailableError(f"the sidecar did not start: {self.get_exit_message()}")
            if not address.startswith("unix:"):
                return address, stdout.readline().decode().strip()
        self._socket_path = address.removeprefix("unix:")
        return address, None

    def get_exit_message(self) -> str:
        """Return the exit status and stderr, or "" if the process is running."""
        try:
            code = self.process.wait(timeout=1)
        except subprocess.TimeoutExpired:
            return ""
        self._log.seek(0)
        stderr = _decode_stderr(self._log.read(1000))
        return f"it ended with {'signal' if code < 0 else 'exit code'} {abs(code)}. {stderr}".strip()

    def close_stdin(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()

    def stop(self) -> None:
        self.close_stdin()
        try:
            self.process.wait(timeout=10)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self._log.close()
        # A killed sidecar cannot remove these itself.
        if self._socket_path:
            with suppress(OSError):
                os.remove(self._socket_path)
                os.rmdir(os.path.dirname(self._socket_path))


_running_sidecars: weakref.WeakSet[Sidecar] = weakref.WeakSet()


def _close_inherited_pipes() -> None:
    """A forked child's copy of the pipe would keep the sidecar running after the parent exits."""
    for sidecar in _running_sidecars:
        sidecar.close_stdin()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_close_inherited_pipes)
