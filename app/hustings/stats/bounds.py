"""Confidence bounds: what they promise, and how wide that makes them."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from scipy import special

from hustings.stats.arrays import Floats


@dataclass(frozen=True)
class Guarantee:
    """Bounds of this `kind` may be wrong with probability `error`."""

    kind: Literal["anytime", "fixed", "worst_case", "pointwise"]
    error: float
    panel: bool = False  # they are for exactly the people who answered, and not for a population like them
    padding: float = 1  # the part of its usual allowance for unseen answers that a `pointwise` bound takes
    eventual: bool = False  # they leave out the allowances that end by themselves as more people arrive

    def split(self, ways: float) -> Self:
        """The guarantee that each of several bounds must keep for all to hold together, if they must."""
        return self if self.kind == "pointwise" else replace(self, error=self.error / max(ways, 1))

    @property
    def estimates_within(self) -> bool:
        """Whether it may rest on how much each member of a panel varies, which is itself an estimate."""
        return self.panel and self.kind != "worst_case"

    @property
    def may_bet(self) -> bool:
        """Whether a betting sequence may have a share of the error, to narrow a small team's bounds."""
        return self.kind in ("anytime", "fixed")


@dataclass(frozen=True)
class Intervals:
    """One interval per candidate, each field [N]. With no data the estimate and its error are NaN."""

    estimate: Floats
    lower: Floats
    upper: Floats
    standard_error: Floats

    @classmethod
    def around(cls, estimate: Floats, radius: Floats, standard_error: Floats) -> Self:
        known = ~np.isnan(estimate)
        lower, upper = np.where(known, estimate - radius, -np.inf), np.where(known, estimate + radius, np.inf)
        return cls(estimate, lower, upper, np.where(known, standard_error, np.nan))

    def within(self, low: Floats | float, high: Floats | float) -> Self:
        """Clipped to the possible range, and holding their estimates."""
        estimate = np.clip(self.estimate, low, high)
        # A bound that could not be worked out is the whole range.
        lower = np.fmin(np.minimum(np.fmax(self.lower, low), high), estimate)
        upper = np.fmax(np.maximum(np.fmin(self.upper, high), low), estimate)
        return replace(self, estimate=estimate, lower=lower, upper=upper)

    def times(self, factor: Floats | float) -> Self:
        """Scaled by a positive factor."""
        return type(self)(*(factor * field for field in vars(self).values()))

    def leaving_out(self, share: Floats | float, low: Floats | float, high: Floats | float) -> Self:
        """For a population of which `share` was not measured, and may lie anywhere from low to high."""
        lower, upper = np.clip(self.lower, low, high), np.clip(self.upper, low, high)
        return replace(self, lower=lower + share * (low - lower), upper=upper + share * (high - upper))


def radius(variance: Floats, unit: Floats, count: Floats, guarantee: Guarantee) -> Floats:
    """The half-width of a two-sided interval for one mean of `count` annotators.

    `variance` is the mean's estimated variance, V / n^2. `unit` is the most that one more annotator could
    add to it, v0 / n^2. A few units of padding keep the bound honest while rare answers are still unseen.
    `anytime` is Robbins's normal mixture, an asymptotic confidence sequence (Waudby-Smith et al., 2024).
    """
    rho = 16 * np.maximum(unit, np.finfo(float).tiny)
    total = variance + 2 * rho
    anytime = np.sqrt(total * (np.log(total) - np.log(rho) - 2 * np.log(guarantee.error)))
    if guarantee.kind not in ("fixed", "pointwise"):
        return np.asarray(anytime)
    padding = (4 if guarantee.kind == "fixed" else guarantee.padding) * special.ndtri(
        guarantee.error / 2
    ) ** 2
    quantile = -special.stdtrit(np.maximum(count - 1, 1), guarantee.error / 2)
    return np.asarray(np.minimum(quantile * np.sqrt(variance + padding * unit), anytime))


def most_share(some: float, total: float, guarantee: Guarantee) -> float:
    """An upper bound on the population's share of a kind of annotator, of whom `some` in `total` have come.

    It is 0 if none has: a result speaks for people like those who answered.
    """
    if some <= 0:
        return 0.0
    share, count = some / total, np.array(float(total))
    variance, unit = share * (1 - share) / count, 0.25 / count**2
    worst = guarantee.kind == "worst_case"
    return min(
        share
        + float(hoeffding(unit, count, guarantee) if worst else radius(variance, unit, count, guarantee)),
        1,
    )


def hoeffding(unit: Floats, count: Floats, guarantee: Guarantee) -> Floats:
    """The finite-sample half-width for a mean of `count` terms, each within sqrt(`unit`) of a midpoint."""
    return np.asarray(np.sqrt(2 * np.log(2 / guarantee.error) * unit * count))
