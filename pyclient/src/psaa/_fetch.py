"""Downloads GEO series and annotation packages."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import closing
from typing import TYPE_CHECKING, Any, Unpack

from ._paths import expand_path
from ._sidecar import Sidecar
from .arguments import CallOptions, FetchOptions, Path

if TYPE_CHECKING:
    import pyarrow as pa


def fetch(targets: Path | Iterable[Path], **options: Unpack[FetchOptions]) -> pa.Table:
    """Download GEO series, such as "GSE12654", and annotation packages. No other function downloads anything.

    A target is a series accession, a chip type, a BrainArray or package name, or the path of chips whose annotation
    is needed. A series is saved in a directory of its name, with `samples.tsv`, and packages in psaa's cache.
    Returns a row for each item: `kind`, `name`, `chip_type`, `path` and `status`.
    """
    from ._batch import to_chip_paths
    from ._call import open_call
    from ._design import list_package_directories
    from ._service import Service
    from .v1.local_pb2 import FetchRequest

    keywords: dict[str, Any] = dict(options)
    with open_call(keywords, FetchOptions, progress_unit="B") as call:
        request = FetchRequest(targets=map(os.fsencode, to_chip_paths(targets)))
        for directory in list_package_directories(keywords):
            request.options.add(name="packages", value=os.fsencode(directory))
        for name, value in keywords.items():
            if value is not None and name != "packages" and name not in CallOptions.__annotations__:
                text = expand_path(value) if name == "output_directory" else str(value)
                request.options.add(name=name, value=os.fsencode(text))
        # A new sidecar has this process's current working directory and proxy variables.
        with closing(Service.connect_to_sidecar(Sidecar([]))) as service:
            reply = service.run_call("Fetch", request, call)
    reply.get_details().warn(stacklevel=2)
    return reply.tables["files"]
