"""Exporting a study, and restoring it."""

import json
import math
from itertools import product
from random import Random

import numpy as np
import pytest

from tests.support.driving import by_scores, by_type, ok, options, refused, side
from tests.support.exports import csv_rows, exported, json_lines, restore, restored
from tests.support.histories import any_answer

VECTORS = {
    f"c{number}": row for number, row in enumerate(np.random.default_rng(0).normal(size=(6, 3)).tolist())
}
WITH_VECTORS = [{"id": name, "text": name.upper(), "features": row} for name, row in VECTORS.items()]
PROMPTS = [{"id": "p", "text": "Why?"}, {"id": "q", "text": "How?"}]
KINDS = {
    "list": {},
    "focus": {"sampling": "focus", "ballots_per_annotator": 2},
    "models": {
        "contexts": PROMPTS,
        "candidates": [
            {"id": name, "responses": {"p": f"{name} on p", "q": f"{name} on q"}} for name in VECTORS
        ],
    },
    "directions": {"kind": "directions", "candidates": WITH_VECTORS},
    "features": {"kind": "features", "candidates": WITH_VECTORS, "dimension": 2},
    "profiles": {
        "kind": "profiles",
        "attributes": [{"name": "Size", "levels": [1, 2, 3]}, {"name": "Colour", "levels": ["Red", "Blue"]}],
        "candidates": [
            {"id": name, "levels": {"Size": size, "Colour": colour}}
            for name, (size, colour) in zip(VECTORS, product([1, 2, 3], ["Red", "Blue"]), strict=True)
        ],
    },
}


def by_levels(theta):
    def worth(option):
        size, colour = (line["value"] for line in option["profile"])
        return theta @ [size, size**2 / 4, colour == "Red"]

    def answer(question):
        if question["type"] == "pick":
            return {"pick": max(question["options"], key=worth)["id"]}
        return side(worth(question["left"]) - worth(question["right"]))

    return answer


def crowd(kind, names, seed=0):
    types = np.random.default_rng(seed).normal(0.5, 1, (len(names), 3))
    if kind == "profiles":
        return dict(zip(names, map(by_levels, types), strict=True))
    if kind == "directions":
        return {name: by_type(theta, VECTORS) for name, theta in zip(names, types, strict=True)}
    scores = [{"late": 9} | {name: theta @ row for name, row in VECTORS.items()} for theta in types]
    return dict(zip(names, map(by_scores, scores), strict=True))


def results(study):
    asked = [
        ("/ranking", {}),
        ("/ranking", {"objective": "risk_adjusted", "where": "side:east"}),
        ("/quality", {}),
        ("/effects", {}),
        ("/ranking", {"among": "all"}),
    ]
    asked += [
        ("/moments", {"order": 2}),
        ("/committee", {"size": 2, "fresh": True}),
        ("/leaderboard", {"fresh": True}),
    ]
    return [study.request("GET", path, **params).json() for path, params in asked]


@pytest.mark.parametrize("kind", KINDS)
def test_a_restored_study_gives_the_same_results_and_goes_on(new_study, sqlite_study, kind):
    """`new_study` is on each database in turn, so this crosses from either to SQLite and back."""
    study = new_study(annotator_fields={"side": ["east", "west"]}, **KINDS[kind])
    study.play(crowd(kind, [f"east {number}" for number in range(30)]), {"side": "east"})
    if kind in ("list", "focus"):
        ok(study.request("POST", "/candidates", {"candidates": [{"id": "late"}]}))
        past = "worker,left,right,winner\nold,c0,c1,left\n,c1,c2,tie\n"
        ok(
            study.client.post(
                f"/studies/{study.id}/comparisons", content=past, headers={"Content-Type": "text/csv"}
            )
        )
    if kind != "models":
        ok(study.request("POST", "/audits", {"members": ["c0", "c1"]}))
    study.play(crowd(kind, [f"other {number}" for number in range(30)], seed=1))
    ok(study.request("DELETE", "/candidates/c5"))
    ok(study.request("DELETE", "/annotators/east 3"))
    ok(study.request("POST", "/exclusions", {"annotators": ["east 4"]}))
    begun = ok(study.take("slow"))
    ok(study.answer(begun, [{"choice": "skip"}]))
    before, data = results(study), exported(study)

    elsewhere = sqlite_study().client
    copy = restored(elsewhere, data)
    back = restored(study.client, exported(copy))
    assert before[0]["annotators"] == 59
    for each in copy, back:
        assert (each.id, each.viewer_key) != (study.id, study.viewer_key)
        assert results(each) == before
        assert exported(each) == data
        assert each.get() == study.get() | {"id": each.id}
    assert ok(back.take("slow"))["questions"] == begun["questions"]
    ok(back.answer(begun, [{"choice": "skip"}, {"choice": "left"}]))
    back.play(crowd(kind, ["newcomer"]))
    assert back.get("/ranking")["annotators"] == 60


@pytest.fixture(scope="module")
def small_export(sqlite_study):
    study = sqlite_study(**KINDS["directions"])
    study.play(crowd("directions", ["ann", "bob"]))
    return study.client, exported(study).decode().splitlines()


def test_an_export_survives_being_saved_on_windows(small_export):
    client, lines = small_export
    assert ok(restore(client, ("\r\n".join(lines) + "\r\n\r\n").encode("utf-8-sig")))["answers"] == 10


def edited(lines, **changes):
    """With changes to the last ballot."""
    return [*lines[:-2], json.dumps(json.loads(lines[-2]) | changes), lines[-1]]


def answer_to(question, **answer):
    return [{"question": question, "answer": answer, "position": 1, "at": 0, "seconds": 0}]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda lines: [], "cut short"),
        (lambda lines: lines[:-1], "cut short"),
        (lambda lines: lines[:-2] + lines[-1:], "`end` line says"),
        (lambda lines: lines[1:], "Line 1"),
        (lambda lines: lines + lines, "out of order"),
        (lambda lines: [*lines[:-2], lines[-2][:50], lines[-1]], "Line 12"),
        (lambda lines: [*lines[:-2], lines[-3], lines[-1]], "repeats an id"),
        (lambda lines: edited(lines, questions=[{"type": "pick", "options": ["nobody"]}]), "'nobody'"),
        (lambda lines: edited(lines, questions=[{"type": "pair", "options": ["c0", "c1"]}]), "cannot ask"),
        (lambda lines: edited(lines, answers=answer_to(1, choice="left")), "blank before"),
        (lambda lines: edited(lines, answers=answer_to(0, rating=1)), "does not take `rating`"),
        (lambda lines: edited(lines, answers=answer_to(0, choice="up")), "choice"),
        (lambda lines: edited(lines, answers=answer_to(0, value=math.nan)), "value"),
        (lambda lines: edited(lines, answers=[answer_to(0, choice="tie")[0] | {"when": 0}]), "when"),
        (lambda lines: edited(lines, answers=[dict.fromkeys(map(str, range(999)))]), "too many unknown"),
        (lambda lines: edited(lines, questions=[{"type": "direction", "options": [], "twin": []}]), "twin"),
        (lambda lines: edited(lines, annotator="ann"), "does not follow"),
        (lambda lines: edited(lines, draw="AAAA"), "`draw`"),
        (lambda lines: edited(lines, id=json.loads(lines[-4])["id"]), "same id"),
    ],
)
def test_a_damaged_export_is_refused_whole(small_export, damage, cause):
    client, lines = small_export
    before = ok(client.get("/studies", params={"limit": 1000}))
    assert cause in refused(restore(client, "\n".join(damage(lines))), 422, "invalid_export")
    assert ok(client.get("/studies", params={"limit": 1000})) == before


def test_the_csv_has_a_row_per_answer_keeps_text_as_text_and_imports_again(sqlite_study):
    scores = {"=1+1": 3, "-2": 2, 'a,"b"\u00e9': 1, "007": 0}
    study = sqlite_study(candidates=[{"id": name} for name in scores], questions_per_ballot=4)
    contrary = {name: -score for name, score in scores.items()}
    study.play({f"@{number}": by_scores(scores if number % 3 else contrary) for number in range(30)})
    ok(study.request("POST", "/exclusions", {"annotators": ["@1"]}))
    data, rows = exported(study, "csv"), csv_rows(study)
    assert len(rows) == 120
    assert {row["left"] for row in rows} == {"'=1+1", "'-2", 'a,"b"\u00e9', "007"}
    assert rows[0]["annotator"] == "'@0"

    again = sqlite_study(candidates=[])
    ok(
        again.client.post(
            f"/studies/{again.id}/comparisons", content=data, headers={"Content-Type": "text/csv"}
        )
    )
    one, other = (each.get("/leaderboard", fresh=True)["candidates"] for each in (study, again))
    assert [each["id"] for each in one] == [each["id"] for each in other]
    assert [each["estimate"] for each in one] == pytest.approx([each["estimate"] for each in other])


@pytest.mark.parametrize("ask", ["rank", "best_worst"])
@pytest.mark.parametrize("some_left_out", [False, True])
def test_the_csv_of_orders_or_extremes_gives_the_studys_leaderboard(sqlite_study, ask, some_left_out):
    def answer(question):
        given = any_answer(rng, question, "plain")
        return given if some_left_out or given != {"choice": "skip"} else answer(question)

    study, again, rng = sqlite_study(ask=ask), sqlite_study(candidates=[]), Random(0)
    study.play({str(number): answer for number in range(20)})
    if some_left_out:
        ok(study.request("DELETE", "/candidates/c0"))
    ok(again.client.post(f"/studies/{again.id}/comparisons", content=exported(study, "csv")))
    one, other = (
        {each["id"]: each["estimate"] for each in source.get("/leaderboard", fresh=True)["candidates"]}
        for source in (study, again)
    )
    assert one == pytest.approx(other)


def test_preferences_put_the_winning_response_first_and_leave_out_ties(sqlite_study):
    study = sqlite_study(**KINDS["models"])
    study.play(
        {"ann": by_scores({name: int(name[1]) for name in VECTORS}), "torn": lambda _: {"choice": "tie"}}
    )
    lines = json_lines(study, "preferences")
    assert len(lines) == 5
    for line in lines:
        assert line["chosen"] > line["rejected"]
        assert line["prompt"] == {"p": "Why?", "q": "How?"}[line["chosen"][-1]]


def test_a_file_of_candidates_is_read_for_the_set_up_page(api):
    text = "id;text\r\n" + "".join(f"{each['id']};{each['text']}\r\n" for each in options(2))
    assert ok(api.post("/candidates/read", content=text.encode("utf-8-sig")))["candidates"] == options(2)
    assert "'id'" in refused(api.post("/candidates/read", content="sort,size\nx,1"), 422, "invalid_file")
