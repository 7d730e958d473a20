"""All that the first release could store opens whole, from its database and from its exports.

stored/first_release.zip was written by that release, with simulated annotators, and is never made again. It
has a database (`0001.sql`), each study's export in format 1, and in `expected.json` what the release itself
said: `before`, as `report` asks, and `after`, as `finish_ballots` does.

The studies have every kind and scale, several rounds, echoes, late and retired candidates, audits, skips,
unfinished ballots, invitations, exclusions, erasures, imports, and ids and texts that only look different.
One is closed, one is full, some have no ballots, and one was left half restored.
"""

import json
import re
import zipfile

import pytest

from hustings.formats.restore import lines
from tests.support import stored
from tests.support.driving import ok, refused
from tests.support.exports import csv_rows, differences, exported, json_lines, restored
from tests.support.servers import admin_client, serving, serving_apart

ARCHIVE = zipfile.Path(stored.FOLDER / "first_release.zip")
EXPECTED = json.loads((ARCHIVE / "expected.json").read_text(encoding="utf-8"))


def estimates(study, path, **query):
    """Bounds are left out, since later releases may make them otherwise."""
    context = {"context": "x"} if study.created["name"] == "responses" else {}
    found = study.request("GET", path, **context, **query).json()
    return {name: found.get(name) for name in ("code", "annotators", "answers")} | {
        "estimates": {each["id"]: each["estimate"] for each in found.get("candidates", ())}
    }


def report(study):
    quality = study.get("/quality")
    return {
        "study": study.get(),
        **{name: study.get(f"/{name}")[name] for name in ("contexts", "audits", "annotators")},
        "candidates": study.get("/candidates", features=True)["candidates"],
        "quality": {name: quality[name] for name in ("choices", "ballots", "groups")},
        "ranking": estimates(study, "/ranking"),
        "subgroup": estimates(study, "/ranking", where="side:a"),
        "moments": estimates(study, "/moments", order=2),
        **{
            model: estimates(study, "/leaderboard", model=model, fresh=True)
            for model in ("bradley_terry", "paired_linear", "cardinal")
        },
        "csv": csv_rows(study),
    }


def finish_ballots(study):
    """As a front end does that sends a ballot's earlier answers again with the new ones."""
    found, verdict = {}, {"value": 3} if study.created["scale"] == "difference" else {"choice": "left"}
    for name in (each["id"] for each in study.get("/annotators")["annotators"] if each["unfinished"]):
        if (taken := study.request("POST", "/ballots/batch", {"annotators": [name]})).is_error:
            found[name] = taken.json()["code"]
            continue
        [ballot] = taken.json()["ballots"]
        rest = [
            verdict | ({"pick": each["options"][0]["id"]} if each["type"] == "pick" else {})
            for each in ballot["questions"][len(ballot["answers"]) :]
        ]
        found[name] = [ballot, ok(study.answer(ballot, ballot["answers"] + rest))]
    # A closed study's results no longer take in later answers.
    ranking = estimates(study, "/ranking") if study.created["status"] == "open" else None
    return {"ballots": found, "answers": study.get()["answers"], "ranking": ranking}


def comparable(said, study):
    """Lists that grew or had focus are now estimated otherwise. Their leaderboards read the same answers."""
    has_grown = any(each["late"] for each in EXPECTED["before"][study.created["name"]]["candidates"])
    if study.created["kind"] != "list" or not (has_grown or study.created["sampling"] == "focus"):
        return said
    moments = {name: each for name in ("ranking", "subgroup", "moments") if (each := said.get(name))}
    return said | {name: each | {"estimates": sorted(each["estimates"])} for name, each in moments.items()}


def assert_whole(study):
    name, found = study.created["name"], report(study)
    assert not differences(comparable(found, study), comparable(EXPECTED["before"][name], study), within=1e-6)
    then, now = (each["ranking"]["estimates"] for each in (EXPECTED["before"][name], found))
    assert all(now[each] is not None for each in then if then[each] is not None)
    if study.created["kind"] != "directions":
        # An import into a list with contexts does not say which responses were compared.
        types = ("pair",) if name == "systems" else ("pair", "imported")
        decided = [
            [row[f"{side}_text"] for side in ("left", "right")][:: 1 if row["winner"] == "left" else -1]
            for row in found["csv"]
            if row["valid"] == "True" and row["type"] in types and row["winner"] in ("left", "right")
        ]
        decided = [pair for pair in decided if pair[0] != pair[1]]  # those teach nothing
        assert [[each["chosen"], each["rejected"]] for each in json_lines(study, "preferences")] == decided
    after = comparable(finish_ballots(study), study)
    assert not differences(after, comparable(EXPECTED["after"][name], study), within=1e-6)


@pytest.fixture
def old_database(new_database):
    stored.load(ARCHIVE / "0001.sql", address := new_database())
    return address


def test_its_database_opens_whole_and_exports_as_its_own_exports_restore(old_database):
    with serving(old_database, admin_key=None) as url, admin_client(url) as client:
        studies = stored.opened(client)
        assert studies.keys() == EXPECTED["before"].keys()
        for name, study in studies.items():
            data = exported(study)
            assert exported(restored(client, (ARCHIVE / f"{name}.jsonl").read_bytes())) == data
            assert exported(restored(client, data)) == data
            assert [study.id, study.annotator_key, study.viewer_key] == EXPECTED["keys"][name]
            assert_whole(study)

        assert ok(studies["differences"].take(key=EXPECTED["invitation"]))["annotator"] == "invited"
        refused(studies["full"].take("a newcomer"), 409, "study_full")
        # The name of the model that really made its vectors, so that later ones fit them.
        assert studies["embedded"].created["embedding"] == "Xenova/all-MiniLM-L6-v2"
        assert [each["answers"] for each in studies["imported"].get("/imports")["imports"]] == [4]


@pytest.mark.parametrize("name", EXPECTED["before"])
def test_its_export_restores_whole_wherever_the_file_is_divided(sqlite_server, monkeypatch, name):
    monkeypatch.setattr(lines, "_RUN_BYTES", 1)
    with admin_client(sqlite_server) as client:
        first = restored(client, (ARCHIVE / f"{name}.jsonl").read_bytes())
        assert_whole(restored(client, exported(first)))


def test_the_operator_sees_the_upgrade_on_standard_error(old_database, new_database, capfd):
    def start(address):
        with serving_apart(address):
            pass
        return capfd.readouterr()

    printed, logged = start(old_database)
    assert re.search(r'"message": "Upgrading the database: 0 of \d+ ballots', logged)
    assert "Upgrading" not in printed + start(new_database()).err
