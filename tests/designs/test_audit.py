from dataclasses import replace

import numpy as np
import pytest

from benchmarks.committees.coverage import WORLDS, audited, unaudited
from benchmarks.worlds.committees import ListWorld
from benchmarks.worlds.packing import answered, readings_of
from hustings.designs.audit import AuditTally
from hustings.designs.lists import ListDesign
from hustings.questions.paper import Paper
from hustings.questions.pick import Pick
from hustings.stats.bounds import Guarantee

PROMISE = Guarantee("anytime", 0.05)
DESIGN = ListWorld(np.zeros((1, 4))).design


def picks(*ballots):
    """Each ballot is (annotator, pick, against, choice), in an audit of the candidates 0 and 1."""
    papers = [
        answered(Paper([Pick((0, 1, against), audit=1, against=True)]), lambda _, reply=reply: reply)
        for _, pick, against, choice in ballots
        for reply in [{"choice": choice} | ({"pick": pick} if pick >= 0 else {})]
    ]
    return readings_of(papers, [ballot[0] for ballot in ballots], DESIGN.settings)


def tallied(answers, design=DESIGN, audits=(1,)):
    tally = AuditTally(design, audits, [0, 1])
    tally.add(answers, design)
    return tally


@pytest.mark.parametrize("name", WORLDS)
@pytest.mark.parametrize("kind", ["anytime", "fixed", "worst_case"])
def test_audited_bounds_cover_at_every_look(name, kind):
    rng = np.random.default_rng(0)
    world = WORLDS[name](rng)
    looks = [10, 40, 150, 400] if kind == "anytime" else [150]
    missed, _ = np.transpose([audited(world, rng, looks, Guarantee(kind, 0.1)) for _ in range(60)])
    assert missed.mean() <= 0.1


@pytest.mark.parametrize("name", WORLDS)
def test_bounds_from_moments_cover_and_exclude_part_of_the_range(name):
    rng = np.random.default_rng(0)
    missed, widths = np.transpose([unaudited(WORLDS[name](rng), rng, 2_000, PROMISE) for _ in range(10)])
    assert not missed.any()
    assert widths.mean() < 0.5


def test_a_returning_annotator_counts_once_and_can_be_taken_out():
    busy = [(0, 0, 2, "left")] * 3 + [(0, 1, 1, "left")]  # against itself, a pick ties
    tally = tallied(picks(*busy, (1, 1, 3, "right")))
    assert tally.asked == 2
    assert tally.welfare(1, PROMISE).estimate == pytest.approx((0.75 - 1) / 2)
    assert tally.picked() == {0: 0.375, 1: 0.625}
    tally.add(picks(*busy), DESIGN, -1)
    assert (tally.asked, tally.welfare(1, PROMISE).estimate, tally.picked()) == (1, -1, {0: 0, 1: 1})


def test_those_who_skip_the_pick_may_have_any_utility():
    served = [(number, 0, 2, "left") for number in range(700)]
    tally = tallied(picks(*served, *((number, -1, 2, "skip") for number in range(700, 1_000))))
    assert (tally.asked, tally.measured) == (1_000, 700)
    assert 0.2 < tally.welfare(1, PROMISE).lower <= 0.7 - 0.3


def test_picks_of_another_audit_or_against_a_retired_candidate_do_not_count():
    answers = picks((0, 0, 2, "left"), (1, 0, 3, "right"))
    assert tallied(answers, audits=(2,)).welfare(1, PROMISE) is None
    catalog = replace(DESIGN.catalog, retired=np.arange(4) == 3)
    tally = tallied(answers, ListDesign(DESIGN.settings, catalog, None, b""))
    assert (tally.asked, tally.welfare(1, PROMISE).estimate) == (1, 1)
