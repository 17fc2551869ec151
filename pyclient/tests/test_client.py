"""The private sidecar, connections, progress and errors."""

import itertools
import os
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import psaa
from psaa.arguments import Options
from psaa.v1 import psaa_pb2 as pb
from support import BINARY, SOURCE_ENVIRONMENT, run_server, wait_until


def get_socket_directory(address):
    return Path(address.removeprefix("unix:")).parent


def test_the_sidecar_is_private_and_leaves_no_files(tmp_path, monkeypatch):
    long_directory = tmp_path / ("x" * 120)
    long_directory.mkdir()
    monkeypatch.setenv("TMPDIR", str(long_directory))
    with psaa.start() as client:
        directory, process = get_socket_directory(client.address), client._service.channel.sidecar.process
        assert stat.S_IMODE(directory.stat().st_mode) == 0o700
        assert not psutil.Process(process.pid).net_connections("inet")
    assert process.returncode == 0
    assert not directory.exists()
    with pytest.raises(psaa.PsaaError, match="closed"):
        client.fold("ACGT")


def test_the_sidecar_exits_with_its_parent_despite_a_running_fork():
    script = """
import os, psaa, sys
client = psaa.start()
if os.fork():
    print(client.address, flush=True)
sys.stdin.read()
os._exit(0)
"""
    command = [sys.executable, "-W", "ignore", "-c", script]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=SOURCE_ENVIRONMENT
    ) as parent:
        directory = get_socket_directory(parent.stdout.readline().strip())
        assert directory.exists()
        parent.kill()
        assert wait_until(lambda: not directory.exists())


def test_imports_are_lazy(sim):
    script = """
import psaa, sys
assert not {"grpc", "pyarrow", "numpy"} & set(sys.modules)
psaa.start().expression(sys.argv[1], probes=sys.argv[2])
assert not {"pandas", "anndata", "distributed"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, sim.directory, sim.probes], check=True, env=SOURCE_ENVIRONMENT)


def test_a_failed_sidecar_reports_its_exit_status(monkeypatch):
    with pytest.raises(psaa.UnavailableError, match=r"did not start.*--max-jobs"):
        psaa.start("--max-jobs=0")
    with psaa.start() as client:
        client._service.channel.sidecar.process.kill()
        assert wait_until(lambda: not client._service.channel.is_alive())
        with pytest.raises(psaa.UnavailableError, match="the sidecar is unavailable: it ended with signal 9"):
            client.fold("ACGT")
    assert not get_socket_directory(client.address).exists()
    monkeypatch.setenv("PSAA_BINARY", "absent")
    with pytest.raises(psaa.UnavailableError, match="PSAA_BINARY"):
        psaa.start()


def test_an_evicted_design_is_uploaded_again(sim, expected):
    with run_server("--max-designs=1") as (_, address), psaa.connect(address) as client:
        for _ in range(2):
            assert client.expression(sim.cels, probes=sim.probes).equals(expected)
            client.fit(sim.cels[0], probes=sim.probes, controls=sim.directory / "absent.txt")


def test_a_unix_socket_and_a_graceful_stop(sim, expected, tmp_path, monkeypatch):
    def stop_at_the_first_chip(stage, done, total):
        if (stage, done) == ("chips", 0):
            process.terminate()

    monkeypatch.chdir(tmp_path)
    with run_server(listen="unix:socket") as (process, address), psaa.connect(address) as client:
        table = client.calls(sim.cels * 20, probes=sim.probes, progress=stop_at_the_first_chip)
        assert table.num_columns == 81
        assert process.wait(timeout=30) == 0
    assert not list(tmp_path.iterdir())
    with pytest.raises(psaa.UnavailableError, match="no psaa server is reachable at unix:socket"):
        psaa.connect(address)


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_a_server_whose_call_is_blocked(signal_number, sim, tmp_path):
    pipe = tmp_path / "probes.tsv"
    os.mkfifo(pipe)
    with psaa.start() as client, ThreadPoolExecutor() as pool:
        call = pool.submit(client.fit, sim.cels, probes=pipe)
        with pipe.open("w"):  # returns once the server has opened the pipe
            process = client._service.channel.sidecar.process
            process.send_signal(signal_number)
            assert process.wait(timeout=30) == 0
        assert not get_socket_directory(client.address).exists()
        assert isinstance(call.exception(), psaa.UnavailableError)


def test_a_private_sidecar_on_tcp_requires_its_token(sim, expected, monkeypatch):
    """This is the default on Windows."""
    monkeypatch.delenv("PSAA_TOKEN", raising=False)
    with psaa.start("--private-network=tcp") as client:
        assert client.address.startswith("127.0.0.1:")
        assert client.expression(sim.cels, probes=sim.probes).equals(expected)
        with pytest.raises(psaa.AuthenticationError):
            psaa.connect(client.address)


def test_tls_and_a_token(tmp_path):
    cert, key, token = tmp_path / "cert.pem", tmp_path / "key.pem", "0123456789abcdef"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1".split()  # noqa: SIM905
    subprocess.run(["openssl", *request, "-out", cert, "-keyout", key], check=True, capture_output=True)
    (tmp_path / "token").write_text(f"{token}\r\n")
    with run_server(f"--tls-cert={cert}", f"--tls-key={key}", f"--token-file={tmp_path / 'token'}") as (_, address):
        with psaa.connect(address, ca_file=cert, token=token) as client:
            assert client.fold("ACGT").num_rows == 1
        with pytest.raises(psaa.AuthenticationError, match="invalid token"):
            psaa.connect(address, ca_file=cert, token="another")
        for options_without_ca in ({}, {"tls": True}):
            with pytest.raises(psaa.UnavailableError):
                psaa.connect(address, token=token, **options_without_ca)

    for incomplete_flags in ([f"--tls-cert={cert}", f"--tls-key={key}"], [f"--token-file={tmp_path / 'token'}"]):
        run = subprocess.run(
            [BINARY, "serve", "--listen=:0", *incomplete_flags], capture_output=True, text=True, timeout=30
        )
        assert (run.returncode, "needs TLS" in run.stderr) == (2, True)


def test_only_loopback_and_unix_sockets_are_local():
    from psaa._channel import is_local_address

    assert all(map(is_local_address, ["localhost:1", "127.0.0.2:1", "[::1]:1", "unix:/a"]))
    assert not any(map(is_local_address, ["host.test:1", "127.0.0.1.host.test:1", "192.0.2.1:1", "dns:///host.test:1"]))


def test_limits_and_deadlines(client, sim):
    with psaa.start("--max-chips=3") as limited, pytest.raises(psaa.LimitError, match="limit of 3"):
        limited.fit(sim.cels, probes=sim.probes)
    with pytest.raises(psaa.DeadlineError):
        client.fit(sim.cels * 2000, probes=sim.probes, timeout=0.05)
    for attempt in range(100):  # either side may reach the deadline first
        with pytest.raises(psaa.DeadlineError):
            client.fold(itertools.repeat("ACGT"), timeout=0.001 * (attempt % 10))
    assert client.fold("ACGT", timeout=float("inf")).num_rows == 1


def test_ctrl_c_stops_a_call_and_releases_its_job_slot(sim, expected):
    def interrupt(stage, done, total):
        if stage == "chips":
            os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits SIG_IGN
    with psaa.start("--max-jobs=1") as client:
        with pytest.raises(KeyboardInterrupt):
            client.fit(sim.cels * 100, probes=sim.probes, progress=interrupt)
        assert client.expression(sim.cels, probes=sim.probes, timeout=60).equals(expected)


def test_threads_share_a_client(client, sim, expected):
    with ThreadPoolExecutor(16) as pool:
        tables = pool.map(lambda _: client.expression(sim.cels, probes=sim.probes), range(16))
        assert all(table.equals(expected) for table in tables)


def test_progress_calls_a_callback_or_draws_a_bar_on_a_terminal(client, sim, monkeypatch, capsys):
    steps = []
    client.expression(sim.cels, probes=sim.probes, progress=lambda *step: steps.append(step))
    assert {("chips", 0, 4), ("chips", 4, 4), ("sets", 300, 300)} <= set(steps)

    monkeypatch.setattr("psaa._progress.PROGRESS_DELAY_SECONDS", 0)
    client.expression(sim.cels, probes=sim.probes)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    client.expression(sim.cels, probes=sim.probes)
    assert "chips:" in capsys.readouterr().err


def test_invalid_keywords(client, sim):
    assert set(pb.Options.DESCRIPTOR.fields_by_name) - {"energies_file"} <= set(Options.__annotations__)
    for options, error, pattern in [
        ({"modle": "nm"}, TypeError, "did you mean 'model'"),
        ({"model": "best"}, psaa.InputError, "must be one of combined"),
        ({"cdfname": 3}, psaa.InputError, "cdfname cannot be 3"),
        ({"tb": "low"}, psaa.InputError, "tb cannot be 'low'"),
        ({"energies": sim.probes}, psaa.InputError, "energies"),
        ({"model": "rma"}, psaa.MismatchError, "rma gives no background"),
    ]:
        with pytest.raises(error, match=pattern):
            client.calls(sim.cels, probes=sim.probes, **options)
    for sequences, pattern in [
        (["ACGT", "AC?T"], "sequence 2"),
        (["ACGT", None], "sequence 2 is None"),
        (["ACGT", "AC\nGT", "ACGT"], "sequence 2"),
        ({"a": "ACGT"}, "not a dict"),
    ]:
        with pytest.raises(psaa.InputError, match=pattern):
            client.fold(sequences)
