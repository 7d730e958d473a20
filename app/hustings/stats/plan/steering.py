"""How focus would share the questions of imagined studies, and what each candidate would get from them."""

import numpy as np

from hustings.stats import focus
from hustings.stats.arrays import Floats
from hustings.stats.plan.outlook import Outlook
from hustings.stats.plan.poll import Poll

_BOUND = 3  # about how many standard errors a regret bound allows for
_OPPONENTS = 8  # stand for all, from the least asked to the most


def wanted_shares(poll: Poll) -> Floats:
    """[studies, 1, F] each study's `focus_shares`, at a rough regret bound that is quick to work out."""
    regret = (_BOUND * poll.test.errors - poll.test.leads).max(axis=(1, 2), keepdims=True)
    wanted = np.empty(poll.order.shape)
    np.put_along_axis(
        wanted, poll.order, focus.focus_shares(poll.test, regret, poll.goal.margin)[:, None], -1
    )
    return wanted


def attention(outlook: Outlook, wanted: Floats) -> tuple[Floats, Floats]:
    """Each candidate's share of the questions over an even share, and the share of ballots that are even."""
    shares = wanted * outlook.candidates / wanted.sum(axis=-1, keepdims=True).clip(1)
    most = outlook.reading.most / outlook.reading.each  # beyond which an annotator would get a question twice
    alike = focus.ALIKE * shares.min(axis=-1, keepdims=True)  # is left to even ballots
    aimed = (shares - alike) / (1 - alike)
    for _ in range(3):  # what lies above that goes to the rest
        over = np.maximum(aimed - most, 0)
        aimed -= over
        rest = np.where(aimed < most, aimed, 0)
        aimed += rest * over.sum(axis=-1, keepdims=True) / rest.sum(axis=-1, keepdims=True).clip(1e-12)
    even = np.maximum(alike, outlook.least_even) * np.ones_like(shares)
    return even + (1 - even) * np.minimum(aimed, most), even


def exposure(outlook: Outlook, attended: Floats, annotators: float) -> Floats:
    """How many evenly asked annotators would tell as much of each candidate, given the sum of its attention.

    Every opponent counts equally, so answers against the few that are asked most add little to a candidate.
    """
    options, count = outlook.reading.options, outlook.candidates
    if options == 1:
        return attended
    places = ((np.arange(_OPPONENTS) + 0.5) / _OPPONENTS * attended.shape[-1]).astype(int)
    opponents = np.sort(attended)[..., places].swapaxes(1, 2)
    by_chance = (options - 2) / max(count - 2, 1)  # that a question aimed at a third candidate holds both
    pairs = ((attended + opponents) * (1 - by_chance) + annotators * count * by_chance) / options
    return np.asarray(1 / np.mean(1 / pairs, axis=1, keepdims=True))
