"""The test at the margin: does any candidate left out beat a chosen one by more than some amount?

Intervals pay to hold for every candidate and at every size of gap. A choice needs less: it is wrong by an
amount only if a rival's lead of that amount has been hidden by noise. So the test adds up the doubt that each
rival leaves, and the regret bound is the smallest amount at which that sum is within the error rate.

A rival's doubt is the smaller of two. The first is the likelihood of its being ahead by the amount, over that
of its being as far behind: the sequential probability ratio, which spends the whole error rate however often
it is polled. That never settles a dead heat, so the second is the normal chance of so much noise, at a price.
The constants were set on normal errors, and docs/method/deciding.md has the measured error rates.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import optimize, special

from hustings.stats.arrays import Bools, Floats
from hustings.stats.bounds import Guarantee

_PROBE = 0.2  # standard errors are read off bounds with this part of the error rate
_PADDING = 0.55  # of their usual allowance for unseen answers: enough for the most lopsided of populations
_NOISE = 0.1  # the part of the error rate that the chance of noise gets
_LOOKS = 0.15  # an amount that is small beside the noise can stay hidden for more looks, so asks for more
_CLOSE = 0.25  # how fast a rival stops counting as close, as it falls behind

_TINY = 1e-150
_GROWTH = np.geomspace(1, 1_000, 61)


def probe(guarantee: Guarantee) -> Guarantee:
    """The bounds from which a test with that guarantee reads its standard errors."""
    return replace(guarantee, kind="pointwise", error=_PROBE * guarantee.error, padding=_PADDING)


def without_noise(guarantee: Guarantee) -> Guarantee:
    """Bounds that allow nothing for chance. What width they keep is for people who were not measured, for
    weights that miss their targets, and for the error of an approximation.
    """
    return replace(guarantee, kind="pointwise", error=1)


@dataclass(frozen=True)
class MarginTest:
    """Arrays are [..., chosen, rivals]."""

    leads: Floats  # of each chosen candidate over each rival, as estimated
    errors: Floats  # their standard errors
    level: float  # the error rate of the `probe`
    stands_for: tuple[float, float] = 1, 1  # how many candidates each chosen one, and each rival, stands for

    @classmethod
    def of(cls, leads: Floats, advantage: Floats, probed: Guarantee) -> Self:
        """From the most by which each rival can be ahead, under the `probe` guarantee.

        A standard error that is read off a bound takes in all that the bound allows for: few annotators,
        rare answers not yet seen, and the shape of the objective.
        """
        leads = np.fmax(leads, -advantage)  # with no estimate, take the worst
        return cls(leads, np.maximum((advantage + leads) / _quantile(probed.error), _TINY), probed.error)

    @property
    def lacks_answers(self) -> bool:
        """Some rival may be ahead by an amount that is no matter of noise."""
        return bool(np.any((self.leads < 0) & (self.errors <= _TINY)))

    def _close(self) -> Floats:
        """[...] how many candidates are near the cut. Any of them could have been chosen by luck."""
        nearness = np.exp(-_CLOSE * np.clip(self.leads / self.errors, 0, 50) ** 2)
        chosen, rivals = (
            nearness.max(axis=other).sum(axis=-1) * many
            for other, many in zip((-1, -2), self.stands_for, strict=True)
        )
        return np.asarray(np.maximum(chosen, 1) + rivals)

    def chances(self, amount: float) -> Floats:
        """For each pair, that noise has hidden a rival's lead of `amount`, which is above 0."""
        errors = self.errors * (_quantile(self.level) * self.errors) ** _LOOKS / amount**_LOOKS
        return np.asarray(special.ndtr(-(self.leads + amount) / errors))

    def _doubt(self, amount: float) -> Floats:
        """[...] at most 1 where that amount of regret is ruled out."""
        ratio = np.exp(np.minimum(-2 * amount * self.leads / np.maximum(self.errors, 1e-100) ** 2, 50))
        noise = self.chances(amount) * self._close()[..., None, None] / _NOISE
        total = np.minimum(ratio, noise).sum(axis=(-1, -2)) * np.prod(self.stands_for)
        return np.asarray(total * _PROBE / self.level)

    def rules_out(self, amount: float) -> Bools:
        return self._doubt(amount) <= 1 if amount > 0 else np.zeros(self.leads.shape[:-2], bool)

    def regret_bound(self, known: float) -> float:
        """The smallest amount that is ruled out, if that is below one that is `known` to be."""
        if not self.rules_out(known):
            return known
        least = known * 1e-6
        if self.rules_out(least):
            return least
        return float(
            optimize.brentq(lambda amount: float(self._doubt(amount)) - 1, least, known, xtol=least * 1e-3)
        )

    def growth(self, amount: float) -> float:
        """How many times the answers so far would rule that amount out, if the leads stayed as they are."""
        errors = self.errors / np.sqrt(_GROWTH)[:, None, None]
        enough = MarginTest(np.broadcast_to(self.leads, errors.shape), errors, self.level).rules_out(amount)
        return float(_GROWTH[enough.argmax()]) if enough.any() else np.inf


def _quantile(level: float) -> float:
    return -float(special.ndtri(level / 2))
