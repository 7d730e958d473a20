"""Runs migrations on the service's own connection, or for the `alembic` command on HUSTINGS_DATABASE_URL."""

import os

from alembic import context
from sqlalchemy import Connection

from hustings.store.database import Database
from hustings.store.tables import metadata


def migrate(connection: Connection) -> None:
    context.configure(connection, target_metadata=metadata, render_as_batch=True, transactional_ddl=True)
    with context.begin_transaction():
        context.run_migrations()


if "connection" in context.config.attributes:
    migrate(context.config.attributes["connection"])
else:
    with Database(os.environ["HUSTINGS_DATABASE_URL"]).write() as connection:
        migrate(connection)
