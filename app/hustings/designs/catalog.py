"""A study's candidates and contexts, by number. Their words stay in the database."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from hustings.schemas.common import normal_id
from hustings.schemas.problem import not_found
from hustings.stats.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Catalog:
    """Numbers count from 0 in the order of adding, and are never reused."""

    ids: Sequence[str]
    context: Ints  # the context that each candidate responds to, or -1
    joined: Ints  # 0 if it was there for the first ballot of its list or context, and else its turn from 1
    retired: Bools  # is on no new ballot and in no ranking
    context_ids: Sequence[str] = ()
    imported: Sequence[int] = ()  # candidates that only imports name: `retired`, but on leaderboards
    twins: dict[int, dict[int, int]] = field(default_factory=dict)
    """By context, or -1: the candidates that read like another there, each with the first that does."""
    costs: dict[int, float] = field(default_factory=dict)  # of the candidates that have one
    labels: dict[int, str] = field(default_factory=dict)  # their `exclusive` labels, likewise
    withdrawn: frozenset[int] = frozenset()  # `retired`, and off the open ballots too
    context_joined: Sequence[int] = ()
    """As `joined`, and in the same order of turns, for a list's contexts. Those added together share one."""
    tags: dict[str, list[int]] = field(default_factory=dict)  # the contexts that have each, by its normal id
    wanted: Bools | None = None  # by context: those that results are about, if not all

    def __len__(self) -> int:
        return len(self.ids)

    def size(self) -> int:
        """Roughly the bytes that it takes."""
        names = sum(150 + len(name) for name in (*self.ids, *self.context_ids))
        names += sum(150 + 40 * len(each) for each in self.tags.values())
        names += 100 * len(self.costs) + sum(150 + len(label) for label in self.labels.values())
        return names + sum(200 + 50 * len(each) for each in self.twins.values())

    @cached_property
    def active(self) -> Ints:
        return np.flatnonzero(~self.retired)

    @cached_property
    def late(self) -> Bools:
        return self.joined > 0

    @cached_property
    def is_reference(self) -> Bools:
        """Whether it is live and not late. A features study measures utility against those."""
        return ~self.retired & ~self.late

    @cached_property
    def cost(self) -> Floats:
        """By candidate, with NaN for none."""
        cost = np.full(len(self), np.nan)
        cost[list(self.costs)] = list(self.costs.values())
        return cost

    @cached_property
    def exclusive(self) -> Ints:
        """By candidate: a number that those with the same label share, or -1 for no label."""
        exclusive, numbers = np.full(len(self), -1), dict[str, int]()
        for candidate, label in sorted(self.labels.items()):
            exclusive[candidate] = numbers.setdefault(normal_id(label), len(numbers))
        return exclusive

    @cached_property
    def scored(self) -> frozenset[int]:
        """The candidates that leaderboards score."""
        return frozenset([*self.active.tolist(), *self.imported])

    @cached_property
    def numbers(self) -> dict[str, int]:
        return _numbers(self.ids)

    @cached_property
    def context_numbers(self) -> dict[str, int]:
        return _numbers(self.context_ids)

    def tagged(self, tag: str) -> Bools:
        """By context, whether it has the tag with that normal id."""
        return np.isin(np.arange(len(self.context_ids)), self.tags.get(tag, []))

    def find(self, name: str) -> int | None:
        """The number of the candidate with this id, however its accents and spaces are spelled."""
        return self.numbers.get(name, self.numbers.get(normal_id(name)))

    def number(self, name: str) -> int:
        if (number := self.find(name)) is None:
            raise not_found("candidate", name)
        return number

    def context_number(self, name: str) -> int:
        if (number := self.context_numbers.get(name, self.context_numbers.get(normal_id(name)))) is None:
            raise not_found("context", name)
        return number

    def twins_among(self, options: Sequence[int], context: int) -> tuple[int, ...]:
        """`Question.twins` for these options."""
        if not (firsts := self.twins.get(context)):
            return ()
        contents = [firsts.get(each, each) for each in options]
        return tuple(map(contents.index, contents)) if len(set(contents)) < len(contents) else ()


def _numbers(ids: Sequence[str]) -> dict[str, int]:
    """By each id as it was given, and by its normal form. An undone import leaves numbers without an id."""
    given = {name: number for number, name in enumerate(ids) if name}
    return {normal_id(name): number for name, number in given.items()} | given
