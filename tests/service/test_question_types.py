"""Every result of each type of question, from a few hundred simulated annotators over HTTP."""

import io
import json

import numpy as np
import pytest
from typer.testing import CliRunner

from hustings.cli import app
from hustings.client import Client, Problem
from hustings.designs import population
from hustings.results import population as fitting
from hustings.schemas.candidate import Candidate
from hustings.simulate.people import UtilityTable, scatter
from hustings.simulate.playing import play
from hustings.simulate.rehearsal import rehearse
from hustings.simulate.studies import populate
from tests.support.driving import options
from tests.support.servers import ADMIN_KEY

each_type = pytest.mark.parametrize("ask", ["rank", "best_worst", "rating"])

CAMPS = np.array([[9, 7, 5, 3, 1, -2, -6, -9], [-8, -5, 0, -9, 3, -2, 5, 9]]) / 10
TABLE = UtilityTable(
    [Candidate(**each) for each in options(8)], scatter(CAMPS, [0.65, 0.35], 0.15, np.random.default_rng(0))
)


@pytest.fixture(scope="module")
def client(sqlite_server):
    with Client(sqlite_server, ADMIN_KEY) as client:
        yield client


def new_list(client, ask, **settings):
    return client.create_study(name="Plans", kind="list", ask=ask, candidates=options(8), **settings)


def crowd_for(client, study):
    return populate(study, list(client.list_candidates(study)), [], TABLE, 0, 0)


@each_type
def test_every_result_of_a_list_is_near_the_truth(client, ask):
    study = new_list(client, ask, questions_per_ballot=4)
    found = rehearse(client, study, TABLE, 300, size=2)
    assert len(found.rankings) == 2
    assert all(each.covered for ranking in found.rankings for each in ranking.candidates)
    assert found.committee.covered and found.committee.truth > found.committee.best.truth - 0.05
    assert found.committee.estimate == pytest.approx(found.committee.truth, abs=0.08)

    ids = [each["id"] for each in options(8)]
    truth, segments = crowd_for(client, study).truth(ids, ids), client.get_segments(study)
    assert (segments.annotators, segments.answers) == (300, 1_200)
    assert [each.share for each in segments.segments] == pytest.approx([0.65, 0.35], abs=0.09)
    for camp, segment in enumerate(segments.segments):
        own = dict(zip(ids, truth.utilities[TABLE.people.camps == camp].mean(axis=0), strict=True))
        for liking in segment.favourites + segment.least_liked:
            assert liking.utility == pytest.approx(own[liking.id], abs=0.2)

    nash = client.get_ranking(study, objective="nash")
    values = np.exp(np.log(nash.offset + truth.utilities).mean(axis=0)) - nash.offset
    assert all(each.lower <= values[ids.index(each.id)] <= each.upper for each in nash.candidates)
    assert max(each.upper - each.lower for each in nash.candidates) < 0.9

    board = client.get_leaderboard(study, fresh=True)
    scores = {each.id: each.estimate for each in board.candidates}
    assert (board.model, board.answers) == ("cardinal" if ask == "rating" else "bradley_terry", 1_200)
    assert np.corrcoef([scores[each] for each in ids], truth.welfare)[0, 1] > 0.9

    quality = client.get_quality(study)
    assert (quality.answers, quality.ballots.complete, quality.warnings) == (1_200, 300, [])
    assert (quality.side_bias.estimate is None) == (ask == "rating")


@each_type
def test_the_command_plays_a_features_study(sqlite_server, ask):
    command = f"simulate --kind features --ask {ask} --annotators 300 --questions 3 --noise 0.2".split()
    command += ["--size", "2", "--json"]
    found = json.loads(CliRunner().invoke(app, [*command, "--url", sqlite_server, "--key", ADMIN_KEY]).stdout)
    welfare, committee = found["rankings"][0]["candidates"], found["committee"]
    assert [each["estimate"] for each in welfare] == pytest.approx(
        [each["truth"] for each in welfare], abs=0.25
    )
    assert committee["estimate"] == pytest.approx(committee["truth"], abs=0.15)
    assert committee["audited"] == (150 if ask == "rank" else 0)


@pytest.mark.parametrize("ask", ["best_worst", "rating"])
def test_only_net_win_rates_are_audited(client, ask):
    with pytest.raises(Problem, match="cannot be audited"):
        client.start_audit(new_list(client, ask), ["c0", "c1"])


def test_one_order_is_one_answer_however_many_comparisons_it_holds(client):
    study = new_list(client, "rank", questions_per_ballot=1, ballots_per_annotator=None)
    play(client, study, crowd_for(client, study), 60)
    committee = client.get_committee(study, size=2, fresh=True)
    assert committee.too_few_answers and "Nobody has given two answers" in committee.warnings[0]


def test_the_cap_on_a_fit_counts_comparisons(client, monkeypatch):
    fit, rows = fitting.fit_population, []
    monkeypatch.setattr(population, "MOST_ANSWERS", 2_000)
    monkeypatch.setattr(fitting, "FEWEST_ANNOTATORS", 20)
    monkeypatch.setattr(
        fitting, "fit_population", lambda each, rng: rows.append(len(each.grades)) or fit(each, rng)
    )
    study = new_list(client, "best_worst", options_per_question=6, questions_per_ballot=2)
    play(client, study, crowd_for(client, study), 300)
    assert client.get_committee(study, fresh=True).answers == 600
    assert 1_000 < rows[0] <= 2_000


def test_imported_comparisons_join_live_ratings_in_the_model(client):
    study = new_list(client, "rating")
    play(client, study, crowd_for(client, study), 100)
    client.import_comparisons(study, io.BytesIO(b"winner,loser\n" + b"c0,c5\nc2,c3\n" * 10))
    committee = client.get_committee(study, members=["c0", "c7"], fresh=True)
    assert (committee.annotators, committee.answers) == (120, 520)
    assert committee.estimate > 0.7


def test_a_study_of_ratings_does_not_ask_for_a_preference_unless_told_to(sqlite_study):
    assert sqlite_study(ask="rating").get()["question"] == "How would you rate this?"
    assert (
        sqlite_study(ask="rating", question="Which do you prefer?").get()["question"]
        == "Which do you prefer?"
    )
