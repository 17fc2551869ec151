"""Many clients on one real server."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

import psaa
from support import run_server, simulate_chips, wait_until

# Four calls run concurrently. If all did, the server would exceed MAX_BYTES.
CLIENT_COUNT, REPEAT_COUNT, MAX_BYTES = 16, 12, 640 << 20


class DisconnectError(Exception):
    pass


def disconnect_after_first_chip(stage, done, total):
    if stage == "chips" and done > 0:
        raise DisconnectError


def get_peak_memory(process):
    return int(re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{process.pid}/status").read_text())[1]) << 10


def test_sixteen_clients_use_bounded_memory_and_leave_no_files(client, tmp_path, monkeypatch):
    large = simulate_chips(tmp_path / "chips", sets=12_000, chips=2)
    chips, options = large.cels * REPEAT_COUNT, {"probes": large.probes, "model": "none", "threads": 2}
    expected, barrier = client.expression(chips, **options), threading.Barrier(CLIENT_COUNT, timeout=60)
    assert CLIENT_COUNT * sum(chip.stat().st_size for chip in chips) > MAX_BYTES

    def run_client(i):
        with psaa.connect(address) as thread_client:
            barrier.wait()
            try:
                return thread_client.expression(
                    chips, progress=disconnect_after_first_chip if i % 4 == 0 else False, **options
                )
            except DisconnectError:
                return None

    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    with run_server() as (process, address), ThreadPoolExecutor(CLIENT_COUNT) as pool:
        count_descriptors = psutil.Process(process.pid).num_fds
        idle_count = count_descriptors()
        tables = [table for table in pool.map(run_client, range(CLIENT_COUNT)) if table is not None]
        assert [table.equals(expected) for table in tables] == [True] * 12
        assert get_peak_memory(process) < MAX_BYTES
        assert wait_until(lambda: count_descriptors() <= idle_count)
        assert not list(scratch.iterdir())
