"""How an answer depends on the gap between two scores, in each model of Shah et al. (2015)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from hustings.stats.arrays import Floats

Model = Literal["bradley_terry", "thurstone", "paired_linear", "cardinal"]


@dataclass(frozen=True)
class Likelihood:
    """The log likelihood of some pairs' answers at given gaps, and its derivatives in each gap.

    One answer of value y adds `slope` * y + `offset` to the gradient. That is linear in y even for choices,
    since a tie is half a win each. `curvature` is minus the second derivative, over all of a pair's answers.
    """

    value: float
    slope: Floats
    offset: Floats
    curvature: Floats

    def gradient(self, count: Floats, total: Floats) -> Floats:
        return self.slope * total + self.offset * count


Link = Callable[[Floats, Floats, Floats], Likelihood]
"""From the gap, count and total of each pair."""


def logistic(gap: Floats, count: Floats, total: Floats) -> Likelihood:
    """P(first wins) = 1 / (1 + exp(-gap))."""
    distance = np.abs(gap)
    odds = np.exp(-distance)
    upset = odds / (1 + odds)
    value = (total @ gap - count @ distance) / 2 - count @ np.log1p(odds)
    offset = np.copysign(0.5 - upset, -gap)
    return Likelihood(float(value), np.full_like(gap, 0.5), offset, count * upset * (1 - upset))


def probit(gap: Floats, count: Floats, total: Floats) -> Likelihood:
    """P(first wins) = Phi(gap)."""
    wins, losses = (count + total) / 2, (count - total) / 2
    log_win, log_loss = special.log_ndtr(gap), special.log_ndtr(-gap)
    log_density = -(gap**2 + np.log(2 * np.pi)) / 2
    up, down = np.exp(log_density - log_win), np.exp(log_density - log_loss)
    curvature = wins * up * (up + gap) + losses * down * (down - gap)
    return Likelihood(float(wins @ log_win + losses @ log_loss), (up + down) / 2, (up - down) / 2, curvature)


def linear(gap: Floats, count: Floats, total: Floats) -> Likelihood:
    """The value is the gap plus Gaussian noise, here of variance 1."""
    return Likelihood(float(total @ gap - count @ gap**2 / 2), np.ones_like(gap), -gap, count)


LINKS: dict[Model, Link] = {
    "bradley_terry": logistic,
    "thurstone": probit,
    "paired_linear": linear,
    "cardinal": linear,
}


def information(model: Model, gap: Floats) -> Floats:
    """The Fisher information of one answer about its gap, at unit noise."""
    if model == "thurstone":
        return np.asarray(np.exp(-(gap**2) - special.log_ndtr(gap) - special.log_ndtr(-gap)) / (2 * np.pi))
    if model == "bradley_terry":
        return np.asarray(special.expit(gap) * special.expit(-gap))
    return np.ones_like(gap)
