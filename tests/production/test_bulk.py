"""The statements that bypass SQLAlchemy's execution store, read and fail as its own do."""

from contextlib import closing

import pytest
from sqlalchemy import Column, LargeBinary, MetaData, Table, bindparam, exc, insert, select

from hustings.store import bulk, direct
from hustings.store.database import Database
from hustings.store.direct import Direct
from hustings.store.tables import annotators, ballots
from tests.support.driving import Study
from tests.support.servers import admin_client, serving

AWKWARD = ["plain", "100% 'quoted' \"twice\"", "back\\slash {a,b} $1 ? %s", "NULL", "Ω 日本 🎉", "007"]
ROWS = 250  # more than one statement takes


def person(study, number):
    name = AWKWARD[number % len(AWKWARD)]
    return {
        "study": study,
        "number": number,
        "id": name,
        "normal_id": name,
        "fields": [name, None] if number % 2 else None,
        "excluded": number % 3 == 0,
        "imported": False,
        "created_at": 1.7e9 + number / 7,
        "arrived_at": None if number % 5 else 1e-7,
        "place_until": 1e18,
    }


def ballot(study, number):
    flags = {"is_final": True, "reissued": False, "timed": False}
    counts = {"annotator": number, "number": 0, "position": 2**40 + number, "issued_at": 0, "wording": 0}
    data = {
        "checks": None,
        "readings": b"",
        "draw": bytes(range(number)),
        "questions": b"[]",
        "answers": b"\\x",
    }
    return {"id": f"{number}", "study": study, **flags, **counts, **data}


@pytest.fixture(scope="module")
def database(new_database):
    with serving(address := new_database()) as url, admin_client(url) as client:
        Study.create(client), Study.create(client)
    with closing(Database(address)) as database:
        with database.write() as connection:
            for table, make in (annotators, person), (ballots, ballot):
                connection.execute(insert(table), [make(1, each) for each in range(ROWS)])
                bulk.Insert(table, list(make(2, 0)))(
                    connection, [[*make(2, n).values()] for n in range(ROWS)]
                )
        yield database


@pytest.mark.parametrize("table", [annotators, ballots], ids=str)
def test_rows_are_stored_and_read_as_sqlalchemy_would(database, table):
    query = select(*(each for each in table.c if each.name != "study")).order_by(table.c.number, table.c.id)
    query = query.where(table.c.study == bindparam("key"))
    with database.read() as connection:
        expected = [repr(tuple(row)) for row in connection.execute(query, {"key": 1})]
        assert [repr(tuple(row)) for row in Direct(query)(connection, key=2)] == expected
    assert len(expected) == ROWS


def test_a_list_finds_just_its_own_values(database):
    query = Direct(select(annotators.c.id).distinct().where(bulk.among(annotators.c.id, "ids")))
    with database.read() as connection:
        for ids in [], AWKWARD[1:], ["7"]:
            assert {row.id for row in query(connection, study=1, ids=ids)} == set(ids) & set(AWKWARD)
            assert not query(connection, study=3, ids=ids)


def test_an_update_changes_only_the_rows_that_it_names_and_that_meet_its_condition(database):
    change = bulk.Update(annotators, ("study", "number", "client"), "NOT excluded")
    with pytest.raises(InterruptedError), database.write() as connection:
        change(connection, [(2, each, f"client {each}") for each in range(120)])
        found = connection.execute(select(*annotators.c["study", "number", "client"]))
        assert {tuple(row) for row in found if row.client} == {
            (2, n, f"client {n}") for n in range(120) if n % 3
        }
        raise InterruptedError
    with database.read() as connection:
        assert set(connection.scalars(select(annotators.c.client))) == {None}  # it was rolled back


def test_a_failure_is_sqlalchemys_own_and_quotes_no_parameters(database):
    with pytest.raises(exc.IntegrityError) as caught, database.write() as connection:
        bulk.Insert(annotators, list(person(2, 0)))(connection, [[*person(2, 0).values()]])
    assert "plain" not in str(caught.value)


def test_rows_that_are_too_large_for_one_statement_go_in_several(postgres, monkeypatch):
    table, sizes, run = Table("large", MetaData(), Column("data", LargeBinary)), [], direct.run
    rows = [(bytes([each]) * 1_000,) for each in range(21)]

    def measured(connection, sql, values):
        sizes.append(len(values[0]))
        return run(connection, sql, values)

    with closing(Database(postgres.new_database())) as database, database.write() as connection:
        table.create(connection)
        monkeypatch.setattr(bulk, "_LONGEST_JSON", 9_000)
        monkeypatch.setattr(direct, "run", measured)
        bulk.Insert(table, ["data"])(connection, rows)
        assert connection.execute(select(table).order_by(table.c.data)).all() == rows
    assert max(sizes) <= 9_000
