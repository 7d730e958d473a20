"""Sharing questions between candidates: to certify a choice soonest, or to let newcomers catch up.

A pair is asked in proportion to the sum of its two shares. Any positive shares would be unbiased.
"""

import numpy as np

from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.margin import MarginTest

FLOOR = 0.02  # of the readings go to all candidates alike, so that each one's chance stays positive
NEXT = 0.5  # questions are aimed at no less than this part of the present bound, which is within reach
ALIKE = 0.8  # of what all candidates want alike is left to even ballots, which show each equally often
_CAUGHT_UP = 0.6  # of the median number of readings. Ballots then go back to being even, which spread needs.
_EACH = 2  # questions per ballot about one newcomer. One person has little more to tell, and would be bored.


def focus_shares(test: MarginTest, chosen: Ints, rivals: Ints, regret: float, margin: float) -> Floats:
    """[N] for bringing the `regret` bound down to the margin.

    A candidate is wanted by the root of its part in the doubt, so a leader, which is in every comparison,
    gets the root of its rivals' squares.
    """
    doubts = test.chances(max(min(margin, regret), NEXT * regret, 1e-6)) + 1e-300
    wanted = np.zeros(len(chosen) + len(rivals))
    wanted[chosen], wanted[rivals] = np.sqrt(doubts.sum(axis=1)), np.sqrt(doubts.sum(axis=0))
    return np.asarray(wanted / wanted.sum() + FLOOR / len(wanted))


def catch_up_shares(shown: Floats, is_late: Bools, length: int) -> Floats:
    """[N] from how often each has been `shown`, for ballots of that `length`. All 1 if none is behind."""
    usual = np.median(shown) if len(shown) else 0
    behind = np.maximum(_CAUGHT_UP * usual - shown, 0) * is_late
    if not behind.any():
        return np.ones(len(shown))
    aimed = min(np.count_nonzero(behind) * min(_EACH / length, 0.5), 1 - FLOOR)
    return np.asarray(1 + aimed / (1 - aimed) * len(shown) * behind / behind.sum())
