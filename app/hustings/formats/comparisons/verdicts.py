"""A column that says who won: by side, by id, or in a coding that the user states."""

import re
from typing import NamedTuple

import numpy as np

from hustings.formats.comparisons.sheet import BOTH_BAD, LEFT, RIGHT, TIE, Sheet
from hustings.formats.tables.cells import MISSING, TRUTH, TableError, column_key, quote, quote_all
from hustings.formats.tables.column import Column
from hustings.formats.tables.roles import words
from hustings.stats.arrays import Bools, Floats, Ints

SKIP, BLANK, UNKNOWN = 3, 4, 5
OUTCOMES = {"left": LEFT, "right": RIGHT, "tie": TIE, "both_bad": BOTH_BAD, "skip": SKIP}
USUAL = OUTCOMES | {"model_a": LEFT, "model_b": RIGHT, "draw": TIE, "tie_(bothbad)": BOTH_BAD}
"""These are outcomes even where a candidate has the same name, as long as the column holds nothing else."""
RARER = {
    **dict.fromkeys(["first", "a>b", "a>>b", "1_0"], LEFT),
    **dict.fromkeys(["second", "b>a", "b>>a", "a<b", "0_1"], RIGHT),
    **dict.fromkeys(["tied", "equal", "same", "both", "both_good", "no_preference", "a=b"], TIE),
    **dict.fromkeys(["tie_(inconsistent)", "1/2_1/2", "1\u20442_1\u20442"], TIE),
    **dict.fromkeys(["bothbad", "neither", "tie_(both_bad)"], BOTH_BAD),
    "skipped": SKIP,
    **dict.fromkeys([*MISSING, "error", "*"], BLANK),
}
TIE_WORDS = frozenset(word for word, outcome in (USUAL | RARER).items() if outcome == TIE)
_NUMBER = re.compile(r"[+-]?\d*[.,]?\d+(e[+-]?\d+)?%?")
_EXAMPLES = (
    "such as `--coding left=1,right=2,tie=0` or `--coding left=1,right=0`, or for the chance that left wins"
    " `--coding probability`"
)


class Verdicts(NamedTuple):
    outcome: Ints
    chance: Floats | None
    by_side: Bools
    """Where a side was named, and not a candidate."""
    lean: Floats | None = None
    """See `Games`."""


class Coding:
    """Such as `left=1,right=2,tie=0`. With `probability`, numbers between those of the sides are chances."""

    def __init__(self, text: str, column: Column) -> None:
        self._table, self._outcomes = column.table, dict[str | float, int]()
        parts = re.split(
            rf"\s*[,;]\s*(?=(?:{'|'.join(OUTCOMES)})\s*=|probability\s*(?:[,;]|$))", text.strip()
        )
        has_chances = "probability" in parts
        for part in ["left=1", "right=0"] if parts == ["probability"] else parts:
            name, equals, cell = part.partition("=")
            if part != "probability":
                outcome = OUTCOMES.get(name.strip()) if equals else None
                if outcome is None or self._outcomes.setdefault(self._key(cell), outcome) != outcome:
                    raise TableError(f"{quote(text)} is no coding. Give each value one meaning, {_EXAMPLES}.")
        ends = {outcome: key for key, outcome in self._outcomes.items() if isinstance(key, float)}
        if has_chances and not {LEFT, RIGHT} <= ends.keys():
            raise TableError(
                "Probabilities need a number for each side, as in `--coding left=1,right=2,probability`."
            )
        self.ends = (ends[RIGHT], ends[LEFT]) if has_chances else None

    def _key(self, cell: str) -> str | float:
        try:
            return self._table.number(cell)
        except ValueError:
            word = column_key(self._table.text(cell))
            return float(TRUTH[word]) if len(word) > 1 and word in TRUTH else word

    def outcome(self, cell: str) -> int | None:
        return self._outcomes.get(self._key(cell), None if np.isnan(self.chance(cell)) else TIE)

    def chance(self, cell: str) -> float:
        if self.ends and isinstance(key := self._key(cell), float) and key not in self._outcomes:
            chance = (key - self.ends[0]) / (self.ends[1] - self.ends[0])
            return chance if 0 <= chance <= 1 else np.nan
        return np.nan


def read_verdicts(sheet: Sheet, column: Column, left: Ints, right: Ints, where: Bools) -> Verdicts:
    """Outcomes, `SKIP` or `BLANK`; and a tie outside `where`. That of a chance is the likelier side.

    Candidates may be called `left` or `tie`. So the column names sides if it holds nothing else, unless it is
    Crowd-Kit's `label`. Otherwise a word means a candidate whenever there is one of that name.
    """
    usual, known = _vocabulary(sheet)
    stated, heading = sheet.named.coding, words(column.name)

    def word(cell: str) -> int:
        key = column_key(column.table.text(cell))
        return known.get(
            key,
            known.get(re.sub(r"^\[\[|\]\]$|_(is_better|wins|won)$|_(?=[<=>])|(?<=[<=>])_", "", key), UNKNOWN),
        )

    if stated not in (None, "id", "difference"):
        coding = Coding(str(stated), column)
        outcome = column.read(
            lambda cell: word(cell) if (own := coding.outcome(cell)) is None else own, where, TIE
        )
        column.refuse(outcome == UNKNOWN, f"is not in the coding {quote(str(stated))}. Add it to `--coding`")
        if not coding.ends:
            return Verdicts(outcome, None, where)
        chance = column.read(coding.chance, where, np.nan)
        likelier = np.select([chance > 0.5, chance < 0.5], [LEFT, RIGHT], outcome)
        return Verdicts(likelier, chance, where)
    values, has_ids = column.values(where), stated == "id" or heading == "label" or heading.endswith("id")
    if not has_ids and all(column_key(each) in usual for each in values if each):
        return Verdicts(column.read(word, where, TIE), None, where)
    named = column.ids(sheet.candidates.find, where)
    outcome = column.read(word, where & (named < 0), UNKNOWN)
    outcome = np.select([~where, named == left, named == right], [TIE, LEFT, RIGHT], outcome)
    numbers = {each.removesuffix(".0") for each in values if _NUMBER.fullmatch(each)}
    if (wrong := outcome == UNKNOWN).any():
        column.refuse(
            wrong,
            "is not an outcome: left, right, tie, both_bad, skip or one of the row's two candidates. "
            + (
                f"Say what the numbers mean, {_EXAMPLES}"
                if _NUMBER.fullmatch(column.cells[column.codes[wrong.argmax()]].strip())
                else "Say what other words mean like this: `--coding left=WORD,right=WORD,tie=WORD,skip=WORD`"
            ),
        )
    if not has_ids and numbers and numbers <= {"0", "1", "2"} and _changes_sides(named, outcome):
        raise TableError(
            f"The column {quote(column.name)} holds {quote_all(sorted(numbers))}, which may be candidates or"
            f" sides. Give `--coding id`, or say what the numbers mean, {_EXAMPLES}."
        )
    return Verdicts(outcome, None, where & (named < 0))


def _changes_sides(named: Ints, outcome: Ints) -> bool:
    return bool(np.intersect1d(named[outcome == LEFT], named[outcome == RIGHT]).size)


def _vocabulary(sheet: Sheet) -> tuple[dict[str, int], dict[str, int]]:
    """The usual words, with the names of the two columns; and all that are known."""
    sides = {LEFT: sheet["left"].name, RIGHT: sheet["right"].name}
    own = {form(name): side for side, name in sides.items() for form in (column_key, words)}
    usual = USUAL | {name: side for name, side in own.items() if len(name) > 1 and not name.isdigit()}
    known = RARER | {
        re.sub("_(team|name|id)$", "", name): side for name, side in own.items() if len(name) > 3
    }
    # Letters name a side only in a file where no candidate is called so. In sport, A is for away.
    if away := [side for side, name in sides.items() if words(name).startswith("away")]:
        known |= {"a": away[0], "h": -away[0], "d": TIE}
    elif not sheet.candidates.numbers.keys() & set("abAB"):
        for start in "", "response_", "option_", "image_", "assistant_":
            known |= {f"{start}a": LEFT, f"{start}b": RIGHT}
    return usual, known | usual
