"""Whether enough people have answered for the population model to speak.

It can be fitted to a single answer, but what it then says is its prior and not the annotators.
"""

import numpy as np

from hustings.designs.base import Scope
from hustings.results.population import Basis
from hustings.results.view import View
from hustings.stats.arrays import Bools

FEWEST_FOR_COMMITTEE = 20
FEWEST_FOR_SHARES = 50
"""Even if each of 50 people is known exactly, a share of them has a standard error of up to 7 points."""
FEWEST_PER_CANDIDATE = 10
"""Who must have been asked about a candidate that has no features to predict it from."""

TOO_FEW = "There are too few answers"


def _informative_annotators(view: View, scope: Scope, fit: Basis) -> int:
    """How many annotators the fit knows enough about to tell how people differ."""
    if fit.support is None:
        return 0
    support = fit.support
    return support.annotators if view.design.one_answer_tells_all(scope) else support.repeating


def known_candidates(scope: Scope, fit: Basis) -> Bools:
    """[N] those that enough people were asked about, or that are predicted from their features."""
    if scope.linear or (scope.vectors is not None and scope.vectors.any()):
        return np.ones(len(scope.ids), bool)
    if fit.support is None or scope.numbers is None or not fit.support.by_candidate.size:
        return np.zeros(len(scope.ids), bool)
    return fit.support.by_candidate[scope.numbers] >= FEWEST_PER_CANDIDATE * fit.share


def too_few_annotators(view: View, scope: Scope, fit: Basis, fewest: int, purpose: str) -> str | None:
    """A warning, if there are fewer informative annotators than `fewest`."""
    if fit.support is None:
        return f"{TOO_FEW} {purpose}: there are no answers yet."
    if (count := _informative_annotators(view, scope, fit)) >= fewest:
        return None
    everyone = round(fit.annotators * fit.support.efficiency)
    who = "people" if count == everyone else "people with two answers or more"
    weighted = " once they are weighted" if fit.support.efficiency < 1 else ""
    return f"{TOO_FEW} {purpose}: that takes {fewest} {who}, and the study has {count}{weighted}."


def too_few_candidates(known: Bools, fewest: int, purpose: str) -> str | None:
    """A warning, unless `fewest` and at least half of the candidates are `known`."""
    needed = max(fewest, -(-len(known) // 2))
    if known.sum() >= needed:
        return None
    return (
        f"{TOO_FEW} {purpose}: that takes {needed:,} candidates that {FEWEST_PER_CANDIDATE} annotators"
        f" were each asked about, and the study has {known.sum():,}."
    )


def left_out(known: Bools) -> list[str]:
    """A warning about the candidates that are not `known`, if there are any."""
    if known.all():
        return []
    return [
        f"{np.count_nonzero(~known):,} of the candidates are left out until {FEWEST_PER_CANDIDATE} annotators"
        " have been asked about each."
    ]
