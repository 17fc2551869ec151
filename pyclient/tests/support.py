"""Test helpers: the command line, the real chips, servers and simulated chips."""

import os
import re
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.setdefault("PSAA_BINARY", str(ROOT / "bin" / "psaa"))
os.environ.setdefault("PSAA_CACHE", str(ROOT / "build" / "cache"))
SOURCE_ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT / "pyclient" / "src")}


def require_path(path, description):
    if not path.exists():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"no {description} at {path}")
    return path


def get_shared_path(name):
    return require_path(Path(os.environ.get("PSAA_SHARED", ROOT.parent / "shared")) / "data" / name, "shared test data")


def format_flags(options):
    return [f"--{name.replace('_', '-')}={str(v).lower() if isinstance(v, bool) else v}" for name, v in options.items()]


def read_arrow_file(path):
    return pa.ipc.open_file(path.read_bytes()).read_all()


def run_command(output, command, *arguments, **options):
    """Run a command with the keywords as flags. Return the table if `output` is an Arrow file, else its path."""
    subprocess.run([BINARY, command, *arguments, *format_flags(options), "-o", output], check=True)
    return read_arrow_file(output) if output.suffix == ".arrow" else output


@contextmanager
def run_server(*arguments, listen="127.0.0.1:0", wrapper=(), environment=None):
    """Run `psaa serve`, and yield its process and address."""
    command = [*wrapper, BINARY, "serve", f"--listen={listen}", "--log-level=error", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.terminate()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def to_matrix(table):
    """Return the chips' columns of a result."""
    return np.column_stack([column.to_numpy() for column in table.columns if pa.types.is_floating(column.type)])


@dataclass
class Simulation:
    directory: Path
    probes: Path
    cels: list
    matrix: np.ndarray
    shape: dict


def simulate_chips(directory, **options):
    subprocess.run([BINARY, "simulate", directory, *format_flags(options)], check=True, capture_output=True)
    cels = sorted(directory.glob("*.CEL"))
    rows, columns = np.frombuffer(cels[0].read_bytes(), "<i4", 2, offset=8).tolist()
    # These binary CEL files end with their cells.
    cell = np.dtype([("mean", "<f4"), ("sd", "<f4"), ("pixels", "<i2")])
    means = [np.frombuffer(cel.read_bytes()[-cell.itemsize * rows * columns :], cell)["mean"] for cel in cels]
    matrix = np.column_stack(means).astype(float)
    return Simulation(directory, directory / "probes.tsv", cels, matrix, {"columns": columns, "rows": rows})


def read_examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.MULTILINE | re.DOTALL)


def read_stdout(command, directory, environment):
    return subprocess.run(command, cwd=directory, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout


def require_organism_package():
    """Return the directory of the R package org.Hs.eg.db."""
    command = ["Rscript", "-e", 'cat(system.file(package = "org.Hs.eg.db"))']
    return require_path(Path(read_stdout(command, ROOT, os.environ) or "org.Hs.eg.db"), "R package")
