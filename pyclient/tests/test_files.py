"""CEL files, directories, list files and archives."""

import bz2
import gzip
import os
import shutil
import struct
import zipfile

import numpy as np
import pytest

import psaa
from support import get_shared_path, to_matrix


def copy_file(source, target):
    target.parent.mkdir(exist_ok=True)
    return shutil.copy(source, target)


def test_directories_list_files_and_compressed_files(any_client, sim, expected, tmp_path):
    directory = tmp_path / "my chips é"
    copy_file(sim.cels[0], directory / "a b.cel")
    (directory / "b.CEL.gz").write_bytes(gzip.compress(sim.cels[1].read_bytes()))
    with zipfile.ZipFile(directory / "c.CEL.zip", "w") as archive:
        archive.write(sim.cels[2], "c.CEL")
    copy_file(sim.cels[3], directory / "é.CEL")
    (directory / "._a b.cel").write_text("AppleDouble metadata")
    names = ["a b.cel", "b.CEL.gz", "c.CEL.zip", "é.CEL"]
    (directory / "list.txt").write_text("\r\n".join(["cel_files", *names]), encoding="utf-8-sig")
    for chips in (directory, str(directory), directory / "list.txt", (directory / name for name in names)):
        assert any_client.expression(chips, probes=sim.probes).equals(expected.rename_columns(["probeset", *names]))


def test_formats_and_line_endings_give_the_same_values(client, tmp_path):
    options = {"cdf": get_shared_path("formats/cdf_text/Test3.CDF"), "model": "none", "names": "chip"}
    lines = get_shared_path("formats/cel_v3/Test3-1-121502.CEL").read_bytes().splitlines()
    console = client.correct(get_shared_path("formats/cel_calvin/Test3-1-121502.CEL"), **options)
    for line_ending in (b"\n", b"\r\n"):
        (tmp_path / "text.CEL").write_bytes(line_ending.join([*lines, b""]))
        text = client.correct(tmp_path, **options)
        assert text.drop_columns("chip").equals(console.drop_columns("chip"))
        np.testing.assert_allclose(to_matrix(text), to_matrix(console), rtol=1e-6)


def test_a_missing_or_repeated_cell_never_shifts_a_chip(client, tmp_path):
    lines = get_shared_path("formats/cel_v3/Test3-1-121502.CEL").read_bytes().splitlines(keepends=True)
    for replacement in (b"", lines[998]):
        (tmp_path / "text.CEL").write_bytes(b"".join([*lines[:999], replacement, *lines[1000:]]))
        with pytest.raises(psaa.InputError, match=r"text\.CEL: .*line \d+"):
            client.correct(tmp_path, cdf=get_shared_path("formats/cdf_text/Test3.CDF"), model="none")


def test_equal_base_names_stay_distinct(client, sim, tmp_path):
    paths = [
        copy_file(cel, tmp_path / directory / "a.CEL") for cel, directory in zip(sim.cels, ["one", "two"], strict=False)
    ]
    table = client.calls([*paths, paths[0]], probes=sim.probes)
    assert table.column_names == ["probeset", "one/a.CEL", "two/a.CEL", "one/a.CEL (2)"]


def test_a_name_in_another_encoding(client, sim, tmp_path):
    copy_file(sim.cels[0], tmp_path / os.fsdecode(b"caf\xe9.CEL"))
    assert client.fit(tmp_path, probes=sim.probes)["chip"].to_pylist() == ["caf\ufffd.CEL"]


def test_names_stay_text(client, sim):
    names = ['<img src="x">', "=1+1", "a\tb", "007"]
    assert client.expression(sim.cels, probes=sim.probes, names=names).column_names == ["probeset", *names]
    assert names[0] not in client.report(sim.cels, probes=sim.probes, names=names).html


def test_the_background_does_not_depend_on_the_batch(client, sim):
    batch_table = client.background(sim.cels[::-1], probes=sim.probes)
    single_table = client.background(sim.cels[1], probes=sim.probes, threads=1)
    assert batch_table.select(single_table.column_names).equals(single_table)


def test_mixed_types_are_all_listed_before_any_work(client, sim, expected, tmp_path):
    paths = [tmp_path / cel.name for cel in sim.cels]
    for cel, path, chip_type in zip(
        sim.cels, paths, [b"Simulated", b"Different", b"Simulated", b"Otherkind"], strict=True
    ):
        path.write_bytes(cel.read_bytes().replace(b"Simulated.1sq", chip_type + b".1sq"))
    stages = []
    pattern = (
        r"Different \(simulated_1b.CEL\); Otherkind \(simulated_2b.CEL\); Simulated \(simulated_1a.CEL, simulated_2a"
    )
    with pytest.raises(psaa.MismatchError, match=pattern):
        client.expression(paths, probes=sim.probes, progress=lambda *step: stages.append(step))
    assert not stages
    assert client.expression(paths, probes=sim.probes, allow_mixed_types=True).equals(expected)
    selected = client.expression(paths, probes=sim.probes, chip_type="Simulated")
    assert selected.equals(client.expression(sim.cels[::2], probes=sim.probes))


def test_real_mixed_types(client):
    probes = get_shared_path("annotation/HG-U95Av2_probe_tab.gz")
    with pytest.raises(psaa.MismatchError, match=r"HG_U95A \(1521a99.*HG_U95Av2 \(GSM242895"):
        client.fit([get_shared_path("latin-square-u95a"), get_shared_path("binary-u95av2")], probes=probes)
    with pytest.raises(psaa.MismatchError, match=r"types and sizes: HG-U133A_tag"):
        client.fit(
            [get_shared_path("latin-square-u133a"), get_shared_path("binary-u95av2")],
            probes=probes,
            allow_mixed_types=True,
        )


def test_no_type_in_the_header(client, sim, tmp_path):
    (tmp_path / "a.CEL").write_bytes(sim.cels[0].read_bytes().replace(b".1sq", b"    "))
    assert psaa.details(client.fit(tmp_path, probes=sim.probes)).chip_type == ""


@pytest.fixture
def bad_files(sim, tmp_path):
    valid = sim.cels[0].read_bytes()
    contents = {
        "truncated": (valid[:-5000], "truncated"),
        "empty": (b"", "blank"),
        "results": (b"A\0\0\0" + valid, "CHP"),
        "image": (b"\xfc" + valid, "DAT"),
        "notes": (b"Affymetrix GeneChip Experiment Information\r\nVersion\t1\r\n", "EXP"),
        "absurd": (valid[:8] + struct.pack("<ii", 2**30, 2**30) + valid[16:], "1073741824"),
        "bomb": (gzip.compress(valid + bytes(40 << 20)), "past the limit"),
    }
    for name, (content, _) in contents.items():
        (tmp_path / f"{name}.CEL").write_bytes(content)
    return {tmp_path / f"{name}.CEL": pattern for name, (_, pattern) in contents.items()}


def test_a_bad_file_is_named_with_its_cause(any_client, sim, bad_files):
    for path, pattern in bad_files.items():
        with pytest.raises(psaa.InputError, match=f"{path}: .*{pattern}"):
            any_client.expression([*sim.cels, path], probes=sim.probes)


def test_skip_bad_lists_them_and_keeps_the_rest(any_client, sim, expected, bad_files, tmp_path):
    bad = [tmp_path / "absent.CEL", *bad_files]
    with pytest.warns(psaa.SkippedChipWarning, match=r"left out \(8\)"):
        table = any_client.expression([*bad[:3], *sim.cels, *bad[3:]], probes=sim.probes, skip_bad=True)
    assert table.equals(expected)
    assert list(psaa.details(table).skipped) == [path.name for path in bad]
    with pytest.raises(psaa.InputError, match="no chip could be") as caught:
        any_client.expression([bad[1], bad[1]], probes=sim.probes, skip_bad=True, names=["a", "b"])
    assert list(caught.value.skipped) == ["a", "b"]


def test_a_named_pipe_is_an_error_or_skipped(any_client, sim, expected, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.CEL")
    with pytest.raises(psaa.InputError, match=r"pipe\.CEL: .*pipe"):
        any_client.expression([pipe], probes=sim.probes, timeout=60)
    with pytest.warns(psaa.SkippedChipWarning, match="pipe"):
        assert any_client.expression([*sim.cels, pipe], probes=sim.probes, skip_bad=True, timeout=60).equals(expected)


def test_a_wrong_5_gb_file_is_rejected_without_reading_it(client, sim, tmp_path):
    with (path := tmp_path / "large").open("wb") as file:
        file.truncate(5 << 30)
    for source in (path, "/dev/zero"):
        with pytest.raises(psaa.MismatchError, match=f"{source} is not a psaa reference"):
            client.expression(sim.cels, probes=sim.probes, reference=source)
        with pytest.raises(psaa.LimitError, match=f"{source} exceeds the limit .* energies"):
            client.expression(sim.cels, probes=sim.probes, energies=source)
    with pytest.raises(psaa.LimitError, match="sequences"):
        client.fold(path)


def test_relative_paths_follow_the_working_directory(any_client, sim, expected, tmp_path, monkeypatch):
    (tmp_path / "list.txt").write_text("\n".join(cel.name for cel in sim.cels))
    monkeypatch.chdir(sim.directory)
    for chips in (".", tmp_path / "list.txt"):
        assert any_client.expression(chips, probes="probes.tsv").equals(expected)


def test_a_directory_has_one_sample_for_a_scan_and_its_compressed_copy(any_client, sim, tmp_path):
    copy_file(sim.cels[0], tmp_path / "a.CEL")
    (tmp_path / "a.CEL.gz").write_bytes(gzip.compress(sim.cels[0].read_bytes()))
    (tmp_path / "c.CEL.bz2").write_bytes(bz2.compress(sim.cels[1].read_bytes()))
    assert any_client.fit(tmp_path, probes=sim.probes)["chip"].to_pylist() == ["a.CEL", "c.CEL.bz2"]
    with pytest.warns(psaa.InputWarning, match=r"a\.CEL\b.*a\.CEL") as caught:
        table = any_client.fit([tmp_path / "a.CEL", tmp_path / "a.CEL.gz"], probes=sim.probes)
    assert table.num_rows == 2
    assert psaa.details(table).warnings == [str(warning.message) for warning in caught]


@pytest.mark.parametrize("archive_format", ["tar", "gztar", "zip"])
def test_an_archive_is_a_source_of_chips(any_client, sim, expected, archive_format, tmp_path):
    archive = shutil.make_archive(tmp_path / "GSE1_RAW", archive_format, sim.directory)
    assert any_client.expression(archive, probes=sim.probes).select(expected.column_names).equals(expected)


def test_real_bad_files(client):
    probes = get_shared_path("annotation/HG-U95Av2_probe_tab.gz")
    with pytest.raises(psaa.InputError, match=r"GSM317653.CEL.gz: .*line 255404"):
        client.fit(get_shared_path("damaged"), probes=probes, model="none")
    with pytest.raises(psaa.InputError, match=r"test.ccel.CEL: this is a compact CEL"):
        client.fit(get_shared_path("formats/cel_other/test.ccel.CEL"), probes=probes)


def test_invalid_chip_arguments(client, sim, tmp_path):
    for chips, error, pattern in [
        ([], psaa.InputError, "no CEL files"),
        (tmp_path, psaa.InputError, "the directory has no files"),
        (tmp_path / "absent.CEL", FileNotFoundError, "absent.CEL"),
        (tmp_path / "absent", FileNotFoundError, "absent"),
        ([[1, 2]], psaa.InputError, "must contain paths"),
        ({"a": sim.cels[0]}, psaa.InputError, "not dict"),
        (None, psaa.InputError, "chips must be"),
    ]:
        with pytest.raises(error, match=pattern):
            client.fit(chips, probes=sim.probes)


def test_a_thousand_chips(client, sim):
    table = client.expression(sim.cels * 250, probes=sim.probes, model="rma")
    np.testing.assert_array_equal(to_matrix(table), np.tile(to_matrix(table)[:, :4], 250))
