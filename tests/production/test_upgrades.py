"""Old databases and backups open whole. `tests.support.stored` makes the old ones."""

import json
import sqlite3
import subprocess
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from hustings.store.database import Database, parse_url
from hustings.store.tables import metadata
from tests.support import stored
from tests.support.databases import postgres_programs
from tests.support.driving import Study, ok
from tests.support.servers import admin_client, serving


@pytest.mark.parametrize("path", sorted(stored.FOLDER.glob("*.sql")), ids=lambda path: path.stem)
def test_a_stored_database_opens_whole_and_carries_on(new_database, path):
    stored.load(path, address := new_database())
    expected = json.loads(path.with_suffix(".json").read_text())
    with serving(address, admin_key=None) as url, admin_client(url) as client:
        studies = stored.opened(client)
        assert studies.keys() == expected.keys()
        for name, study in studies.items():
            welfare = pytest.approx(expected[name]["welfare"], abs=1e-6)
            assert stored.results(study) == expected[name] | {"welfare": welfare}
            ok(study.answer(ok(study.take("waiting")), [{"choice": "skip"}]))
            ok(study.take("a newcomer"))
            assert study.get()["annotators"] == study.created["annotators"] + 1
        ok(Study.create(client).take("ann"))


def test_the_newest_schema_matches_the_tables_and_has_a_stored_database(new_database):
    with closing(Database(new_database())) as database, database.set_up() as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, metadata) == []
        assert (stored.FOLDER / f"{context.get_current_revision()}.sql").exists()


def test_a_backup_of_a_running_service_restores_whole(new_database, tmp_path):
    address, restored = new_database(), new_database()
    with serving(address) as url, admin_client(url) as client:
        study = Study.create(client, annotator_fields={"side": ["a", "b"]})
        study.play({"ann": lambda _: {"choice": "left"}})
        expected = stored.results(study)
        if address.startswith("sqlite"):
            with closing(sqlite3.connect(parse_url(address).database)) as connection:
                connection.execute("VACUUM INTO ?", [parse_url(restored).database])
        else:
            programs, file = postgres_programs(), tmp_path / "backup.dump"
            subprocess.run([programs / "pg_dump", "--format", "custom", "--file", file, address], check=True)
            subprocess.run([programs / "pg_restore", "--no-owner", "--dbname", restored, file], check=True)
    with serving(restored) as url, admin_client(url) as client:
        assert stored.results(study.on(client)) == expected
        ok(Study.create(client).take("ann"))
