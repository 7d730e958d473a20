"""What a design can measure, before anyone has answered."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from hustings.stats.appraisal import Objective
from hustings.stats.arrays import Floats
from hustings.stats.bounds import Guarantee, radius
from hustings.stats.levels import Levels

FOLLOWED = 100
"""A plan follows at most this many of the candidates, though it shares the error between all of them."""


@dataclass(frozen=True)
class Moment:
    """How well a design measures one moment of a candidate with a reach of 1. Variances are per annotator."""

    mean: float  # among annotators with no preference in common
    variance: float  # among the same
    most: float  # among any annotators
    unit: float  # in the terms of `bounds.radius`, times annotators squared
    finite: Callable[[float, Guarantee], float]  # the `worst_case` half-width for so many annotators
    joint: bool = False  # it is the second, and is bounded together with the first


@dataclass(frozen=True)
class Reading:
    """What one answer says about a candidate with a reach of 1, among annotators with nothing in common."""

    each: float  # how many an annotator gives of one candidate, on average
    between: Any  # the variance of people's utilities
    within: Any  # the variance of a reading about its person's utility
    options: int = 2  # in a question
    most: float = np.inf  # the readings of one candidate that an annotator could give
    feels_ties: bool = False  # options are compared, so indifference between them changes the variances
    shown_ties: float = 0  # the share of their ties that people express. They break the others at random.

    def variance(self, readings: Any, panel: bool = False) -> Any:
        """Per annotator, if they give so many readings on average. Who answers is no chance in a `panel`."""
        variance = (self.between * np.maximum(readings, 1) + self.within) / readings
        return np.maximum(variance - self.between - self.within / self.most, 0) if panel else variance

    def with_ties(self, ties: float) -> Self:
        """Among people who have no preference in that share of pairs.

        Their utilities then lie closer together. The factor fits two populations that tie half of the time.
        """
        if not self.feels_ties:
            return self
        closer = self.between * ties**2
        within = self.within + (closer - ties * self.shown_ties) / (self.options - 1)
        return replace(self, between=self.between - closer, within=within)


@dataclass(frozen=True)
class Outlook:
    """What a design can measure about the candidates of one ranking."""

    candidates: int
    reach: Floats  # [F] of those that are followed
    correlation: Floats  # [F, F] of the errors in their welfare
    linear: bool  # utilities are linear in vectors, whose cosines are that correlation
    direct: bool  # differences in welfare are bounded directly
    moments: Sequence[Moment]  # from order 1 up
    reading: Reading
    answers: int  # from each annotator
    assumes: str  # of the annotators in a dead heat
    proviso: str = ""  # where the design does better or worse than this says
    least_even: float = 1  # the share of ballots that stay even under focus
    levels: Levels | None = None  # that the candidates are made of
    is_searched: bool = False  # they are all possible profiles, and too many to list

    @property
    def unit(self) -> float:
        """The reach of the candidates whose scatter a plan states: profiles have no other."""
        return float(self.reach.max()) if self.levels else 1

    @cached_property
    def distances(self) -> Floats:
        """[F, F] the standard error of a difference in welfare, where that of a reach of 1 is 1."""
        products = np.outer(self.reach, self.reach) * self.correlation
        return np.asarray(np.sqrt(np.maximum(self.reach[:, None] ** 2 + self.reach**2 - 2 * products, 0)))

    @cached_property
    def _roots(self) -> list[Floats]:
        found = (np.linalg.eigh(self.correlation**order) for order in range(1, len(self.moments) + 1))
        return [(axes * np.sqrt(values.clip(0))) @ axes.T for values, axes in found]

    def normals(self, rng: np.random.Generator, studies: int, order: int = 1) -> Floats:
        """[studies, F] standard normal numbers, correlated as the errors in that moment are."""
        return np.asarray(rng.standard_normal((studies, len(self.reach))) @ self._roots[order - 1])

    def worst_regret(self, objective: Objective, guarantee: Guarantee, annotators: float) -> float:
        """What the regret bound cannot pass, whoever answers, with `worst_case` bounds or those chosen."""
        errors, count = [], np.asarray(annotators)
        for order, moment in enumerate(self.moments, start=1):
            promise = objective.share(guarantee, order)
            error = moment.finite(annotators, Guarantee("worst_case", promise.error))
            if promise.kind != "worst_case":
                each = promise.split(self.candidates)
                error = max(error, float(radius(moment.most / count, moment.unit / count**2, count, each)))
            errors.append(error)
        if self.levels and self.is_searched:  # each attribute adds a bound of its own
            return objective.error(errors, float(np.sqrt(self.levels.counts).sum()))
        return 2 * objective.error(errors, float(self.reach.max()))
