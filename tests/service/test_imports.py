"""An import changes nothing that is asked, is never counted twice, and can be taken back whole."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import current_thread

import pytest

from hustings.store import studies
from hustings.store.database import Database
from hustings.studies import imports
from tests.support.driving import Study, by_scores, ok, options, refused
from tests.support.servers import admin_client, serving

PAST = "worker,winner,loser\nann,c0,c1\nbob,c1,stranger\n,c0,C1\n"
VOTER = by_scores({f"c{number}": number for number in range(6)})


def upload(study, content, **query):
    return study.client.post(f"/studies/{study.id}/comparisons", content=content, params=query)


def scored(study):
    result = study.get("/leaderboard", fresh=True)
    return result["answers"], {each["id"] for each in result["candidates"]}


def asked(study, ballots=40):
    names = [f"p{each}" for each in range(ballots)]
    issued = ok(study.request("POST", "/ballots/batch", {"annotators": names}))["ballots"]
    return {
        each[side]["id"] for ballot in issued for each in ballot["questions"] for side in ("left", "right")
    }


def state(study):
    shown = study.get()
    listed = study.get("/candidates"), study.get("/annotators")
    return shown["candidate_count"], shown["answers"], listed, scored(study), study.get("/ranking")


@pytest.mark.parametrize("running", [False, True])
def test_unknown_names_are_scored_but_not_asked_until_they_are_added(new_study, running):
    study = new_study(candidates=options(3))
    if running:
        study.play({"first": VOTER})
    ranking = study.get("/ranking")["candidates"]
    ok(upload(study, PAST))
    assert asked(study) == {"c0", "c1", "c2"}
    assert study.get("/ranking")["candidates"] == ranking
    assert scored(study)[1] == {"c0", "c1", "c2", "stranger", "C1"}

    before = scored(study)
    ok(study.request("POST", "/candidates", {"candidates": [{"id": "stranger", "text": "Now one of us"}]}))
    assert asked(study, 80) == {"c0", "c1", "c2", "stranger"}
    assert scored(study) == before


def test_a_repeat_is_refused_however_it_was_saved_and_whoever_was_erased(new_study):
    study, (header, *rows) = new_study(), PAST.splitlines()
    ok(upload(study, PAST))
    resaved = "\r\n".join([header, *reversed(rows)]).replace(",", ";").encode("utf-8-sig")
    for again in PAST, resaved:
        refused(upload(study, again), 409, "already_imported")
    ok(study.request("DELETE", "/annotators/ann"))
    refused(upload(study, PAST), 409, "already_imported")
    assert scored(study)[0] == 2
    ok(upload(study, PAST, again=True))
    assert scored(study)[0] == 5


def test_a_file_that_has_grown_or_shrunk_is_a_repeat_and_the_next_part_is_not(sqlite_study):
    study, rows = sqlite_study(), [f"p{each // 7},c{each % 5},c5\n" for each in range(90)]
    files = (
        "worker,winner,loser\n" + "".join(rows[part])
        for part in (slice(45), slice(60), slice(25), slice(45, 90))
    )
    assert [upload(study, each).status_code for each in files] == [200, 409, 409, 200]


def test_a_studys_own_export_is_refused(new_study):
    study = new_study()
    study.play({"ann": VOTER})
    exported = study.request("GET", "/export", format="csv").content
    study.play({"bob": VOTER})
    refused(upload(study, exported), 409, "already_imported")
    assert scored(study)[0] == 10


@pytest.mark.parametrize("imported", [["p"], ["p", "q"]])
def test_an_export_of_imported_rows_is_refused_by_its_study_and_a_restored_copy(new_study, imported):
    study = new_study()
    for prefix in imported:
        ok(upload(study, crowd(prefix, 10)))
    ok(study.request("POST", "/exclusions", {"annotators": ["p5"]}))
    exported = study.request("GET", "/export", format="csv").content
    whole = study.request("GET", "/export").content
    for each in study, Study(study.client, ok(study.client.post("/studies/import", content=whole))):
        for query in {}, {"again": True}, {"left": "left", "right": "right", "independent": True}:
            refused(upload(each, exported, **query), 409, "already_imported")

    other = new_study()
    ok(upload(other, crowd("z", 10)))
    assert ok(upload(other, exported))["imported"] == 10 * len(imported) - 1


def test_undoing_leaves_the_study_as_it_was(new_study):
    study = new_study()
    study.play({"ann": VOTER})
    kept = ok(upload(study, "worker,winner,loser\ncat,c2,stranger\n", source="pilot"))
    before = state(study)
    undone = ok(upload(study, PAST))
    listed = [(each["id"], each["source"], each["answers"]) for each in study.get("/imports")["imports"]]
    assert listed == [(kept["id"], "pilot", 1), (undone["id"], None, 3)]

    ok(study.request("DELETE", f"/imports/{undone['id']}"))
    assert state(study) == before
    refused(study.request("DELETE", f"/imports/{undone['id']}"), 404, "import_not_found")
    assert ok(upload(study, PAST))["id"] > undone["id"]


def test_a_failed_import_leaves_no_annotator(new_study, monkeypatch):
    def fail(*_, **__):
        raise imports.Problem(503, "unavailable", "The disk is full.")

    study = new_study()
    before = state(study)
    monkeypatch.setattr(imports, "SLICE", 2)
    monkeypatch.setattr(imports, "_store", fail)
    refused(
        upload(study, "worker,winner,loser\n" + "".join(f"p{each},c0,new\n" for each in range(9))),
        503,
        "unavailable",
    )
    assert state(study) == before


def test_the_next_start_clears_an_import_whose_process_died(new_database):
    address = new_database()
    with serving(address) as url, admin_client(url) as client:
        study = Study.create(client)
    with closing(Database(address)) as database, database.write() as connection:
        stored = studies.find(connection, study.id)
        imports.imports.begin(connection, stored, None, automatic=False, sided=False)
        imports.annotators.enrol(connection, stored, ["half", "way"], imported=True)
    with serving(address) as url, admin_client(url) as client:
        assert study.on(client).get("/annotators")["annotators"] == []


def crowd(prefix, count, pair="c0,c1"):
    return "worker,winner,loser\n" + "".join(f"{prefix}{each},{pair}\n" for each in range(count))


@pytest.mark.parametrize("rating", [-1, 5, 50])
def test_a_study_of_ratings_takes_only_those_on_its_scale(sqlite_study, rating):
    study, content = (
        sqlite_study(ask="rating", ratings=list("EDCBA")),
        "candidate,rating\nc0,0\nc1,4\nc2,{}\n",
    )
    detail = refused(upload(study, content.format(rating)), 422, "invalid_file")
    assert "starts at 0 ('E') and ends at 4 ('A')" in detail
    assert ok(upload(study, content.format(2.5)))["imported"] == 3
    assert ok(upload(sqlite_study(), content.format(rating)))["imported"] == 3


@pytest.mark.parametrize("other", ["x,z", "x,a"])
def test_a_list_that_undoing_left_nothing_to_ask_takes_the_next_files_names(new_study, other):
    study, first = new_study(candidates=[]), "winner,loser\na,b\nb,y\n"
    number = ok(upload(study, first))["id"]
    ok(upload(study, crowd("p", 1, other)))
    ok(study.request("DELETE", f"/imports/{number}"))
    ok(upload(study, first + "a,x\n"))
    assert asked(study) == {"a", "b", "x", "y"}


def test_a_list_with_one_candidate_of_its_own_takes_none_from_a_file(sqlite_study):
    study = sqlite_study(candidates=options(1))
    ok(upload(study, PAST))
    assert [each["id"] for each in study.get("/candidates")["candidates"] if each["asked"]] == ["c0"]


def test_an_exclusion_outlasts_undoing_and_importing_again(new_study):
    study = new_study()
    number = ok(upload(study, crowd("p", 30)))["id"]
    ok(study.request("POST", "/exclusions", {"annotators": ["p1"]}))
    ok(study.request("DELETE", f"/imports/{number}"))
    ok(upload(study, crowd("p", 30)))
    assert scored(study)[0] == 29


def test_undoing_keeps_the_writer_for_one_slice_at_a_time_and_reads_elsewhere(new_study, monkeypatch):
    study, readers, removed = new_study(), set(), []
    ok(upload(study, crowd("p", 3)))
    before, number = state(study), ok(upload(study, crowd("p", 12, "c1,new")))["id"]
    chunks, remove = imports.imports.chunks, imports.annotators.remove
    monkeypatch.setattr(imports, "SLICE", 4)
    monkeypatch.setattr(
        imports.imports, "chunks", lambda *given: readers.add(current_thread().name) or chunks(*given)
    )
    monkeypatch.setattr(
        imports.annotators, "remove", lambda *given: removed.append(len(given[2])) or remove(*given)
    )
    ok(study.request("DELETE", f"/imports/{number}"))
    assert (removed, "writer" in readers) == ([4, 4, 1], False)
    assert state(study) == before


def test_imports_at_one_time_take_turns(new_study, monkeypatch):
    study = new_study()
    monkeypatch.setattr(imports, "SLICE", 5)
    files = [crowd(prefix, 60) for prefix in "pqrss"]
    with ThreadPoolExecutor(len(files)) as pool:
        replies = list(pool.map(lambda each: upload(study, each), files))
    assert sorted(each.status_code for each in replies) == [200] * 4 + [409]
    assert [each["id"] for each in study.get("/imports")["imports"]] == [1, 2, 3, 4]
    assert scored(study)[0] == 240


def test_an_import_enrols_again_whoever_is_removed_meanwhile_but_not_for_ever(new_study, monkeypatch):
    study, enrol, losses = new_study(), imports.annotators.enrol, iter([True, False, *[True] * 99])

    def enrol_and_lose_one(connection, stored, names, imported):
        people = enrol(connection, stored, names, imported)
        if names[0][1:] == "4" and next(losses):
            imports.imports.remove_people(connection, stored, [people[0].number])
        return people

    monkeypatch.setattr(imports, "SLICE", 4)
    monkeypatch.setattr(imports.annotators, "enrol", enrol_and_lose_one)
    ok(upload(study, crowd("p", 9)))
    before = state(study)
    assert scored(study)[0] == 9
    refused(upload(study, crowd("q", 9)), 429, "busy")
    assert state(study) == before


def test_only_undoing_an_import_asks_for_scrubbing(sqlite_study, monkeypatch):
    def fail(*_):
        raise imports.Problem(503, "unavailable", "The disk is full.")

    study, requests = sqlite_study(), []
    monkeypatch.setattr(Database, "request_scrub", lambda *_: requests.append(1))
    monkeypatch.setattr(imports, "SLICE", 2)
    number = ok(upload(study, crowd("p", 9)))["id"]
    monkeypatch.setattr(imports, "_store", fail)
    refused(upload(study, crowd("q", 9)), 503, "unavailable")
    assert not requests
    ok(study.request("DELETE", f"/imports/{number}"))
    assert requests == [1]
