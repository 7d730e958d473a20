"""Finding the table in a grid of cells, as CSV and workbooks hold it: under titles, among blank rows."""

from collections.abc import Callable, Iterator, Sequence

import polars as pl

from hustings.formats.tables import limits
from hustings.formats.tables.cells import TableError, column_key, unguard_cell
from hustings.formats.tables.nested import fields_in
from hustings.formats.tables.opening import HeaderTest
from hustings.formats.tables.table import Batch, Row, Table
from hustings.presentation.words import counted
from hustings.schemas.files import FileFormat
from hustings.stats.arrays import Bools

TITLE_ROWS = 8
_QUALTRICS_HEADINGS = {
    ("StartDate", "Start Date"),
    ("RecordedDate", "Recorded Date"),
    ("ResponseId", "Response ID"),
    ("V1", "ResponseID"),
}


def reach(cells: Sequence[str]) -> int:
    """How many cells there are up to the last that holds something."""
    return max((place for place, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def known_header(sample: list[Row], is_header: HeaderTest | None) -> Row | None:
    """The row that looks most like the header, of the first that does at all and those just after it."""
    is_wide = 2 * sum(_filled(cells) > 1 for _, cells in sample) > len(sample)
    best, best_score = None, 0
    for place, (row, cells) in enumerate(sample):
        if best and row > best[0] + TITLE_ROWS:
            break
        score = is_header([column_key(cell[:200]) for cell in cells[: limits.COLUMNS]]) if is_header else 0
        if _filled(cells) == 1:
            # One word above wider rows is a title, and one in the midst of a list is an entry.
            opens = place == 0 or sample[place - 1][0] < row - 1
            score *= not is_wide and place < TITLE_ROWS and (opens or score > 1)
        if score > best_score:
            best, best_score = (row, cells), score
    return best


def likely_header(sample: list[Row]) -> Row:
    """The first row as wide as most."""
    usual = sorted(reach(cells) for _, cells in sample)[len(sample) // 2]
    return next(row for row in sample if reach(row[1]) >= usual)


def _end_of_header(sample: list[Row], header: Row) -> int:
    """Under its names, Qualtrics puts a row with the questions' wording, and in CSV a row of its own ids."""
    last_row, names = header
    for row, cells in [each for each in sample if each[0] > last_row][:2]:
        has_ids = any(cell.startswith('{"ImportId":') for cell in cells)
        if has_ids or not _QUALTRICS_HEADINGS.isdisjoint(zip(names, cells, strict=False)):
            last_row = row
    return last_row


def table_in(form: FileFormat, sample: list[Row], header: Row, grid: Callable[[], Iterator[Batch]]) -> Table:
    """`grid` reads every row, as wide as the `header`. The `sample` is its first rows that are not blank."""
    first_row, cells = header
    if len(cells) > limits.COLUMNS:
        raise TableError(f"The file has more than {limits.COLUMNS:,} columns.")
    above = sum(row < first_row for row, _ in sample)
    notes = [f"Passed over {counted(above, 'row')} above the header, which is row {first_row}."] * (above > 0)
    if (last_row := _end_of_header(sample, header)) > first_row:
        notes.append(f"Passed over Qualtrics' further headings, down to row {last_row}.")
    # Files that were joined end to end repeat their header. One of numbers alone may as well be a row.
    repeatable = any(map(str.isalpha, "".join(cells)))

    def batches(places: Sequence[int]) -> Iterator[Batch]:
        for numbers, frame in grid():
            first_cells = frame.to_series().str.strip_chars()
            keep = (numbers > last_row) & ~_rows_like([""] * len(cells), frame, first_cells)
            if repeatable and (again := keep & _rows_like(cells, frame, first_cells)).any():
                keep &= ~again
                if (note := "Passed over the rows that repeat the header.") not in notes:
                    notes.append(note)
            frame = frame[:, list(places)]
            yield (numbers, frame) if keep.all() else (numbers[keep], frame.filter(keep))

    used = {
        place for row, own in sample if row >= first_row for place, cell in enumerate(own) if cell.strip()
    }
    names = tuple(unguard_cell(name.strip()) for name in cells)
    spare = frozenset(range(len(cells))) - used
    first = [own for row, own in sample if row > last_row]
    return Table(
        form,
        names,
        batches,
        first_row=first_row,
        spare=spare,
        notes=notes,
        sample=first,
        fields=fields_in(own[: len(cells)] for own in first),
    )


def _rows_like(wanted: Sequence[str], frame: pl.DataFrame, first_cells: pl.Series) -> Bools:
    """Which rows hold these cells, spaces aside. Its `first_cells`, stripped, mostly show that none does."""
    same = first_cells == wanted[0].strip()
    for place in range(1, len(wanted)):
        if not same.any():
            break
        same &= frame.to_series(place).str.strip_chars() == wanted[place].strip()
    return same.to_numpy()
