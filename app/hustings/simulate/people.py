"""Who there is to ask: made-up camps, or a table of real people's utilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from hustings.formats.candidates import read_candidates
from hustings.formats.naming import naming
from hustings.formats.tables import Table, TableError, column_key, quote, read_table
from hustings.schemas import limits
from hustings.schemas.candidate import Candidate
from hustings.stats.arrays import Floats, Ints

Shape = Literal["consensus", "opposed", "camps"]

SHARES: dict[Shape, Sequence[float]] = {"consensus": [1], "opposed": [0.6, 0.4], "camps": [0.45, 0.33, 0.22]}
TYPES = 600
SCATTER = 0.4  # how far a type lies from the centre of its camp, which is a unit vector


@dataclass(frozen=True)
class People:
    """A finite population. Each simulated annotator is one of them, drawn evenly and with replacement."""

    types: Floats  # [T, d] a person scores a candidate by the product of their type with its vector
    camps: Ints  # [T]


@dataclass(frozen=True)
class UtilityTable:
    """People whose type is their score for each candidate."""

    candidates: Sequence[Candidate]
    people: People


def draw_people(shape: Shape, dimension: int, rng: np.random.Generator) -> People:
    """Unit types, scattered around the centre of each camp."""
    centres = unit(rng.standard_normal((len(SHARES[shape]), dimension)))
    if shape == "opposed":
        centres[1] = -centres[0]
    people = scatter(centres, SHARES[shape], SCATTER / np.sqrt(dimension), rng)
    return People(unit(people.types), people.camps)


def scatter(centres: Floats, shares: Sequence[float], deviation: float, rng: np.random.Generator) -> People:
    """Camps of these shares, each normal around its row of `centres`."""
    camps = np.repeat(np.arange(len(shares)), [round(share * TYPES) for share in shares])
    return People(rng.normal(centres[camps], deviation), camps)


def unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.linalg.norm(rows, axis=-1, keepdims=True))


def read_utilities(folder: Path) -> UtilityTable:
    """`items.csv` lists the candidates. `utilities.csv` has a column per id and a row per person."""
    with naming(items := folder / "items.csv"):
        if len(candidates := list(read_candidates(items))) < 2:
            raise TableError("The file needs two items or more.")
    ids = [candidate.id for candidate in candidates]
    with naming(path := folder / "utilities.csv"), path.open("rb") as file:
        table = read_table(file, is_header=lambda keys: column_key(ids[0]) in keys)
        places = [_column(table, name) for name in ids]
        rows = [[_utility(table, row, place, cells[place]) for place in places] for row, cells in table.rows]
        if not rows:
            raise TableError("The file has no rows under its header.")
    return UtilityTable(candidates, People(np.array(rows), np.zeros(len(rows), np.int64)))


def _column(table: Table, name: str) -> int:
    place = table.header.index(name) if table.header.count(name) == 1 else table.find(name)
    if place is None:
        raise TableError(f"There is no column for the item {quote(name)}.")
    return place


def _utility(table: Table, row: int, place: int, cell: str) -> float:
    try:
        if abs(utility := table.number(cell)) > limits.MAGNITUDE:
            raise ValueError(f"is beyond {limits.MAGNITUDE:g}")
    except ValueError as error:
        raise table.error(row, place, cell, error) from None
    return utility
