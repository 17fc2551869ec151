"""Annotation packages that the chips' type selects, and genes."""

import os
import shutil

import pandas as pd
import pyarrow.parquet
import pytest

import psaa
from support import get_shared_path, require_organism_package, run_server


@pytest.fixture(scope="module")
def chip():
    return get_shared_path("binary-u95av2")


@pytest.fixture(scope="module")
def packages():
    return get_shared_path("packages")


@pytest.fixture
def genes(sim, tmp_path):
    """Consecutive pairs of sets share a gene, and the last two sets have none."""
    sets = sorted(set(pd.read_csv(sim.probes, sep="\t").probeset))[:-2]
    ids = [i // 2 + 1 for i in range(len(sets))]
    frame = pd.DataFrame(
        {"probeset": sets, "entrez_id": ids, "symbol": [f"SYM{i}" for i in ids], "gene_name": 'a, "b"'}
    )
    frame.to_csv(tmp_path / "genes.tsv", sep="\t", index=False)
    return frame


@pytest.mark.parametrize("options", [{}, {"cdfname": "hgu95av2hsentrezg", "level": "gene"}], ids=str)
def test_packages_equal_the_command_line(any_client, run_cli, chip, packages, options):
    require_organism_package()
    table = any_client.expression(chip, packages=packages, **options)
    assert table.num_rows > 3000
    assert table.equals(run_cli("expression", chip, packages=packages, **options))


def test_target_selects_the_level_of_a_pd_package(any_client, run_cli, packages):
    chip = min(get_shared_path("clariom-s").glob("*.gz"))
    options = {"probes": next(packages.glob("pd.test*gene*")), "model": "rma"}
    table = any_client.expression(chip, target="probeset", **options)
    assert table.equals(run_cli("expression", chip, target="probeset", **options))
    assert not table.equals(any_client.expression(chip, **options))


def test_features_of_a_chip_type(client, run_cli, chip, packages):
    require_organism_package()
    options = {"packages": packages, "cdfname": "hgu95av2hsentrezg"}
    features = client.features(chip, **options)
    assert features.to_pandas().set_index("probeset").loc["7503_at", "symbol"] == "XIST"
    assert features.equals(run_cli("features", chip, **options))
    assert features.equals(client.features(chip_type="HG_U95Av2", **options))


def test_a_shared_server_does_not_use_its_own_packages(client, chip, packages, tmp_path):
    require_organism_package()
    shutil.copyfile(packages / "hgu95av2hsentrezg.db_25.0.0.tar.gz", tmp_path / "hgu95av2.db_1.0.tar.gz")
    options = {"cdf": packages / "hgu95av2hsentrezgcdf_25.0.0.tar.gz", "model": "rma"}
    assert "symbol" in psaa.features(client.expression(chip, packages=tmp_path, **options)).column_names
    environment = {**os.environ, "PSAA_PACKAGES": str(tmp_path)}
    with run_server(environment=environment) as (_, address), psaa.connect(address) as remote_client:
        assert "symbol" not in psaa.features(remote_client.expression(chip, **options)).column_names


def test_genes_as_a_file_or_a_frame(any_client, run_cli, sim, genes, tmp_path):
    path = tmp_path / "genes.tsv"
    expected = run_cli("expression", sim.directory, probes=sim.probes, genes=path, level="gene")
    assert expected.column_names[0] == "gene"
    for source in (path, genes):
        table = any_client.expression(sim.cels, probes=sim.probes, genes=source, level="gene")
        assert table.equals(expected)
        var = psaa.to_anndata(table).var
        assert list(var.loc["SYM3", ["entrez_id", "gene_name"]]) == ["3", 'a, "b"']


def test_features_follow_filtered_rows_through_a_parquet_file(client, sim, genes, expected, tmp_path):
    assert psaa.features(expected).column_names == ["probeset", "category"]
    table = client.expression(sim.cels, probes=sim.probes, genes=genes)
    assert table.equals(expected)
    pyarrow.parquet.write_table(table.take([299, 4, 0]), tmp_path / "table.parquet")
    data = psaa.to_anndata(pyarrow.parquet.read_table(tmp_path / "table.parquet"))
    assert list(data.var["symbol"]) == ["", "SYM3", "SYM1"]
    data.write_h5ad(tmp_path / "data.h5ad")


def test_subset_keeps_the_listed_sets(any_client, sim, expected):
    for sets in (expected["probeset"][:200], expected["probeset"][100:]):
        assert any_client.expression(sim.cels, probes=sim.probes, subset=sets)["probeset"].equals(sets)
