"""Detects and converts data frames and columns. It never imports pandas, which is optional and slow to load."""

from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from .errors import InputError


def is_pandas_frame(value: object) -> bool:
    return hasattr(value, "iloc") and hasattr(value, "columns")


def is_pandas_series(value: object) -> bool:
    return hasattr(value, "iloc") and not is_pandas_frame(value)


def is_frame(value: object) -> bool:
    return is_pandas_frame(value) or hasattr(value, "__arrow_c_stream__")


def is_table(value: object) -> bool:
    """Unlike is_frame, return False for a single column, which also exports an Arrow stream."""
    return is_frame(value) and (hasattr(value, "columns") or hasattr(value, "schema"))


def is_numeric_type(data_type: pa.DataType) -> bool:
    return bool(pa.types.is_integer(data_type) or pa.types.is_float32(data_type) or pa.types.is_float64(data_type))


def to_python_values(values: Iterable[Any]) -> Iterable[Any]:
    """Iterating over an Arrow column would yield Arrow scalars."""
    return values.to_pylist() if isinstance(values, pa.Array | pa.ChunkedArray) else values


def to_ordered_values(values: Iterable[Any], parameter: str) -> Iterable[Any]:
    """Reject a set, which is unordered, and a dict, which would yield its keys."""
    if isinstance(values, Mapping | set | frozenset):
        raise InputError(f"{parameter} must be a list, not a {type(values).__name__}")
    return to_python_values(values)


def to_strings(values: str | Iterable[Any]) -> list[str]:
    """A single string is a list of one."""
    return [values] if isinstance(values, str) else [str(value) for value in to_python_values(values)]


def to_flat_table(frame: Any, parameter: str) -> pa.Table:
    """Convert a frame, with its pandas index, to columns of numbers and strings."""
    if is_pandas_frame(frame):
        columns = list(frame.items())
        if any(frame.index.names) or frame.index.dtype.kind not in "iu":
            columns += (level for level in frame.index.to_frame().items() if not _duplicates_column(frame, *level))
        names = [str(name) for name, _ in columns]
        arrays = [pa.array(values if values.dtype.kind in "iuf" else values.astype("string")) for _, values in columns]
    elif is_frame(frame):
        table = pa.table(frame)
        indices = [i for i, field in enumerate(table.schema) if not pa.types.is_nested(field.type)]
        names, arrays = [table.column_names[i] for i in indices], [table.column(i) for i in indices]
    else:
        raise InputError(f"{parameter} cannot be a {type(frame).__name__}; pass a path or a data frame")
    arrays = [array if is_numeric_type(array.type) else array.cast(pa.string()) for array in arrays]
    return pa.Table.from_arrays(arrays, names=names).combine_chunks()


def _duplicates_column(frame: Any, name: object, level: Any) -> bool:
    """An index from `set_index(drop=False)` is also a column."""
    return name in frame.columns and bool(frame[name].equals(level))
