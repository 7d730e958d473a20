"""Results by tag, and lists that gain prompts, against a known truth."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.lists.tags import CASES, EARLY, TAGS, measure, world
from benchmarks.worlds.lists import ListStudy, Scorers
from benchmarks.worlds.scores import camps
from benchmarks.worlds.truth import PROMISE
from hustings.designs.catalog import Catalog
from hustings.designs.lists.stages import Stages


@given(st.lists(st.tuples(st.integers(0, 3), st.booleans()), max_size=8))
def test_a_stage_counts_what_had_joined_by_then(events):
    """An event is a lot of so many contexts, wanted or not; or with 0 a candidate, retired or not."""
    candidates, contexts = [(0, False), (0, False)], [(0, True)]
    for turn, (count, flag) in enumerate(events, 1):
        contexts += [(turn, flag)] * count
        candidates += [(turn, flag)] * (not count)
    (joined, retired), (turns, wanted) = (
        map(np.array, zip(*each, strict=True)) for each in (candidates, contexts)
    )
    names = [""] * len(joined), list(map(str, turns))
    stages = Stages.of(
        Catalog(names[0], joined, joined, retired, names[1], context_joined=turns, wanted=wanted)
    )
    for turn in range(len(events) + 1):
        stage = stages.when(turn)
        assert stages.size[stage] == np.sum(~retired & (joined <= turn))
        assert stages.contexts[stage] == np.sum(turns <= turn)
        assert stages.wanted[stage] == np.sum(wanted & (turns <= turn))
        assert np.array_equal(stages.of_context[:-1] <= stage, turns <= turn)
        assert np.array_equal((stages.of_candidate <= stage)[~retired], (joined <= turn)[~retired])


@pytest.mark.parametrize(
    ("case", "tag", "widest"),
    [
        ("steady, busy camp", "only late", 0.16),
        ("growing", "all", 0.11),
        ("growing", "a third", 0.15),
        ("growing", "only late", 0.25),
        ("the same 60 people", "a third", 0.33),
    ],
)
def test_results_by_tag_cover_their_truths_with_prompts_and_a_model_added(case, tag, widest):
    studies = 10
    missed, bias, noise, _, width = measure(CASES[case], tag, studies)
    assert missed.max() <= 2 / studies
    assert np.all(bias < 3.5 * noise)
    assert width[0] < widest


def test_late_prompts_count_as_much_as_early_ones_though_few_have_met_them():
    rng = np.random.default_rng(0)
    scores = camps(rng, 2, contexts=20) / 100
    scores[:, 0] += np.where(np.arange(20) < 10, 1, -1)  # the first model wins only the early prompts
    study = ListStudy(Scorers(scores), rng, (1,), contexts=10)
    study.ask(study.arrive(900))
    study.change(contexts=10)
    unseen = study.tallies[1].moment(study.scope, PROMISE)
    assert unseen.lower[0] <= 0 < unseen.estimate[0]
    assert "came last: 10 of 20" in study.tallies[1].warnings()[0]

    study.ask(study.arrive(300))
    found = study.tallies[1].moment(study.scope, PROMISE)
    assert np.abs(found.estimate).max() < 0.05  # by the number of answers it would be 0.37
    assert found.lower[0] < 0 < found.upper[0] < 0.12


@pytest.mark.parametrize("ask", ["pair", "rank", "best_worst", "rating"])
def test_a_panel_that_has_answered_everything_is_exact_for_a_tag(ask):
    rng = np.random.default_rng(1)
    crowd = Scorers(camps(rng, 4, contexts=4))
    study = ListStudy(crowd, rng, (1,), [3], 2, [1, 2], ask=ask, speaks_for="panel", options_per_question=3)
    team = study.arrive(5)
    for added in 0, 1, 1:
        study.change(contexts=added, retired=[] if added else [3])
        for _ in range(12):
            study.ask(team)
    found = study.tallies[1].moment(study.scope, replace(PROMISE, panel=True))
    truth = study.true_moment(1, study.people)
    assert np.allclose([found.lower, found.estimate, found.upper], truth, atol=1e-6)


def test_the_simulated_late_prompts_would_mislead_a_plain_mean():
    study = ListStudy(Scorers(world(np.random.default_rng(0))), None, tagged=TAGS["a third"])
    early = ListStudy(study.crowd, None, contexts=EARLY, tagged=TAGS["a third"])
    assert np.abs(study.true_moment(1) - early.true_moment(1)).max() > 0.15
