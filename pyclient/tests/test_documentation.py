"""The examples in the docs run unmodified."""

import os
import re
import sys

import pytest

import psaa
from support import BINARY, ROOT, SOURCE_ENVIRONMENT, read_examples, read_stdout, run_server, simulate_chips


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return simulate_chips(tmp_path_factory.mktemp("docs") / "demo")


def test_the_python_examples(demo):
    _, *local_examples, cluster_example = read_examples("python.md", "python")
    stdout = read_stdout(
        [sys.executable, "-c", "".join(["import psaa\n", *local_examples])], demo.directory.parent, SOURCE_ENVIRONMENT
    )
    assert "View of AnnData object with n_obs \N{MULTIPLICATION SIGN} n_vars = 4 " in stdout
    assert (demo.directory.parent / "report.html").exists()
    assert (
        read_stdout([sys.executable, "-c", cluster_example], demo.directory.parent, SOURCE_ENVIRONMENT)
        == "(600, 9) skipped: {}\n"
    )


def test_the_sidecar_examples(client, demo):
    (shell,), (stubs,) = read_examples("sidecar.md", "sh"), read_examples("sidecar.md", "python")
    with run_server() as (_, address):
        environment = {**SOURCE_ENVIRONMENT, "ADDRESS": address}
        from_grpcurl = read_stdout(["sh", "-ec", shell], demo.directory.parent, environment)
        from_stubs = read_stdout([sys.executable, "-c", stubs], demo.directory.parent, environment)
    assert all(text in from_grpcurl for text in ('"SERVING"', '"file_bytes"', '"name": "first"', '"summary"'))
    table = client.expression(demo.cels, probes=demo.probes)
    assert from_stubs.splitlines() == [f"{name} {table[name][0]}" for name in table.column_names[1:]]


def test_the_documented_defaults_are_the_servers():
    page, units = (ROOT / "docs" / "sidecar.md").read_text(), {"": 1, "MiB": 1 << 20, "GiB": 1 << 30}
    rows = re.findall(r"^\| `([a-z_]+)` \|.*\| ([\d,]+) ?(\w*) \|", page, re.MULTILINE)
    with run_server() as (_, address), psaa.connect(address) as client:
        limits = {name: limit for name, limit in client._service.info.limits.items() if name != "threads"}
    assert limits == {name: int(number.replace(",", "")) * units[unit] for name, number, unit in rows}
    assert "127.0.0.1:50051 by default" in read_stdout([BINARY, "serve", "--help"], ROOT, os.environ)
