"""Runs the Windows builds under Wine and compares them with the Linux builds. `make windows-test` builds both."""

import functools
import http.server
import os
import re
import shutil
import subprocess
import tarfile
import threading
from pathlib import Path

import pytest

import psaa

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
LINUX_BINARY = ROOT / "bin" / "psaa"
WINDOWS_BINARY = BUILD / "windows" / "psaa.exe"
SHARED_DATA = Path(os.environ.get("PSAA_SHARED", ROOT.parent / "shared")) / "data"


def run_command(*arguments, **options):
    result = subprocess.run(arguments, capture_output=True, timeout=600, check=False, **options)
    assert result.returncode == 0, (result.stdout + result.stderr).decode(errors="replace")
    return result.stdout


def require_shared_data():
    if not SHARED_DATA.exists():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"no shared test data at {SHARED_DATA}")


@pytest.fixture(scope="module", autouse=True)
def wine_prefix(tmp_path_factory):
    directory = tmp_path_factory.mktemp("wine")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WINEPREFIX", str(directory))
        patch.setenv("WINEDEBUG", "-all")
        patch.setenv("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=")  # no downloads or desktop entries
        patch.setenv("LC_ALL", "C.UTF-8")
        # Wine's services outlive wineboot, and would keep a pipe open.
        null_streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run(["wineserver", "--persistent"], check=True, **null_streams)
        try:
            subprocess.run(["wine", "wineboot", "--init"], check=True, **null_streams)
            shutil.copy(BUILD / "windows" / "bcryptprimitives.dll", directory / "drive_c" / "windows" / "system32")
            yield
        finally:
            run_command("wineserver", "--kill")
            run_command("wineserver", "--wait")
            shutil.rmtree(directory)


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PSAA_CACHE", str(tmp_path / "cache"))


@pytest.fixture(params=["simulated", "brain-u95av2"])
def inputs(request):
    """The probe table and three CEL files, by relative paths that are not ASCII."""
    directory = Path("día 1")
    if request.param == "simulated":
        run_command(LINUX_BINARY, "simulate", directory, "--chips", "3", "--sets", "300")
        return directory / "probes.tsv", sorted(directory.glob("*.CEL"))
    require_shared_data()
    directory.mkdir()
    probes = shutil.copy(SHARED_DATA / "annotation" / "HG-U95Av2_probe_tab.gz", directory)
    sources = sorted((SHARED_DATA / request.param).glob("*.CEL.gz"))[:3]
    return Path(probes), [Path(shutil.copy(source, directory)) for source in sources]


def run_under_wine(*arguments, **options):
    """Uses a design cache of its own, so that the Windows build also reads the annotation and folds the probes."""
    return run_command("wine", *arguments, env={**os.environ, "PSAA_CACHE": "windows-cache"}, **options)


@pytest.mark.parametrize(
    "command",
    [["expression"], ["expression", "--model", "rma"], ["calls"], ["reference"], ["report", "--table", "-"]],
    ids=" ".join,
)
def test_command_line_output_is_identical(inputs, command):
    probes, chips = inputs
    is_report = command[0] == "report"
    output = Path("output.html" if is_report else "output")
    arguments = [*command, "--probes", probes, *chips, "-o", output]
    expected = run_command(LINUX_BINARY, *arguments) or output.read_bytes()
    output.write_text("to be replaced")
    actual = run_under_wine(WINDOWS_BINARY, *arguments) or output.read_bytes()
    assert len(expected) > 500
    assert actual == expected


@pytest.fixture
def local_repositories(monkeypatch):
    """Points all of fetch's base URLs to a local server that has BrainArray's packages for HG-U95Av2."""
    require_shared_data()
    Path("server/25.0.0").mkdir(parents=True)
    Path("server/25.0.0/entrezg.download").symlink_to(SHARED_DATA.resolve() / "packages")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=Path("server").resolve())
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        for repository in ("GEO", "BIOCONDUCTOR", "BRAINARRAY"):
            monkeypatch.setenv(f"PSAA_{repository}_URL", f"http://127.0.0.1:{server.server_port}")
        yield
        server.shutdown()


def test_fetched_packages_and_archive_give_identical_genes(local_repositories):
    library = run_command("Rscript", "-e", "cat(dirname(find.package('org.Hs.eg.db')))").decode()
    with tarfile.open("GSE1_RAW.tar", "w") as archive:
        for path in sorted((SHARED_DATA / "brain-u95av2").glob("*.CEL.gz"))[:2]:
            archive.add(path, path.name)
    fetch = ["fetch", "HGU95Av2_Hs_ENTREZG", "--packages", library]
    assert run_under_wine(WINDOWS_BINARY, *fetch).count(b"downloaded") == 3
    run_command(LINUX_BINARY, *fetch)
    expression = ["expression", "GSE1_RAW.tar", "--level", "gene", "--cdfname", *fetch[1:]]
    actual = run_under_wine(WINDOWS_BINARY, *expression)
    assert b"\nXIST\t" in actual
    assert actual == run_command(LINUX_BINARY, *expression)


@pytest.mark.parametrize("inputs", ["simulated"], indirect=True)
def test_wildcards_are_expanded(inputs):
    probes, chips = inputs
    actual = run_under_wine(WINDOWS_BINARY, "calls", "--probes", probes, f"{probes.parent}\\*.CEL")
    assert actual == run_command(LINUX_BINARY, "calls", "--probes", probes, *chips)


def test_output_cannot_replace_input(inputs):
    probes, chips = inputs
    arguments = ["reference", "--probes", probes, *chips, "-o", str(probes).upper().replace("/", "\\")]
    with pytest.raises(AssertionError, match="one of the inputs"):
        run_under_wine(WINDOWS_BINARY, *arguments)


def test_c_library_values_are_identical(inputs):
    probes, chips = inputs
    # The narrow argv of a Windows program is not UTF-8.
    names = [path.name for path in [probes, *chips]]
    expected = run_command(BUILD / "capi" / "expression", *names, cwd=probes.parent).split()
    assert len(expected) >= 900
    assert run_under_wine(BUILD / "capi-windows" / "expression.exe", *names, cwd=probes.parent).split() == expected


def test_c_library_passes_its_checks():
    run_under_wine(BUILD / "capi-windows" / "check.exe")


@pytest.mark.parametrize("package", ["goengine/atomicfile", "goengine/spill"])
def test_go_package(package):
    binary = BUILD / "windows" / f"{Path(package).name}.test.exe"
    result = subprocess.run(["wine", binary, "-test.v"], capture_output=True, text=True, timeout=600, check=False)
    # Wine 8 lacks the call behind os.RemoveAll, so every test fails in its cleanup. Any other message is a failure.
    expected_line = re.compile(r"=== RUN|--- (PASS|FAIL)|(PASS|FAIL)$|.*TempDir RemoveAll cleanup")
    assert result.stdout.splitlines()[-1] in ("PASS", "FAIL"), result.stderr
    assert [line for line in result.stdout.splitlines() if not expected_line.match(line)] == []


def test_private_sidecar_requires_token_and_returns_identical_values(inputs, monkeypatch):
    probes, chips = inputs
    monkeypatch.setenv("PSAA_BINARY", str(LINUX_BINARY))
    with psaa.start() as client:
        expected = client.expression(chips, probes=probes)
    command = ["wine", WINDOWS_BINARY, "serve", "--private", "--log-level=error"]
    environment = {**os.environ, "PSAA_CACHE": "windows-cache"}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment) as server:
        address, token = server.stdout.readline().strip(), server.stdout.readline().strip()
        assert address.startswith("127.0.0.1:")
        with pytest.raises(psaa.PsaaError, match="token"), psaa.connect(address) as client:
            client.fold(["ACGTACGT"])
        with psaa.connect(address, token=token) as client:
            assert client.expression(chips, probes=probes).equals(expected)
        server.stdin.close()
        assert server.wait(timeout=60) == 0
