"""PostgreSQL reads a bounded number of rows per ballot, though its statistics have never seen the study."""

import psycopg

from tests.support.driving import Study, ok
from tests.support.servers import admin_client, serving, wait_until

ROWS_READ = "SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_user_tables"
OTHERS = (
    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
)


def rows_read(connection):
    wait_until(lambda: connection.execute(OTHERS).fetchone() == (0,))  # sessions report as they end
    return connection.execute(ROWS_READ).fetchone()[0]


def run(client, annotators):
    study = Study.create(client)
    for start in range(0, annotators, 100):
        study.play({str(number): lambda _: {"choice": "left"} for number in range(start, start + 100)})
        study.get("/ranking")
    study.get("/quality")
    study.request("GET", "/export").raise_for_status()
    ok(study.request("DELETE"))


def test_a_new_study_is_not_planned_as_a_single_row(postgres):
    address = postgres.new_database()
    with psycopg.connect(address, autocommit=True) as connection:
        with serving(address) as url, admin_client(url) as client:
            Study.create(client).play({str(number): lambda _: {"choice": "left"} for number in range(600)})
            connection.execute("ANALYZE")
            run(client, 1_000)
        assert 1_600 < rows_read(connection) < 100 * 1_600


def test_a_ballot_reads_no_more_rows_for_the_size_of_a_new_study(postgres):
    address, left = postgres.new_database(), lambda _: {"choice": "left"}
    with psycopg.connect(address, autocommit=True) as connection:
        with serving(address) as url, admin_client(url) as client:
            Study.create(client).play({str(number): left for number in range(3_000)})
            for table in "annotators", "ballots":
                connection.execute(f"ALTER TABLE {table} SET (autovacuum_enabled = false)")
            connection.execute("ANALYZE")
            settings = {"ballots_per_annotator": 2, "completion_url": "https://example.org/{annotator}"}
            study = Study.create(client, **settings)
            study.play({str(number): left for number in range(2_000)})
        before = rows_read(connection)
        with serving(address) as url, admin_client(url) as client:
            study.client = client
            for start in range(1_700, 2_300, 50):  # half of them have come before
                study.play({str(number): left for number in range(start, start + 50)})
                study.get("/ranking")
        # The first ranking reads each of the study's ballots, and its annotator.
        assert 2 * 2_000 < rows_read(connection) - before < 2 * 2_000 + 20 * 600
