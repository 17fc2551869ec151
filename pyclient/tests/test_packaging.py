"""The sdist, the wheels and the package's metadata."""

import os
import re
import subprocess
import sys
import sysconfig
import tarfile
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest

from support import BINARY, ROOT, read_examples, read_stdout

PROJECT = ROOT / "pyclient"


def test_the_sdist_installs_and_runs_the_first_example(tmp_path):
    subprocess.run([sys.executable, "-m", "build", "-sn", "-o", tmp_path, PROJECT], check=True)
    (sdist,) = tmp_path.glob("psaa-*.tar.gz")
    with tarfile.open(sdist) as archive:
        assert all(member.isfile() for member in archive)

    # The new environment shares the dependencies. After the build, it can find neither the source nor Go.
    venv.create(tmp_path / "venv", symlinks=True)
    scripts, empty_environment = tmp_path / "venv" / "bin", {"PATH": os.devnull, "PSAA_CACHE": str(tmp_path / "cache")}
    (packages,) = (tmp_path / "venv").glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    install = [
        scripts / "python",
        "-m",
        "pip",
        "install",
        "--no-index",
        "--no-build-isolation",
        "--no-cache-dir",
        sdist,
    ]
    read_stdout(install, tmp_path, os.environ)
    assert (packages / "psaa" / "py.typed").exists()
    (license_path,) = packages.glob("psaa-*.dist-info/licenses/LICENSE.md")
    assert license_path.read_text() == (ROOT / "LICENSE.md").read_text()

    example = next(example for example in read_examples("python.md", "python") if '"demo"' in example)
    read_stdout([scripts / "psaa", "simulate", "demo"], tmp_path, empty_environment)
    script = f"import psaa\n{example}print(psaa.__file__)"
    lines = read_stdout([scripts / "python", "-c", script], tmp_path, empty_environment).splitlines()
    assert lines[0].startswith("600 probe sets: ['probeset', 'simulated_1a.CEL',")
    assert Path(lines[1]).is_relative_to(packages)


@pytest.mark.parametrize(
    ("system", "machine", "tag", "name"),
    [("windows", "arm64", "win_arm64", "psaa.exe"), ("darwin", "amd64", "macosx_13_0_x86_64", "psaa")],
)
def test_a_wheel_has_the_tag_and_binary_name_of_its_platform(system, machine, tag, name, tmp_path):
    environment = {**os.environ, "GOOS": system, "GOARCH": machine, "PSAA_WHEEL_BINARY": BINARY}
    subprocess.run([sys.executable, "-m", "build", "-wn", "-o", tmp_path, PROJECT], check=True, env=environment)
    (wheel,) = tmp_path.glob(f"psaa-*-py3-none-{tag}.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert archive.getinfo(f"psaa/bin/{name}").external_attr >> 16 & 0o111


def test_the_lower_bound_of_protobuf_is_the_version_that_the_stubs_require():
    dependencies = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["dependencies"]
    stubs = list((PROJECT / "src" / "psaa" / "v1").glob("*_pb2.py"))
    (version,) = {re.search(r"Protobuf Python Version: (\S+)", stub.read_text())[1] for stub in stubs}
    assert f"protobuf>={version}" in dependencies
