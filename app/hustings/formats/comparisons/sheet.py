"""What the readers of the layouts are given, and what they give back."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hustings.formats.comparisons.layout import Layout
from hustings.formats.tables.account import Account
from hustings.formats.tables.cells import TableError
from hustings.formats.tables.column import Column, Names
from hustings.schemas.imports import Columns
from hustings.stats.arrays import Bools, Floats

Whole = NDArray[np.signedinteger[Any]]
"""As narrow as they can be, since a file may have millions of rows."""

LEFT, RIGHT, TIE, BOTH_BAD = 1, -1, 0, 2


@dataclass(frozen=True)
class Sheet:
    """A file's columns by their roles, while it is being read."""

    layout: Layout
    columns: Mapping[int, Column]
    named: Columns
    account: Account
    candidates: Names
    most_answers: int

    def __contains__(self, role: str) -> bool:
        return role in self.layout.places

    def __getitem__(self, role: str) -> Column:
        return self.several(role)[0]

    def several(self, role: str) -> list[Column]:
        return [self.columns[place] for place in self.layout.places[role]]

    @property
    def keep(self) -> Bools:
        return self.account.keep

    def release(self, *roles: str) -> None:
        """These columns turn out not to be used."""
        for role in roles:
            for place in self.layout.places.pop(role, ()):
                del self.account.roles.taken[place]

    def blank(self, column: Column, rows: Bools, thing: str = "verdict") -> None:
        """These rows lack something. They are refused, unless the user has asked to leave such rows out."""
        if not self.named.skip_blank:
            cause = f"is no {thing}. To leave such rows out and count them, give `--skip-blank`"
            column.refuse(rows & self.keep, cause)
        self.account.leave_out(rows, f"no {thing}")

    def check_size(self, answers: float) -> None:
        if answers > self.most_answers:
            raise TableError(
                f"The file's rows stand for {answers:,.0f} comparisons; the limit is {self.most_answers:,}."
            )


@dataclass(frozen=True)
class Games:
    """Comparisons and ratings, each from the table's row at the place `source`. They are in its order."""

    source: Whole
    left: Whole
    right: Whole
    outcome: Whole
    value: Floats | None = None
    """A difference or a rating, or NaN."""
    times: Floats | None = None
    """How often it happened, where not once."""
    chance: Floats | None = None
    """That `left` wins, where this is given in place of the `outcome`; or NaN."""
    lean: Floats | None = None
    """Of a verdict that was given in both orders: see `stats.leaderboard.details.LEAN`."""

    @classmethod
    def of_rows(cls, left: Whole, right: Whole, outcome: Whole, **more: Floats | None) -> Self:
        return cls(np.arange(len(left), dtype=np.int32), left, right, outcome.astype(np.int8), **more)

    def take(self, which: Whole | Bools) -> Self:
        parts = {each.name: getattr(self, each.name) for each in fields(self)}
        return type(self)(**{name: part[which] for name, part in parts.items() if part is not None})
