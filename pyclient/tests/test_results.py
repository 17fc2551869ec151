"""AnnData and details."""

import anndata
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import psaa
from support import get_shared_path, to_matrix


@pytest.fixture
def sheet(sim):
    """In the reverse of the chips' order, with an unused row."""
    names = [cel.stem.upper() for cel in sim.cels[::-1]]
    return pd.DataFrame({"dose": [4.5, 3.5, 2.5, 1.5, 0], "sample": [*names, "unused"], "group": list("baba<")})


def test_anndata_is_chips_by_sets_and_can_be_saved(client, sim, expected, tmp_path):
    calls = client.calls(sim.cels[::-1], probes=sim.probes)
    _, errors = client.expression(sim.cels, probes=sim.probes, return_se=True)
    psaa.to_anndata(expected, samples=sim.directory / "samples.tsv", se=errors, calls=calls).write_h5ad(
        tmp_path / "data.h5ad"
    )
    data = anndata.read_h5ad(tmp_path / "data.h5ad")
    assert list(data.obs_names) == expected.column_names[1:]
    assert list(data.var_names) == expected["probeset"].to_pylist()
    np.testing.assert_array_equal(data.X, to_matrix(expected).T)
    np.testing.assert_array_equal(data.layers["detection_p"], to_matrix(calls).T[::-1])
    np.testing.assert_array_equal(data.layers["se"], to_matrix(errors).T)
    assert list(data.obs) == ["group", "replicate", "scan_date"]
    assert data.uns["psaa"] == {"model": "combined", "chip_type": "Simulated"}


def test_samples_are_matched_by_name(client, expected, sheet, tmp_path):
    saved = tmp_path / "samples.csv"
    saved.write_text("Our samples\r\n" + sheet.to_csv(sep=";", decimal=",", index=False), encoding="utf-8-sig")
    indexed = sheet.set_index("sample")
    for samples in (saved, sheet, indexed, indexed.rename_axis(None), pa.Table.from_pandas(sheet)):
        obs = psaa.to_anndata(expected, samples=samples, client=client).obs
        assert list(obs.index) == expected.column_names[1:]
        assert list(obs.dose) == [1.5, 2.5, 3.5, 4.5]


def test_samples_are_never_matched_by_position(client, expected, sheet):
    for samples, pattern in [(sheet[:4].drop(columns="sample"), "by position"), (sheet[1:], "no row for simulated_2b")]:
        with pytest.raises(psaa.InputError, match=pattern):
            psaa.to_anndata(expected, samples=samples, client=client)


def test_a_real_sample_sheet(client):
    chips = sorted((path.name for path in get_shared_path("clariom-s").glob("*.gz")), reverse=True)
    samples = client.samples(get_shared_path("clariom-s/targets.csv"), chips)
    assert list(samples.GEN) == ["SICD248"] * 3 + ["CTRL"] * 3
    assert list(client.samples(get_shared_path("clariom-s/targets.csv"), chips[0]).GEN) == ["SICD248"]


def test_only_tables_by_probe_set_become_anndata(client, sim, expected):
    with pytest.raises(psaa.InputError, match="by probe set"):
        psaa.to_anndata(client.background(sim.cels, probes=sim.probes))
    for function in (psaa.to_anndata, psaa.details):
        with pytest.raises(psaa.InputError, match="Arrow table"):
            function(expected.to_pandas())
    with pytest.raises(psaa.InputError, match="same chips"):
        psaa.to_anndata(expected, calls=expected.select([0, 1]))
