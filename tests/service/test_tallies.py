"""A tally kept current equals one built from the log, whatever happened in between."""

from contextlib import ExitStack

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hustings.store import log
from tests.support.driving import Study, ok
from tests.support.servers import admin_client, serving

VECTORS = [{"id": f"c{number}", "features": [number - 2, number % 2, 1 - number % 3]} for number in range(5)]
KINDS = [
    {},
    {"sampling": "focus"},
    {"kind": "directions", "candidates": VECTORS},
    {"kind": "features", "candidates": VECTORS, "dimension": 2},
]
choices = st.lists(st.sampled_from(["left", "right", "tie", "skip"]), min_size=1, max_size=3)
step = st.tuples(
    st.lists(st.sampled_from("abcde"), min_size=1, unique=True), choices, st.sampled_from([1, 2, None])
)


@pytest.fixture(scope="module")
def replicas(new_database):
    """Two services on one database: one that is polled all along, and one that first looks at the end."""
    address = new_database()
    with ExitStack() as stack:
        yield [stack.enter_context(admin_client(stack.enter_context(serving(address)))) for _ in range(2)]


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


def test_a_log_read_in_chunks_keeps_each_annotator_whole(replicas, monkeypatch):
    study = Study.create(replicas[0], questions_per_ballot=2, ballots_per_annotator=None)
    for choice in "left", "right", "tie":
        study.play({str(number): lambda _, choice=choice: {"choice": choice} for number in range(400)})
    at_once = moments(study)
    monkeypatch.setattr(log, "_CHUNK_BYTES", 1)
    assert moments(study.on(replicas[1])) == at_once
