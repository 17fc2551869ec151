"""Matrices of cells by chips, as batches that are converted one chip at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ._batch import Batch, iterate_value_messages
from ._frames import is_numeric_type, is_pandas_frame, is_pandas_series, is_table
from .errors import InputError
from .v1 import psaa_pb2 as pb

_BLOCK_COLUMN_COUNT, _TILE_ROW_COUNT = 8, 2048


def is_matrix(chips: Any) -> bool:
    """A single column is a matrix only if it is numeric, since it may also contain paths."""
    if isinstance(chips, pa.Array | pa.ChunkedArray):
        return is_numeric_type(chips.type)
    if isinstance(chips, np.ndarray) or is_pandas_series(chips):
        return chips.dtype.kind not in "OSU"
    return is_table(chips)


def create_matrix_batch(matrix: Any) -> Batch:
    get_columns: Callable[[], Iterable[pa.Array | pa.ChunkedArray]]
    if is_pandas_series(matrix):
        matrix = matrix.to_frame("chip1" if matrix.name is None else matrix.name)
    elif isinstance(matrix, pa.Array | pa.ChunkedArray):
        matrix = pa.table({"chip1": matrix})
    if isinstance(matrix, np.ndarray):
        if matrix.ndim not in (1, 2) or matrix.dtype.kind not in "iuf":
            raise InputError(f"chips must be numbers, cells by chips, not {matrix.dtype} of the shape {matrix.shape}")
        array = matrix[:, np.newaxis] if matrix.ndim == 1 else matrix
        _check_orientation(*array.shape)
        names, get_columns = [f"chip{i + 1}" for i in range(array.shape[1])], lambda: _iterate_columns(array)
    elif is_pandas_frame(matrix):
        _check_orientation(*matrix.shape)
        names = [str(name) for name in matrix.columns]
        _check_numeric_columns(names, matrix.dtypes, lambda dtype: dtype.kind in "iuf")
        get_columns = lambda: (_convert_series(values) for _, values in matrix.items())  # noqa: E731
    else:
        table = _drop_pandas_index(pa.table(matrix))
        _check_orientation(*table.shape)
        names, get_columns = table.column_names, table.itercolumns
        _check_numeric_columns(names, table.schema.types, is_numeric_type)
    return Batch(
        [pb.Chip(name=name) for name in names],
        lambda: (message for values in get_columns() for message in iterate_value_messages(values)),
    )


def _convert_series(values: Any) -> pa.Array:
    return pa.array(values.to_numpy(np.float32 if values.dtype == np.float32 else np.float64, na_value=np.nan))


def _drop_pandas_index(table: pa.Table) -> pa.Table:
    """A table that was converted from a pandas frame has the index as a column."""
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    return table.select([i for i, name in enumerate(table.column_names) if name not in index])


def _check_orientation(row_count: int, column_count: int) -> None:
    if column_count == 0:
        raise InputError("the matrix has no columns, and so no chips")
    if column_count > row_count:
        raise InputError(f"the matrix is {row_count} by {column_count}; it must be cells by chips, so transpose it")


def _check_numeric_columns(names: Sequence[str], data_types: Iterable[Any], is_numeric: Callable[[Any], bool]) -> None:
    for name, data_type in zip(names, data_types, strict=True):
        if not is_numeric(data_type):
            raise InputError(
                f"the column {name!r} has type {data_type}; each column must be one chip's raw intensities"
            )


def _iterate_columns(array: Any) -> Iterator[pa.Array]:
    for start in range(0, array.shape[1], _BLOCK_COLUMN_COUNT):
        for values in _transpose_block(array[:, start : start + _BLOCK_COLUMN_COUNT]):
            # pa.array would import pandas, which takes longer than a small batch does.
            yield pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(values)])


def _transpose_block(block: Any) -> Any:
    """Return chips by cells, as contiguous floats."""
    if np.ma.isMaskedArray(block) or block.dtype not in (np.float32, np.float64):
        block = np.ma.filled(block.astype(np.float64), np.nan)
    if block.flags.f_contiguous:
        return np.asarray(block).T
    # Tiling loads each cache line once, not once per column.
    chips = np.empty(block.shape[::-1], block.dtype)
    for start in range(0, len(block), _TILE_ROW_COUNT):
        chips[:, start : start + _TILE_ROW_COUNT] = block[start : start + _TILE_ROW_COUNT].T
    return chips
