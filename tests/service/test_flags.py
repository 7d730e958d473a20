"""Flags on careless annotators, and agreement between annotators."""

import itertools
import time
from collections import defaultdict
from random import Random

import numpy as np
import pytest

from tests.service.test_checks import LEFT, MODELS, RIGHT, SKIP, answer, is_check, put, with_checks
from tests.support.driving import by_scores, ok, options
from tests.support.exports import csv_rows, exported, restored
from tests.support.histories import FIELDS, History

NOBODY = {"annotators": 0, "one_sided": 0, "too_fast": 0, "failed_checks": 0}


def flagged(study, **query):
    found = study.get("/quality", **query)["flagged"]
    return {
        each["annotator"]: {reason["flag"]: reason["text"] for reason in each["reasons"]} for each in found
    }


def test_careless_people_are_flagged_and_excluded_in_one_step_and_a_minority_is_not(sqlite_study):
    study = with_checks(sqlite_study, candidates=options(8), questions_per_ballot=20, checks_per_ballot=3)
    rng = np.random.default_rng(0)

    def careful(taste):
        real = by_scores({f"c{each}": taste * each + rng.normal() for each in range(8)})
        return lambda question: (
            answer(question, rng.random() < 0.01) if is_check(question) else real(question)
        )

    people = {f"majority {each}": careful(1) for each in range(243)}
    people |= {f"minority {each}": careful(-1) for each in range(27)}
    people |= {f"left {each}": lambda _: LEFT for each in range(15)}
    people |= {f"random {each}": lambda _: (LEFT, RIGHT)[rng.integers(2)] for each in range(15)}
    study.play(people)

    found = flagged(study)
    # Shares are too rough in one study. tests/stats/test_carelessness.py measures them over many.
    failures = {
        each["id"]: each["checks_failed"] for each in study.get("/annotators", limit=300)["annotators"]
    }
    assert {name for name in people if failures[name] > 1 or "left" in name} <= found.keys()
    assert all(map(failures.get, found))
    assert any(failures[name] == 1 for name in found if "random" in name)
    assert sum("ority" in name for name in found) < 10
    assert found["left 0"]["one_sided"].startswith("Chose the left or first option in 20 of 20 answers")
    seen = study.get("/quality", key=study.viewer_key)
    assert (seen["flagged"], seen["flags"]["annotators"], seen["flags"]["one_sided"]) == (
        None,
        len(found),
        15,
    )
    assert any(each.startswith("15 of the annotators nearly always chose") for each in seen["warnings"])
    assert flagged(restored(study.client, exported(study))) == found

    assert ok(study.request("POST", "/exclusions", {"flagged": True}))["changed"] == len(found)
    after = study.get("/quality")
    assert (after["flags"], after["annotators"], after["warnings"]) == (NOBODY, 300 - len(found), [])
    assert ok(study.request("POST", "/exclusions", {"flagged": True}))["changed"] == 0
    ok(study.request("POST", "/exclusions", {"flagged": True, "excluded": False}))
    assert flagged(study) == found


def test_flags_follow_new_and_revised_answers_and_subgroups(new_study):
    study = new_study(
        candidates=options(9),
        questions_per_ballot=6,
        ballots_per_annotator=2,
        annotator_fields={"team": ["red", "blue"]},
    )
    study.play({"ann": lambda _: RIGHT}, {"team": "red"})
    assert not flagged(study)  # six in a row may be chance
    ballot = ok(study.take("ann"))
    ok(study.answer(ballot, [RIGHT] * 6))
    assert [list(flagged(study, where=f"team:{each}")) for each in ("red", "blue")] == [["ann"], []]
    ok(study.request("PUT", f"/ballots/{ballot['id']}/answers", {"answers": [LEFT] * 3, "revise": True}))
    assert not flagged(study)


def test_leaving_every_order_as_it_was_shown_is_one_sided(sqlite_study):
    study = sqlite_study(ask="rank", questions_per_ballot=12)
    study.play(
        {"idle": lambda question: {"order": [each["id"] for each in question["options"]]}, "ann": answer}
    )
    assert list(flagged(study)) == ["idle"]


@pytest.mark.parametrize(("length", "hasty"), [(10, {"blink"}), (1_000, {"blink", "brisk"})])
def test_too_fast_depends_on_the_reading_and_on_times_that_mean_something(
    sqlite_study, monkeypatch, length, hasty
):
    prompts = [{"id": f"p{each}", "text": f"Prompt {each}"} for each in range(40)]
    models = [{"id": name, "responses": {each["id"]: name * length for each in prompts}} for name in "abc"]
    study, clock = sqlite_study(contexts=prompts, candidates=models, questions_per_ballot=6), [time.time()]
    monkeypatch.setattr(time, "time", lambda: clock[0])

    def play(ballot, seconds, at_once=1, given=answer):
        for count in range(at_once, 7, at_once):
            clock[0] += seconds
            ok(put(study, ballot, list(map(given, ballot["questions"][:count]))))

    for name, seconds in {"blink": 0.3, "brisk": 2, "reader": 15}.items():
        play(ok(study.take(name, study.annotator_key)), seconds)
    play(ok(study.take("offline", study.annotator_key)), 0.3, at_once=3)
    play(ok(study.take("skipper", study.annotator_key)), 0.3, given=lambda _: SKIP)
    play(ok(study.request("POST", "/ballots/batch", {"annotators": ["batched"]}))["ballots"][0], 0.3)
    found = flagged(study)
    assert found.keys() == hasty
    assert found["blink"] == {
        "too_fast": "Gave 6 of 6 timed answers faster than anyone could read the question."
    }
    assert flagged(restored(study.client, exported(study))) == found


def plain_alpha(units, distance):
    """Krippendorff's, straight from its definition."""
    values = [each for unit in units for each in unit]
    within = sum(
        distance(*two) / (len(unit) - 1) for unit in units for two in itertools.permutations(unit, 2)
    )
    return 1 - within / (
        sum(itertools.starmap(distance, itertools.permutations(values, 2))) / (len(values) - 1)
    )


@pytest.mark.parametrize("ask", ["pair", "rating"])
def test_agreement_equals_a_plain_computation_from_the_answers(new_study, ask):
    study, rng = (
        new_study(ask=ask, ballots_per_annotator=2, questions_per_ballot=3, **MODELS),
        np.random.default_rng(0),
    )
    assert study.get("/quality")["agreement"] is None

    def noisy(question):
        if rng.random() < 0.1:
            return SKIP
        if ask == "rating":
            return {
                "rating": int(np.clip("abcde".index(question["option"]["id"]) + rng.integers(-1, 2), 0, 4))
            }
        return answer(question) if rng.random() < 0.6 else {"choice": rng.choice(["left", "tie", "both_bad"])}

    for names in range(8), range(4, 20), range(10, 22):  # some return, so their earlier answers are taken out
        study.play({f"a{each}": noisy for each in names})
        found = study.get("/quality")["agreement"]
    units = defaultdict(list)
    for row in (each for each in csv_rows(study) if each["winner"] != "skip"):
        if ask == "rating":
            units[row["context"], row["candidate"]].append(int(row["rating"]))
        else:
            sign = {"left": 1, "right": -1}.get(row["winner"], 0) * (1 if row["left"] < row["right"] else -1)
            units[row["context"], frozenset([row["left"], row["right"]])].append(sign)
    shared = [each for each in units.values() if len(each) > 1]
    count = sum(map(len, shared))
    same = sum((unit.count(each) - 1) / (len(unit) - 1) for unit in shared for each in unit) / count
    if ask == "rating":
        alpha = plain_alpha(shared, lambda one, other: (one - other) ** 2)
    else:  # each pair both ways round, and then the small-sample factor of the answers that there are
        doubled = plain_alpha(shared + [[-each for each in unit] for unit in shared], lambda a, b: a != b)
        alpha = 1 - (1 - doubled) * 2 * (count - 1) / (2 * count - 1)
    assert 0.1 < alpha < 0.9
    assert (found["questions"], found["answers"]) == (len(shared), count)
    assert (found["alpha"], found["observed"]) == pytest.approx((alpha, same), abs=1e-9)


def test_after_any_history_the_marks_that_were_kept_current_are_those_of_a_restored_export(sqlite_study):
    settings = {"questions_per_ballot": 2, "ballots_per_annotator": None, "max_failed_checks": 2}
    study = with_checks(sqlite_study, 6, annotator_fields=FIELDS, **settings)

    def seen(one):
        quality = one.get("/quality")
        counts = one.get()["annotators"], one.get()["answers"], quality["annotators"], quality["answers"]
        return counts, one.get("/checks"), [quality[name] for name in ("checks", "flagged", "agreement")]

    for turn, event in enumerate(History(study, Random(0)).events()):
        event()
        kept = seen(study)
        if turn % 5 == 0:
            assert seen(restored(study.client, exported(study))) == kept
    assert seen(restored(study.client, exported(study))) == kept
    assert kept[2][0]["failed"]
