"""A committee's bounds from a study's moments, and how one error rate is shared with its audits.

The rate covers every committee at once, so it holds for one that was chosen from the same answers.
"""

import math
from collections.abc import Mapping

import numpy as np

from hustings.designs.base import MomentTally, Scope
from hustings.stats.arrays import Floats
from hustings.stats.bounds import Guarantee, Intervals
from hustings.stats.committee_bounds import centred_bounds, top_choice_upper

_MOMENTS_SHARE = 0.1  # small, since their bounds are wide anyway
_COUNTLESS = 1e200  # committees. Near this many, the error that each may have is too small to work with.
MOMENT_WAYS = 4 / _MOMENTS_SHARE  # two orders, of the candidates and of committees about their centres


def audit_share(promise: Guarantee, turn: int) -> Guarantee:
    """For the committee that was the `turn`-th to be audited. The parts 1 / (turn (turn + 1)) sum to 1."""
    return promise.split(turn * (turn + 1) / (1 - _MOMENTS_SHARE))


def moment_bounds(
    tallies: Mapping[int, MomentTally],
    scope: Scope,
    members: list[int],
    welfare: Intervals,
    promise: Guarantee,
) -> tuple[float, float]:
    """Bounds on the top-choice welfare of these places in the scope, from the tallies of orders 1 and 2.

    `welfare` is the scope's first moment, at the promise split `MOMENT_WAYS`. Without a tally of order 2
    the bounds rest on it and on the range.
    """
    each, reach = promise.split(MOMENT_WAYS), scope.reach[members]
    first = Intervals(*(values[members] for values in vars(welfare).values()))
    squares = tallies[2].moment(scope, each).upper[members] if 2 in tallies else reach**2
    lower, upper = float(first.lower.max()), top_choice_upper(first, squares, reach)
    if 2 in tallies and scope.linear and scope.vectors is not None:
        # Utility is linear, so the members' mean and their differences from it have moments too.
        centre = scope.vectors[members].mean(axis=0, keepdims=True)
        differences = _scope(scope.vectors[members] - centre)
        if (committees := math.comb(scope.picked_from or len(scope.ids), len(members))) > _COUNTLESS:
            return min(lower, upper), max(lower, upper)
        each = each.split(committees)
        least, most = centred_bounds(
            tallies[1].moment(_scope(centre), each), tallies[2].moment(differences, each), differences.reach
        )
        lower, upper = max(lower, least), min(upper, most)
    return min(lower, upper), max(lower, upper)


def _scope(vectors: Floats) -> Scope:
    return Scope([""] * len(vectors), None, np.linalg.norm(vectors, axis=1), vectors)
