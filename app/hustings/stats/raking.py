"""Weighting a sample to a population's shares by raking (Deming and Stephan, 1940), and what that misses.

A person's weight is a product of one factor for each field. Whoever left a field out has no factor for it,
and so keeps their share of the sample. Which of its categories they belong to is unknown, so the bounds allow
for the worst.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.bounds import Intervals
from hustings.stats.disclosure import Cell, Group

Targets = Mapping[int, Mapping[str, float]]
"""By the place of a field in a `Cell`: each of its categories' share of the population, on any scale."""
Counts = Mapping[Cell, float]

_SWEEPS = 200
_CONVERGED = 1e-12  # the largest change in a logarithm of a factor
_LARGEST = 40.0  # logarithm of a weight. Only targets that contradict each other come near it.
_NEGLIGIBLE = 1e-9  # as a share of the population


@dataclass(frozen=True)
class Weights:
    """How much a person counts, by their categories."""

    logarithms: Mapping[tuple[int, str | None], float]  # of each factor, by place and category
    scale: float = 1

    def of(self, cells: Collection[Cell]) -> Floats:
        logs = np.array([sum(self.logarithms.get(each, 0) for each in enumerate(cell)) for cell in cells])
        return np.where(np.isinf(logs), 0, self.scale * np.exp(np.clip(logs, -_LARGEST, _LARGEST)))

    def within(self, group: Group, counts: Counts) -> Self:
        """For the members of the group, who have these `counts`: their mean weight is 1.

        A field that the group fixes has nothing left to balance, even if its category's share is 0.
        """
        fixed = dict(group)
        found = replace(
            self, logarithms={key: x for key, x in self.logarithms.items() if key[0] not in fixed}
        )
        people, weights = _people(counts), found.of(counts)
        total = float(people @ weights)
        return replace(found, scale=self.scale * people[weights > 0].sum() / total) if total else found

    def effective(self, counts: Counts) -> float:
        """Kish's number: how many people of equal weight would measure as well."""
        people, weights = _people(counts), self.of(counts)
        return float((people @ weights) ** 2 / (people @ weights**2)) if weights.any() else 0.0


FLAT = Weights({})


def members(counts: Counts, group: Group) -> Counts:
    """In a fixed order, so that equal counts give equal weights to the last bit."""
    cells = (cell for cell in counts if all(cell[place] == category for place, category in group))
    return {cell: counts[cell] for cell in sorted(cells, key=repr)}


def _people(counts: Counts) -> Floats:
    return np.fromiter(counts.values(), float, len(counts))


class _Field:
    """One field's K categories in a sample. Whoever left it out is counted under a last one."""

    def __init__(self, place: int, shares: Mapping[str, float], cells: Collection[Cell]) -> None:
        self.place, self.names = place, list(shares)
        numbers: dict[str | None, int] = {name: number for number, name in enumerate(shares)}
        self.category: Ints = np.array([numbers.get(cell[place], len(shares)) for cell in cells], np.int64)
        self.shares: Floats = np.array(list(shares.values()), float) / sum(shares.values())

    def totals(self, mass: Floats) -> Floats:
        """[K + 1] from each cell's weight."""
        return np.asarray(np.bincount(self.category, mass, len(self.names) + 1), float)

    def due(self, is_present: Bools) -> Floats:
        """[K] the shares among the categories that have someone."""
        shares = self.shares * is_present
        return shares / (shares.sum() or 1)

    def corrections(self, mass: Floats) -> Floats:
        """[K + 1] the factors that bring those who gave the field to their shares."""
        totals = self.totals(mass)[:-1]
        wanted = self.due(totals > 0) * totals.sum()
        return np.append(np.divide(wanted, totals, out=np.ones_like(totals), where=totals > 0), 1)


def rake(counts: Counts, targets: Targets) -> Weights:
    """Weights under which the counts have the targets' shares, as far as any can."""
    counts = members(counts, ())
    fields, mass = [_Field(place, shares, counts) for place, shares in targets.items()], _people(counts)
    logs = [np.where(np.append(field.shares, 1) > 0, 0.0, -np.inf) for field in fields]
    for field, own in zip(fields, logs, strict=True):
        mass = mass * np.exp(own)[field.category]
    for _ in range(_SWEEPS):
        change = 0.0
        for field, own in zip(fields, logs, strict=True):
            corrections = field.corrections(mass)
            mass = mass * corrections[field.category]
            own += np.log(corrections)
            change = max(change, np.abs(np.log(corrections)).max())
        if change < _CONVERGED:
            break
    return Weights(
        {
            (field.place, name): value
            for field, own in zip(fields, logs, strict=True)
            for name, value in zip(field.names, own[:-1].tolist(), strict=True)
        }
    )


def unrelated(targets: Targets) -> Weights:
    """Weights with no coincidences between their factors, which tell apart all that any weights could."""
    rng = np.random.default_rng(0)
    factors = ((place, name, share) for place, shares in targets.items() for name, share in shares.items())
    return Weights(
        {(place, name): rng.uniform(-1, 1) if share else -np.inf for place, name, share in factors}
    )


class Gap(NamedTuple):
    """A category with nobody in it, or with None, the people who left the field out."""

    place: int
    category: str | None
    share: float  # the most of the population that it can be, or that they can put in the wrong category


@dataclass(frozen=True)
class Shortfall:
    """How far a weighted sample may be from its population, beyond chance."""

    gaps: Sequence[Gap] = ()
    off_target: float = 0  # the share of the weight that is in the wrong category

    @property
    def unseen(self) -> float:
        """The share of the population that nobody stands for."""
        return min(sum(gap.share for gap in self.gaps if gap.category is not None), 1)

    @property
    def misplaced(self) -> float:
        """The share of the weight that may be on the wrong people: a total variation distance."""
        return min(self.off_target + sum(gap.share for gap in self.gaps if gap.category is None), 1)

    def __bool__(self) -> bool:
        return bool(self.gaps or self.off_target)

    def raised(self, upper: Floats, low: Floats | float, high: Floats | float) -> Floats:
        """From an upper bound on the weighted mean of values from low to high: one on the population's."""
        upper = np.clip(upper + self.misplaced * (high - low), low, high)
        return np.asarray(upper + self.unseen * (high - upper))

    def widen(self, found: Intervals, low: Floats | float, high: Floats | float) -> Intervals:
        lower, upper = -self.raised(-found.lower, -high, -low), self.raised(found.upper, low, high)
        return replace(found, lower=lower, upper=upper)


def shortfall(counts: Counts, weights: Weights, targets: Targets, group: Group = ()) -> Shortfall:
    """What weights miss in a result about the group. `counts` and `weights` are those of everyone."""
    counts = members(counts, ())
    weights = weights.within((), counts)
    mass = _people(counts) * weights.of(counts)
    inside = np.array([all(cell[place] == each for place, each in group) for cell in counts], bool)
    own = _people(counts) * inside * weights.within(group, {}).of(counts)
    if not own.any():
        return Shortfall()
    # The group's share of the population. All that is unknown may lie inside it.
    part = float(mass[inside].sum() / mass.sum()) if mass[inside].any() else _NEGLIGIBLE
    gaps, off_target = [], 0.0
    for place in sorted(targets.keys() - dict(group).keys()):
        field = _Field(place, targets[place], counts)
        totals, corrections = field.totals(mass), field.corrections(mass)
        corrected = own * corrections[field.category]
        off_target += np.maximum(own / own.sum() - corrected / (corrected.sum() or 1), 0).sum()

        empty = field.shares * (totals[:-1] == 0)
        empty /= empty.sum() + (1 - empty.sum()) * part
        gaps += [
            Gap(place, name, share) for name, share in zip(field.names, empty.tolist(), strict=True) if share
        ]
        if totals[-1]:
            others = Weights({key: x for key, x in weights.logarithms.items() if key[0] != place})
            plain = field.totals(_people(counts) * others.of(counts))
            misplaced = _most_misplaced(
                plain / plain.sum(), field.due(totals[:-1] > 0), totals[-1] / mass.sum()
            )
            gaps.append(Gap(place, None, min(misplaced / part, 1)))
    return Shortfall(gaps, float(off_target) if off_target > _NEGLIGIBLE else 0)


def _most_misplaced(sample: Floats, due: Floats, held: float) -> float:
    """The most weight that is on the wrong people, whichever categories those without one belong to.

    `sample` [K + 1] has the shares before this field is weighted, and they `held` that share afterwards. If
    a part x of them belongs to a category, its due is rightly shared with them. The losses of the categories
    add up, under the condition that the parts add up to 1, and Lagrange's dual bounds the largest sum.
    """
    part = np.append(0, np.geomspace(1e-4, 1, 200))
    joining = part * sample[-1]
    theirs = due[:, None] * joining / np.maximum(sample[:-1, None] + joining, np.finfo(float).tiny)
    loss = np.maximum(theirs - held * due[:, None], 0) + np.maximum(held * part - theirs, 0)
    prices = np.append(0, held * np.geomspace(0.01, 100, 40))
    return float(min(price + (loss - price * part).max(axis=1).sum() for price in prices))
