"""Which candidates a ranking's `top` takes: going down the order, each one that may still be chosen.

Under a budget this is the usual rule of participatory budgeting.
"""

from dataclasses import dataclass

import numpy as np

from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.budget import Constraint


@dataclass(frozen=True)
class TopRule:
    size: int = 1  # under a budget, the most
    constraint: Constraint | None = None

    @property
    def has_budget(self) -> bool:
        return self.constraint is not None and self.constraint.budget is not None

    @property
    def is_plain(self) -> bool:
        """Whether it simply takes the first `size`."""
        if self.constraint is None:
            return True
        return not self.has_budget and (self.size == 1 or self.constraint.exclusive.max(initial=-1) < 0)

    def taken(self, values: Floats) -> Bools:
        """[rankings, N] the chosen, for each row of values. One that is NaN is never chosen."""
        assert self.constraint
        charges, groups = self.constraint.charges, self.constraint.groups
        rows, left = np.arange(len(values)), np.full(len(values), self.constraint.limit)
        taken, is_open = np.zeros(values.shape, bool), ~np.isnan(values)
        for _ in range(self.size):
            is_open &= charges <= left[:, None]
            if not (goes_on := is_open.any(axis=1)).any():
                break
            best = np.where(is_open, values, -np.inf).argmax(axis=1)
            taken[rows, best] |= goes_on
            left -= charges[best]
            is_open &= groups != groups[best, None]
        return taken

    def choose(self, estimates: Floats, order: Ints) -> Ints:
        """Best first, or none while too few have an estimate. `order` is by falling estimates."""
        if self.is_plain:
            chosen = order[: self.size]
        else:
            known = estimates if self.has_budget else np.nan_to_num(estimates, nan=-np.finfo(float).max)
            chosen = order[self.taken(known[None])[0, order]]
        return order[:0] if np.isnan(estimates[chosen]).any() else chosen

    def could_replace(self, chosen: Ints, others: Ints) -> Bools:
        """[chosen, others] whether the other would have been taken instead, had it been ranked just above."""
        if self.constraint is None or self.is_plain:
            return np.ones((len(chosen), len(others)), bool)
        return np.array(
            [self.constraint.can_join(chosen[:turn].tolist())[others] for turn in range(len(chosen))]
        )
