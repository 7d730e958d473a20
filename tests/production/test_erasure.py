"""What is erased leaves every table, and on SQLite the files too."""

import sqlite3
import subprocess
from contextlib import closing

from sqlalchemy import delete, func, insert, select

from hustings.store import tables
from hustings.store.database import Database
from tests.support.driving import Study, by_scores, ok, refused
from tests.support.servers import admin_client, serving, wait_until

ANSWER = by_scores({f"c{number}": number for number in range(6)})


def on_disk(folder):
    """Read by another process, since closing a file would drop this one's locks on it."""
    return subprocess.run(["cat", *folder.iterdir()], capture_output=True, check=True).stdout


def test_deleting_a_study_empties_every_table(new_database):
    address = new_database()
    with serving(address) as url, admin_client(url) as client, closing(Database(address)) as database:

        def rows():
            with database.read() as connection:
                counted = tables.metadata.sorted_tables
                return {
                    each.name: connection.scalar(select(func.count()).select_from(each)) for each in counted
                }

        study = Study.create(client, proposals=True, language="en")
        study.play({"ann": ANSWER})
        ok(study.request("POST", "/proposals", {"annotator": "ann", "text": "A bridge"}))
        ok(study.request("PATCH", "/translations", {"translations": {"fr": {"Option 0": "Choix 0"}}}))
        ok(study.request("POST", "/checks", {"checks": [{"id": "k", "options": ["Yes", "No"], "best": 0}]}))
        ok(study.request("POST", "/audits", {"members": ["c0", "c1"]}))
        past, csv = "left,right,winner\nc0,c1,left\n", {"Content-Type": "text/csv"}
        ok(client.post(f"/studies/{study.id}/comparisons", content=past, headers=csv))
        candidates = [{"id": "a", "responses": {"hello": "Hi"}}]
        prompted = Study.create(client, candidates=candidates, contexts=[{"id": "hello", "text": "Hello"}])
        ok(prompted.request("PUT", "/drafts/b", {"responses": {"hello": "Hey"}}))
        assert [name for name, count in rows().items() if not count] == ["secrets"]
        for each in study, prompted:
            ok(each.request("DELETE"))
        assert not any(rows().values())


def test_an_erased_annotator_leaves_results_and_may_start_afresh(new_study):
    study = new_study()
    study.play({"ann": ANSWER})
    alone = study.get("/ranking")
    ballot = ok(study.take("a/b c"))
    ok(study.answer(ballot, [{"choice": "tie"}] * 4))
    assert study.get("/ranking") != alone
    ok(study.request("DELETE", "/annotators/a/b c"))
    assert study.get("/ranking") == alone
    assert "a/b c" not in study.request("GET", "/export").text
    refused(study.answer(ballot, [{"choice": "tie"}] * 5), 404, "ballot_not_found")
    refused(study.request("DELETE", "/annotators/a/b c"), 404, "annotator_not_found")
    assert ok(study.take("a/b c"))["answers"] == []


def test_an_erased_annotator_leaves_the_files(tmp_path):
    with serving(f"sqlite:///{tmp_path}/h.db") as url, admin_client(url) as client:
        study = Study.create(client, name="A name to forget")
        study.play({f"person-{number}.": ANSWER for number in range(300)})
        with closing(sqlite3.connect(tmp_path / "h.db")) as connection:
            [(ballot, *stored)] = connection.execute(
                "SELECT id, answers, readings FROM ballots WHERE annotator = 7"
            )
        traces = [b"person-7.", ballot.encode(), *stored]
        assert all(trace in on_disk(tmp_path) for trace in traces)
        ok(study.request("DELETE", "/annotators/person-7."))
        assert not any(trace in on_disk(tmp_path) for trace in traces)

        # A reader that began earlier still needs the old pages, but holds up nothing else.
        with closing(sqlite3.connect(tmp_path / "h.db")) as reader:
            reader.executescript("BEGIN; SELECT * FROM studies")
            ok(study.request("DELETE"))
            ok(Study.create(client).take("ann"))
            assert b"person-8." in on_disk(tmp_path)
        wait_until(lambda: b"person-" not in on_disk(tmp_path))
        assert b"A name to forget" not in on_disk(tmp_path)


def test_a_deletion_that_is_no_erasure_does_not_rewrite_the_file(tmp_path):
    with closing(Database(f"sqlite:///{tmp_path}/h.db")) as database:
        with database.set_up() as connection:
            connection.execute(insert(tables.secrets), {"name": "long", "digest": "x" * 100_000})
            connection.execute(delete(tables.secrets))
        assert database.scrub()
        with database.read() as connection:
            assert connection.exec_driver_sql("PRAGMA freelist_count").scalar() > 0  # a rewrite leaves none


def test_stray_copies_go_too_even_after_a_restart(tmp_path):
    """Rebalancing pages can leave a copy of a row that `secure_delete` misses. Here it misses all."""
    address = f"sqlite:///{tmp_path}/h.db"
    with closing(Database(address)) as database, database.set_up() as connection:
        connection.exec_driver_sql("PRAGMA secure_delete=OFF")
        connection.execute(
            insert(tables.secrets), [{"name": name, "digest": ""} for name in ("a stray", "b")]
        )
        connection.execute(delete(tables.secrets).filter_by(name="a stray"))
        database.request_scrub(connection)
    assert b"stray" in on_disk(tmp_path)
    with serving(address) as url, admin_client(url) as client:
        Study.create(client)
        assert b"stray" not in on_disk(tmp_path)
