"""Ways to search for the committee with the highest top-choice welfare, under a constraint."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hustings.stats.arrays import Floats, Ints
from hustings.stats.budget import Constraint
from hustings.stats.population.likelihood import Singles

EXHAUSTIVE = 20
"""Among this many candidates every set is tried, which takes about a tenth of a second."""
EXACT_EFFORT = 400_000_000
"""How many utilities branch and bound may read before it gives up: about a fifth of a second."""
HOPELESS = 10**10  # committees; it does not start on more
NODE_EFFORT = 60_000
TRADED = 7  # how many members may leave in one trade, and twice as many may be considered in their place
TOLERANCE = 1e-6


@dataclass(frozen=True)
class Seats:
    """Up to `size` seats to fill. Every committee includes `keep`, which the constraint allows."""

    table: Singles  # [C, T] utilities from 0 to 1, so that a further member never lowers welfare
    constraint: Constraint
    size: int
    keep: list[int]

    @cached_property
    def open_to(self) -> Ints:
        return np.flatnonzero(self.constraint.can_join(self.keep))

    def served(self, members: list[int]) -> Singles:
        """[T] each type's utility for its best member."""
        return np.asarray(self.table[members].max(axis=0, initial=0))

    def welfare(self, members: list[int]) -> float:
        return float(self.served(members).mean())

    def gains(self, members: list[int], others: Ints) -> Singles:
        """What each of the `others` would add."""
        served, rows = self.served(members), self.table[others]
        return np.asarray(np.maximum(rows, served, out=rows).mean(axis=1) - served.mean())

    def per_cost(self, gains: Singles, places: Ints) -> Floats:
        costs = self.constraint.charges[places]
        return np.asarray(np.divide(gains, costs, out=np.full(len(gains), np.inf), where=costs > 0))

    def filled(self, members: list[int], thrifty: bool = False) -> list[int]:
        """While any can join, add the one that gains most, or if `thrifty` most for its cost."""
        while len(members) < self.size and len(others := np.flatnonzero(self.constraint.can_join(members))):
            gains = self.gains(members, others)
            members = [*members, int(others[(self.per_cost(gains, others) if thrifty else gains).argmax()])]
        return members

    def best_filled(self, members: list[int]) -> list[int]:
        ways = [False] if self.constraint.budget is None else [False, True]
        return max((self.filled(members, thrifty) for thrifty in ways), key=self.welfare)


def exhaustive(seats: Seats, among: Ints) -> list[int]:
    """The best of all ways to add some of a few candidates to those kept. A set is a number, with a bit each.

    A type misses the step from its k-th best candidate down to the next if none of its best k is a member.
    So a set misses the steps of all subsets of its complement, and one pass for each bit adds those up.
    """
    served, constraint = seats.served(seats.keep), seats.constraint.among(among)
    gains = np.maximum(seats.table[among] - served, 0)
    order = np.argsort(-gains, axis=0)
    steps = -np.diff(np.take_along_axis(gains, order, axis=0), axis=0, append=0)
    missed = np.bincount(np.cumsum(1 << order, axis=0).ravel(), steps.ravel(), 1 << len(among))
    costs, groups = np.zeros(1), constraint.groups
    for bit, cost in enumerate(constraint.charges):
        halves = missed.reshape(-1, 2, 1 << bit)
        halves[:, 1] += halves[:, 0]
        rivals = int((1 << np.flatnonzero(groups == groups[bit])).sum())
        costs = np.append(costs, np.where(np.arange(len(costs)) & rivals, np.nan, costs + cost))
    allowed = np.flatnonzero(costs <= seats.constraint.left(seats.keep))
    allowed = allowed[np.bitwise_count(allowed) <= seats.size - len(seats.keep)]
    best = allowed[missed[::-1][allowed].argmin()]
    return [*seats.keep, *among[best >> np.arange(len(among)) & 1 == 1].tolist()]


def improved(seats: Seats, members: list[int]) -> list[int]:
    """Try to replace each free member in turn, until a whole round changes nothing."""
    kept, unchanged = len(seats.keep), 0
    while unchanged < len(members) - kept:
        others = members[:kept] + members[kept + 1 :]
        trials = [seats.best_filled(others)]
        if seats.constraint.budget is not None or seats.constraint.exclusive.max() >= 0:
            trials.append(_traded(seats, members, 2 + unchanged % (TRADED - 1)))
        best = max(trials, key=seats.welfare)
        if seats.welfare(best) > seats.welfare(members) + TOLERANCE:
            members, unchanged = best, 0
        else:
            members, unchanged = [*others, members[kept]], unchanged + 1
    return members


def _traded(seats: Seats, members: list[int], leaving: int) -> list[int]:
    """The best use of the seats and money of the first few free members, among the most promising candidates.

    Swaps alone never give up two cheap members for a dear one, or a member for its rival's sake.
    """
    kept = len(seats.keep)
    seats = replace(seats, keep=members[:kept] + members[kept + leaving :])
    gains = seats.gains(seats.keep, others := seats.open_to)
    rankings = [others[np.argsort(-each, kind="stable")] for each in (gains, seats.per_cost(gains, others))]
    promising = dict.fromkeys([*members[kept : kept + leaving], *np.ravel(rankings, "F").tolist()])
    return seats.filled(exhaustive(seats, np.array(list(promising)[: 2 * TRADED])))


class BranchAndBound:
    """No set of candidates adds more than the sum of what each would add alone."""

    def __init__(self, seats: Seats, members: list[int]) -> None:
        self.seats, self.best, self.record, self.effort = seats, members, seats.welfare(members), EXACT_EFFORT

    def run(self) -> bool:
        """Improve `best`. True if no committee is better, and false if it gave up."""
        seats, others = self.seats, self.seats.open_to
        free = min(seats.size, seats.constraint.seats) - len(seats.keep)
        return math.comb(len(others), free) <= HOPELESS and self._explore(seats.keep, others)

    def _explore(self, members: list[int], others: Ints) -> bool:
        """Try every way to add some of the `others` to `members`."""
        welfare, free = self.seats.welfare(members), self.seats.size - len(members)
        if welfare > self.record:
            self.best, self.record = members, welfare
        others = others[self.seats.constraint.can_join(members)[others]]
        if not free or not len(others):
            return True
        self.effort -= NODE_EFFORT + len(others) * self.seats.table.shape[1]
        if self.effort < 0:
            return False
        gains = self.seats.gains(members, others)
        if welfare + self._most_affordable(members, others, gains) <= self.record + TOLERANCE:
            return True
        order = np.argsort(-gains, kind="stable")
        others, gains = others[order], gains[order]
        for place in range(len(others)):
            leading = gains[place : place + free]
            if (spare := welfare + leading.sum() - self.record - TOLERANCE) <= 0:
                break
            # A later candidate is of use only if it can take the last of those seats and still make it.
            useful = gains[place + 1 :] > leading[-1] - spare
            if not self._explore([*members, int(others[place])], others[place + 1 :][useful]):
                return False
        return True

    def _most_affordable(self, members: list[int], others: Ints, gains: Singles) -> float:
        """The most gain that the money left could buy, if parts of candidates were for sale."""
        if self.seats.constraint.budget is None:
            return math.inf
        order = np.argsort(-self.seats.per_cost(gains, others))
        spent, gained = (
            np.r_[0, each[order].cumsum()] for each in (self.seats.constraint.costs[others], gains)
        )
        return float(np.interp(self.seats.constraint.left(members), spent, gained))
