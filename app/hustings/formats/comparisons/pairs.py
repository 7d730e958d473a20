"""The layouts with one pair to a row, and ratings."""

from collections.abc import Sequence
from typing import get_args

import numpy as np

from hustings.formats.comparisons.counting import whole_counts
from hustings.formats.comparisons.layout import has_sides
from hustings.formats.comparisons.missing_codes import refuse_missing_codes
from hustings.formats.comparisons.sheet import BOTH_BAD, LEFT, RIGHT, TIE, Games, Sheet, Whole
from hustings.formats.comparisons.verdicts import BLANK, SKIP, TIE_WORDS, USUAL, Verdicts, read_verdicts
from hustings.formats.tables.cells import MISSING, TRUTH, TableError, quote
from hustings.formats.tables.column import Column
from hustings.formats.tables.roles import words
from hustings.presentation.words import counted
from hustings.schemas.study import AskType
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.leaderboard.tally import ZERO

_EXPORTED_TYPES = {*get_args(AskType), "pick", "direction", "imported", "identical"}
_TIED = TIE_WORDS | {"drawn"}
_TIED_STATUS = _TIED - {"both", "same"}
_NO_WIN = {"0", "0.0", "_1", "false", "l", "loss", "lost"}


def winners(sheet: Sheet) -> Games:
    if not sheet.named.loser and has_sides(sheet.account.roles):
        sheet["winner"].refuse(
            sheet.keep & sheet["winner"].among(USUAL),
            f"looks like a verdict, and no candidate. If so, give `--ignore COLUMN` for"
            f" {quote(sheet['loser'].name)}. If not, name that with `--loser COLUMN`",
        )
    left, right = _sides(sheet, sheet.keep, "winner", "loser")
    outcome = _flagged_ties(sheet, sheet.keep)
    if "outcome" in sheet:
        sheet["outcome"].refuse(
            sheet.keep & sheet["outcome"].among(_NO_WIN),
            f"may mean that {quote(sheet['winner'].name)} did not win. Give the two as `--left COLUMN` and"
            " `--right COLUMN`, with this as `--winner COLUMN` and a `--coding`; or give `--ignore COLUMN`",
        )
        if (tied := sheet["outcome"].among(TIE_WORDS | {"d", "t", "0.5", "0,5"})).any():
            outcome[tied] = TIE
        else:
            sheet.release("outcome")
    return Games.of_rows(left, right, np.where(outcome == BLANK, LEFT, outcome))


def one_hot(sheet: Sheet) -> Games:
    left, right = _sides(sheet, sheet.keep)
    won, lost = (sheet[role].truths(sheet.keep, blank=False) for role in ("left_won", "right_won"))
    tied = _flagged_ties(sheet, sheet.keep)
    marks = won.astype(int) + lost + (tied != BLANK)
    cause = "leaves no single outcome: exactly one of the row's winner columns must be 1"
    sheet["left_won"].refuse(sheet.keep & (marks > 1), cause)
    sheet.blank(sheet["left_won"], marks == 0)
    return Games.of_rows(left, right, np.select([won, lost], [LEFT, RIGHT], tied))


def tallies(sheet: Sheet) -> Games:
    left, right = _sides(sheet, sheet.keep)
    outcomes = {
        role: each
        for role, each in (("left_wins", LEFT), ("right_wins", RIGHT), ("tie", TIE))
        if role in sheet
    }
    times = np.array([sheet[role].amounts(sheet.keep & ~sheet[role].among(MISSING)) for role in outcomes])
    halves = (times[0] % 1 == 0.5) & (times[1] % 1 == 0.5)  # a tie that was counted as half a win each
    times = np.vstack([times[:2] - halves / 2, times[2:].sum(axis=0) + halves])
    for role, counts in zip(outcomes, times, strict=False):
        whole_counts(sheet[role], counts)
    sheet.account.leave_out(times.sum(axis=0) == 0, "a count of 0")
    source = np.repeat(np.arange(len(left)), 3)
    return Games(
        source, left[source], right[source], np.tile([LEFT, RIGHT, TIE], len(left)), times=times.T.ravel()
    )


def differences(sheet: Sheet) -> Games:
    left, right = _sides(sheet, sheet.keep)
    value = _numbers(sheet, sheet["value"], sheet.keep)
    if sheet.named.coding != "difference" and (value > 0).any() and not (value < 0).any():
        raise TableError(
            f"The column {quote(sheet['value'].name)} is never negative, so it hardly says by how much left"
            " was better. Say what its numbers mean, such as `--coding left=1,right=2,tie=0` or"
            " `--coding probability`. If left really never lost, give `--coding difference`."
        )
    return Games.of_rows(left, right, _signs(value), value=value)


def scores(sheet: Sheet) -> Games:
    left, right = _sides(sheet, sheet.keep)
    first, second = (_numbers(sheet, sheet[role], sheet.keep) for role in ("left_score", "right_score"))
    sheet.account.notes.append("The side with the higher score wins, by however much.")
    return Games.of_rows(left, right, _signs(first - second))


def ratings(sheet: Sheet) -> Games:
    rated, value = _rated(sheet, sheet.keep)
    if words(name := sheet["rating"].name) in ("rank", "ranking", "place", "position"):
        sheet.account.warnings.append(
            f"A higher {quote(name)} was read as better. If 1 is the best, the leaderboard is upside down."
        )
    return Games.of_rows(rated, np.full_like(rated, ZERO), np.zeros_like(rated), value=value)


def verdicts(sheet: Sheet) -> Games:
    """Hustings' own export has this layout, with differences and ratings among the pairs."""
    if "type" in sheet and sheet["type"].among(_EXPORTED_TYPES).all():
        sheet.account.leave_out(sheet["type"].among(["pick", "direction"]), "not a pair")
        sheet.account.leave_out(sheet["winner"].among(["skip"]), "answered with skip")
    else:
        sheet.release("type", "comparisons")
    is_rating = np.zeros_like(sheet.keep)
    if "candidate" in sheet and "rating" in sheet:
        is_rating = (
            sheet.keep & ~sheet["left"].filled() & ~sheet["right"].filled() & sheet["candidate"].filled()
        )
    left, right = _sides(sheet, ~is_rating)
    paired, winner = sheet.keep & ~is_rating, sheet["winner"]
    outcome = _flagged_ties(sheet, paired)
    is_open = paired & (outcome == BLANK)
    said = read_verdicts(sheet, winner, left, right, is_open)
    if "swapped" in sheet:
        said = _both_orders(
            sheet, said, read_verdicts(sheet, sheet["swapped"], left, right, is_open), is_open
        )
    outcome = np.where(is_open | ~paired, said.outcome, outcome)
    value = _differences_beside(sheet, outcome, paired)
    sheet.account.leave_out(outcome == SKIP, "answered with skip")
    sheet.blank(winner, outcome == BLANK)
    if is_rating.any():
        rated, rating = _rated(sheet, is_rating)
        left, right = np.where(is_rating, rated, left), np.where(is_rating, ZERO, right)
        value = np.where(is_rating, rating, np.nan if value is None else value)
    else:
        sheet.release("candidate", "rating")
    return Games.of_rows(left, right, outcome, value=value, chance=said.chance, lean=said.lean)


def _sides(sheet: Sheet, where: Bools, *roles: str) -> tuple[Ints, Ints]:
    columns = [sheet[role] for role in roles or ("left", "right")]
    for column in columns:
        sheet.blank(column, where & ~column.filled(), "candidate")
    left, right = (column.ids(sheet.candidates.number, where & sheet.keep) for column in columns)
    sheet.account.leave_out(where & (left == right), "a candidate against itself")
    return left, right


def _flagged_ties(sheet: Sheet, where: Bools) -> Whole:
    """`TIE` or `BOTH_BAD` where a column says so, and otherwise `BLANK`."""
    outcome = np.full(len(where), BLANK, np.int8)
    for role, flagged in ("tie", TIE), ("both_bad", BOTH_BAD):
        if role in sheet:
            column, advice = sheet[role], ". If it marks no ties, give `--ignore COLUMN`"
            # One that is worded, such as "draw" among "win"s, marks the rows that have such a word.
            if column.among(_TIED).any():
                outcome[where & column.among(_TIED | {word for word in TRUTH if TRUTH[word]})] = flagged
            else:
                outcome[column.truths(where, False, advice)] = flagged
    for column in sheet.several("status") if "status" in sheet else ():
        if (tied := where & (outcome == BLANK) & column.among(_TIED_STATUS)).any():
            outcome[tied] = TIE
            sheet.account.roles.taken.setdefault(column.place, "status")
            sheet.account.notes.append(
                f"{quote(column.name)} marks {counted(int(tied.sum()), 'row')} as tied."
            )
    return outcome


def _both_orders(sheet: Sheet, first: Verdicts, second: Verdicts, where: Bools) -> Verdicts:
    column, sides = sheet["swapped"], sheet.named.swapped_sides
    is_sided = second.by_side & (np.abs(second.outcome) == 1)
    # FastChat's `g2_winner` names the columns, whichever was shown first.
    if sides is None and not words(column.name).startswith("g2") and is_sided.any():
        raise TableError(
            f"In {quote(column.name)}, left may be the same candidate as in {quote(sheet['winner'].name)}, or"
            " the other, which was then shown first. Give `--swapped-sides same` or `--swapped-sides shown`."
        )
    one, other = first.outcome, np.where(is_sided & (sides == "shown"), -second.outcome, second.outcome)
    sheet.blank(column, where & (other == BLANK) & (one != BLANK))
    lacks = np.maximum(one, other) >= SKIP
    differ = where & ~lacks & (one != other)
    sheet.account.notes.append(
        f"The two orders disagree in {int(differ.sum()):,} of {counted(int((where & ~lacks).sum()), 'row')},"
        " which count as ties."
    )
    before, after = (np.where(each == BOTH_BAD, TIE, each) for each in (one, other))
    outcome = np.select([lacks, differ], [np.maximum(one, other), TIE], one)
    return Verdicts(outcome, None, first.by_side, np.where(where & ~lacks, (before - after) / 2, np.nan))


def _differences_beside(sheet: Sheet, outcome: Ints, where: Bools) -> Floats | None:
    """A `value` beside the verdicts, if its signs agree with them. It fills in those that are blank."""
    if "value" not in sheet:
        return None
    column = sheet["value"]
    try:
        value = column.numbers(where & ~column.among(MISSING))
        given = ~np.isnan(value)
        wrong = given & (outcome < SKIP) & (np.where(outcome == BOTH_BAD, TIE, outcome) != _signs(value))
        column.refuse(wrong, f"is not a difference in favour of the row's {quote(sheet['winner'].name)}")
    except TableError as error:
        if sheet.named.value:
            raise
        sheet.release("value")
        sheet.account.notes.append(f"The column {quote(column.name)} holds no differences. {error}")
        return None
    if not sheet.named.keep_outliers:
        refuse_missing_codes(column, value, is_difference=True)
    implied = given & (outcome == BLANK)
    outcome[implied] = _signs(value[implied])
    return value


def _rated(sheet: Sheet, where: Bools) -> tuple[Ints, Floats]:
    sheet.blank(sheet["candidate"], where & ~sheet["candidate"].filled(), "candidate")
    value = _numbers(sheet, sheet["rating"], where)
    return sheet["candidate"].ids(sheet.candidates.number, where & sheet.keep), value


def check_scale(sheet: Sheet, games: Games, scale: Sequence[str]) -> None:
    """A study's own ratings are scored together with a file's, so both must be on its scale."""
    if scale and "rating" in sheet and games.value is not None:
        top = len(scale) - 1
        sheet["rating"].refuse(
            sheet.keep & (games.right == ZERO) & ((games.value < 0) | (games.value > top)),
            f"is off the study's scale, which starts at 0 ({scale[0]!r}) and ends at {top} ({scale[-1]!r})",
        )


def _numbers(sheet: Sheet, column: Column, where: Bools) -> Floats:
    sheet.blank(column, where & column.among(MISSING), "number")
    numbers = column.numbers(where & sheet.keep)
    if not sheet.named.keep_outliers:
        refuse_missing_codes(column, numbers, column.place in sheet.layout.places.get("value", ()))
    return numbers


def _signs(values: Floats) -> Ints:
    return np.asarray((values > 0).astype(np.int64) - (values < 0))
