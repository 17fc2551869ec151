"""Matrices of cells by chips."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import psaa
from support import simulate_chips, to_matrix


@pytest.fixture
def run_task(client, sim):
    return lambda task, matrix, **options: getattr(client, task)(matrix, probes=sim.probes, **sim.shape, **options)


def test_every_kind_of_matrix_equals_the_files(run_task, sim, expected):
    names = expected.column_names[1:]
    frame = pd.DataFrame(sim.matrix, columns=names)
    table = pa.Table.from_pandas(frame)
    indexed = pa.Table.from_pandas(frame.rename_axis("cell"), preserve_index=True)
    frames = [frame.astype(dtype) for dtype in ("float32", "float64[pyarrow]", "Sparse[float]", np.longdouble)]
    for matrix in (frame, *frames, table, indexed, pa.Table.from_batches(table.to_batches(777))):
        assert run_task("expression", matrix).equals(expected)
    for array in (sim.matrix, np.asfortranarray(sim.matrix), sim.matrix.astype("f4"), sim.matrix.astype(">f8")):
        assert run_task("expression", array, names=names).equals(expected)


def test_integers(run_task, sim):
    integers = sim.matrix.round()
    table = run_task("background", integers)
    assert table.column_names == ["probeset", "x", "y", "chip1", "chip2", "chip3", "chip4"]
    frame = pd.DataFrame(integers, columns=table.column_names[3:])
    for matrix in (integers.astype("u2"), frame.astype({"chip1": "int32", "chip2": "Int64", "chip3": "uint64"})):
        assert run_task("background", matrix).equals(table)


def test_one_square_chip_needs_no_shape(client, tmp_path):
    square = simulate_chips(tmp_path, sets=200, chips=2)
    values, table = square.matrix[:, 0], client.calls(square.cels[0], probes=square.probes, names="chip1")
    for chip in (values, pd.Series(values), pa.array(values), pa.chunked_array([values[:9], values[9:]])):
        assert client.calls(chip, probes=square.probes).equals(table)
    assert client.calls(pd.Series(square.cels[:1]), probes=square.probes, names="chip1").equals(table)


def test_a_tall_chip_has_the_correct_coordinates(client, tmp_path):
    tall = simulate_chips(tmp_path, sets=200, chips=2, columns=40)
    assert tall.shape["rows"] > 2 * tall.shape["columns"]
    table = client.correct(tall.cels, probes=tall.probes, model="none")
    np.testing.assert_array_equal(to_matrix(table), tall.matrix[table["y"].to_numpy() * 40 + table["x"].to_numpy()])
    assert client.correct(
        tall.matrix, probes=tall.probes, model="none", names=table.column_names[3:], **tall.shape
    ).equals(table)


def test_saturated_cells_are_counted(run_task, sim):
    clipped = sim.matrix.copy()
    clipped[:30, 1] = 2 * clipped.max()
    assert run_task("fit", clipped)["saturated"][1].as_py() == 30


def test_missing_values_are_counted_and_affect_no_other_value(run_task, sim):
    clean = run_task("correct", sim.matrix)
    cells = (clean["y"].to_numpy() * sim.shape["columns"] + clean["x"].to_numpy())[:4]
    corrupted = sim.matrix.copy()
    corrupted[cells, 0] = [np.nan, 0, -5, np.inf]
    table = run_task("correct", corrupted)
    assert table["chip1"].is_null().to_pylist()[:5] == [True] * 4 + [False]
    assert table["chip1"].null_count == 4
    assert table.drop_columns("chip1").equals(clean.drop_columns("chip1"))
    assert run_task("fit", corrupted)["invalid"].to_pylist() == [4, 0, 0, 0]

    mask = corrupted != sim.matrix
    nulls = pa.table({f"chip{i + 1}": pa.array(sim.matrix[:, i], mask=mask[:, i]) for i in range(4)})
    for matrix in (nulls, np.ma.array(sim.matrix, mask=mask), nulls.to_pandas().astype("Float64")):
        assert run_task("correct", matrix).equals(table)


def test_invalid_matrices_raise_an_error_with_their_cause(client, run_task, sim):
    frame = pd.DataFrame(sim.matrix, columns=list("abcd"))
    for matrix, pattern in [
        (np.log2(sim.matrix), "chip1: .*log scale"),
        (sim.matrix - 100, "after background correction"),
        (np.full_like(sim.matrix, 50), "constant"),
        (sim.matrix[1:], "it has 6699 values"),
        (sim.matrix.T, "transpose"),
        (sim.matrix[:, :0], "no columns"),
        (sim.matrix.reshape(67, 100, 4), "shape"),
        (frame.assign(note="text"), "the column 'note'"),
        (pa.table({"flag": [True] * 9}), "the column 'flag'"),
        (frame.rename(columns={"b": "a"}), 'two chips are named "a"'),
    ]:
        with pytest.raises(psaa.InputError, match=pattern):
            run_task("fit", matrix)
    with pytest.raises(psaa.InputError, match=r"6700 rows.*shape"):
        client.fit(sim.matrix, probes=sim.probes)
    with pytest.raises(psaa.InputError, match="both or neither"):
        client.fit(sim.matrix, probes=sim.probes, columns=100)
    with pytest.raises(psaa.InputError, match="each of the 4 chips"):
        run_task("fit", sim.matrix, names=["a"])
    for names in (set("abcd"), dict(zip("abcd", "efgh", strict=True))):
        with pytest.raises(psaa.InputError, match="names must be a list"):
            run_task("fit", sim.matrix, names=names)


def test_arrow_readers_and_columns_of_paths(client, run_task, sim, expected):
    table = pa.table(dict(zip(expected.column_names[1:], sim.matrix.T, strict=True)))
    assert run_task("expression", table.to_reader()).equals(expected)
    assert client.expression(pa.chunked_array([map(str, sim.cels)]), probes=sim.probes).equals(expected)
