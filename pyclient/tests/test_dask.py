"""A real cluster of worker processes on loopback."""

import os
import signal
from dataclasses import replace

import distributed
import psutil
import pyarrow as pa
import pytest

import psaa
import psaa.dask
from support import get_shared_path, simulate_chips, wait_until


@pytest.fixture(scope="module")
def cluster():
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**settings) as local, distributed.Client(local) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def large_batch(tmp_path_factory):
    return simulate_chips(tmp_path_factory.mktemp("large_batch"), sets=200, chips=160)


class WorkerKiller:
    """A progress callback that kills a worker, or only its sidecar, once the first chips are done."""

    def __init__(self, cluster, only_sidecar=False):
        cluster.wait_for_workers(2)
        self.worker = psutil.Process(min(cluster.run(os.getpid).values()))
        self.only_sidecar, self.killed_at, self.sidecars = only_sidecar, None, []

    def __call__(self, stage, done, total):
        if stage == "chips" and done > 0 and self.killed_at is None and self.worker.children():
            self.killed_at, self.sidecars = done, self.worker.children()
            # A sidecar that is terminated removes its socket.
            self.sidecars[0].terminate() if self.only_sidecar else self.worker.send_signal(signal.SIGKILL)

    def assert_killed(self):
        assert self.killed_at < 100
        assert wait_until(lambda: not self.sidecars[0].is_running() or self.sidecars[0].status() == "zombie")


def test_a_worker_is_killed_in_each_phase(cluster, client, large_batch):
    local_reference = client.reference(large_batch.directory, probes=large_batch.probes)
    killer = WorkerKiller(cluster)
    reference = psaa.dask.reference(cluster, large_batch.directory, probes=large_batch.probes, progress=killer)
    killer.assert_killed()

    assert wait_until(lambda: len(cluster.nthreads()) == 2)
    killer = WorkerKiller(cluster)
    table = psaa.dask.expression(
        cluster, large_batch.directory, probes=large_batch.probes, reference=reference, progress=killer
    )
    killer.assert_killed()
    assert table.equals(
        client.expression(large_batch.directory, probes=large_batch.probes, reference=local_reference),
        check_metadata=True,
    )


def test_a_lost_sidecar_is_replaced(cluster, client, large_batch):
    killer = WorkerKiller(cluster, only_sidecar=True)
    table = psaa.dask.expression(cluster, large_batch.directory, probes=large_batch.probes, progress=killer)
    killer.assert_killed()
    assert table.equals(client.expression(large_batch.directory, probes=large_batch.probes), check_metadata=True)


def test_genes_and_standard_errors_with_a_reversed_probe_table(cluster, client):
    chips, probes = (
        sorted(get_shared_path("clariom-s").glob("*.gz"))[:3],
        get_shared_path("annotation/Clariom_S_Human_probes.tsv.gz"),
    )
    sets = client.features(chips, probes=probes)["probeset"]
    genes = pa.table({"probeset": sets, "symbol": [f"SYM{i // 2}" for i in range(len(sets))]})
    options = {"probes": probes, "genes": genes, "level": "gene"}
    for reference in (None, psaa.dask.reference(cluster, chips, **options)):
        actual = psaa.dask.expression(cluster, chips, reference=reference, return_se=True, **options)
        expected = client.expression(chips, reference=reference, return_se=True, **options)
        assert actual == expected
        assert psaa.features(actual[0]) == psaa.features(expected[0])


def test_real_chips(cluster, client):
    chips, options = (
        get_shared_path("latin-square-u95a"),
        {"probes": get_shared_path("annotation/HG-U95Av2_probe_tab.gz")},
    )
    # Only the local reference has quality measures, so the files differ.
    references = psaa.dask.reference(cluster, chips, **options), client.reference(chips, **options)
    actual, expected = (client.expression(chips, reference=reference, **options) for reference in references)
    assert actual.equals(expected)


@pytest.mark.parametrize("model", ["rma", "none", "neighbor"])
def test_other_models_and_relative_paths(cluster, client, sim, model, monkeypatch):
    monkeypatch.chdir(sim.directory)
    table = psaa.dask.expression(cluster, ".", probes="probes.tsv", model=model)
    assert table.equals(client.expression(sim.cels, probes=sim.probes, model=model))


def test_bad_chips_are_reported_and_the_rest_kept(cluster, client, sim, expected, tmp_path):
    # Some tasks have only bad chips.
    bad_paths = [tmp_path / f"truncated{i}.CEL" for i in range(8)] + [tmp_path / "absent.CEL"]
    for path in bad_paths[:-1]:
        path.write_bytes(sim.cels[0].read_bytes()[:-999])
    chips, frozen_reference = [*sim.cels[:3], *bad_paths, sim.cels[3]], client.reference(sim.cels, probes=sim.probes)
    for reference in (None, frozen_reference):
        with pytest.warns(psaa.SkippedChipWarning, match=r"left out \(9\)"):
            table = psaa.dask.expression(cluster, chips, probes=sim.probes, reference=reference)
        assert table.equals(client.expression(sim.cels, probes=sim.probes, reference=reference))
        skipped = psaa.details(table).skipped
        assert list(skipped) == [path.name for path in bad_paths]
        assert all(skipped[path.name].startswith(f"{path}: ") for path in bad_paths)
        with pytest.raises(psaa.InputError, match=r"truncated0\.CEL"):
            psaa.dask.expression(cluster, chips[:5], probes=sim.probes, reference=reference, skip_bad=False)
        with pytest.raises(psaa.InputError, match="no chip could be"):
            psaa.dask.expression(cluster, bad_paths[:2], probes=sim.probes, reference=reference)


def test_an_error_that_affects_all_chips_is_raised_unchanged(cluster, client, sim):
    reference = client.reference(sim.cels, probes=sim.probes, model="nm")
    with pytest.raises(psaa.MismatchError, match=r"^the reference cannot be used"):
        psaa.dask.expression(cluster, sim.cels, probes=sim.probes, reference=reference)
    with pytest.raises(psaa.MismatchError, match=r"^the reference.*checksum"):
        psaa.dask.expression(
            cluster, sim.cels, probes=sim.probes, reference=replace(reference, content=b"psaa reference 1\n")
        )
    with pytest.raises(psaa.InputError, match="'a' 2 times"):
        psaa.dask.expression(cluster, sim.cels, probes=sim.probes, reference=reference, names=list("abca"))
    with pytest.raises(TypeError, match=r"distributed\.Client"):
        psaa.dask.expression(client, sim.cels, probes=sim.probes)
    with pytest.raises(psaa.MismatchError, match=r"^the model cannot be fitted"):
        psaa.dask.reference(cluster, sim.cels, probes=sim.probes, model="neighbor", mismatches="none")
