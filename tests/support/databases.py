"""Fixtures for the databases that the storage and API tests run on."""

from itertools import count

import pytest


@pytest.fixture(scope="session", params=["sqlite"])
def new_database(request, tmp_path_factory):
    """A function that gives the address of another empty database."""
    folder, numbers = tmp_path_factory.mktemp("databases"), count()
    return lambda: f"sqlite:///{folder}/{next(numbers)}.db"
