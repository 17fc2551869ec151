from functools import partial

import pytest

import psaa
import support


@pytest.fixture(scope="session")
def client():
    with psaa.start() as client:
        yield client


@pytest.fixture(scope="session")
def remote_client():
    """A client of a shared server, to which it uploads its files."""
    with support.run_server() as (_, address), psaa.connect(address) as client:
        yield client


@pytest.fixture(params=["client", "remote_client"])
def any_client(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def sim(tmp_path_factory):
    """Four simulated chips that are wider than tall."""
    return support.simulate_chips(tmp_path_factory.mktemp("simulated"), sets=300, chips=4, columns=100)


@pytest.fixture(scope="session")
def expected(client, sim):
    return client.expression(sim.cels, probes=sim.probes)


@pytest.fixture
def run_cli(tmp_path):
    return partial(support.run_command, tmp_path / "result.arrow")
