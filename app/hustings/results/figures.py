"""Small conversions for results: a request to its guarantee, and arrays to rounded JSON numbers."""

from typing import Any

import numpy as np

from hustings.schemas.results import Promise, ResultQuery
from hustings.stats.arrays import Floats
from hustings.stats.bounds import Guarantee

_SMALL_TEAM = 20  # annotators at most
_MANY_ANSWERS = 10  # each


def guarantee(query: ResultQuery) -> Guarantee:
    """For a study's result, the query must be as `ResultQuery.in_study` gives it."""
    return Guarantee(query.bounds, 1 - query.confidence, panel=query.speaks_for == "panel")


def small_team_warning(query: ResultQuery, annotators: int, answers: int) -> list[str]:
    """The remedy, where bounds are wide for want of people rather than of answers."""
    if (
        query.speaks_for == "panel"
        or not 0 < annotators <= _SMALL_TEAM
        or answers < _MANY_ANSWERS * annotators
    ):
        return []
    return [
        f"The bounds are wide because they speak for a population, of which only {annotators} answered."
        " For a result about exactly those who did, such as a team of experts, make it speak for that panel."
    ]


def promise_of(is_predicted: bool | np.bool_, guarantee: Guarantee | None = None) -> Promise:
    if is_predicted:
        return "on_average"
    return "pointwise" if guarantee and guarantee.kind == "pointwise" else "simultaneous"


def rounded(values: Floats, scale: float = 1) -> Floats:
    """To ten digits of `scale`, which hides the order of summing so that replicas give identical results."""
    digits = 10 - int(np.ceil(np.log10(scale))) if scale > 0 else 10
    return np.round(values, min(digits, 300)) + 0.0


def rounded_each(values: Floats, scales: Floats | float) -> Floats:
    """Each `rounded` on its own scale, so that a small one beside a large one keeps its digits."""
    shift = 10 ** -np.ceil(np.log10(np.maximum(scales, 1e-290)))
    return np.asarray(rounded(values * shift) / shift)


def listed(values: Floats) -> list[Any]:
    """As JSON numbers, with None for what is unknown or unbounded."""
    return list(np.where(np.isfinite(values), values, None).tolist())  # type: ignore[call-overload]
