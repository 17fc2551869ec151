"""The client, and the functions that create one.

gRPC and Arrow are imported only when a client is created, while a private sidecar starts.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack, overload

from ._paths import iterate_paths
from ._sidecar import Sidecar
from .arguments import Chips, FoldOptions, Frame, Options, Path
from .errors import InputError
from .results import Reference, Report

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

    from ._reply import Reply
    from ._service import Service


def start(*flags: str) -> Client:
    """Start a private sidecar, which only this user can access, and return its client.

    The sidecar stops at the end of a `with` block, on `close()`, or with this process.
    `flags` are passed to `psaa serve`, as in `start("--threads=4")`.
    """
    sidecar = Sidecar(flags)
    from ._service import Service

    return Client(Service.connect_to_sidecar(sidecar))


def connect(address: str, *, token: str | None = None, ca_file: Path | None = None, tls: bool = False) -> Client:
    """Return a client of the `psaa serve` at "host:port" or "unix:path".

    A remote address always uses TLS; a local one does if `tls` or `ca_file` is set. `ca_file` contains the root
    certificates, in place of the default ones. `token` is $PSAA_TOKEN by default. Chips and annotation are always
    found and read on this machine, and uploaded.
    """
    from ._channel import Channel, is_local_address
    from ._payload import read_file
    from ._service import Service

    token = (token or os.environ.get("PSAA_TOKEN", "")).strip()
    if not (token.isascii() and token.isprintable()):
        raise InputError("the token must be printable ASCII")
    root_certificates = None if ca_file is None else bytes(read_file(ca_file, 16 << 20, "ca_file").content)
    tls = tls or root_certificates is not None or not is_local_address(address)
    return Client(Service(Channel(address, token=token, tls=tls, root_certificates=root_certificates), timeout=20))


class Client:
    """Runs psaa's tasks on a server. It is thread-safe.

    `chips` are CEL files, directories, archives or list files; or a pyarrow, pandas or numpy matrix of raw
    intensities, with a column for each chip and row `y * columns + x` for each cell. The chips' type selects the
    annotation packages, unless keywords (`probes=`, `cdf=`, ...) name files. `psaa.arguments.Options` lists them all.
    """

    def __init__(self, service: Service) -> None:
        self._service = service

    @property
    def address(self) -> str:
        """The server's address."""
        return self._service.channel.address

    @property
    def version(self) -> str:
        """The server's version of psaa."""
        return self._service.info.version

    @overload
    def expression(
        self,
        chips: Chips,
        *,
        reference: Reference | Path | None = None,
        return_se: Literal[False] = False,
        **options: Unpack[Options],
    ) -> pa.Table: ...

    @overload
    def expression(
        self,
        chips: Chips,
        *,
        reference: Reference | Path | None = None,
        return_se: Literal[True],
        **options: Unpack[Options],
    ) -> tuple[pa.Table, pa.Table]: ...

    def expression(
        self,
        chips: Chips,
        *,
        reference: Reference | Path | None = None,
        return_se: bool = False,
        **options: Unpack[Options],
    ) -> pa.Table | tuple[pa.Table, pa.Table]:
        """Return log2 expression: `probeset` or `gene`, then a column for each chip.

        With a frozen `reference`, each chip is processed individually, on that reference's scale.
        With `return_se`, return the values and a table of their standard errors.
        """
        reply, _ = self._process(
            "expression", chips, options, reference=reference, with_se=return_se, with_features=True
        )
        return (reply.build_matrix(), reply.build_matrix("se")) if return_se else reply.build_matrix()

    def calls(self, chips: Chips, **options: Unpack[Options]) -> pa.Table:
        """Return detection p-values: `probeset`, then a column for each chip. Below 0.04 is present."""
        reply, _ = self._process("calls", chips, options)
        return reply.build_matrix()

    def background(
        self, chips: Chips, *, sd: bool = False, fallbacks: bool = False, **options: Unpack[Options]
    ) -> pa.Table:
        """Return each PM probe's background in raw units: `probeset`, `x`, `y`, then a column for each chip.

        With `sd`, return the standard deviation of ln PM about ln background instead. `fallbacks` adds the column
        `fallback`, which is 1 where the sequence of a probe could not be used.
        """
        reply, _ = self._process("background", chips, options, with_sd=sd, with_fallbacks=fallbacks)
        return reply.build_matrix("sd" if sd else "value")

    def correct(self, chips: Chips, **options: Unpack[Options]) -> pa.Table:
        """Return each PM probe's background-corrected intensity: `probeset`, `x`, `y`, then a column for each chip."""
        reply, _ = self._process("correct", chips, options)
        return reply.build_matrix()

    def fit(self, chips: Chips, **options: Unpack[Options]) -> pa.Table:
        """Return a row for each chip: `chip`, `model`, then statistics and coefficients."""
        reply, _ = self._process("fit", chips, options)
        return reply.get_details().attach(reply.tables["fits"])

    def reference(self, chips: Chips, **options: Unpack[Options]) -> Reference:
        """Freeze a batch, so that later chips can be processed individually and still be compared with it."""
        reply, input_paths = self._process("reference", chips, options)
        return Reference(reply.files["reference"], reply.get_details(), input_paths)

    def report(
        self,
        chips: Chips,
        *,
        title: str = "",
        samples: Path | Frame | None = None,
        reference: Reference | Path | None = None,
        **options: Unpack[Options],
    ) -> Report:
        """Return the quality report of a batch, as one HTML page, as a table and for MultiQC.

        The columns of the sample sheet `samples` color the plots, and are checked against the data.
        With a frozen `reference`, the chips are compared with that batch.
        """
        from ._tasks import encode_sheet_field

        samples_field = encode_sheet_field(self._service, samples, "samples")
        reply, input_paths = self._process("report", chips, options, reference=reference, title=title, **samples_field)
        page, multiqc = (reply.files[name].decode(errors="replace") for name in ("report", "multiqc"))
        input_paths += iterate_paths([samples])
        return Report(page, reply.tables["quality"], reply.get_details(), multiqc, input_paths)

    def analyse(
        self,
        kind: str,
        chips: Chips,
        *,
        scale: Literal["raw", "log"] | None = None,
        seed: int = 0,
        sets: Iterable[str] = (),
        absent: str | None = None,
        concentrations: Path | Frame | None = None,
        **options: Unpack[Options],
    ) -> dict[str, pa.Table]:
        """Run one of the papers' analyses, and return its tables by name. `psaa analyse --help` lists the kinds."""
        from ._frames import to_strings
        from ._tasks import encode_sheet_field

        analysis = {"kind": kind, "scale": scale, "seed": seed, "sets": to_strings(sets), "absent": absent}
        analysis |= encode_sheet_field(self._service, concentrations, "concentrations")
        reply, _ = self._process("analyse", chips, options, analysis=analysis)
        return reply.tables

    def features(self, chips: Path | Iterable[Path] | None = None, **options: Unpack[Options]) -> pa.Table:
        """Return `probeset`, `category`, `entrez_id`, `symbol` and `gene_name`, for `chips` or for `chip_type`."""
        from ._tasks import list_features

        return list_features(self._service, chips, options)

    def fold(self, sequences: Path | Iterable[str], **options: Unpack[FoldOptions]) -> pa.Table:
        """Return `sequence`, `dG`, `structure` and `longest_free` for sequences, or for a file of them."""
        from ._tasks import fold_sequences

        return fold_sequences(self._service, sequences, options)

    def samples(self, sheet: Path | Frame, chips: Iterable[str]) -> pd.DataFrame:
        """Return the rows of a sample sheet for the named chips, in their order. Rows are matched by name."""
        from ._frames import to_strings
        from ._tasks import match_samples

        names = to_strings(chips)
        frame: pd.DataFrame = match_samples(self._service, sheet, names).set_axis(names)
        return frame

    def _process(self, task: str, chips: Chips, options: Options, **arguments: Any) -> tuple[Reply, list[str]]:
        from ._tasks import process_chips

        return process_chips(self._service, task, chips, options, **arguments)

    def close(self) -> None:
        """Close the connection, and stop the private sidecar, if any."""
        self._service.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<psaa.Client of {self.address}>"
