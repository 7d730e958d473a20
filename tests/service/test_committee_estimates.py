"""A committee says only what its answers support, and what it says is possible."""

import numpy as np
import pytest

from benchmarks.worlds.committees import opinions
from tests.support.driving import by_type, ok, options
from tests.support.people import people


def committee(study, **params):
    return study.get("/committee", fresh=True, **params)


def names(result):
    return [member["id"] for member in result["members"]]


def assert_possible(study, found):
    """The committee's figures, and those of the committees that it names beside itself."""
    own = [member["welfare"] for member in found["members"]]
    for estimate in found["estimate"], found["model_estimate"]:
        assert found["lower"] <= estimate <= found["upper"]
        assert estimate >= max(own)
    running = np.cumsum([own[0], *(member["gain"] for member in found["members"][1:])])
    assert np.all(running >= np.maximum.accumulate(own) - 1e-9) and np.all(np.diff(running) >= 0)
    assert running[-1] == pytest.approx(found["model_estimate"])
    for other in filter(None, [found["top_by_welfare"], found["challenger"]]):
        given = committee(study, members=other["members"])
        assert given["lower"] <= other["estimate"] <= given["upper"]
        assert other["estimate"] >= max(member["welfare"] for member in given["members"])


@pytest.mark.parametrize("count", [1, 5, 19])
def test_a_handful_of_people_are_too_few_for_anything_from_the_model(sqlite_study, count):
    study = sqlite_study()
    ok(study.request("POST", "/audits", {"members": ["c4", "c5"]}))
    study.play(people([range(6)] * count))
    chosen, given, segments = committee(study), committee(study, members=["c4", "c5"]), study.get("/segments")
    assert (chosen["members"], chosen["estimate"], segments["segments"]) == ([], None, [])
    assert (given["estimate"], given["model_estimate"], given["top_by_welfare"]) == (None, None, None)
    assert {member[name] for member in given["members"] for name in ("share", "gain", "picked")} == {None}
    for result in chosen, given, segments:
        assert result["too_few_answers"]
        assert "too few answers" in result["warnings"][0]


def test_people_with_one_answer_each_do_not_make_up_the_number(sqlite_study):
    study = sqlite_study()
    study.play(people([range(6)] * 2))
    for number in range(60):
        ok(study.answer(ok(study.take(f"brief{number}")), [{"choice": "left"}]))
    found = committee(study)
    assert found["members"] == []
    assert "two answers or more, and the study has 2" in found["warnings"][0]


def test_shares_wait_for_fifty_people_and_count_whole_ones(sqlite_study):
    study, scores = sqlite_study(), np.random.default_rng(0).standard_normal((50, 6))
    study.play(people(scores[:49]))
    early = committee(study)
    assert [member["share"] for member in early["members"]] == [None] * 3
    assert not early["too_few_answers"] and study.get("/segments", count=2)["too_few_answers"]
    study.play(people(scores[49:], "last"))
    for parts in committee(study)["members"], study.get("/segments", fresh=True, count=2)["segments"]:
        counts = np.array([50 * each["share"] for each in parts])
        assert counts == pytest.approx(counts.round()) and counts.sum() == pytest.approx(50)


def test_a_long_list_waits_until_its_candidates_have_been_asked_about(sqlite_study):
    study = sqlite_study(candidates=options(300))
    study.play(people(np.random.default_rng(0).standard_normal((60, 300))))
    assert committee(study)["members"] == study.get("/segments")["segments"] == []


def test_a_candidate_with_no_answers_is_never_named(sqlite_study):
    study = sqlite_study(candidates=options(4), questions_per_ballot=3)
    study.play(people([range(4), range(4, 0, -1)] * 30))
    ok(study.request("POST", "/candidates", {"candidates": [{"id": "late", "text": "Unseen"}]}))
    found, (segment, _) = committee(study, size=4), study.get("/segments", fresh=True)["segments"]
    assert "late" not in names(found) + found["top_by_welfare"]["members"]
    named = {each["id"] for each in segment["favourites"] + segment["least_liked"]}
    assert {"c0", "c3"} <= named and "late" not in named
    assert "1 of the candidates are left out" in found["warnings"][0]
    for params in {"size": 5}, {"keep": "late"}, {"members": ["c3", "late"]}:
        assert committee(study, **params)["estimate"] is None


@pytest.mark.parametrize("kind", ["list", "features", "directions"])
@pytest.mark.parametrize("disagreement", [0, 0.5])
def test_every_estimate_is_possible_as_a_study_grows(sqlite_study, kind, disagreement):
    rng = np.random.default_rng(0)
    features = {f"c{number}": vector for number, vector in enumerate(rng.standard_normal((6, 3)).tolist())}
    candidates = [{"id": name, "features": vector} for name, vector in features.items()]
    study = sqlite_study(kind=kind, candidates=options(6) if kind == "list" else candidates)
    for turn, count in enumerate([25, 60]):
        types = [1, 0, 0] + disagreement * rng.standard_normal((count, 3))
        if kind == "directions":
            study.play({f"{turn}-{number}": by_type(each, features) for number, each in enumerate(types)})
        else:
            study.play(people(types @ np.array([*features.values()]).T, f"{turn}-"))
        for size in 1, 2, 4:
            assert_possible(study, found := committee(study, size=size))
        # From here on there is an audit, of a committee that the model's best may challenge.
        spare = next(name for name in features if name not in names(found))
        ok(study.request("POST", "/audits", {"members": [*names(found)[:3], spare]}))


@pytest.mark.parametrize("kind", ["list", "features"])
def test_people_who_agree_with_many_statements_do_not_inflate_a_committee(sqlite_study, kind):
    """Each likes all that they agree with equally, so their favourite wins no more often than the rest."""
    rng = np.random.default_rng(0)
    world = opinions(rng, candidates=40, people=600)
    vectors = [{"features": each} if kind == "features" else {} for each in rng.random((40, 3)).tolist()]
    candidates = [option | vector for option, vector in zip(options(40), vectors, strict=True)]
    study = sqlite_study(kind=kind, candidates=candidates, questions_per_ballot=15)
    study.play(people(world.scores))
    found = committee(study, size=5)
    truth = world.value(int(name[1:]) for name in names(found))
    assert found["model_estimate"] == pytest.approx(truth, abs=0.06)
    assert found["model_estimate"] <= world.value(range(40)) + 0.03
    assert_possible(study, found)
