"""Two services on one database."""

from contextlib import contextmanager

from tests.support.servers import admin_client, serving


@contextmanager
def two_replicas(address, **settings):
    """Yields the admin's client of each."""
    with (
        serving(address, **settings) as one,
        serving(address, **settings) as other,
        admin_client(one) as first,
        admin_client(other) as second,
    ):
        yield first, second
