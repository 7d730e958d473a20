"""Planning for profiles: how well effects are measured, and how slowly a search is decided at worst."""

import numpy as np

from hustings.stats.bounds import Guarantee, radius
from hustings.stats.plan.outlook import Outlook

_STUDIES = 101


def _half_width(
    outlook: Outlook, promise: Guarantee, annotators: float, ways: float, reach: float = 1
) -> float:
    """At a unit vector, for one of so many `ways`, at which utility has that `reach`."""
    moment, count = outlook.moments[0], np.asarray(float(annotators))
    if promise.kind == "worst_case":
        return moment.finite(annotators, promise)
    unit = min(1 / outlook.answers + reach**2 * (1 - 1 / outlook.answers), 1)
    return float(radius(moment.variance / count, unit / count**2, count, promise.split(ways)))


def effect_half_width(outlook: Outlook, promise: Guarantee, annotators: float) -> float:
    assert outlook.levels
    count = max(outlook.levels.counts)
    length, reach = np.sqrt((count - 1) / 2), 1 - 1 / count
    found = length * _half_width(outlook, promise, annotators, len(outlook.levels.sizes), reach / length)
    return float(min(found, reach))


def regret_in_a_dead_heat(outlook: Outlook, promise: Guarantee, annotators: float) -> float:
    """The median bound of a search. With no level ruled out, it is a sum of one for each attribute."""
    assert outlook.levels
    levels, each = outlook.levels, promise.split(2 * len(outlook.levels.counts))
    errors = np.random.default_rng(0).standard_normal((_STUDIES, levels.dimension)) @ levels.codes.T
    errors *= np.sqrt(outlook.moments[0].variance / annotators)
    bounds = np.zeros(_STUDIES)
    for span, count in zip(levels.spans, levels.counts, strict=True):
        second, first = np.sort(errors[:, span])[:, -2:].T
        width = np.sqrt(count) * _half_width(outlook, each, annotators, (count - 1) / 2)
        bounds += np.maximum(second - first + width, 0)
    return float(np.median(bounds))
