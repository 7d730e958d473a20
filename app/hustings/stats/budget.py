"""Which sets of candidates may be chosen: those within a budget, in which no two exclude each other."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hustings.stats.arrays import Bools, Floats, Ints

ROUNDING = 1e-13
"""The part of a budget by which a sum of floats may pass it, so that 0.1 and 0.2 fit into 0.3."""
_LARGEST_VALUE = 1e6  # the solver stops within 1e-6 of the best sum, so values are scaled up to this


@dataclass(frozen=True)
class Constraint:
    """On sets of N candidates, which are named by their places."""

    costs: Floats  # [N] at least 0. Without a budget, any may be NaN for unknown.
    exclusive: Ints  # [N] those that share a label are never chosen together. -1 is no label.
    budget: float | None = None

    @classmethod
    def none(cls, candidates: int) -> Self:
        return cls(np.full(candidates, np.nan), np.full(candidates, -1))

    def among(self, places: Sequence[int] | Ints) -> Self:
        """The same for some of the candidates, which are then named by their places in `places`."""
        return replace(self, costs=self.costs[list(places)], exclusive=self.exclusive[list(places)])

    @property
    def charges(self) -> Floats:
        """[N] what each takes from `limit`, which is nothing without a budget."""
        return np.zeros(len(self.costs)) if self.budget is None else self.costs

    @property
    def limit(self) -> float:
        return math.inf if self.budget is None else self.budget * (1 + ROUNDING)

    @property
    def groups(self) -> Ints:
        """[N] the labels, with a negative one of its own for each candidate that has none."""
        return np.where(self.exclusive < 0, -1 - np.arange(len(self.exclusive)), self.exclusive)

    @property
    def seats(self) -> int:
        """The size of the largest allowed set. A candidate of unknown cost is in none under a budget."""
        order = np.argsort(self.charges)
        cheapest = order[np.sort(np.unique(self.groups[order], return_index=True)[1])]
        return int(np.count_nonzero(self.charges[cheapest].cumsum() <= self.limit))

    def total(self, members: Sequence[int]) -> float:
        """Their cost as it would be written, or NaN if one is unknown."""
        return float(f"{math.fsum(self.costs[list(members)]):.15g}")

    def left(self, members: Sequence[int]) -> float:
        """What remains to be spent. It is negative if they are over the budget."""
        return self.limit - math.fsum(self.charges[list(members)])

    def clash(self, members: Sequence[int]) -> tuple[int, int] | None:
        """Two members that exclude each other, if there are any."""
        first: dict[int, int] = {}
        for member, label in zip(members, self.exclusive[list(members)].tolist(), strict=True):
            if label >= 0 and first.setdefault(label, member) != member:
                return first[label], member
        return None

    def allows(self, members: Sequence[int]) -> bool:
        return self.left(members) >= 0 and self.clash(members) is None

    def can_join(self, members: Sequence[int]) -> Bools:
        """[N] the other candidates with which an allowed set would still be allowed."""
        taken = self.exclusive[list(members)]
        joins = (self.charges <= self.left(members)) & ~np.isin(self.exclusive, taken[taken >= 0])
        joins[list(members)] = False
        return np.asarray(joins)


def best_set(values: Floats, constraint: Constraint, most: int) -> list[int]:
    """The allowed set of at most `most` candidates with the highest sum of `values` [N], best first.

    It is exact. A candidate whose value is NaN or not above 0 adds nothing and is never chosen, so measure
    values from what choosing nothing is worth.
    """
    places = contenders(values, constraint, most)
    values, constraint = values[places], constraint.among(places)
    best_of_groups = np.sort(np.unique(constraint.groups, return_index=True)[1])[:most].tolist()
    chosen = best_of_groups if constraint.allows(best_of_groups) else _knapsack(values, constraint, most)
    return list(places[chosen].tolist())


def contenders(values: Floats, constraint: Constraint, most: int) -> Ints:
    """The candidates that `best_set` needs to consider, best first.

    One is not needed if `most` groups each have a better one that costs no more: whichever others are chosen
    with it, one of those could take its place.
    """
    order = np.argsort(-values, kind="stable")
    order = order[((values > 0) & constraint.can_join([]))[order]]
    kept, cheapest, ceiling = list[int](), dict[int, float](), math.inf if most else -math.inf
    columns = order.tolist(), constraint.charges[order].tolist(), constraint.groups[order].tolist()
    for place, cost, group in zip(*columns, strict=True):
        if cost < cheapest.get(group, ceiling):
            kept.append(place)
            cheapest[group] = cost
            if len(cheapest) > most:
                del cheapest[max(cheapest, key=cheapest.__getitem__)]
            if len(cheapest) == most:
                ceiling = max(cheapest.values())
    return np.array(kept, np.int64)


def _knapsack(values: Floats, constraint: Constraint, most: int) -> list[int]:
    """By integer programming, for positive values and a positive budget."""
    from scipy import optimize, sparse  # slow to load, and most results never come here

    count, costs = len(values), constraint.charges
    group = np.unique(constraint.groups, return_inverse=True)[1]
    rules = [
        optimize.LinearConstraint(np.array([costs / constraint.limit, np.ones(count)]), ub=[1, most]),
        optimize.LinearConstraint(sparse.csr_array((np.ones(count), (group, np.arange(count)))), ub=1),
    ]
    while True:
        solution = optimize.milp(
            -values * (_LARGEST_VALUE / values.max()),
            integrality=np.ones(count, int),
            bounds=optimize.Bounds(0.0, 1.0),
            constraints=rules,
            options={"mip_rel_gap": 0},
        )
        assert solution.x is not None  # choosing nothing is always allowed
        is_chosen = solution.x > 0.5
        if constraint.allows(chosen := np.flatnonzero(is_chosen).tolist()):
            return list(chosen)
        # The solver's tolerance let it overspend by a hair. So would as many of these or of dearer ones.
        too_dear = is_chosen | (costs >= costs[chosen].max())
        rules.append(optimize.LinearConstraint(too_dear.astype(float), ub=len(chosen) - 1))
