"""Times calls from Python against the engine alone, alternately, on 48 real chips: `make py-bench`.

Both sides have the design cached, since the fastest repeat counts.
"""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import psutil

import psaa

CHIP_COUNT, REPEAT_COUNT, TARGET_RATIO = 48, 5, 1.3
ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("PSAA_SHARED", ROOT.parent / "shared")) / "data"
PROBES = DATA / "annotation" / "HG-U95Av2_probe_tab.gz"


def time_startup() -> float:
    script = "import time; t = time.perf_counter(); import psaa; c = psaa.start(); print(time.perf_counter() - t)"
    return min(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(REPEAT_COUNT))


def read_clocks() -> Any:
    """Return the wall seconds, and the CPU seconds of this process and its sidecar."""
    sidecars = [child for child in psutil.Process().children() if "--private" in child.cmdline()]
    return np.array([time.perf_counter(), time.process_time() + sum(sum(s.cpu_times()[:2]) for s in sidecars)])


def compare_times(engine: "subprocess.Popen[str]", client: psaa.Client, task: str, source: str, chips: Any) -> float:
    assert engine.stdin
    assert engine.stdout
    engine_times, python_times = [], []
    for _ in range(REPEAT_COUNT):
        print(task, source, file=engine.stdin, flush=True)
        engine_times.append([float(seconds) for seconds in engine.stdout.readline().split()])
        start_times = read_clocks()
        getattr(client, task)(chips, probes=PROBES, progress=False)
        python_times.append(read_clocks() - start_times)
    engine_best, python_best = np.min(engine_times, axis=0), np.min(python_times, axis=0)
    wall, cpu = python_best / engine_best
    print(f"{task}\t{source}\t{engine_best[0]:.2f}\t{python_best[0]:.2f}\t{wall:.2f}\t{cpu:.2f}", flush=True)
    return float(wall)


def main() -> None:
    warnings.simplefilter("ignore")  # the batch repeats its chips
    paths = list(islice(cycle(sorted(DATA.glob("brain-u95av2/*.CEL.gz"))), CHIP_COUNT))
    if not paths:
        sys.exit(f"there are no chips in {DATA}; set PSAA_SHARED")
    with tempfile.NamedTemporaryFile() as matrix_file:
        command = ["go", "run", "-trimpath", "./cmd/pybench", str(PROBES), matrix_file.name, *map(str, paths)]
        with (
            subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as engine,
            psaa.start() as client,
        ):
            assert engine.stdout
            engine.stdout.readline()
            matrix = np.fromfile(matrix_file.name).reshape(CHIP_COUNT, -1).T
            sources = {"files": paths, "matrix": matrix, "matrix-by-rows": np.ascontiguousarray(matrix)}
            print("task\tsource\tengine_s\tpython_s\tratio\tcpu_ratio")
            max_ratio = max(
                compare_times(engine, client, task, source, chips)
                for task in sys.argv[1:] or ["expression", "background"]
                for source, chips in sources.items()
            )
    print(f"maximum ratio: {max_ratio:.2f} (target {TARGET_RATIO}); import and start: {time_startup():.2f} s")


if __name__ == "__main__":
    main()
