"""Exports say what each person saw and when they answered, and the largest studies come back."""

import json
import time
import tracemalloc
from datetime import datetime

import pytest

from hustings.formats.restore import lines
from tests.support.driving import ok, refused
from tests.support.exports import csv_rows, exported, json_lines, restore, restored

LEFT = {"choice": "left"}


def test_exports_have_the_words_that_each_person_saw(sqlite_study):
    study = sqlite_study(
        question="Which is beter?",
        contexts=[{"id": "p", "text": "Wy?"}],
        candidates=[{"id": "a", "responses": {"p": "Becuase"}}, {"id": "b", "responses": {"p": "No idea"}}],
    )
    early = ok(study.take("early"))
    ok(study.request("PATCH", "", {"question": "Which is better?"}))
    ok(study.request("PATCH", "/contexts/p", {"text": "Why?"}))
    ok(study.request("PATCH", "/candidates/a", {"responses": {"p": "Because"}}))
    for ballot in early, ok(study.take("late")):
        side = "right" if ballot["questions"][0]["left"]["text"] == "No idea" else "left"
        ok(study.answer(ballot, [{"choice": side}]))

    for each in study, restored(study.client, exported(study)):
        seen = [
            (row["annotator"], row["question_text"], row["context_text"], row[f"{row['winner']}_text"])
            for row in csv_rows(each)
        ]
        assert seen == [
            ("early", "Which is beter?", "Wy?", "Becuase"),
            ("late", "Which is better?", "Why?", "Because"),
        ]
        assert [(line["prompt"], line["chosen"]) for line in json_lines(each, "preferences")] == [
            ("Wy?", "Becuase"),
            ("Why?", "Because"),
        ]


def test_exports_have_the_profiles_of_a_directions_question(sqlite_study):
    attributes = [
        {"name": "rent", "min": 500, "max": 900, "unit": "EUR"},
        {"name": "rooms", "min": 1, "max": 5},
    ]
    study = sqlite_study(kind="directions", attributes=attributes, questions_per_ballot=1)
    ok(study.answer(ballot := ok(study.take("ann")), [LEFT]))
    [asked], [row], line = ballot["questions"], csv_rows(study), json_lines(study)[-2]
    assert json.loads(row["direction"]) == asked["direction"]
    for side in "left", "right":
        rent, rooms = (each["value"] for each in asked[side]["profile"])
        assert row[f"{side}_text"] == f"rent {rent:g} EUR; rooms {rooms:g}"
        assert line["questions"][0]["drawn"][side]["profile"] == asked[side]["profile"]


def test_exports_say_when_each_answer_and_revision_was_given(sqlite_study):
    study = sqlite_study()
    ballot, clock = ok(study.take("ann")), [time.time()]
    for answers in [LEFT], [LEFT, LEFT], [{"choice": "tie"}]:
        ok(study.request("PUT", f"/ballots/{ballot['id']}/answers", {"answers": answers, "revise": True}))
        clock.append(time.time())

    for each in study, restored(study.client, exported(study)):
        given = json_lines(each)[-2]["answers"]
        assert [(one["question"], one["answer"]["choice"]) for one in given] == [
            (0, "left"),
            (1, "left"),
            (0, "tie"),
        ]
        assert all(
            start <= one["at"] <= end for start, one, end in zip(clock, given, clock[1:], strict=False)
        )
        assert [
            datetime.fromisoformat(row["answered_at"]).timestamp() for row in csv_rows(each)
        ] == pytest.approx([given[2]["at"], given[1]["at"]], abs=0.002)


def with_prompts(new_study, count, **settings):
    """Its responses hold what a reader of JSON in pieces could stumble over."""
    awkward = '\\","responses":{"}}\n\N{GRINNING FACE}\\'
    contexts = [
        {
            "id": f'"prompt", {number}',
            "text": "Why?",
            "responses": {name: f"{name}{number} {awkward * (number % 7)}" for name in "ab"},
        }
        for number in range(count)
    ]
    return new_study(candidates=[{"id": "a"}, {"id": "b", "text": awkward}], contexts=contexts, **settings)


def in_format_1(study):
    """The lines of a list without ballots, each candidate's with all of its responses."""
    head, *rest = json_lines(study)
    found = [head | {"format": 1}]
    for line in rest:
        if line["type"] == "context":
            found.append({name: line[name] for name in ("type", "id", "text")})
        if line["type"] == "candidate":
            own = {each["context"]: each["text"] for each in rest if each.get("candidate") == line["id"]}
            found.append({"type": "candidate", "id": line["id"], "text": line.get("text"), "responses": own})
    return [*found, {"type": "end", "lines": len(found) + 1}]


def test_no_line_grows_with_the_number_of_prompts_or_ballots(sqlite_study):
    def longest_line(size):
        study = with_prompts(sqlite_study, 10 * size, ballots_per_annotator=None)
        for _ in range(size):
            study.play({"busy": lambda _: LEFT})
        return max(map(len, exported(study).splitlines()))

    assert longest_line(20) < 2 * longest_line(1)


@pytest.mark.parametrize("piece", [400, 401, 555, 2**20])
@pytest.mark.parametrize("style", [{"separators": ",:", "ensure_ascii": False}, {}, {"sort_keys": True}])
def test_a_long_line_of_format_1_restores_wherever_its_pieces_end(sqlite_study, monkeypatch, piece, style):
    study = with_prompts(sqlite_study, 100)
    monkeypatch.setattr(lines, "_PIECE_BYTES", piece)
    data = "\r\n".join(json.dumps(line, **style) for line in in_format_1(study))
    assert exported(restored(study.client, data)) == exported(study)
    cut = data[: data.index("b50 ")]
    assert "Line 103" in refused(restore(study.client, cut), 422, "invalid_export")


def test_a_long_line_of_format_1_is_never_in_memory_whole(sqlite_study, tmp_path):
    head = json_lines(sqlite_study())[0] | {"format": 1}
    responses = dict.fromkeys(map(str, range(4_000)), "x" * 9_000)
    written = head, {"type": "candidate", "id": "a", "responses": responses}, {"type": "end", "lines": 3}
    (path := tmp_path / "study.jsonl").write_text("\n".join(map(json.dumps, written)))
    tracemalloc.start()
    try:
        with path.open("rb") as file:
            count = sum(map(len, lines.read_runs(file)))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert count == 2 + len(responses)
    assert peak < path.stat().st_size / 3
