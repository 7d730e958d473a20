"""The columns of Hustings' own CSV export that say where a row came from, and whose it is."""

from collections.abc import Mapping

import numpy as np

from hustings.formats.tables.account import Account
from hustings.formats.tables.cells import MISSING, TableError, quote_all
from hustings.formats.tables.column import Column
from hustings.formats.tables.roles import Roles
from hustings.stats.arrays import Bools, Floats


class ExportColumns:
    """Found in the header, before any `Filters`. Only a file with an `import_stamp` is taken for an export.

    An export holds people's answers and judges' votes, and a reading takes one kind or the other.
    """

    def __init__(self, roles: Roles, automatic: bool) -> None:
        def take(role: str, *names: str) -> dict[str, int]:
            return {name: roles.take(place, role) for name in names for place in roles.matches(name)}

        self._automatic, self._origins = automatic, take("origin", "ballot", "import_stamp")
        self._others: dict[str, int] = {}
        if "import_stamp" in self._origins:
            self._others = take("side", "sided", "lean") | take("status", "automatic")
        if automatic and "automatic" in self._others:
            # No judge's row is `valid`, so that other tools leave it out. Here that must not void it.
            self._others |= take("status", "valid", "retired") | take("origin", "source")
        self.places = [*self._origins.values(), *self._others.values()]

    def _find(self, name: str, columns: Mapping[int, Column]) -> Column | None:
        return columns[self._others[name]] if name in self._others else None

    def keep_one_kind(self, columns: Mapping[int, Column], account: Account) -> None:
        if automatic := self._find("automatic", columns):
            reason = "a person's answer" if self._automatic else "an automatic judge's vote"
            account.leave_out(automatic.truths(account.keep, blank=False) != self._automatic, reason)
        if retired := self._find("retired", columns):
            account.leave_out(retired.truths(account.keep, blank=False), "about a retired candidate")

    def refuse_several_judges(self, columns: Mapping[int, Column], where: Bools, split: list[int]) -> None:
        """Unless their column is the one to `split` by."""
        source = self._find("source", columns)
        if source and source.place not in split and len(judges := source.values(where)) > 1:
            raise TableError(
                f"The file holds the votes of several judges: {quote_all(judges)}. Choose one with"
                " `--where source=NAME`."
            )

    def sided(self, columns: Mapping[int, Column], where: Bools) -> Bools:
        """Whether `left` was shown first, as it is taken to be in any other file of verdicts."""
        column = self._find("sided", columns)
        return column.truths(where, blank=False) if column else np.ones(len(where), bool)

    def lean(self, columns: Mapping[int, Column], where: Bools) -> Floats | None:
        """See `stats.leaderboard.details.LEAN`."""
        column = self._find("lean", columns)
        if column is None or not (given := where & ~column.among(MISSING)).any():
            return None
        values = column.numbers(given)
        column.refuse(np.abs(values) > 1, "is not from -1 to 1")
        return values

    def origins(self, columns: Mapping[int, Column]) -> list[str]:
        """The ids of the ballots and the stamps of the imports."""
        found = (columns[place] for place in self._origins.values())
        return [each.table.text(cell) for each in found for cell in each.cells if "\0" not in cell]
