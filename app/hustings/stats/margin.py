"""The test at the margin: does any candidate left out beat a chosen one by more than some amount?

Intervals pay to hold for every candidate and at every size of gap. A choice needs less: it is wrong by an
amount only if a rival's lead of that amount has been hidden by noise. So the test adds up the doubt that each
rival leaves, and the regret bound is the smallest amount at which that sum is within the error rate.

A rival's doubt is the smaller of two terms. The first is Wald's sequential probability ratio: the likelihood
that the rival is ahead by the amount, over the likelihood that it is as far behind. That holds however often
a study is polled, but never settles a dead heat. The second does: it is the normal chance of so much noise,
with penalties for the number of close candidates and for polling.
The constants were set on normal errors, and docs/method/deciding.md has the measured error rates.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import optimize, special

from hustings.stats.arrays import Bools, Floats
from hustings.stats.bounds import Guarantee

_PROBE_SHARE = 0.2  # of the error rate, for the bounds that standard errors are read from: see `probe`
_PADDING = 0.55  # of those bounds' usual allowance for unseen answers, which suits lopsided populations
_NOISE_SHARE = 0.1  # of the error rate, for the second term
_LOOKS_EXPONENT = 0.15  # the penalty for polling: an amount far below the noise stays hidden for more looks
_NEARNESS_DECAY = 0.25  # how fast a rival stops counting as close, as it falls behind

_TINY = 1e-150
_GROWTH = np.geomspace(1, 1_000, 61)


def probe(guarantee: Guarantee) -> Guarantee:
    """The bounds from which a test with that guarantee reads its standard errors."""
    return replace(guarantee, kind="pointwise", error=_PROBE_SHARE * guarantee.error, padding=_PADDING)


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

    def _near_the_cut(self) -> Floats:
        """[...] how many candidates are near the cut. Any of them could have been chosen by luck."""
        nearness = np.exp(-_NEARNESS_DECAY * np.clip(self.leads / self.errors, 0, 50) ** 2)
        chosen, rivals = (
            nearness.max(axis=other).sum(axis=-1) * many
            for other, many in zip((-1, -2), self.stands_for, strict=True)
        )
        return np.asarray(np.maximum(chosen, 1) + rivals)

    def chances(self, amount: Floats | float) -> Floats:
        """For each pair, the chance that noise has hidden a rival's lead of `amount`, which is above 0."""
        errors = (
            self.errors * (_quantile(self.level) * self.errors) ** _LOOKS_EXPONENT / amount**_LOOKS_EXPONENT
        )
        return np.asarray(special.ndtr(-(self.leads + amount) / errors))

    def _doubt(self, amount: float) -> Floats:
        """[...] the rivals' total doubt over the error rate. At 1 or less, that regret is ruled out."""
        ratio = np.exp(np.minimum(-2 * amount * self.leads / np.maximum(self.errors, 1e-100) ** 2, 50))
        noise = self.chances(amount) * self._near_the_cut()[..., None, None] / _NOISE_SHARE
        total = np.minimum(ratio, noise).sum(axis=(-1, -2)) * np.prod(self.stands_for)
        return np.asarray(total * _PROBE_SHARE / self.level)

    def rules_out(self, amount: float) -> Bools:
        return self._doubt(amount) <= 1 if amount > 0 else np.zeros(self.leads.shape[:-2], bool)

    def regret_bound(self, known: float) -> float:
        """The smallest regret that is ruled out, or the `known` bound if that is smaller."""
        if not self.rules_out(known):
            return known
        least = known * 1e-6
        if self.rules_out(least):
            return least
        return float(
            optimize.brentq(lambda amount: float(self._doubt(amount)) - 1, least, known, xtol=least * 1e-3)
        )

    def growth(self, amount: float, lasting: Floats, panel: bool) -> float:
        """How many times the answers so far would rule that amount out, if the leads stayed as they are.

        `lasting` is the part of each rival's bound that is no noise. The conditions are those of a verdict:
        the test as it is, the test on the leads that are left, and for a `panel` the bounds themselves.
        """
        quantile, shrinking = _quantile(self.level), np.sqrt(_GROWTH)[:, None, None]
        noise = np.maximum(self.errors - lasting / quantile, _TINY) / shrinking
        leads, errors = np.broadcast_to(self.leads, noise.shape), noise + lasting / quantile
        enough = replace(self, leads=leads, errors=errors).rules_out(amount)
        enough &= replace(self, leads=leads - lasting, errors=noise).rules_out(amount)
        if panel:
            enough &= np.all(quantile * errors - leads <= amount, axis=(-1, -2))
        return float(_GROWTH[enough.argmax()]) if enough.any() else np.inf


def _quantile(level: float) -> float:
    return -float(special.ndtri(level / 2))
