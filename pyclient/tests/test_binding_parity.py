"""Python's results equal those of the command line and of R, bit for bit."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

import psaa
from support import ROOT, get_shared_path, read_arrow_file, require_path, run_command, to_matrix

REAL_DATA = {
    "latin-square-u95a": ("HG-U95Av2_probe_tab.gz", "AffyBatch"),
    "clariom-s": ("Clariom_S_Human_probes.tsv.gz", "files"),
}


@pytest.fixture(scope="module", params=REAL_DATA)
def real_results(request, client):
    chips, probes = get_shared_path(request.param), get_shared_path(f"annotation/{REAL_DATA[request.param][0]}")
    results = {task: getattr(client, task)(chips, probes=probes) for task in ("expression", "calls", "background")}
    return chips, probes, results


def test_real_chips_equal_the_command_line(real_results, run_cli):
    chips, probes, results = real_results
    for task, table in results.items():
        assert table.num_rows > 12_000
        assert table.equals(run_cli(task, chips, probes=probes)), task


def test_real_chips_equal_r(real_results, tmp_path):
    chips, probes, results = real_results
    library = require_path(ROOT / "build" / "rlib" / "psaa", "R package (make r-install)").parent
    script = Path(__file__).with_name("binding_parity.R")
    environment = {**os.environ, "R_LIBS": str(library)}
    subprocess.run(["Rscript", script, REAL_DATA[chips.name][1], probes, chips, tmp_path], check=True, env=environment)
    for task, table in results.items():
        actual = to_matrix(table)
        expected = np.fromfile(tmp_path / f"{task}.values").reshape(actual.shape, order="F")
        if task == "background":
            # R orders probes as affy does, and does not name them by cell.
            actual, expected = (values[np.lexsort(values.T)] for values in (actual, expected))
        else:
            expected = pd.DataFrame(expected, (tmp_path / f"{task}.rows").read_text().splitlines())
            expected = expected.loc[table["probeset"].to_pylist()]
        np.testing.assert_array_equal(actual, expected, err_msg=task)


@pytest.mark.parametrize("task", ["fit", "background", "correct", "expression", "calls"])
@pytest.mark.parametrize("model", ["combined", "psaa", "nm", "neighbor"])
def test_every_task_and_model(client, sim, run_cli, task, model):
    options = {"probes": sim.probes, "model": model}
    assert getattr(client, task)(sim.directory, **options).equals(run_cli(task, sim.directory, **options))


@pytest.mark.parametrize(
    "options",
    [
        {"model": "rma"},
        {"model": "none"},
        {"normalize": False},
        {"temperature": 30},
        {"sodium": 0.1},
        {"sodium": 0.1, "magnesium": 0.01},
        {"mismatches": "none"},
        {"model": "psaa", "tb": 0.1, "cutoff": -2},
        {"model": "psaa", "tune": True},
        {"model": "neighbor", "threshold": 150},
    ],
    ids=str,
)
def test_options_reach_the_engine(client, sim, run_cli, expected, options):
    table = client.expression(sim.cels, probes=sim.probes, **options)
    assert table.equals(run_cli("expression", sim.directory, probes=sim.probes, **options))
    assert not table.equals(expected)


def test_energies_in_utf_16(client, sim, tmp_path):
    (path := tmp_path / "energies.txt").write_text((ROOT / "goengine/fold/energies.tsv").read_text(), "utf-16")
    expected = run_command(tmp_path / "reference", "reference", sim.directory, probes=sim.probes, energies=path)
    assert client.reference(sim.cels, probes=sim.probes, energies=path).content == expected.read_bytes()


def test_standard_errors(any_client, sim, run_cli, tmp_path):
    values, errors = any_client.expression(sim.cels, probes=sim.probes, return_se=True)
    assert values.equals(run_cli("expression", sim.directory, probes=sim.probes, se=tmp_path / "se.arrow"))
    assert errors.equals(read_arrow_file(tmp_path / "se.arrow"))
    assert (to_matrix(errors) > 0).all()


def test_standard_deviations(client, sim, run_cli):
    table = client.background(sim.cels, probes=sim.probes, sd=True)
    assert table.equals(run_cli("background", sim.directory, probes=sim.probes, sd=True))


def test_parquet_from_the_command_line(sim, expected, tmp_path):
    path = run_command(tmp_path / "result.parquet", "expression", sim.directory, probes=sim.probes)
    assert pyarrow.parquet.read_table(path).equals(expected)


def test_fold(client, sim, run_cli):
    table = run_cli("fold", sim.probes, temperature=37)
    assert table.column_names == ["sequence", "dG", "structure", "longest_free"]
    for sequences in (sim.probes, table["sequence"], table["sequence"].to_pandas(), table["sequence"].to_numpy()):
        assert client.fold(sequences, temperature=37).equals(table)
    assert client.fold(table["sequence"][0].as_py(), temperature=37).equals(table[:1])
    assert client.fold(table["sequence"].to_pylist() * 7, temperature=37).equals(pa.concat_tables([table] * 7))
    assert client.fold([]).num_rows == 0


def test_references_are_exchangeable_between_front_ends(client, sim, run_cli, tmp_path):
    expected = run_command(tmp_path / "expected", "reference", *sim.cels[:3], probes=sim.probes)
    actual = client.reference(sim.cels[:3], probes=sim.probes)
    actual.save(tmp_path / "actual")
    assert (tmp_path / "actual").read_bytes() == expected.read_bytes()
    single_table = client.expression(sim.cels[3], probes=sim.probes, reference=actual)
    assert single_table.equals(run_cli("expression", sim.cels[3], probes=sim.probes, reference=expected))
    batch_table = client.expression(sim.cels, probes=sim.probes, reference=expected)
    assert batch_table.select([0, 4]).equals(single_table)
    with pytest.raises(psaa.MismatchError, match="made with model combined, and this run has nm"):
        client.expression(sim.cels, probes=sim.probes, reference=actual, model="nm")


@pytest.mark.parametrize(
    ("kind", "options"), [("linear", {"scale": "log"}), ("identity", {}), ("shuffle", {}), ("shuffle", {"seed": 7})]
)
def test_analyses(client, sim, run_cli, kind, options):
    first, *_ = client.analyse(kind, sim.cels, probes=sim.probes, **options).values()
    assert first.equals(run_cli("analyse", kind, sim.directory, probes=sim.probes, **options))


def test_an_analysis_with_concentrations(client, sim, run_cli):
    file, options = sim.directory / "concentrations.tsv", {"probes": sim.probes, "absent": "^gene00"}
    table = run_cli("analyse", "deviation", sim.directory, concentrations=file, **options)
    assert not table.equals(run_cli("analyse", "deviation", sim.directory, **options))
    for concentrations in (file, pd.read_csv(file, sep="\t")[::-1]):
        first, *_ = client.analyse("deviation", sim.cels, concentrations=concentrations, **options).values()
        assert first.equals(table)


def test_report_with_samples_and_multiqc(any_client, sim, tmp_path):
    sheet, multiqc_path = sim.directory / "samples.tsv", tmp_path / "expected_mqc.json"
    page = run_command(
        tmp_path / "page.html", "report", sim.directory, probes=sim.probes, samples=sheet, multiqc=multiqc_path
    )
    frame = pd.read_csv(sheet, sep="\t", index_col=0)[::-1]
    for samples in (sheet, frame.rename_axis("chip"), frame.rename_axis(None), frame.rename_axis("scan").reset_index()):
        report = any_client.report(sim.cels, probes=sim.probes, samples=samples)
        assert report.html == page.read_text()
    assert report.html != any_client.report(sim.cels, probes=sim.probes).html
    report.save_multiqc(tmp_path / "actual_mqc.json")
    assert (tmp_path / "actual_mqc.json").read_text() == multiqc_path.read_text() != ""


def test_report_against_a_reference(client, sim, tmp_path):
    reference = run_command(tmp_path / "reference", "reference", *sim.cels[:3], probes=sim.probes)
    page = run_command(tmp_path / "page.html", "report", sim.cels[3], probes=sim.probes, reference=reference)
    assert client.report(sim.cels[3], probes=sim.probes, reference=reference).html == page.read_text()
    assert client.report(sim.cels[3], probes=sim.probes).html != page.read_text()


def test_report(client, sim, tmp_path):
    expected = run_command(tmp_path / "expected.html", "report", sim.directory, probes=sim.probes, title="é <b>")
    report = client.report(sim.cels, probes=sim.probes, title="é <b>")
    report.save(tmp_path / "actual.html")
    assert (tmp_path / "actual.html").read_bytes() == expected.read_bytes()
    assert report.quality["chip"].to_pylist() == [cel.name for cel in sim.cels]
    assert report._repr_html_().count("<") == 2
