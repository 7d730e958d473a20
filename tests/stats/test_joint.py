"""The joint region of two moments, tried at a low confidence so that misses are common enough to count."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.worlds import directions as directions_world
from benchmarks.worlds.lists import ListStudy, verdicts
from benchmarks.worlds.scores import camps
from benchmarks.worlds.truth import misses
from hustings.stats.appraisal import RiskAdjusted
from hustings.stats.bounds import Guarantee
from hustings.stats.joint import Joint
from hustings.stats.tally import Means

ERROR, STUDIES = 0.3, 25


def a_list(rng):
    study = ListStudy(verdicts(camps(rng, 6), rng), rng)
    study.ask(study.arrive(500))
    return study.tallies.values(), study.scope, study.truth()


def directions(rng):
    types = directions_world.camps(rng, 3, shares=(0.5, 0.5)).types
    design = directions_world.design_for(rng.standard_normal((6, 3)))
    answering = directions_world.linear(types[rng.integers(len(types), size=2_000)])
    answers = directions_world.ask(design, rng, rng.integers(2, 8, 2_000), answering)
    return (
        [directions_world.tallied(design, order, answers) for order in (1, 2)],
        design.scope(),
        types @ design.vectors.T,
    )


@pytest.mark.parametrize("study", [a_list, directions])
def test_the_ellipse_covers_and_is_narrower_than_the_box(study):
    rng, half, missed, widths = np.random.default_rng(0), Guarantee("fixed", ERROR / 2), 0, np.zeros(2)
    for _ in range(STUDIES):
        (first, second), scope, utilities = study(rng)
        moments = first.moment(scope, half), second.moment(scope, half)
        box, ellipse = (
            RiskAdjusted(1).appraise(moments, each).values
            for each in (None, second.joint(first, scope, half).outline(*moments))
        )
        missed += misses(ellipse, utilities.mean(axis=0) - utilities.std(axis=0))
        widths += [np.sum(each.upper - each.lower) for each in (box, ellipse)]
    assert missed <= stats.binom.ppf(0.99, STUDIES, ERROR)
    assert widths[1] < 0.85 * widths[0]


@given(st.floats(-1, 1), st.floats(0, 1), st.floats(0, 5), st.floats(-1, 1))
def test_an_ellipse_far_wider_than_the_range_narrows_nothing(m1, m2, aversion, correlation):
    means = [Means(np.array([each]), *np.ones((3, 1))) for each in (m1, m2)]
    promise = Guarantee("anytime", 0.05)
    moments = [each.intervals(promise).within(low, 1) for each, low in zip(means, (-1, 0), strict=True)]
    outline = Joint(*means, np.array([correlation]), promise, np.ones(1)).outline(*moments)
    box, ellipse = (RiskAdjusted(aversion).appraise(moments, each).values for each in (None, outline))
    assert [*ellipse.lower, *ellipse.upper] == pytest.approx([*box.lower, *box.upper], abs=0.01)
