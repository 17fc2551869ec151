"""Every kind of annotation, as a file and as a data frame."""

import gzip
import zipfile

import pandas as pd
import pyarrow as pa
import pytest

import psaa
from support import get_shared_path


@pytest.fixture
def probes(sim):
    return pd.read_csv(sim.probes, sep="\t")


@pytest.mark.parametrize(
    ("chips", "files", "model"),
    [
        ("formats/cel_v3/Test3-1-121502.CEL", {"cdf": "formats/cdf_text/Test3.CDF"}, "rma"),
        ("formats/cel_calvin", {"cdf": "formats/cdf_xda/Test3.CDF"}, "none"),
        ("hg-focus", {"cdf": "hg-focus/HG-Focus.zip"}, "rma"),
        ("formats/pgf_clf", {"pgf": "formats/pgf_clf/HuEx-test.pgf", "clf": "formats/pgf_clf/HuEx-test.clf"}, "none"),
        ("formats/bpmap_starr", {"bpmap": "formats/bpmap_starr/Scerevisiae_tlg_chr1.bpmap"}, "nm"),
    ],
)
def test_real_formats_equal_the_command_line(any_client, run_cli, chips, files, model):
    options = {"model": model} | {role: get_shared_path(name) for role, name in files.items()}
    assert any_client.expression(get_shared_path(chips), **options).equals(
        run_cli("expression", get_shared_path(chips), **options)
    )


def test_library_files_equal_the_command_line(any_client, run_cli, sim, probes, tmp_path):
    columns, rows = sim.shape["columns"], sim.shape["rows"]
    probes["id"], probes["set"] = probes.y * columns + probes.x + 1, probes.probeset.factorize()[0] + 1
    pgf = ["#%header0=probeset_id\ttype", "#%header1=\tatom_id", "#%header2=\t\tprobe_id\ttype\tprobe_sequence"]
    for number, members in probes.groupby("set"):
        pgf += [f"{number}\tmain", *(f"\t{p.id}\n\t\t{p.id}\tpm:st\t{p.sequence[::-1]}" for p in members.itertuples())]
    absent = probes[probes.probeset.isin((sim.directory / "absent.txt").read_text().split())]
    texts = {
        "pgf": pgf,
        "clf": [
            f"#%rows={rows}",
            f"#%cols={columns}",
            "#%sequential=1",
            "#%order=col_major",
            "#%header0=probe_id\tx\ty",
        ],
        "bgp": [
            "probeset_id\tprobeset_type\tprobe_id",
            *(f"{p.set}\tantigenomic\t{p.id}" for p in absent.itertuples()),
        ],
        "mps": ["probeset_id\tprobeset_list", *(f"{9000 + n}\t{n} {n + 1}" for n in range(1, 300, 2))],
    }
    files = {role: tmp_path / f"chip.{role}" for role in texts}
    for role, lines in texts.items():
        files[role].write_text("\n".join(["#%chip_type=Simulated", *lines, ""]))
    table = any_client.expression(sim.cels, **files)
    assert table.num_rows == 150
    assert table.equals(run_cli("expression", sim.directory, **files))
    assert set(any_client.fit(sim.cels, **files)["training"].to_pylist()) == {"controls"}


def test_fasta(client, sim, probes, expected, tmp_path):
    fasta = tmp_path / "probes.fa"
    fasta.write_text("".join(f">{p.probeset}:{p.x}:{p.y}\n{p.sequence}\n" for p in probes.itertuples()))
    assert client.expression(sim.cels, fasta=fasta).equals(expected)


def test_data_frames(any_client, sim, probes, expected):
    for frame in (
        probes,
        probes.set_index("probeset"),
        probes.sample(frac=1, random_state=1).astype({"probeset": "category", "x": float, "y": "Int64"}),
        probes.rename(columns={"probeset": "Probe Set Name", "x": "Probe X"}).assign(extra=True),
        pa.Table.from_pandas(probes.astype({"probeset": "category"})),
    ):
        assert any_client.expression(sim.cels, probes=frame).equals(expected)


def test_a_table_saved_from_a_spreadsheet(client, sim, probes, expected, tmp_path):
    saved = probes.assign(sequence=probes.sequence.str.lower()).iloc[:, ::-1].rename(columns=str.upper)
    content = ("Our probes\r\n\r\n" + saved.to_csv(sep=";", index=False, lineterminator="\r\n")).encode("utf-8-sig")
    (tmp_path / "probes.csv.gz").write_bytes(gzip.compress(content))
    with zipfile.ZipFile(tmp_path / "probes.zip", "w") as archive:
        archive.writestr("probes.csv", content)
    for name in ("probes.csv.gz", "probes.zip"):
        assert client.expression(sim.cels, probes=tmp_path / name).equals(expected)


def test_controls_as_a_file_as_names_and_as_cells(client, run_cli, sim, probes):
    file = sim.directory / "absent.txt"
    names = [name for name in file.read_text().split() if name in set(probes.probeset)]
    table = run_cli("fit", sim.directory, probes=sim.probes, controls=file)
    assert set(table["training"].to_pylist()) == {"controls"}
    for controls in (file, names, pd.Series(names), probes[probes.probeset.isin(names)][["x", "y"]]):
        assert client.fit(sim.cels, probes=sim.probes, controls=controls).equals(table)


def test_inconsistent_files_are_joined_with_a_note(client, sim, probes, tmp_path):
    fasta = tmp_path / "probes.fa"
    fasta.write_text("".join(f">{p.probeset.upper()}:{p.x}:{p.y}\n{p.sequence}\n" for p in probes[7:].itertuples()))
    with pytest.warns(psaa.AnnotationWarning) as caught:
        table = client.background(sim.cels, probes=probes[:-22].drop(columns="sequence"), fasta=fasta)
    notes = psaa.details(table).notes
    assert [str(warning.message) for warning in caught] == notes
    assert caught[0].filename == __file__
    assert all(f" {count} " in f" {' '.join(notes)} " for count in (7, 22))


def test_invalid_sequences_get_a_flagged_fallback(client, run_cli, sim, probes, tmp_path):
    probes.loc[:2, "sequence"] = [None, "ACGTN" * 5, "ACGTACGT"]
    with pytest.warns(psaa.AnnotationWarning, match=f"3 in all, first .* at x={probes.x[0]}, y={probes.y[0]};"):
        assert client.fit(sim.cels[0], probes=probes)["fallbacks"].to_pylist() == [3]
    probes.to_csv(tmp_path / "invalid.csv", index=False)
    with pytest.warns(psaa.AnnotationWarning):
        table = client.background(sim.cels, probes=probes, fallbacks=True)
    assert table["fallback"].to_pylist() == [1] * 3 + [0] * (len(probes) - 3)
    assert table.equals(run_cli("background", *sim.cels, probes=tmp_path / "invalid.csv", fallbacks=True))


def test_an_index_may_repeat_a_column(client, sim, probes, expected):
    assert client.expression(sim.cels, probes=probes.set_index("probeset", drop=False)).equals(expected)


def test_errors_name_the_file_of_this_call(remote_client, sim, tmp_path):
    for name in ("first.tsv", "second.tsv"):
        (tmp_path / name).write_bytes(sim.probes.read_bytes())
        remote_client.fit(sim.cels[0], probes=tmp_path / name)
        with pytest.raises(psaa.MismatchError, match=name):
            remote_client.fit(sim.matrix[:100], probes=tmp_path / name)


def test_set_names_stay_text(client, sim, probes):
    names = dict(zip(probes.probeset.unique(), ["<b>&", "=1+1", 'a\t"b"', "007"], strict=False))
    table = client.expression(sim.cels, probes=probes.replace({"probeset": names}))
    assert set(names.values()) < set(table["probeset"].to_pylist())


def test_a_cell_may_be_in_two_sets(client, sim, probes):
    first = probes.probeset[0]
    duplicate = probes[probes.probeset == first].assign(probeset="duplicate")
    values = client.expression(sim.cels, probes=pd.concat([probes, duplicate])).to_pandas().set_index("probeset")
    assert list(values.loc["duplicate"]) == list(values.loc[first])


def test_a_pm_only_chip(client, sim):
    assert client.fit(sim.cels[0], probes=sim.probes, mismatches="none")["training"].to_pylist() == ["quiet_pm"]
    with pytest.raises(psaa.MismatchError, match=r"neighbor.*MM"):
        client.fit(sim.cels[0], probes=sim.probes, mismatches="none", model="neighbor")


def test_invalid_annotation_raises_an_error_with_its_cause(client, sim, probes):
    for options, pattern in [
        ({}, "Simulated"),
        ({"probes": probes.drop(columns="x")}, "the probe table: the columns are"),
        ({"probes": probes.assign(sequence="ACGT?")}, "row 1"),
        ({"probes": probes.assign(x=probes.x + 50)}, "off a chip"),
        ({"probes": probes.assign(sequence=probes.sequence.to_numpy()[::-1])}, "another chip type"),
        ({"probes": probes.assign(x=sim.shape["columns"] - 1 - probes.x, y=probes.y.max() - probes.y)}, "do not match"),
        ({"probes": probes.assign(probeset="SNP_A-" + probes.probeset)}, "SNP"),
        ({"probes": probes.drop(columns="sequence")}, "needs probe sequences"),
        ({"probes": sim.cels[0]}, r"simulated_1a.CEL: this is a binary CEL"),
        ({"cdf": probes}, "cdf must be a path"),
    ]:
        with pytest.raises(psaa.InputError, match=pattern):
            client.fit(sim.cels, **options)
    with pytest.raises(FileNotFoundError, match=r"absent\.tsv"):
        client.fit(sim.cels, probes="absent.tsv")
