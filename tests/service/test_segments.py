import csv
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
import pytest

from benchmarks.worlds.directions import unit
from hustings.results import camps
from hustings.schemas import limits
from hustings.stats.population.camps import find_camps
from tests.service.test_committees import CAMPS, people, town
from tests.support.driving import by_type, ok, refused, side

FIELDS = {"side": ["large", "small"], "role": ["staff", "manager"]}


def is_small(name):
    return int(name[1:]) % 10 >= 7


def segments(study, **params):
    return study.get("/segments", fresh=True, **params)


def members(study, **params):
    found, after = [], -1
    while after is not None:
        page = study.get("/segments/members", after=after, **params)
        found, after = found + page["annotators"], page["next"]
    return found


def likes(result):
    return [each for segment in result["segments"] for each in segment["favourites"] + segment["least_liked"]]


def groups(segment):
    return {each["category"]: each["share"] for each in segment["groups"]}


@pytest.fixture(scope="module")
def divided(sqlite_study):
    """Of 403 people, a0 is the one manager."""
    study, everyone = sqlite_study(annotator_fields=FIELDS), people(town(403))
    study.play({"a0": everyone.pop("a0")}, {"side": "large", "role": "manager"})
    for category, small in ("large", False), ("small", True):
        own = {name: each for name, each in everyone.items() if is_small(name) == small}
        study.play(own, {"side": category, "role": "staff"})
    return study


def test_the_segments_are_the_camps(divided):
    found = segments(divided, key=divided.viewer_key)
    assert [found[each] for each in ("outcome", "camps", "supported", "tentative")] == [
        "camps",
        2,
        True,
        False,
    ]
    large, small = found["segments"]
    assert (large["share"], small["share"]) == pytest.approx((0.7, 0.3), abs=0.02)
    assert (large["favourites"][0]["id"], large["least_liked"][0]["id"]) == ("c0", "c5")
    assert (small["favourites"][0]["id"], small["least_liked"][0]["id"]) == ("c5", "c0")
    assert small["favourites"][0]["utility"] > 0.7 > -0.7 > small["favourites"][0]["others"]


def test_one_camp_is_no_camps_and_speaks_for_nobody(divided):
    found = segments(divided, where="side:large")
    assert (found["annotators"], found["outcome"], found["too_few_answers"]) == (283, "no_camps", False)
    assert found["segments"] == [{"share": 1, "favourites": [], "least_liked": [], "groups": []}]
    assert {(each["segment"], each["chance"]) for each in members(divided, where="side:large")} == {(0, 1)}


def test_a_small_study_cannot_say_that_there_are_no_camps(sqlite_study):
    study = sqlite_study()
    study.play(people([range(6)] * 60))
    found = segments(study)
    assert (found["outcome"], found["too_few_answers"], found["segments"]) == ("too_few_answers", True, [])
    assert "too few answers to tell" in found["warnings"][0]
    assert members(study) == []


@pytest.mark.parametrize("count", [None, 2])
def test_people_who_only_tie_like_nothing(sqlite_study, count):
    study = sqlite_study()
    study.play(people(np.zeros((600, 6))))
    found = segments(study, **({"count": count} if count else {}))
    assert (found["camps"], likes(found)) == (0, [])


def test_a_count_is_obeyed_and_says_whether_the_answers_support_it(divided):
    for count in 1, 2, 4:
        found = segments(divided, count=count)
        assert (len(found["segments"]), found["camps"], found["supported"]) == (count, 2, count == 2)
        assert any("show 2 camps" in each for each in found["warnings"]) == (count != 2)
        assert sum(each["share"] for each in found["segments"]) == pytest.approx(1)
    for count in 0, 7:
        assert "count" in refused(divided.request("GET", "/segments", count=count), 422, "invalid_request")


def test_the_admin_alone_gets_the_members(divided, monkeypatch):
    found = members(divided, limit=150)
    assert len({each["id"] for each in found}) == len(found) == 403
    assert np.mean([each["segment"] == is_small(each["id"]) for each in found]) > 0.98
    assert all(0.5 <= each["chance"] <= 1 for each in found)
    monkeypatch.setattr(limits, "PAGE", 150)
    table = divided.request("GET", "/segments/members", format="csv").content.decode("utf-8-sig")
    rows = [(name, int(camp), float(chance)) for name, camp, chance in csv.reader(table.splitlines()[1:])]
    assert rows == [tuple(each.values()) for each in found]
    assert divided.request("GET", "/segments/members", key=divided.viewer_key).status_code == 403
    late = divided.request("GET", "/segments/members", position=10**6)
    assert "log ends" in refused(late, 422, "invalid_request")


def test_members_outside_the_sample_are_placed_and_pages_keep_to_one_fit(new_study, monkeypatch):
    monkeypatch.setattr(camps, "MOST_CHOICES", 1_000)
    study = new_study()
    study.play(people(town(500)) | {"s0": lambda question: {"choice": "skip"}})
    ok(study.take("silent"))
    ok(study.request("POST", "/exclusions", {"annotators": ["a1"]}))
    first = study.get("/segments/members", limit=1_000)
    assert {each["id"] for each in first["annotators"]} == {*people(town(500)), "s0"} - {"a1"}
    assert np.mean([each["segment"] == is_small(each["id"]) for each in first["annotators"]]) > 0.98

    study.play(people([CAMPS[1]] * 400, "b"))  # the minority becomes the majority
    assert members(study, position=first["position"]) == first["annotators"]
    assert {each["segment"] for each in members(study, fresh=True, limit=1_000) if each["id"] > "b"} == {0}


def test_a_viewer_learns_which_groups_a_camp_draws_on_but_nothing_of_one_person(divided):
    large, small = map(groups, segments(divided)["segments"])
    assert (next(iter(large)), next(iter(small))) == ("large", "small")
    assert (large["large"], small["small"]) == pytest.approx((1, 1), abs=0.02)
    assert large["manager"] > small["manager"]

    for segment in segments(divided, key=divided.viewer_key)["segments"]:
        shown = groups(segment)
        assert shown.keys() == {"large", "small"}  # all but the staff would be the manager
        assert max(shown.values()) > 0.97
        counts = [each["overall"] * 403 for each in segment["groups"]]
        assert counts == pytest.approx(5 * np.round(np.divide(counts, 5)))


def test_imported_people_have_camps_too(sqlite_study):
    rng, rows = np.random.default_rng(0), ["annotator,left,right,winner", ",c0,c1,left"]
    for person, scores in enumerate(town(200)):
        for pair in pairwise(rng.permutation(6)):
            winner, loser = sorted(pair, key=lambda each: -scores[each])
            rows.append(f"p{person},c{winner},c{loser},left")
    study = sqlite_study()
    upload = {"content": "\n".join(rows), "headers": {"Content-Type": "text/csv"}}
    ok(study.client.post(f"/studies/{study.id}/comparisons", **upload))
    found = members(study)
    assert len(found) == 200
    assert np.mean([each["segment"] == is_small(each["id"]) for each in found]) > 0.97


def test_camps_of_a_directions_study_are_described_by_its_candidates(sqlite_study):
    candidates = [{"id": f"c{place}", "features": row} for place, row in enumerate(np.eye(4).tolist())]
    study = sqlite_study(kind="directions", candidates=candidates, questions_per_ballot=10)
    rng = np.random.default_rng(0)
    types = unit(np.eye(4)[(np.arange(200) % 10 >= 7).astype(int)] + 0.1 * rng.standard_normal((200, 4)))
    study.play({f"a{number}": by_type(each) for number, each in enumerate(types)})
    found = segments(study)["segments"]
    assert [each["favourites"][0]["id"] for each in found] == ["c0", "c1"]
    assert [each["favourites"][0]["utility"] for each in found] == pytest.approx([0.97, 0.97], abs=0.08)


def test_camps_of_a_features_study_are_described_in_each_context(sqlite_study):
    candidates = [
        {"id": f"{context}{place}", "context": context, "text": f"Reply {place}", "features": row}
        for context in "xy"
        for place, row in enumerate(np.eye(6).tolist())
    ]
    contexts = [{"id": each, "text": f"Prompt {each}"} for each in "xy"]
    study = sqlite_study(kind="features", contexts=contexts, candidates=candidates, questions_per_ballot=8)
    scores = town(200)

    def person(own):
        return lambda asked: side(own[int(asked["left"]["text"][-1])] - own[int(asked["right"]["text"][-1])])

    study.play({f"a{number}": person(each) for number, each in enumerate(scores)})
    for context in "xy":
        found = segments(study, context=context)["segments"]
        assert [each["favourites"][0]["id"] for each in found] == [f"{context}0", f"{context}5"]
    assert np.mean([each["segment"] == is_small(each["id"]) for each in members(study, context="x")]) > 0.98


def test_camps_of_a_profiles_study_without_candidates_are_described_by_levels(sqlite_study):
    attributes = [
        {"name": "Brand", "levels": ["Acme", "Bolt", "Crux"]},
        {"name": "Size", "levels": ["Small", "Large"]},
        {"name": "Colour", "levels": ["Red", "Blue"]},
    ]
    study, rng = (
        sqlite_study(kind="profiles", attributes=attributes, questions_per_ballot=12),
        np.random.default_rng(0),
    )

    def person(worths):
        def score(option):
            return sum(worths.get(line["value"], 0) for line in option["profile"])

        return lambda asked: side(score(asked["left"]) - score(asked["right"]) + rng.logistic())

    tastes = {"Acme": 3, "Large": 1}, {"Crux": 3, "Small": 1}
    study.play({f"a{number}": person(tastes[is_small(f"a{number}")]) for number in range(200)})
    best = [each["favourites"][0] for each in segments(study)["segments"]]
    assert [(each["id"], each["attribute"], each["level"]) for each in best] == [
        ("Brand: Acme", "Brand", "Acme"),
        ("Brand: Crux", "Brand", "Crux"),
    ]
    assert [each["utility"] for each in best] == pytest.approx([0.59, 0.59], abs=0.06)

    ours = {"id": "ours", "levels": {"Brand": "Bolt", "Size": "Small", "Colour": "Red"}}
    ok(study.request("POST", "/candidates", {"candidates": [ours]}))
    assert [each["favourites"][0] for each in segments(study)["segments"]] == best


def test_tentative_camps_are_nowhere_stated_as_fact(sqlite_study, monkeypatch):
    """Whether a study's camps are tentative is for the tests of the fit. These are made so."""
    monkeypatch.setattr(camps, "find_camps", lambda *given: replace(find_camps(*given), finding="likely"))
    study = sqlite_study()
    study.play(people(town(200)))
    found = segments(study)
    assert (found["tentative"], found["headline"]["state"]) == (True, "undecided")
    assert found["headline"]["title"] == (
        "People differ along this divide, but the answers cannot yet tell 2 camps from a gradual spread."
    )
    assert found["headline"]["notes"][0].startswith("Group 1 is")
    for count in 1, 3:
        forced = segments(study, count=count)
        assert "cannot yet tell 2 camps" in forced["headline"]["title"]
        assert "hint at 2 camps" in forced["warnings"][1]
    report = study.request("GET", "/report").text
    assert "cannot yet tell 2 camps" in report
    assert "Camp 1" not in report


@pytest.mark.parametrize(
    ("prompts", "people_differ", "outcome"),
    [(200, False, "too_few_answers"), (200, True, "camps"), (3_000, False, "too_few_answers")],
)
def test_people_who_only_saw_different_prompts_are_no_camps(sqlite_study, prompts, people_differ, outcome):
    """Either half of the people like short replies, or everyone does for half of the prompts."""
    lengths = np.random.default_rng(0).standard_normal((prompts, 4))
    study = sqlite_study(
        kind="features",
        contexts=[{"id": str(prompt), "text": f"Prompt {prompt}"} for prompt in range(prompts)],
        candidates=[
            {"id": f"{prompt}/{reply}", "context": str(prompt), "features": [length]}
            for (prompt, reply), length in np.ndenumerate(lengths)
        ],
    )

    def answer(person, question):
        left, right = (tuple(map(int, question[each]["id"].split("/"))) for each in ("left", "right"))
        return side((lengths[left] - lengths[right]) * (-1) ** (person if people_differ else left[0]))

    study.play({f"a{person}": partial(answer, person) for person in range(300)})
    found = segments(study, context="0")
    assert (found["outcome"], found["camps"]) == (outcome, 2 * people_differ)
    assert any("different contexts" in each for each in found["warnings"]) != people_differ


def test_members_by_tag_are_placed_by_their_answers_there(sqlite_study, monkeypatch):
    """People divide one way over code and another over prose, and most are outside the fit's sample."""
    monkeypatch.setattr(camps, "MOST_CHOICES", 1_000)
    ids, tags = [f"c{each}" for each in range(6)], ["code", "prose", "prose"]
    study = sqlite_study(
        questions_per_ballot=30,
        candidates=[{"id": each} for each in ids],
        contexts=[
            {"id": f"p{n}", "text": tag, "tags": [tag], "responses": {each: f"{tag} {each}" for each in ids}}
            for n, tag in enumerate(tags)
        ],
    )

    def answer(person, question):
        (tag, left), (_, right) = (question[each]["text"].split() for each in ("left", "right"))
        return side((ids.index(left) - ids.index(right)) * (-1) ** (person if tag == "code" else person // 2))

    study.play({str(person): partial(answer, person) for person in range(400)})
    found = members(study, tag="code", fresh=True, limit=1_000)
    assert len(found) > 390
    assert abs(np.mean([(each["segment"] + int(each["id"])) % 2 for each in found]) - 0.5) > 0.48
