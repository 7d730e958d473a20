"""Results weighted to a population's shares."""

import numpy as np
import pytest
from pytest import approx

from benchmarks.lists import speaking_for
from hustings.designs import checkpoints
from hustings.designs.checkpoints import checkpoint
from hustings.results import view, weighting
from hustings.store import log
from tests.support.driving import Study, by_scores, by_type, ok, options, refused
from tests.support.exports import exported, restored
from tests.support.servers import admin_client, serving

FIELDS = {"age": ["young", "old"], "district": ["north", "south"]}
HALVES = {"age": {"young": 0.5, "old": 0.5}}
VECTORS = [{"id": f"c{number}", "text": str(number), "features": [x, 0]} for number, x in enumerate([1, -1])]
KINDS = {
    "list": {"candidates": options(2)},
    "features": {"kind": "features", "candidates": VECTORS, "dimension": 1},
    "directions": {"kind": "directions", "candidates": VECTORS},
}


def come(study, count, likes, **fields):
    """So many more people, who prefer the first candidate, or with `likes` -1 the second."""
    directions = study.created["kind"] == "directions"
    answer = by_type([likes, 0]) if directions else by_scores({"c0": likes, "c1": 0, "c2": -5})
    before = study.get()["annotators"]
    study.play({f"person-{before + each}": answer for each in range(count)}, fields)


def first(result):
    return next(each for each in result["candidates"] if each["id"] == "c0")


def covers(interval, truth):
    return interval["lower"] <= truth <= interval["upper"]


def width(interval):
    return interval["upper"] - interval["lower"]


@pytest.fixture
def town(sqlite_study):
    def create(kind="list", **settings):
        return sqlite_study(**{"annotator_fields": FIELDS, "targets": HALVES} | KINDS[kind] | settings)

    return create


@pytest.mark.parametrize("kind", KINDS)
def test_a_skewed_sample_covers_the_population_only_when_weighted(town, kind):
    study = town(kind)
    come(study, 510, 1, age="young")
    come(study, 90, -1, age="old")
    for path in "/ranking", "/moments", *(["/leaderboard"] if kind != "directions" else []):
        found, plain = study.get(path, fresh=True), study.get(path, weighted=False, fresh=True)
        assert first(found)["estimate"] == approx(0, abs=0.05 if kind == "directions" else 1e-6)
        assert covers(first(found), 0) and first(plain)["lower"] > 0
        assert (found["annotators"], found["effective_annotators"], found["weighted"]) == (600, 306, True)
        assert (plain["effective_annotators"], plain["weighted"]) == (None, False)
        assert weighting.ASSUMES in found["assumes"] and weighting.ASSUMES not in plain["assumes"]
    assert not study.get("/quality")["weighted"]


def test_two_fields_subgroups_and_a_change_of_targets(town):
    study = town(targets=HALVES | {"district": {"north": 1, "south": 3}})
    for age, district, count in ("young", "north", 160), ("young", "south", 40), ("old", "north", 40):
        come(study, count, 1 if district == "north" else -1, age=age, district=district)
    come(study, 10, -1, age="old", district="south")
    assert first(study.get("/ranking"))["estimate"] == approx(0.5 * (0.25 - 0.75))
    assert first(study.get("/ranking", where="age:old"))["estimate"] == approx(-0.25)
    assert first(study.get("/leaderboard", where="age:old", fresh=True))["estimate"] == approx(
        np.log(1 / 3) / 2
    )

    ok(study.request("PATCH", json={"targets": {"district": {"north": 0, "south": 1}}}))
    found = study.get("/ranking")
    assert (first(found)["estimate"], found["annotators"], found["effective_annotators"]) == (-0.5, 50, 50)
    assert first(study.get("/ranking", where="district:north"))["estimate"] == 0.5
    ok(study.request("PATCH", json={"targets": None}))
    assert first(study.get("/ranking"))["estimate"] == approx(0.3)


@pytest.mark.parametrize("path", ["/ranking", "/moments", "/leaderboard"])
def test_an_empty_category_and_a_missing_field_are_named_and_allowed_for(town, path):
    study = town(close_when_decided=True)
    assert study.get(path, fresh=True)["annotators"] == 0
    come(study, 300, 1, age="young")
    found = study.get(path, fresh=True)
    assert found["unrepresented"] == [{"field": "age", "category": "old", "share": 0.5}]
    assert "'old' (age)" in " ".join(found["warnings"])
    assert covers(first(found), 0) and not study.get("/ranking")["winner"]["decided"]

    # They are old, and so the population is evenly split, though hardly anyone who says so disagrees.
    ok(study.request("PATCH", json={"close_when_decided": False}))
    come(study, 200, -1)
    come(study, 20, 1, age="old")
    found = study.get(path, fresh=True)
    assert [(each["field"], each["category"]) for each in found["unrepresented"]] == [("age", None)]
    assert "did not give 'age'" in " ".join(found["warnings"])
    assert covers(first(found), 0.05)
    assert width(first(found)) > 1.5 * width(first(study.get(path, weighted=False, fresh=True)))


def test_an_audit_is_weighted(town):
    study = town(candidates=options(3))
    ok(study.request("POST", "/audits", {"members": ["c0", "c1"]}))

    def picking(likes):
        return by_scores({"c0": likes, "c1": 0, "c2": -5 * likes})

    study.play({f"young-{each}": picking(1) for each in range(340)}, {"age": "young"})
    study.play({f"old-{each}": picking(-1) for each in range(60)}, {"age": "old"})
    found, plain = (
        study.get("/committee", members=["c0", "c1"], weighted=each, fresh=True) for each in (True, False)
    )
    assert [each["picked"] for each in found["members"]] == approx([0.5, 0.5])
    assert covers(found, 1 / 3) and plain["lower"] > 1 / 3


def test_imported_answers_are_raked_by_their_annotators_fields(town):
    study = town()
    come(study, 80, 1, age="young")
    people = [f"old-{each}" for each in range(20)]
    ok(
        study.request(
            "POST",
            "/ballots/batch",
            {"annotators": [{"annotator": each, "fields": {"age": "old"}} for each in people]},
        )
    )
    rows = "annotator,winner,loser\n" + "".join(f"{each},c1,c0\n" * 2 for each in people)
    ok(
        study.client.post(
            f"/studies/{study.id}/comparisons", content=rows, headers={"content-type": "text/csv"}
        )
    )
    found = study.get("/leaderboard", fresh=True)
    assert first(found)["estimate"] == approx(0, abs=1e-6) and found["unrepresented"] == []
    assert study.get("/ranking")["unrepresented"][0]["category"] == "old"


def test_a_viewer_gets_no_weights_that_single_out_a_few(town):
    study = town()
    come(study, 100, 1, age="young")
    come(study, 3, -1, age="old")
    for path in "/ranking", "/leaderboard":
        admins, viewers = (study.get(path, key=key, fresh=True) for key in (None, study.viewer_key))
        assert admins["weighted"] and first(admins)["estimate"] == approx(0, abs=1e-6)
        assert not viewers["weighted"] and "only the admin" in " ".join(viewers["warnings"])
        assert first(viewers)["estimate"] == first(study.get(path, weighted=False, fresh=True))["estimate"]
        assert covers(first(viewers), 0)

    come(study, 30, -1, age="old")
    assert study.get("/ranking", key=study.viewer_key)["weighted"]
    study.get("/ranking", key=study.viewer_key, where="age:young")
    # The whole, the weighted whole and the young would leave this one person.
    come(study, 1, 1)
    assert study.get("/ranking", key=study.viewer_key)["weighted"]
    refused(study.request("GET", "/ranking", key=study.viewer_key, where="age:young"), 403, "group_too_small")


@pytest.mark.parametrize("kind", KINDS)
def test_weights_from_checkpoints_are_the_same_warm_cold_and_restored(new_database, monkeypatch, kind):
    monkeypatch.setattr(view, "ALWAYS_RAKED", 0)
    address, rng = new_database(), np.random.default_rng(0)
    with (
        serving(address) as url,
        admin_client(url) as warm,
        serving(address) as other,
        admin_client(other) as cold,
    ):
        study = Study.create(warm, annotator_fields=FIELDS, targets=HALVES, **KINDS[kind])
        come(study, 300, 1, age="young")
        for age in ["old"] * 3 + rng.choice(FIELDS["age"], 6).tolist():
            come(study, 7, 1 if age == "young" else -1, age=age)
            found = study.get("/ranking")
            assert covers(first(found), 0)
        for again in study.on(cold), restored(cold, exported(study)):
            assert again.get("/ranking") == found


def test_polls_of_a_large_study_read_only_what_is_new(town, monkeypatch):
    monkeypatch.setattr(view, "ALWAYS_RAKED", 0)
    study, read, changed = town(), [], log.changed

    def counting(*arguments):
        for readings in changed(*arguments):
            read[-1] += readings.annotators
            yield readings

    for count, age in [(85, "young"), (15, "old")] * 21:
        come(study, count, 1, age=age)
    monkeypatch.setattr(log, "changed", counting)
    for _ in range(20):
        come(study, 1, 1, age="young")
        read.append(0)
        study.get("/ranking")
    assert read[0] > 2_000 and np.median(read) < 10


@pytest.mark.parametrize(("large", "error"), [(checkpoints.LARGE, 0.01), (0, 0.03)])
def test_a_category_that_comes_late_is_raked_before_the_next_checkpoint(town, monkeypatch, large, error):
    """In a large study the weights lag by a further step, which is here 3 of about 100 old people."""
    monkeypatch.setattr(view, "ALWAYS_RAKED", 0)
    monkeypatch.setattr(checkpoints, "LARGE", large)
    study = town()
    come(study, 900, 1, age="young")
    come(study, next(end for end in range(980, 1_100) if checkpoint(end + 1) == end + 1) - 900, -1, age="old")
    found = first(study.get("/ranking"))
    assert abs(found["estimate"]) < error and covers(found, 0) and width(found) < 0.3


def test_a_skewed_sample_is_covered_at_every_poll():
    run = speaking_for.weighted_study(speaking_for.real_options("list"), fields=2, people=300)
    covered, half_width, plain, _ = speaking_for.measure(run, 20)
    assert covered >= 0.95 and half_width < 0.3 and plain <= 0.2


def test_committees_and_segments_share_out_the_population(town):
    study = town(candidates=options(4), questions_per_ballot=6)
    for age, count, sign in ("young", 255, 1), ("old", 45, -1):
        answer = by_scores({f"c{each}": sign * each for each in range(4)})
        study.play({f"{age}-{each}": answer for each in range(count)}, {"age": age})
    for weighted, shares in (True, [0.5, 0.5]), (False, [0.85, 0.15]):
        found = study.get("/segments", weighted=weighted, fresh=True)["segments"]
        assert [each["share"] for each in found] == approx(shares, abs=0.03)
        found = study.get("/committee", size=2, weighted=weighted, fresh=True)["members"]
        assert [each["share"] for each in found] == approx(shares, abs=0.03)
