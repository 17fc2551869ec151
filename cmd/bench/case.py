"""Times one call, with the start of its sidecar, in a new interpreter.

Arguments: the call, a directory of CEL files, a file of sequences.
"""

import resource
import sys
import time
from pathlib import Path

import grpc  # noqa: F401 (psaa imports these two on first use; as in R, loading is not timed)
import pyarrow  # noqa: F401

import psaa


def time_call(call: str, directory: str, sequence_path: str) -> None:
    variables = {
        "files": sorted(Path(directory).iterdir()),
        "sequences": Path(sequence_path).read_text().split() if "sequences" in call else [],
    }
    start = time.perf_counter()
    with psaa.start() as client:
        eval(call, {"client": client, **variables})
        seconds = time.perf_counter() - start
    peak_sizes = (resource.getrusage(scope).ru_maxrss for scope in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    print(seconds, min(peak_sizes))


if __name__ == "__main__":
    time_call(*sys.argv[1:])
