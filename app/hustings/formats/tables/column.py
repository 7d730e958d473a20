"""A column as codes into its distinct cells, so that each is interpreted once."""

import re
from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter, ValidationError

from hustings.formats.tables.amounts import amount_reader
from hustings.formats.tables.cells import MISSING, TRUTH, column_key
from hustings.schemas import limits
from hustings.schemas.common import Id, explain, normal_id
from hustings.stats.arrays import Bools, Floats, Ints

if TYPE_CHECKING:
    from hustings.formats.tables.table import Table

PLAIN_ID = rf"[0-9A-Za-z][!-&(-~]{{0,{limits.ID_LENGTH - 1}}}"
"""A cell that is an id as it stands, and needs no tidying: ASCII, with neither spaces nor apostrophes."""
_check_id = TypeAdapter[str](Id).validator.validate_python
_THOUSANDS_POINT = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")


@dataclass(frozen=True)
class Column:
    """Row `rows[i]` of the table's column `place` holds `cells[codes[i]]`.

    Its readers take a mask of the rows that matter, and raise `TableError` for the first that is wrong.
    """

    table: "Table"
    place: int
    rows: Ints
    cells: list[str]
    codes: NDArray[np.int32]

    @property
    def name(self) -> str:
        return self.table.name(self.place)

    def in_use(self, where: Bools) -> list[int]:
        """The codes that these rows hold."""
        if where.all():
            return list(range(len(self.cells)))
        used = np.zeros(len(self.cells), bool)
        used[self.codes[where]] = True
        return list(np.flatnonzero(used).tolist())

    def values(self, where: Bools) -> list[str]:
        """The different texts in these rows."""
        return list(dict.fromkeys(self.table.text(self.cells[code]) for code in self.in_use(where)))

    def read(self, interpret: Callable[[str], Any], where: Bools, otherwise: Any) -> NDArray[Any]:
        """`interpret` each cell that is in use. It raises ValueError with the cause."""
        values = [otherwise] * len(self.cells)
        for code in self.in_use(where):
            try:
                values[code] = interpret(self.cells[code])
            except ValueError as cause:
                self.refuse(where & (self.codes == code), cause)
        by_row = np.array(values, np.int32 if type(otherwise) is int else type(otherwise))[self.codes]
        return by_row if where.all() else np.where(where, by_row, otherwise)

    def refuse(self, wrong: Bools, cause: object) -> None:
        if wrong.any():
            first = wrong.argmax()
            raise self.table.error(int(self.rows[first]), self.place, self.cells[self.codes[first]], cause)

    def test(self, passes: Callable[[str], object]) -> Bools:
        passed = np.array([bool(passes(cell)) for cell in self.cells], bool)
        is_mixed = passed.any() and not passed.all()
        return passed[self.codes] if is_mixed else np.full(len(self.codes), passed.any())

    def filled(self) -> Bools:
        return self.test(str.strip)

    def among(self, words: Container[str]) -> Bools:
        return self.test(lambda cell: column_key(cell) in words)

    def ids(self, number: Callable[[str], int], where: Bools) -> Ints:
        """Each row's id as its `number`; -1 outside `where`."""
        return self.read(lambda cell: number(self.table.text(cell)), where, -1)

    def truths(self, where: Bools, blank: bool | None = None, advice: str = "") -> Bools:
        """`blank` is what a missing value says, if it says anything."""
        words = TRUTH if blank is None else TRUTH | dict.fromkeys(MISSING, blank)

        def truth(cell: str) -> bool:
            if (word := column_key(cell)) not in words:
                raise ValueError(f"is neither true nor false{advice}")
            return words[word]

        return self.read(truth, where, False)

    def numbers(self, where: Bools) -> Floats:
        commas = any("," in cell for cell in self.cells)

        def number(cell: str) -> float:
            if commas and _THOUSANDS_POINT.fullmatch(cell.strip()):
                raise ValueError("may have a thousands point, since other rows have a decimal comma")
            if abs(value := self.table.number(cell)) > limits.MAGNITUDE:
                raise ValueError(f"is further than {limits.MAGNITUDE:g} from zero")
            return value

        return self.read(number, where, np.nan)

    def amounts(self, where: Bools) -> Floats:
        """Counts or sums of money, whose digits may be grouped. 0 outside `where`."""
        amount = amount_reader(self.values(where), self.table.delimiter)
        return self.read(lambda cell: amount(self.table.text(cell)), where, 0.0)


class Names:
    """Numbers ids in the order in which they first appear. If some are `known`, any other is a fault."""

    def __init__(self, known: Container[str] | None = None) -> None:
        self.numbers: dict[str, int] = {}
        self._known = known

    def number(self, text: str) -> int:
        """Raises ValueError with the cause."""
        if (name := normal_id(text)) not in self.numbers:
            if not name:
                raise ValueError("has an empty name")
            if self._known is not None and name not in self._known:
                raise ValueError("is not one of the study's candidates. Add it to the study first")
            try:
                self.numbers[_check_id(name)] = len(self.numbers)
            except ValidationError as error:
                raise ValueError(f"cannot be an id. {explain(error.errors())}") from None
        return self.numbers[name]

    def find(self, text: str) -> int:
        """-1 for one that has not appeared. Data frames write the id 7 as 7.0 once its column has a gap."""
        name = normal_id(text)
        return self.numbers.get(name, self.numbers.get(name.removesuffix(".0"), -1))
