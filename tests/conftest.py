from functools import partial

import numpy as np
import pytest
from hypothesis import settings

from hustings.studies import desk
from tests.support.driving import Study
from tests.support.servers import admin_client, serving

pytest_plugins = ["tests.support.databases"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def seeded_ballots(monkeypatch):
    """For the services that run in this process."""
    monkeypatch.setattr(desk, "_rng", np.random.default_rng(0))


def pytest_fixture_setup(fixturedef):
    """A study that a module's tests share is made before any of them is given its seed."""
    if fixturedef.scope == "module":
        desk._rng = np.random.default_rng(0)


@pytest.fixture(scope="session")
def server(new_database):
    """The address of a service on each database, shared by the tests."""
    with serving(new_database()) as url:
        yield url


@pytest.fixture(scope="session")
def api(server):
    with admin_client(server) as client:
        yield client


@pytest.fixture(scope="session")
def new_study(api):
    return partial(Study.create, api)


@pytest.fixture(scope="session")
def sqlite_server(tmp_path_factory):
    """For tests that have nothing to do with the database, and need not run on both."""
    with serving(f"sqlite:///{tmp_path_factory.mktemp('service')}/hustings.db") as url:
        yield url


@pytest.fixture(scope="session")
def sqlite_study(sqlite_server):
    with admin_client(sqlite_server) as client:
        yield partial(Study.create, client)
