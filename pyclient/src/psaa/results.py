"""The results that are not Arrow tables, and the metadata of those that are."""

from __future__ import annotations

import base64
import html
import json
import warnings as warnings_module
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING

from ._paths import expand_path
from ._sidecar import write_file
from .arguments import Path
from .errors import AnnotationWarning, InputError, InputWarning, SkippedChipWarning

if TYPE_CHECKING:
    import pyarrow as pa

_DETAILS_KEY, _FEATURES_KEY = b"psaa", b"psaa.features"


@dataclass(frozen=True)
class Details:
    """The metadata of a run."""

    model: str
    chip_type: str
    """The most frequent type in the CEL files' headers. May be empty."""
    scan_dates: dict[str, str]
    """By chip. Empty where a header has none."""
    skipped: dict[str, str]
    """The chips that `skip_bad` left out, each with its reason."""
    notes: list[str]
    """Informational messages, mostly about the annotation."""
    warnings: list[str] = field(default_factory=list)
    """Messages about probable mistakes in the input."""

    def attach(self, table: pa.Table) -> pa.Table:
        """Return the table with these details in its metadata, which Arrow and Parquet files preserve."""
        return table.replace_schema_metadata({_DETAILS_KEY: json.dumps(asdict(self))})

    def warn(self, stacklevel: int) -> None:
        """Issue the notes, the warnings and the skipped chips as Python warnings."""
        messages: list[Warning] = [*map(AnnotationWarning, self.notes), *map(InputWarning, self.warnings)]
        if self.skipped:
            lines = [f"bad chips were left out ({len(self.skipped)}):", *self.skipped.values()]
            messages.append(SkippedChipWarning("\n  ".join(lines)))
        for message in messages:
            warnings_module.warn(message, stacklevel=stacklevel + 1)


@dataclass(frozen=True)
class Reference:
    """A frozen batch. With it, later chips are processed individually, on the batch's scale."""

    content: bytes = field(repr=False)
    details: Details = field(compare=False, repr=False)
    _input_paths: Sequence[str] = field(default=(), compare=False, repr=False)

    def save(self, path: Path) -> None:
        """Write the file that `reference=` accepts, in Python, in R and on the command line.

        Raises InputError if that would replace an input, a CEL file or an annotation file.
        """
        write_file(expand_path(path), self.content, self._input_paths)


@dataclass(frozen=True)
class Report:
    """The quality report of a batch."""

    html: str = field(repr=False)
    """One self-contained page."""
    quality: pa.Table
    """A row for each chip, with its measures, whether it is flagged, and why."""
    details: Details = field(repr=False)
    multiqc: str = field(default="", repr=False)
    """MultiQC's custom content, as JSON."""
    _input_paths: Sequence[str] = field(default=(), compare=False, repr=False)

    def save(self, path: Path) -> None:
        """Write the page. Raises InputError if that would replace an input, a CEL file or an annotation file."""
        write_file(expand_path(path), self.html.encode(), self._input_paths)

    def save_multiqc(self, path: Path) -> None:
        """Write the custom content, as `save` does the page. MultiQC finds names that end in _mqc.json."""
        write_file(expand_path(path), self.multiqc.encode(), self._input_paths)

    def _repr_html_(self) -> str:
        page = html.escape(self.html)
        return f'<iframe sandbox="allow-scripts" style="width:100%;height:80vh;border:0" srcdoc="{page}"></iframe>'


def details(result: pa.Table | Reference | Report) -> Details:
    """Return the model, chip type, scan dates, skipped chips, notes and warnings of a result."""
    found = result.details if isinstance(result, Reference | Report) else get_attached_details(result)
    if found is None:
        raise InputError("result has no details: only a client's Arrow tables, references and reports have them")
    return found


def features(result: pa.Table) -> pa.Table:
    """Return the features of the rows of an expression table: category and, with gene annotation, the genes."""
    found = get_attached_features(result)
    if found is None:
        raise InputError("result has no features: only the Arrow tables of expression have them")
    return found


def get_attached_details(table: pa.Table) -> Details | None:
    text = _get_metadata(table, _DETAILS_KEY)
    return Details(**json.loads(text)) if text else None


def attach_features(table: pa.Table, features: pa.Table) -> pa.Table:
    import pyarrow as pa

    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_stream(sink, features.schema, options=options) as writer:
        writer.write_table(features)
    # Parquet's metadata must be text.
    return table.replace_schema_metadata({**table.schema.metadata, _FEATURES_KEY: base64.b64encode(sink.getvalue())})


def get_attached_features(table: pa.Table) -> pa.Table | None:
    """Return a row for each of the table's rows, which may have been filtered or sorted."""
    import pyarrow as pa
    import pyarrow.compute as pc

    text = _get_metadata(table, _FEATURES_KEY)
    if not text:
        return None
    all_features = pa.ipc.open_stream(base64.b64decode(text)).read_all()
    label = all_features.column_names[0]
    if label not in table.column_names:
        return None
    return all_features.take(pc.index_in(table[label], all_features[label])).set_column(0, label, table[label])


def _get_metadata(table: pa.Table, key: bytes) -> bytes | None:
    import pyarrow as pa

    return (table.schema.metadata or {}).get(key) if isinstance(table, pa.Table) else None
