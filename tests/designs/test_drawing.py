"""Drawing for someone who has had most of the questions, from a history that is kept between ballots."""

import pickle
from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest
from scipy.stats import chisquare

from benchmarks.worlds.features import design_of
from benchmarks.worlds.packing import catalog_of, list_design
from hustings.designs.dealing import Hand, SetDealer, identity

DESIGNS = {
    "pairs": lambda: list_design(50, questions_per_ballot=7),
    "prompts": lambda: list_design(20, prompts=7, questions_per_ballot=7),
    "orders": lambda: list_design(15, ask="rank", options_per_question=4, questions_per_ballot=7),
    "ratings": lambda: list_design(1_300, ask="rating", questions_per_ballot=7),
    "features": lambda: design_of(
        np.eye(52), catalog_of([0] * 48 + [1] * 4, late=[3]), questions_per_ballot=7
    ),
}


class CountingGenerator:
    def __init__(self):
        self.calls, self._rng = 0, np.random.default_rng(0)

    def __getattr__(self, name):
        self.calls += 1
        return getattr(self._rng, name)


@pytest.mark.parametrize("aimed", [False, True])
@pytest.mark.parametrize("name", DESIGNS)
def test_all_is_asked_once_and_the_last_ballots_take_few_draws(name, aimed):
    design, rng, asked, calls = DESIGNS[name](), CountingGenerator(), [], []
    history, focus = design.history(), np.linspace(1, 20, len(design.catalog)) if aimed else None
    while paper := design.draw_after(rng, history, focus):
        history.add(paper, design)
        asked += [identity(each.options, each.context) for each in map(paper.question, paper.shown)]
        calls.append(rng.calls)
    askable = (design.circuit if name == "features" else design.drawer).askable
    assert len(set(asked)) == len(asked) == askable > 1_100
    assert np.diff(calls)[-10:].max() < 200  # by trial among all questions, the last would take thousands


@pytest.mark.parametrize("name", DESIGNS)
def test_a_ballot_that_is_not_stored_leaves_no_mark_on_the_history(name):
    design, rng = DESIGNS[name](), np.random.default_rng(0)
    history = design.history()
    for _ in range(30):
        before = pickle.dumps(history)
        paper = design.draw_after(rng, history, None)
        assert pickle.dumps(history) == before
        history.add(paper, design)


def test_the_few_questions_that_are_left_are_equally_likely_in_every_order():
    rng, pool, contexts, hand = np.random.default_rng(0), np.arange(15) * 2, range(3), Hand()
    every = list(product(combinations(pool.tolist(), 3), contexts))
    rng.shuffle(order := np.arange(len(every)))
    for place in order[15:]:
        hand.add(*every[place])
        hand.draw_scarce(rng, pool, contexts, 3)  # so that its list of what is left lags, as it does in use
    drawn = Counter(SetDealer(3, 2, False).deal(rng, pool, contexts, hand, 2)[1] for _ in range(5_000))
    assert {identity(*each) for each in drawn} == {every[place] for place in order[:15]}
    assert len(drawn) == 15 * 6
    assert chisquare(list(drawn.values())).pvalue > 0.001
