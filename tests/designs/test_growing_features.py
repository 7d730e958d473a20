"""Features studies whose prompts and responses change while the same people keep answering."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.worlds.features import ask, design_of, tallied, true_moments
from benchmarks.worlds.packing import catalog_of
from hustings.designs.features.legs import unpack
from hustings.stats.bounds import Guarantee

ANYTIME = Guarantee("anytime", 0.05)


def grown(prompts, added, late, before, after, retired=(), people=1_500, **settings):
    """Two equal camps, who give so many answers each `before` and `after` prompts or responses are added.

    The first `late` prompts each get a response that one camp likes best and the other least.
    """
    rng, camp = np.random.default_rng(0), np.arange(people) % 2
    context = np.r_[np.arange(prompts + added).repeat(4), np.arange(late)]
    scores = np.r_[np.tile(np.arange(4), prompts + added), np.full(late, 4)]
    utilities, features = np.array([scores, -(scores // 2)]), rng.standard_normal((len(context), 2))
    first, histories = design_of(features[: 4 * prompts], catalog_of(context[: 4 * prompts]), **settings), {}
    ask(first, utilities, rng, camp, np.take(before, camp), histories=histories)
    catalog = catalog_of(context, np.arange(len(context) - late, len(context)), retired)
    design = design_of(features, catalog, first.freeze(), **settings)
    return design, utilities, ask(design, utilities, rng, camp, np.take(after, camp), histories=histories)


def errors(design, utilities, answers, order):
    """By context, that of its last response: the one on which the camps differ most. No range may miss."""
    tally, found = tallied(design, answers, order), []
    for context in design.catalog.context_ids:
        scope = design.scope(context)
        late = np.flatnonzero(design.catalog.late[scope.numbers])
        truth = true_moments(utilities[:, scope.numbers], design.settings, late)[order - 1]
        own = tally.unpredicted_moment(scope, ANYTIME)
        assert np.all((own.lower <= truth + 1e-9) & (truth - 1e-9 <= own.upper))
        found.append(own.estimate[-1] - truth[-1])
    return np.array(found)


@pytest.mark.parametrize(
    "study",
    [
        {"prompts": 8, "added": 0, "late": 4, "before": (40, 5), "after": (5, 5)},
        {"prompts": 8, "added": 0, "late": 4, "before": (40, 5), "after": (5, 5), "retired": [0, 4, 8, 12]},
        {"prompts": 4, "added": 4, "late": 0, "before": (25, 5), "after": (5, 5)},
        {"prompts": 4, "added": 12, "late": 0, "before": (5, 5), "after": (30, 5)},
        {"prompts": 4, "added": 6, "late": 0, "before": (20, 5), "after": (5, 5), "ask": "rating"},
    ],
)
def test_each_person_counts_once_whenever_they_gave_their_answers(study):
    design, utilities, answers = grown(**study)
    for order in 1, 2:
        found = errors(design, utilities, answers, order)
        assert np.abs([found[:4].mean(), found[4:].mean()]).max() < 0.1


def test_papers_from_the_first_release_tell_what_had_been_added_by_the_rings_length():
    design, _, answers = grown(8, 3, 2, before=(20, 5), after=(5, 5), people=100)
    draws = unpack(answers.draws).copy()
    draws["lap"] = draws["ring"]  # that release knew no other
    full = [each.tobytes() for each in draws]
    weights, stored = (
        design.circuit.cells(replace(answers, draws=each), 1).weight
        for each in (full, [each[:12] for each in full])
    )
    np.testing.assert_array_equal(stored, weights)
