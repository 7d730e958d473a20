"""Simulations over HTTP. The service draws its own ballots, so estimates are held to wide limits."""

import io

import numpy as np
import pytest

from hustings.client import Client, Problem
from hustings.simulate.checking import check
from hustings.simulate.populations import Truth
from hustings.simulate.rehearsal import rehearse
from hustings.simulate.studies import made_up_study
from tests.support.driving import options
from tests.support.servers import ADMIN_KEY

VECTORS = [
    {"id": f"c{n}", "features": row} for n, row in enumerate([[1, 0], [0, 1], [-0.7, -0.7], [0.5, -0.5]])
]
PROMPTS = [{"id": name, "text": "Why?"} for name in "xy"]
STUDIES = {
    "list": {"kind": "list", "candidates": options(4), "scale": "graded"},
    "models": {
        "kind": "list",
        "candidates": [
            each | {"responses": {"x": f"Yes, {each['id']}", "y": f"No, {each['id']}"}} for each in options(4)
        ],
        "contexts": PROMPTS,
    },
    "features": {
        "kind": "features",
        "candidates": [
            each | {"id": each["id"] + name, "context": name} for name in "xy" for each in VECTORS
        ],
        "contexts": PROMPTS,
        "scale": "difference",
    },
    "attributes": {
        "kind": "directions",
        "candidates": VECTORS,
        "attributes": [{"name": name, "min": -1, "max": 3} for name in "pq"],
        "baseline": [0.5, 0],
    },
    "response model": {
        "kind": "directions",
        "candidates": VECTORS,
        "response_model": {"link": "probit", "scale": 0.5},
    },
}


@pytest.fixture(scope="module")
def client(sqlite_server):
    with Client(sqlite_server, ADMIN_KEY) as client:
        yield client


def new_list(client, **settings):
    return client.create_study(name="Lunch", kind="list", candidates=options(4), **settings)


@pytest.mark.parametrize("name", STUDIES)
def test_estimates_come_near_the_truth(client, name):
    study = client.create_study(name=name, **STUDIES[name])
    noise = 0 if study.response_model else 0.3
    found = rehearse(client, study, "consensus", 1_000, noise=noise, size=2, audit=True)
    assert (found.annotators, len(found.rankings)) == (1_000, 2)
    welfare = found.rankings[0].candidates
    assert [each.estimate for each in welfare] == pytest.approx([each.truth for each in welfare], abs=0.15)
    assert welfare[0].truth - welfare[-1].truth > 0.4
    assert found.committee.audited == (0 if name == "models" else 500)
    assert (
        found.committee.best.truth >= max(found.committee.truth, found.committee.top_by_welfare.truth) - 1e-6
    )


@pytest.mark.parametrize(("attributes", "ranked"), [(2, 9), (9, 1_000)])
def test_a_profiles_study_needs_no_candidates_however_many_profiles_are_possible(client, attributes, ranked):
    new = made_up_study("profiles", 12, attributes, 0, {})
    found = rehearse(
        client, client.create_study(**new.model_dump(exclude_unset=True)), "camps", 150, noise=0.3
    )
    assert [each.estimate for each in found.effects] == pytest.approx(
        [each.truth for each in found.effects], abs=0.15
    )
    assert [len(each.candidates) for each in found.rankings] == [ranked, ranked]
    assert found.committee.truth > found.rankings[0].candidates[0].truth


def test_a_wrong_truth_is_reported_as_missed(client):
    rehearse(client, study := new_list(client), "camps", 20, size=0)
    found = check(client, study, Truth([each["id"] for each in options(4)], np.full((1, 4), 2.0)), size=2)
    assert not any(each.covered for each in [*found.rankings[0].candidates, found.committee])


def test_one_answer_each_gives_welfare_and_says_why_no_more(client):
    found = rehearse(client, new_list(client, questions_per_ballot=1), "opposed", 30, audit=True)
    assert ([each.objective for each in found.rankings], found.committee) == (["welfare"], None)
    assert any("Ask more questions on a ballot" in note for note in found.notes)


def test_real_answers_are_never_mixed_with_simulated_ones(client):
    study = new_list(client)
    client.answer_ballot(study, client.take_ballot(study, "ann"), [{"choice": "left"}])
    with pytest.raises(Problem, match="answers from 'ann'"):
        rehearse(client, study, "camps", 10)
    assert (client.get_study(study).answers, client.get_study(study).name) == (1, "Lunch")


def test_nor_are_imported_ones(client):
    client.import_comparisons(study := new_list(client), io.BytesIO(b"winner,loser\nc0,c1\n"))
    with pytest.raises(Problem, match="imported answers"):
        rehearse(client, study, "camps", 10)


def test_only_the_same_population_may_go_on(client):
    study = new_list(client, annotator_fields={"side": ["north", "south"]}, max_annotators=25)
    rehearse(client, study, "camps", 10, size=0)
    client.erase_annotator(study, next(client.list_annotators(study)).id)
    with pytest.raises(Problem, match="not of this simulated population"):
        rehearse(client, study, "camps", 10, seed=1)
    assert rehearse(client, study, "camps", 100, size=0).annotators == 25
    assert client.get_study(study).name == "Lunch (simulated annotators)"
    assert all(each.id.startswith("simulated-") and each.fields for each in client.list_annotators(study))


def test_ballots_stop_when_no_pair_is_left(client):
    found = rehearse(client, new_list(client, ballots_per_annotator=None), "camps", 10, ballots=5, size=0)
    assert found.answers == 10 * 6


def test_a_weighted_study_is_checked_against_the_population_that_was_simulated(client):
    study = new_list(client, annotator_fields={"side": ["a", "b"]}, targets={"side": {"a": 1, "b": 20}})
    found = rehearse(client, study, "camps", 1_500, size=0)
    assert any("These figures are unweighted" in note for note in found.notes)
    welfare = found.rankings[0].candidates
    assert [each.estimate for each in welfare] == pytest.approx([each.truth for each in welfare], abs=0.08)
    weighted = {each.id: each.estimate for each in client.get_ranking(study).candidates}
    assert max(abs(weighted[each.id] - each.truth) for each in welfare) > 0.08
