"""The export of training pairs."""

import json
from collections import Counter

import numpy as np
import pytest

from tests.support.driving import ok, refused

CHAT = [
    {"role": "user", "content": "Hi"},
    {"role": "assistant", "content": "Hello"},
    {"role": "user", "content": "Why?"},
]
CONTEXTS = [
    {"id": "p", "text": CHAT, "tags": ["chat"], "responses": {"a": "So.", "b": "No idea", "c": "Because"}},
    {"id": "q", "text": "How?", "responses": {"a": "Thus", "b": "Like this", "c": "Thus"}},
]


def pairs(study, **query):
    response = study.request("GET", "/export", format="preferences", **query)
    assert response.is_success, response.text
    return list(map(json.loads, response.content.splitlines()))


def texts(line):
    return line["prompt"], line["chosen"], line["rejected"]


@pytest.fixture(scope="module")
def voted(sqlite_study):
    """A study of random votes, with a plain count of them by prompt, left text, right text and choice."""
    study = sqlite_study(candidates=[{"id": each} for each in "abc"], contexts=CONTEXTS, reasons=True)
    rng, votes = np.random.default_rng(0), Counter()

    def answer(question):
        choice = str(rng.choice(["left", "right", "tie", "both_bad", "skip"]))
        votes[question["context"]["text"], question["left"]["text"], question["right"]["text"], choice] += 1
        return {"choice": choice} | ({} if choice == "skip" else {"reason": f"It was {choice}"})

    study.play({f"p{number}": answer for number in range(15)})
    return study, votes


def counted(votes, prompt, one, other):
    def wins(first, second):
        return votes[prompt, first, second, "left"] + votes[prompt, second, first, "right"]

    ties = (
        votes[prompt, *sides, each] for sides in [(one, other), (other, one)] for each in ("tie", "both_bad")
    )
    return wins(one, other), wins(other, one), sum(ties)


def test_each_vote_has_its_context_models_reason_and_everyones_votes(voted):
    study, votes = voted
    lines = pairs(study)
    assert len(lines) == sum(count for key, count in votes.items() if key[-1] in ("left", "right"))
    for line in lines:
        assert (line["votes_for"], line["votes_against"], line["ties"]) == counted(votes, *texts(line))
        [context] = (each for each in CONTEXTS if each["id"] == line["context"])
        assert [context["responses"][line[f"{side}_model"]] for side in ("chosen", "rejected")] == [
            *texts(line)[1:]
        ]
        assert line["tags"] == context.get("tags", []) and line["reason"] in ("It was left", "It was right")


def test_one_line_for_each_pair_follows_the_majority_and_has_no_reverse(voted):
    study, votes = voted
    every = set(map(texts, pairs(study)))
    assert any((prompt, rejected, chosen) in every for prompt, chosen, rejected in every)
    won = [each for each in every if counted(votes, *each)[0] > counted(votes, *each)[1]]
    assert sorted(map(texts, pairs(study, per="pair"))) == sorted(won)


def test_pairs_can_be_of_one_tag_and_written_as_conversations(voted):
    study, _ = voted
    assert pairs(study, tag="chat") == [line for line in pairs(study) if line["context"] == "p"] != []
    for plain, line in zip(pairs(study), pairs(study, conversational=True), strict=True):
        assert line["prompt"] == {"p": CHAT, "q": [{"role": "user", "content": "How?"}]}[line["context"]]
        assert line["chosen"] == [{"role": "assistant", "content": plain["chosen"]}]
    refused(study.request("GET", "/export", format="preferences", tag="other"), 404, "tag_not_found")
    assert "only for" in refused(
        study.request("GET", "/export", format="csv", per="pair"), 422, "invalid_request"
    )


def test_a_judges_votes_are_pairs_only_when_asked_for(sqlite_study):
    study = sqlite_study(candidates=[{"id": each} for each in "abc"], contexts=CONTEXTS)
    rows = "context,left,right,winner\nq,a,b,right\nunknown,a,b,left\n"
    path = f"/studies/{study.id}/comparisons"
    ok(study.client.post(path, content=rows, params={"source": "judge", "automatic": True}))
    ok(study.client.post(path, content=rows.replace("right\nu", "left\nu"), params={"source": "raters"}))
    assert list(map(texts, pairs(study))) == [("How?", "Thus", "Like this")]
    assert list(map(texts, pairs(study, source="judge"))) == [("How?", "Like this", "Thus")]
    refused(study.request("GET", "/export", format="preferences", source="other"), 404, "source_not_found")


def test_an_imported_vote_has_its_rows_tags_as_on_a_leaderboard(sqlite_study):
    study = sqlite_study(candidates=[{"id": each} for each in "abc"], contexts=CONTEXTS)
    rows = "context,left,right,winner,category\np,a,b,left,hard\nq,a,b,left,chat\nq,b,c,left,easy\n"
    ok(study.client.post(f"/studies/{study.id}/comparisons", content=rows))
    assert [line["tags"] for line in pairs(study, tag="hard")] == [["chat", "hard"]]
    assert len(pairs(study, tag="chat")) == study.get("/leaderboard", tag="chat")["answers"] == 2
