"""Each candidate's share of the questions: to decide a study soonest, or to let late candidates catch up.

A pair is asked in proportion to the sum of its two shares. Answers are weighted by the inverse of that
chance, so any positive shares give unbiased estimates, and these constants affect only how soon.
"""

import numpy as np

from hustings.stats.arrays import Bools, Floats
from hustings.stats.margin import MarginTest

ALIKE = 0.8  # of the share that every candidate wants comes from even ballots, which also measure spread
_FLOOR = 0.02  # of the questions are shared equally, so that every candidate's chance stays positive
_NEXT_GOAL = 0.5  # far from the margin, questions aim to bring the regret bound to this part of what it is
_CAUGHT_UP = 0.6  # of the median number of readings. Ballots then go back to being even, which spread needs.
_PER_NEWCOMER = 2  # questions on a ballot. One person has little more to tell, and would be bored.


def focus_shares(test: MarginTest, regret: Floats | float, margin: float) -> Floats:
    """[..., chosen + rivals] the shares that bring the `regret` bound down to the margin.

    A candidate's share goes by the square root of the doubt in its comparisons. The leader is in all of
    them, and so gets the most.
    """
    goal = np.maximum(np.minimum(margin, regret), _NEXT_GOAL * regret).clip(1e-6)
    doubts, (chosen, rivals) = test.chances(goal) + 1e-300, test.stands_for
    wanted = np.sqrt(np.concatenate([doubts.sum(axis=-1) * rivals, doubts.sum(axis=-2) * chosen], axis=-1))
    candidates = np.repeat(test.stands_for, doubts.shape[-2:])  # how many each entry stands for
    return np.asarray(wanted / (wanted @ candidates)[..., None] + _FLOOR / candidates.sum())


def catch_up_shares(shown: Floats, is_late: Bools, length: int) -> Floats:
    """[N] from how often each has been `shown`, for ballots of that `length`. All 1 if none is behind."""
    usual = np.median(shown) if len(shown) else 0
    behind = np.maximum(_CAUGHT_UP * usual - shown, 0) * is_late
    if not behind.any():
        return np.ones(len(shown))
    aimed = min(np.count_nonzero(behind) * min(_PER_NEWCOMER / length, 0.5), 1 - _FLOOR)
    return np.asarray(1 + aimed / (1 - aimed) * len(shown) * behind / behind.sum())
