"""Under load, whatever breaks: no acknowledged answer is lost or doubled, and the service recovers alone."""

import resource
import socket
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import httpx
import psycopg
import pytest

from hustings.store import postgres_servers, studies
from hustings.store.database import OUTAGES, Database
from tests.support.crowds import crowding
from tests.support.databases import running_postgres
from tests.support.driving import Study, ok, refused
from tests.support.servers import admin_client, free_port, serving, serving_apart, wait_until


@pytest.fixture(scope="module")
def own_postgres():
    """One that no other test minds losing."""
    with running_postgres() as server:
        yield server


def test_a_killed_server_loses_and_doubles_nothing(tmp_path):
    database, port = f"sqlite:///{tmp_path}/h.db", free_port()
    with serving_apart(database, port=port) as (url, process), admin_client(url) as client:
        study = Study.create(client)
        with crowding(study, url) as crowd:
            process.kill()
            crowd.wait_for("broken")
            with serving_apart(database, port=port):
                crowd.wait_for_answers()
                crowd.finish()
                crowd.check(study)


def test_the_others_carry_on_when_a_replica_is_killed(postgres):
    database = postgres.new_database()
    with serving(database) as url, serving_apart(database) as (other, process), admin_client(url) as client:
        study = Study.create(client)
        with crowding(study, url, other) as crowd:
            process.kill()
            crowd.wait_for("broken")
            crowd.wait_for_answers()
        crowd.check(study)


def test_postgres_may_crash_and_restart(own_postgres):
    database = own_postgres.new_database()
    with serving(database) as url, serving(database) as other, admin_client(url) as client:
        study = Study.create(client)
        with crowding(study, url, other) as crowd:
            own_postgres.crash()
            crowd.wait_for(503)
            refused(client.get(f"{url}/readyz"), 503, "unavailable")
            refused(study.request("GET", "/ranking"), 503, "unavailable")
            ok(client.get(f"{url}/healthz"))
            own_postgres.start()
            crowd.wait_for_answers()
        ok(client.get(f"{url}/readyz"))
        crowd.check(study)
        assert not crowd.setbacks["broken"]


def test_a_hung_postgres_is_not_waited_for(own_postgres, monkeypatch):
    monkeypatch.setattr(postgres_servers, "WATCH_EVERY", 0.1)
    with serving(f"{own_postgres.new_database()}?connect_timeout=2") as url, admin_client(url) as client:
        study = Study.create(client)
        with crowding(study, url) as crowd:
            # Not sooner: on a busy machine, a new server can be that slow while its tables are made.
            monkeypatch.setattr(postgres_servers, "HUNG", 0.5)
            with own_postgres.hung():
                refused(client.get(f"{url}/readyz"), 503, "unavailable")
                crowd.wait_until(lambda: crowd.setbacks[503] > 40)
            crowd.wait_for_answers()
        crowd.check(study)


def test_a_hung_server_is_passed_over_for_the_next_in_the_address(own_postgres, monkeypatch):
    """The first takes connections and says nothing. Its silence must not cut off the second."""
    monkeypatch.setattr(postgres_servers, "WATCH_EVERY", 0.1)
    monkeypatch.setattr(postgres_servers, "HUNG", 1.0)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = own_postgres.new_database().replace("@", f"@127.0.0.1:{silent.getsockname()[1]},")
        with closing(Database(f"{address}?connect_timeout=2")) as database, database.write() as connection:
            assert connection.exec_driver_sql("SELECT 1 FROM pg_sleep(2)").scalar() == 1


def test_a_server_that_turns_read_only_is_an_outage(own_postgres):
    def set_read_only(value):
        own_postgres.query(f"ALTER SYSTEM SET default_transaction_read_only = {value}")
        own_postgres.query("SELECT pg_reload_conf()")

    database = own_postgres.new_database()
    with serving(database) as url, admin_client(url) as client:
        study = Study.create(client)
        with crowding(study, url) as crowd:
            set_read_only("on")
            crowd.wait_for(503)
            set_read_only("off")
            crowd.wait_for_answers()
        crowd.check(study)


@pytest.mark.parametrize("mid_batch", [False, True])
def test_a_stalled_replica_loses_its_lock(postgres, monkeypatch, mid_batch):
    monkeypatch.setattr(postgres_servers, "WATCH_EVERY", 0.1)
    monkeypatch.setattr(postgres_servers, "STALLED", 0.3)
    database = postgres.new_database()
    with serving(database) as url, admin_client(url) as client, closing(Database(database)) as replica:
        study = Study.create(client)
        with pytest.raises((*OUTAGES, psycopg.OperationalError)), replica.write() as connection:
            studies.change(connection, studies.find(connection, study.id), status="closed")
            if mid_batch:
                with (driver := connection.connection.driver_connection).pipeline():
                    driver.execute("SELECT 1").fetchone()
                    taken = study.take("ann")
            else:
                taken = study.take("ann")
        ok(taken)
        assert study.get()["status"] == "open"


@pytest.mark.skipif(sys.platform != "linux", reason="limiting another process's files needs Linux")
def test_a_full_disk_refuses_answers_until_there_is_room(tmp_path):
    with serving_apart(f"sqlite:///{tmp_path}/h.db") as (url, process), admin_client(url) as client:
        study = Study.create(client)
        with crowding(study, url) as crowd:
            room = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (2**17, room[1]))
            crowd.wait_until(lambda: crowd.setbacks[503] > 20)
            assert study.get("/ranking")["annotators"] >= 40
            refused(client.post("/studies/import", content=bytes(2**18)), 503, "unavailable")
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, room)
            crowd.wait_for_answers()
        crowd.check(study)
        assert not crowd.setbacks["broken"]


def test_stopping_finishes_the_answers_under_way(tmp_path):
    database, answers = f"sqlite:///{tmp_path}/h.db", [{"choice": "left"}] * 5

    def refuses_connections():
        try:
            client.get(f"{url}/healthz")
        except httpx.TransportError as error:
            return isinstance(error, httpx.ConnectError)

    with serving_apart(database) as (url, process), admin_client(url) as client, ThreadPoolExecutor() as pool:
        study = Study.create(client)
        ballots = [ok(study.take(name)) for name in "abc"]
        with closing(sqlite3.connect(tmp_path / "h.db")) as obstacle:
            obstacle.execute("BEGIN IMMEDIATE")
            receipts = [pool.submit(study.answer, ballot, answers) for ballot in ballots]
            assert not wait(receipts, timeout=0.5).done
            process.terminate()
            wait_until(refuses_connections)
        assert all(ok(receipt.result())["complete"] for receipt in receipts)
        assert process.wait() == 0
    assert not (tmp_path / "h.db-wal").exists()
    with serving(database) as url, admin_client(url) as client:
        assert study.on(client).get("/ranking")["answers"] == 15
