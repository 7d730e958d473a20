from dataclasses import replace

import numpy as np
import pytest

from benchmarks.committee_coverage import WORLDS, audited, unaudited
from benchmarks.committee_worlds import ListWorld
from hustings.designs.answers import Answers
from hustings.designs.audit import AuditTally
from hustings.designs.lists import ListDesign
from hustings.designs.paper import Form, Mark, Slot, pack
from hustings.stats.bounds import Guarantee

PROMISE = Guarantee("anytime", 0.05)
DESIGN = ListWorld(np.zeros((1, 4))).design


def picks(*ballots):
    """Each ballot is (annotator, pick, against, mark), in audit 1."""
    slots = [
        pack([Slot(Form.PICK, left, right, audit=1, mark=mark, position=1)])
        for _, left, right, mark in ballots
    ]
    return Answers.gather([ballot[0] for ballot in ballots], slots, [b""] * len(slots))


def tallied(answers, design=DESIGN, audits=(1,)):
    tally = AuditTally(design, audits, [0, 1])
    tally.add(answers)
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
    busy = [(0, 0, 2, Mark.LEFT)] * 3 + [(0, 1, 1, Mark.LEFT)]  # against itself, a pick ties
    tally = tallied(picks(*busy, (1, 1, 3, Mark.RIGHT)))
    assert tally.asked == 2
    assert tally.welfare(1, PROMISE).estimate == pytest.approx((0.75 - 1) / 2)
    assert tally.picked() == {0: 0.375, 1: 0.625}
    tally.add(picks(*busy), -1)
    assert (tally.asked, tally.welfare(1, PROMISE).estimate, tally.picked()) == (1, -1, {0: 0, 1: 1})


def test_those_who_skip_the_pick_may_have_any_utility():
    served = [(number, 0, 2, Mark.LEFT) for number in range(700)]
    tally = tallied(picks(*served, *((number, -1, 2, Mark.SKIP) for number in range(700, 1_000))))
    assert (tally.asked, tally.measured) == (1_000, 700)
    assert 0.2 < tally.welfare(1, PROMISE).lower <= 0.7 - 0.3


def test_picks_of_another_audit_or_against_a_retired_candidate_do_not_count():
    answers = picks((0, 0, 2, Mark.LEFT), (1, 0, 3, Mark.RIGHT))
    assert tallied(answers, audits=(2,)).welfare(1, PROMISE) is None
    catalog = replace(DESIGN.catalog, retired=np.arange(4) == 3)
    tally = tallied(answers, ListDesign(DESIGN.settings, catalog, None, b""))
    assert (tally.asked, tally.welfare(1, PROMISE).estimate) == (1, 1)
