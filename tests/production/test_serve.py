"""`hustings serve` and `hustings reset-key`, with their logs and metrics."""

import json
import logging
import re
import socket
import sqlite3
import stat
from contextlib import closing

import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import insert, text
from sqlalchemy.exc import IntegrityError

from hustings.api.monitoring import JsonLines
from hustings.cli.serve import reset_key, serve
from hustings.schemas.problem import Problem
from hustings.store import tables
from hustings.store.database import Database, known_revisions
from tests.support.driving import Study, ok, refused
from tests.support.servers import admin_client, bearer, launched, serving_apart, wait_until


@pytest.fixture
def environment(monkeypatch, tmp_path):
    """Sets HUSTINGS_* variables. To begin with there is an SQLite file and no admin key."""

    def change(**values):
        for name, value in values.items():
            monkeypatch.setenv(f"HUSTINGS_{name.upper()}", value)

    change(database_url=f"sqlite:///{tmp_path}/h.db", admin_key="")
    return change


def failure(command, **options):
    with pytest.raises(Problem) as caught:
        command(**options)
    assert "\n" not in caught.value.detail
    return caught.value.detail


def requests_counted(client, url):
    [family] = [
        each
        for each in text_string_to_metric_families(client.get(f"{url}/metrics").text)
        if each.name == "hustings_requests"
    ]
    return {(each.labels["operation"], each.labels["status"]): each.value for each in family.samples}


def test_a_first_start_needs_nothing_and_leaks_nothing(tmp_path, environment, capsys):
    output, home = tmp_path / "output", {"HOME": str(tmp_path), "XDG_DATA_HOME": ""}
    with serving_apart("", output=output, HUSTINGS_ADMIN_KEY="", HUSTINGS_LOG_LEVEL="DEBUG", **home) as (
        url,
        _,
    ):
        [data] = tmp_path.rglob("hustings.db")
        [key] = re.findall(f"Data: +{re.escape(str(data))}\nSign in: {url}/#key=(\\w+)\n", output.read_text())
        with admin_client(url, key) as client:
            study = Study.create(client)
            ballot = ok(study.take("private-person", study.annotator_key))
            ok(study.answer(ballot, [{"choice": "both_bad"}], study.annotator_key))
            ok(study.request("DELETE", "/annotators/private-person"))
            for number in range(2):
                refused(client.get(f"{url}/private-{number}"), 404, "not_found")
                refused(client.get(f"/studies/private-{number}?key={key}"), 404, "study_not_found")
            counted = requests_counted(client, url)

            environment(database_url=f"sqlite:///{data}")
            reset_key()
            refused(client.get("/studies"), 401, "invalid_key")
            ok(client.get("/studies", headers=bearer(capsys.readouterr().out.strip())))
        modes = [stat.S_IMODE(each.stat().st_mode) for each in (data.parent, *data.parent.iterdir())]

    assert modes == [0o700, 0o600, 0o600, 0o600, 0o600]
    assert (counted["other", "404"], counted["get_study", "404"], counted["answer_ballot", "200"]) == (
        2,
        2,
        1,
    )
    logged = [json.loads(line) for line in output.read_text().splitlines()[3:]]
    assert any((each["operation"], each["study"]) == ("answer_ballot", study.id) for each in logged)
    assert not re.search(f"private|both_bad|{key}|{study.annotator_key}|{ballot['id']}", f"{logged}{counted}")


def test_workers_share_the_port_and_their_metrics(postgres, tmp_path):
    database, output = f"{postgres.new_database()}?password={postgres.password}", tmp_path / "output"
    with (
        serving_apart(database, "--workers", 2, output=output) as (url, process),
        admin_client(url) as client,
    ):
        client.headers["Connection"] = "close"
        study = Study.create(client)
        for number in range(30):
            ok(study.answer(ok(study.take(f"ann-{number}")), [{"choice": "left"}]))
        assert study.get("/ranking")["answers"] == 30
        assert requests_counted(client, url)["answer_ballot", "200"] == 30
    assert process.returncode == 0
    assert f"postgresql://127.0.0.1:{postgres.port}/test" in output.read_text()
    assert not re.search(f"{postgres.password}|key=", output.read_text())


def test_no_key_is_made_when_the_port_is_taken(environment, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in failure(serve, port=taken.getsockname()[1])
    assert not any(tmp_path.iterdir())


def test_a_second_server_on_one_sqlite_file_is_refused(tmp_path):
    (tmp_path / "link.db").symlink_to(tmp_path / "h.db")
    with serving_apart(f"sqlite:///{tmp_path}/h.db") as (url, _), admin_client(url) as client:
        for name in "h.db", "link.db":
            output = tmp_path / "output"
            with launched(f"sqlite:///{tmp_path}/{name}", "serve", "--port", 0, output=output) as second:
                wait_until(lambda output=output: "\n" in output.read_text())
                assert output.read_text().startswith("Error: A Hustings server is already using")
                assert second.wait() == 1
        ok(Study.create(client).take("ann"))


def test_resetting_the_key_leaves_checkpoints_to_the_server(environment, tmp_path):
    """A checkpoint from a second process can race with the server's commits. See `store/sqlite.py`."""
    reset_key()
    with closing(sqlite3.connect(file := tmp_path / "h.db")) as server:
        server.executescript("PRAGMA wal_autocheckpoint=0; CREATE TABLE filler AS SELECT zeroblob(8000000)")
        size = file.stat().st_size
        reset_key()
        assert file.stat().st_size == size < 1_000_000


def test_resetting_the_key_migrates_nothing_under_an_older_server(environment, monkeypatch):
    reset_key()
    revisions = ["a later one", *known_revisions()]
    monkeypatch.setattr("hustings.store.database.known_revisions", lambda: revisions)
    assert "is from an older Hustings" in failure(reset_key)


def test_workers_on_sqlite_are_refused_with_the_remedy(environment):
    assert "set HUSTINGS_DATABASE_URL to a PostgreSQL" in failure(serve, port=0, workers=2)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("database_url", "mysql://me:hunter2@localhost/db", "must start with"),
        ("database_url", "postgres://me:hunter2@localhost:port/db", "must have the form"),
        ("database_url", "postgres://me:x@hunter2@localhost/db", "%40"),
        ("database_url", "postgres://me:hunter2@localhost/db?colour=red", "libpq's parameters"),
        ("database_url", "postgres://me:hunter2@/db?host=localhost&port=1,2", "as many ports as hosts"),
        ("database_url", "sqlite://", "must be a file"),
        ("database_url", "sqlite://hustings.db", "must be a file"),
        ("admin_key", "hunter2\N{SNOWMAN}", "ASCII"),
        ("trusted_proxies", "127.0.0.1, *", "'*' does not appear to be"),
        ("public_url", "example.org", "must start with http"),
    ],
)
def test_a_bad_setting_is_named_without_its_secret(environment, name, value, cause):
    environment(**{name: value})
    detail = failure(serve, port=0)
    assert detail.startswith(f"`HUSTINGS_{name.upper()}`")
    assert cause in detail
    assert "hunter2" not in detail


def test_a_database_that_cannot_be_used_is_named(environment, postgres, tmp_path):
    (tmp_path / "notes").write_text("Not a database. " * 100)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address, cause in (
            (f"sqlite:///{tmp_path}/notes", "not a database"),
            (f"postgres://me:hunter2@127.0.0.1:{deaf.getsockname()[1]}/db", "refused"),
            (postgres.url().replace(postgres.password, "hunter2"), "authentication failed"),
            (postgres.url("missing"), "does not exist"),
            (postgres.new_database("ENCODING 'LATIN1' TEMPLATE template0"), "UTF8"),
        ):
            environment(database_url=address)
            assert cause in (detail := failure(serve, port=0))
            assert not re.search(f"hunter2|{postgres.password}", detail)


def test_a_database_from_a_later_version_is_refused(environment, new_database):
    with closing(Database(address := new_database())) as database, database.set_up() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    environment(database_url=address)
    assert "schema 9999, which is newer than this Hustings" in failure(serve, port=0)


def test_a_key_from_the_environment_cannot_be_reset(environment):
    environment(admin_key="a key")
    assert "HUSTINGS_ADMIN_KEY sets the admin key" in failure(reset_key)


def test_a_fault_is_logged_without_its_values_and_not_without_end(new_database, capsys):
    logger = logging.Logger("faults")
    logger.addHandler(JsonLines())
    with closing(Database(new_database())) as database:
        try:
            with database.set_up() as connection:
                connection.execute(insert(tables.secrets), [{"name": "hunter2", "digest": ""}] * 2)
        except IntegrityError:
            for _ in range(100):
                logger.exception("It failed")
    lines = capsys.readouterr().err.splitlines()
    assert 0 < len(lines) < 50
    assert re.match("IntegrityError: .*(unique|UNIQUE) constraint", json.loads(lines[0])["error"])
    assert "hunter2" not in lines[0]
