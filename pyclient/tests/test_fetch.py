"""psaa.fetch, against a local HTTP server."""

import functools
import gzip
import http.server
import shutil
import tarfile
import threading

import pytest

import psaa
from support import get_shared_path, require_organism_package

CDF_NAME = "hgu95av2hsentrezg"
SAMPLES = {"GSM317650": "first", "GSM317651": "second"}


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """Serves BrainArray's packages and a GEO series. All base URLs point to it."""
    root = tmp_path / "mirror"
    (packages := root / "25.0.0" / "entrezg.download").mkdir(parents=True)
    for path in get_shared_path("packages").glob(f"{CDF_NAME}*"):
        shutil.copyfile(path, packages / path.name)
    series = root / "series" / "GSE12nnn" / "GSE12654"
    (series / "suppl").mkdir(parents=True)
    with tarfile.open(series / "suppl" / "GSE12654_RAW.tar", "w") as archive:
        for accession in SAMPLES:
            archive.add(get_shared_path(f"brain-u95av2/{accession}.CEL.gz"), f"{accession}.CEL.gz")
    (series / "matrix").mkdir()
    rows = [["!Sample_title", *SAMPLES.values()], ["!Sample_geo_accession", *SAMPLES]]
    with gzip.open(series / "matrix" / "GSE12654_series_matrix.txt.gz", "wt") as file:
        file.writelines(
            "\t".join(row) + "\n"
            for row in [["!Series_title", "Brain"], *rows, ["!series_matrix_table_begin"], ["!series_matrix_table_end"]]
        )

    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=root)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for name in ("GEO", "BIOCONDUCTOR", "BRAINARRAY"):
            monkeypatch.setenv(f"PSAA_{name}_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("PSAA_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("PSAA_R_LIBRARIES", str(require_organism_package().parent))
        monkeypatch.chdir(tmp_path)
        yield root
        server.shutdown()


def test_from_an_accession_to_genes(mirror):
    steps = []
    files = psaa.fetch("GSE12654", cdfname=CDF_NAME, progress=lambda *step: steps.append(step))
    size = next(mirror.rglob("*.tar")).stat().st_size
    assert ("GSE12654_RAW.tar", size, size) in steps
    assert files.column_names == ["kind", "name", "chip_type", "path", "status"]
    assert {"chips", "samples", "package"} == set(files["kind"].to_pylist())

    with psaa.start() as client:
        table = client.expression("GSE12654", cdfname=CDF_NAME, level="gene")
        data = psaa.to_anndata(table, samples="GSE12654/samples.tsv", client=client)
    assert list(data.obs["title"]) == list(SAMPLES.values())
    assert data.var.loc["RPS4Y1", "entrez_id"] == "6192"
    assert set(psaa.fetch([CDF_NAME])["status"].to_pylist()) == {"present"}


def test_errors(mirror):
    for target, options, error, pattern in [
        ("GSE1", {}, psaa.DownloadError, "GSE1: "),
        ("GSM1", {}, psaa.InputError, "not a GEO series"),
        ("absent.CEL", {}, psaa.InputError, r"absent\.CEL"),
        ("GSE12654", {"output": "."}, TypeError, "unexpected keyword 'output'"),
    ]:
        with pytest.raises(error, match=pattern):
            psaa.fetch(target, **options)
