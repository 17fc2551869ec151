"""The output check and the atomic write of references and reports."""

import resource
import shutil
import subprocess
import sys

import pytest

import psaa
from support import ROOT, SOURCE_ENVIRONMENT, get_shared_path


@pytest.mark.parametrize("task", ["reference", "report"])
def test_save_never_replaces_an_input_a_scan_or_an_annotation_file(client, sim, task, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copyfile(sim.cels[0], "other.CEL")
    shutil.copyfile(get_shared_path("formats/cdf_text/Test3.CDF"), "Test3.CDF")
    shutil.copyfile(ROOT / "goengine/fold/energies.tsv", "energies.tsv")
    (tmp_path / "list.txt").write_text("\n".join(map(str, sim.cels)))
    (tmp_path / "link").symlink_to("list.txt")
    result = getattr(client, task)("list.txt", probes=sim.probes, energies="energies.tsv")
    contents = {path: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.chdir(sim.directory)
    for path in contents:
        with pytest.raises(psaa.InputError, match=f"the output {path} is"):
            result.save(path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == contents
    for _ in range(2):  # an earlier result may be replaced
        result.save(tmp_path / "result")
    assert (tmp_path / "result").read_bytes() == (result.content if task == "reference" else result.html.encode())


def test_a_failed_save_preserves_the_existing_file(client, sim, tmp_path):
    reference = client.reference(sim.cels, probes=sim.probes)
    (tmp_path / "reference").write_text("existing")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match=r"reference: file too large"):
            reference.save(tmp_path / "reference")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["existing"]
    with pytest.raises(OSError, match="absent"):
        reference.save(tmp_path / "absent" / "reference")


def test_save_appends_to_redirected_standard_output(tmp_path):
    (log := tmp_path / "log").write_text("first\n")
    with log.open("a") as stdout:
        script = "import psaa; psaa.Reference(b'second', None).save('/dev/stdout')"
        subprocess.run([sys.executable, "-c", script], stdout=stdout, check=True, env=SOURCE_ENVIRONMENT)
    assert log.read_text() == "first\nsecond"
