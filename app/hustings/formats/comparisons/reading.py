"""Files of past comparisons and ratings."""

import math
import re
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import IO, Self

import numpy as np

from hustings.formats.comparisons import counting, layout, matrix, orders, pairs, people, warnings
from hustings.formats.comparisons.details import DetailColumns
from hustings.formats.comparisons.exported import ExportColumns
from hustings.formats.comparisons.sheet import BOTH_BAD, TIE, Games, Sheet
from hustings.formats.comparisons.unpacking import unpacked
from hustings.formats.lookalikes import lookalikes, unlikely_names
from hustings.formats.tables import Table, TableError, quote, read_table
from hustings.formats.tables.account import Account, first_row_of, offering_columns
from hustings.formats.tables.cells import quote_all
from hustings.formats.tables.column import Column, Names
from hustings.formats.tables.filters import ANSWER_FLAGS, Filters
from hustings.formats.tables.limits import CELLS, ROWS
from hustings.formats.tables.merged import filled_down, looks_merged, merged_doubt
from hustings.formats.tables.nested import with_fields
from hustings.formats.tables.roles import Roles
from hustings.schemas import limits
from hustings.schemas.common import normal_id
from hustings.schemas.files import FileReading
from hustings.schemas.imports import Columns
from hustings.stats.arrays import Bools, Ints
from hustings.stats.leaderboard.details import LEAN, SIDE, TAGS, Answers, Details
from hustings.stats.leaderboard.tally import ANONYMOUS, RECORD, ZERO, Records

_READERS: list[tuple[layout.Kind, Callable[[Sheet], Games]]] = [
    (layout.WINNERS, pairs.winners),
    (layout.ONE_HOT, pairs.one_hot),
    (layout.VERDICTS, pairs.verdicts),
    (layout.TALLIES, pairs.tallies),
    (layout.DIFFERENCES, pairs.differences),
    (layout.SCORES, pairs.scores),
    (layout.RATINGS, pairs.ratings),
    (layout.CHOICES, orders.choices),
    (layout.RANKS, orders.ranks),
    (layout.ORDERS, orders.orders),
    (layout.MATRIX, matrix.matrix),
]
_JOINT = layout.CHOICES, layout.RANKS, layout.ORDERS
"""A row is one person's answer about several candidates."""
_SIDED = layout.ONE_HOT, layout.VERDICTS, layout.DIFFERENCES, layout.SCORES
"""A row tells which candidate was shown first."""
MOST_GROUPS = 1_000


@dataclass(frozen=True)
class Destination:
    """What a study asks of a file that is to join its answers."""

    known: Container[str] | None = None
    """If given, any other candidate is a fault."""
    ids: Sequence[str] = ()
    """Its candidates, which the file's should not merely resemble."""
    scale: Sequence[str] = ()
    """The labels of its ratings."""
    most_rows: int = ROWS


@dataclass(frozen=True)
class Comparisons:
    """A file's answers. The records number candidates and annotators by their places in these lists."""

    candidates: list[str]
    texts: dict[str, str]
    annotators: list[str]
    records: Records
    both_bad: Bools
    """Which of the records' ties said that."""
    details: Details
    sided: bool
    """Whether `left` is the side that was shown first. Where only some are, the details say which."""
    automatic: bool
    """They are an automatic judge's, and name no annotators."""
    reading: FileReading
    origins: list[str]
    """In Hustings' own export, the ids of the ballots and the stamps of the imports."""
    groups: tuple[list[str], Ints] | None = None
    """The values of the column to split by, and each record's place among them."""

    @property
    def skipped(self) -> dict[str, int]:
        """How many rows were left out, by reason."""
        return {each.reason: each.count for each in self.reading.left_out}

    @property
    def answers(self) -> Answers:
        return Answers(self.records, self.details.having({SIDE: 1.0} if self.sided else {}))

    def each_by_another(self) -> Self:
        """With a person of its own for each answer that has none, where the user says that this is so."""
        records = self.records.copy()
        unnamed = records["annotator"] == ANONYMOUS
        records["annotator"][unnamed] = len(self.annotators) + np.arange(unnamed.sum())
        return replace(self, records=records)

    def split(self) -> Iterator[tuple[str, Self]]:
        assert self.groups
        names, group = self.groups
        for number in np.unique(group):
            yield names[number], self._only(group == number)

    def tagged(self, tag: str) -> Self:
        """Raises `TableError` if no answer has the tag."""
        if not (kept := self.details.tagged(normal_id(tag))).any():
            tags = sorted({each for own in self.details.label(TAGS).names for each in own.split("\n")})
            has = (
                f"The tags are {quote_all(tags, 10)}." if tags else "Name their column with `--tags COLUMN`."
            )
            raise TableError(f"No answer has the tag {quote(tag)}. {has}")
        return self._only(kept)

    def _only(self, kept: Bools) -> Self:
        records = self.records[kept]
        return replace(
            self,
            candidates=_renumber(records, self.candidates),
            records=records,
            both_bad=self.both_bad[kept],
            details=self.details.take(kept),
            groups=self.groups and (self.groups[0], self.groups[1][kept]),
        )


def read_comparisons(
    file: IO[bytes], named: Columns, study: Destination | None = None, split: str | None = None
) -> Comparisons:
    """Read a file in any known layout, or raise `TableError` with the row, column and value at fault."""
    table = read_table(file, lambda keys: layout.is_header(keys, named), named.sheet)
    mentioned, seeks_people = _mentioned(named, split), not (named.annotator or named.independent)
    table = with_fields(
        table, lambda keys: ".".join(keys) in mentioned or (seeks_people and people.may_name(keys))
    )
    with offering_columns(table):
        return interpret(filled_down(table, named.fill_down), named, study, split)


def _mentioned(named: Columns, split: str | None) -> set[str]:
    """Whatever in the options may be the name of a column."""
    given = [split, *(re.split("!?=|:", condition)[0] for condition in named.where)]
    for _, value in named:
        given += value if isinstance(value, list) else [value]
    return {each for each in given if isinstance(each, str)}


def interpret(
    table: Table, named: Columns, study: Destination | None = None, split: str | None = None
) -> Comparisons:
    roles = Roles(table.header, named.ignore)
    for role in ("count", "weight", *(() if named.independent else ["annotator"])):
        if name := getattr(named, role):  # before any of them is recognised as something else
            roles.take_named(name, role)
    found = _find_layout(table, roles, named)
    if named.coding and found.kind not in (layout.VERDICTS, layout.DIFFERENCES):
        raise TableError(f"A coding is for a column of verdicts, and this file holds {found.kind.name}.")
    found.places.update(counting.take_columns(roles, named, found.kind))
    found.places.update(layout.status_columns(roles, found.kind))
    annotators = people.possible_columns(roles, named, table.from_fields)
    exported = ExportColumns(roles, named.automatic)
    filters = Filters(roles, named.where, ANSWER_FLAGS)
    by = [roles.place_of(split, "split by")] if split else []
    about = (
        None if found.kind == layout.MATRIX else DetailColumns(table, roles, found, named, study is not None)
    )
    wanted = [*found.places.values(), *annotators.values(), filters.places, by, exported.places]
    places = sorted({place for some in wanted for place in some})
    most_rows = min(study.most_rows, CELLS // len(places)) if study else math.inf
    of_candidates = layout.of_candidates(found, named)
    # An import reads the details apart, since they then have a share of memory of their own.
    together = about.columns_with(places, of_candidates) if about and not study else None
    columns = (
        {at: together[at] for at in places} if together else table.columns(places, most_rows, of_candidates)
    )
    most = max(ROWS, len(next(iter(columns.values())).rows))
    columns = unpacked(columns, found, most)
    account = Account(table, roles, next(iter(columns.values())).rows)
    sheet = Sheet(found, columns, named, account, Names(study.known if study else None), most)

    exported.keep_one_kind(columns, account)
    filters.apply(columns, account, named.skip_blank)
    exported.refuse_several_judges(columns, account.keep, by)
    games = next(read for kind, read in _READERS if kind == found.kind)(sheet)
    pairs.check_scale(sheet, games, study.scale if study else ())
    if len(names := list(sheet.candidates.numbers)) > limits.CANDIDATES:
        raise TableError(f"The file names {len(names):,} candidates; the limit is {limits.CANDIDATES:,}.")
    texts = _texts(sheet, names, games)
    has_side = exported.sided(columns, account.keep) & (found.kind in _SIDED)
    if found.kind in _SIDED:
        account.warnings += warnings.one_sided(games.outcome[account.keep & has_side])
    if (lean := exported.lean(columns, account.keep)) is not None:
        games = replace(games, lean=lean[games.source])
    games, person = counting.repeat(sheet, games, found.kind in _JOINT, may_scale=study is None)
    ids, annotator = people.read_people(annotators, columns, account, named)
    details = about.read(account, study is not None, together) if about else Details(len(account.rows))
    details = details.take(games.source).having({} if games.lean is None else {LEAN: games.lean})
    has_side = has_side[games.source] & ("swapped" not in sheet)
    if not (sided := bool(has_side.all())) and has_side.any():
        details = details.having({SIDE: has_side.astype(float)})
    groups = _groups(columns[by[0]], games, account) if by else None
    if not ids:
        account.warnings += warnings.unheeded_counts(sheet, games)

    records = _records(games, annotator)
    candidates = _renumber(records, names)
    named_judges = len(ids)
    if person is not None:
        ids += people.name_the_unnamed(records, person, candidates, len(ids), account)
    if named.automatic:
        details, ids = people.as_one_judge(records, details, ids, named_judges, account), []
    elif named.independent:
        account.notes.append("As asked, every answer counts as from a different person.")
    account.warnings += warnings.lone_annotator(ids, len(records))
    account.warnings += lookalikes("ids", candidates, study.ids if study else ())
    account.warnings += unlikely_names(candidates) + warnings.unheeded(roles) + warnings.unheeded_words(sheet)
    reading = account.reading(found.kind.name)
    both_bad, origins = games.outcome == BOTH_BAD, exported.origins(columns)
    return Comparisons(
        candidates, texts, ids, records, both_bad, details, sided, named.automatic, reading, origins, groups
    )


def _find_layout(table: Table, roles: Roles, named: Columns) -> layout.Layout:
    if found := layout.find_layout(roles, named) or (not roles.taken and matrix.find_matrix(table, roles)):
        return found
    raise TableError(
        f"No layout is known for this file. {first_row_of(table)}. Name its columns, for example with"
        " `--left COLUMN`, `--right COLUMN` and `--winner COLUMN`; with `--winner COLUMN` and"
        " `--loser COLUMN`; or with `--candidate COLUMN` and `--rating COLUMN`. Other layouts take"
        " --left-score and --right-score, --left-wins and --right-wins, --order, --ranks,"
        " or --items and --best."  # the set-up page offers only the options in backticks
        + " If that row is an answer, put a row of names above it."
        * table.is_spreadsheet
    )


def _records(games: Games, annotator: Ints) -> Records:
    records = np.empty(len(games.source), RECORD)
    records["annotator"], records["left"], records["right"] = annotator[games.source], games.left, games.right
    records["choice"] = np.where(games.outcome == BOTH_BAD, TIE, games.outcome)
    records["value"] = np.nan if games.value is None else games.value
    return records


def _groups(column: Column, games: Games, account: Account) -> tuple[list[str], Ints]:
    names: dict[str, int] = {}
    group = column.ids(lambda text: names.setdefault(" ".join(text.split()), len(names)), account.keep)
    if len(names) > MOST_GROUPS:
        raise TableError(f"The column {quote(column.name)} has more than {MOST_GROUPS:,} values to split by.")
    account.roles.choosing[column.place] = "split"
    account.warnings += lookalikes("groups", names) + [merged_doubt(column)] * looks_merged(column)
    return list(names), group[games.source]


def _texts(sheet: Sheet, names: list[str], games: Games) -> dict[str, str]:
    """All Our Ideas gives each candidate's text beside its id."""
    texts, where = {}, sheet.keep
    for role, side in (("winner_text", games.left), ("loser_text", games.right)):
        if role in sheet:
            column = sheet[role]
            unfit = column.test(lambda cell: len(cell) > limits.TEXT_LENGTH or "\0" in cell)
            column.refuse(where & unfit, "is too long, or is not text")
            candidates, rows = np.unique(side[where], return_index=True)
            for candidate, code in zip(candidates, column.codes[where][rows], strict=True):
                texts[names[candidate]] = column.table.text(column.cells[code])
    return texts


def _renumber(records: Records, names: list[str]) -> list[str]:
    """Number the candidates that the records use in sorted order, whatever the order of the rows."""
    used = np.zeros(ZERO + 1, bool)
    used[records["left"]] = used[records["right"]] = True
    order = sorted(np.flatnonzero(used[:ZERO]).tolist(), key=names.__getitem__)
    number = np.full(ZERO + 1, ZERO, np.int32)
    number[order] = np.arange(len(order))
    records["left"], records["right"] = number[records["left"]], number[records["right"]]
    return [names[old] for old in order]
