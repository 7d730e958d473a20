"""A tally kept current equals one built from the log, whatever happened in between."""

from contextlib import ExitStack
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hustings.formats.restore import lines
from hustings.store import log
from tests.support.driving import Study, ok
from tests.support.exports import csv_rows, differences, exported, json_lines, restored
from tests.support.histories import FIELDS, STUDIES, History
from tests.support.servers import admin_client, serving

VECTORS = [{"id": f"c{number}", "features": [number - 2, number % 2, 1 - number % 3]} for number in range(5)]
KINDS = [
    {},
    {"sampling": "focus"},
    {"kind": "directions", "candidates": VECTORS},
    {"kind": "features", "candidates": VECTORS, "dimension": 2},
    {
        "kind": "profiles",
        "attributes": [{"name": "x", "levels": [0, 1, 2]}, {"name": "y", "levels": [0, 1]}],
        "candidates": [
            {"id": f"c{number}", "levels": {"x": number % 3, "y": number % 2}} for number in range(5)
        ],
    },
]
choices = st.lists(st.sampled_from(["left", "right", "tie", "skip"]), min_size=1, max_size=3)
step = st.tuples(
    st.lists(st.sampled_from("abcde"), min_size=1, unique=True), choices, st.sampled_from([1, 2, None])
)


@pytest.fixture(scope="module")
def replicas(new_database):
    """Services on one database: one is polled all along, one first looks at the end, and one only writes."""
    address = new_database()
    with ExitStack() as stack:
        yield [stack.enter_context(admin_client(stack.enter_context(serving(address)))) for _ in range(3)]


def moments(study):
    results = [study.get("/moments", order=order) for order in (1, 2)]
    numbers = [
        each[name]
        for result in results
        for each in result["candidates"]
        for name in ("estimate", "lower", "upper")
    ]
    return [(result["annotators"], result["answers"]) for result in results], numbers


@settings(max_examples=25)
@given(st.sampled_from(KINDS), st.lists(step, max_size=10))
def test_polling_at_any_moments_ends_where_a_cold_start_does(replicas, kind, steps):
    study = Study.create(replicas[0], questions_per_ballot=3, ballots_per_annotator=None, **kind)
    given_answers = 0
    for names, added, polled_order in steps:
        ballots = [response.json() for response in map(study.take, names) if response.is_success]
        batch = [
            {
                "id": each["id"],
                "answers": [*each["answers"], *({"choice": one} for one in added)][: len(each["questions"])],
            }
            for each in ballots
        ]
        given_answers += sum(
            len(new["answers"]) - len(old["answers"]) for new, old in zip(batch, ballots, strict=True)
        )
        if batch:
            ok(study.request("POST", "/answers/batch", {"ballots": batch}))
        if polled_order:
            study.get("/moments", order=polled_order)
    (counts, warm), (cold_counts, cold) = moments(study), moments(study.on(replicas[1]))
    assert counts == cold_counts
    assert counts[0][1] == given_answers
    assert warm == pytest.approx(cold, abs=1e-7)


RESULTS = [
    ("/ranking", {}),
    ("/ranking", {"objective": "risk_adjusted", "where": "side:a"}),
    ("/moments", {"order": 2}),
    ("/leaderboard", {"fresh": True}),
    ("/leaderboard", {"fresh": True, "where": "side:a"}),
    ("/leaderboard", {"fresh": True, "model": "cardinal"}),
    ("/quality", {}),
    ("/ranking", {"objective": "risk_adjusted", "tag": "x"}),
    ("/leaderboard", {"fresh": True, "tag": "x"}),
]


def results(study):
    """A study that cannot give one of them must refuse it alike everywhere."""
    one_context = study.created["kind"] == "features" and study.created["context_count"]
    found = {"study": study.get() | {"id": None}}
    for path, query in RESULTS:
        context = {"context": "x"} if one_context and path != "/quality" else {}
        found[f"{path} {query}"] = reply = study.request("GET", path, **query, **context).json()
        assert reply.get("code") in (None, "not_identifiable", "tag_not_found"), reply
    for each in found["/quality {}"]["by_annotator"]["annotators"]:
        del each["invited"]  # an export holds no personal links
    return found


def standing_answers(study):
    return {
        line["id"]: list({each["question"]: each["answer"] for each in line["answers"]}.values())
        for line in json_lines(study)
        if line["type"] == "ballot"
    }


@pytest.mark.parametrize("name", STUDIES)
def test_after_any_history_a_warm_replica_a_cold_one_and_a_restored_export_agree(
    replicas, monkeypatch, request, name
):
    """Many events rebuild the tallies, which would hide an earlier fault, so the checks are not only last."""
    monkeypatch.setattr(lines, "_RUN_BYTES", 5_000)  # so that some annotators' ballots are restored in parts
    common = {"questions_per_ballot": 3, "ballots_per_annotator": None, "annotator_fields": FIELDS}
    warm = Study.create(replicas[0], **common, **STUDIES[name])
    history = History(warm.on(replicas[2]), rng := Random(request.node.name))
    for event in history.events():
        event()
        if rng.random() < 0.7:
            polled = results(warm)
            if rng.random() < 0.4:
                assert not differences(results(restored(replicas[1], exported(warm))), polled)

    cold, copy = warm.on(replicas[1]), restored(replicas[1], data := exported(warm))
    polled, rows = results(warm), csv_rows(warm)
    for other in cold, copy:
        assert not differences(results(other), polled)
        assert csv_rows(other) == rows
        assert exported(other) == data
    assert standing_answers(copy) == history.given
    assert copy.get()["answers"] == sum(map(len, history.given.values())) > 0


def test_revising_reads_only_the_revisers_ballots_again(replicas, monkeypatch):
    def counting(*arguments):
        for readings in changed(*arguments):
            read.update(readings.owners.tolist())
            yield readings

    study = Study.create(replicas[0], questions_per_ballot=2, annotator_fields=FIELDS)
    read, changed = set(), log.changed
    study.play({str(number): lambda _: {"choice": "left"} for number in range(20)})
    ok(study.answer(ballot := ok(study.take("unsure")), [{"choice": "left"}]))
    before = results(study)
    monkeypatch.setattr(log, "changed", counting)
    revision = {"answers": [{"choice": "right"}], "revise": True}
    ok(study.request("PUT", f"/ballots/{ballot['id']}/answers", revision))
    assert results(study) != before
    assert read == {20}


def test_a_log_read_in_chunks_keeps_each_annotator_whole(replicas, monkeypatch):
    study = Study.create(replicas[0], questions_per_ballot=2, ballots_per_annotator=None)
    for choice in "left", "right", "tie":
        study.play({str(number): lambda _, choice=choice: {"choice": choice} for number in range(400)})
    at_once = moments(study)
    monkeypatch.setattr(log, "_CHUNK_BYTES", 1)
    assert moments(study.on(replicas[1])) == at_once
