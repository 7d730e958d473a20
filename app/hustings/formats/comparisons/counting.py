"""Counts, weights and chances. A leaderboard counts whole answers, so all three become repeated ones.

A count is so many answers, each from a person of its own unless the row names one. A weight is one person's
answer said again, which moves the scores but adds no certainty, since errors are clustered by person.
"""

from typing import NamedTuple

import numpy as np

from hustings.formats.comparisons.layout import MATRIX, TALLIES, Kind
from hustings.formats.comparisons.people import PERSON
from hustings.formats.comparisons.sheet import Games, Sheet
from hustings.formats.tables.cells import MISSING, TableError, quote, quote_all
from hustings.formats.tables.column import Column
from hustings.formats.tables.roles import Roles
from hustings.presentation.words import counted
from hustings.schemas.imports import Columns
from hustings.stats.arrays import Floats, Ints

_COUNTED = f"(vote|win|judge?ment|comparison|answer|response|rating|game|battle|trial|occurrence|{PERSON})"
_WEIGHT_OF = f"(sample|sampling|survey|row|case|final|design|vote|answer|p|f|{PERSON})"
NAMES = {
    "count": f"counts?|cnt|n|freq|frequency|times|multiplicity|tally|votes|wins|voters|people|occurr?ences"
    f"|(n|num|number|no|count|total)_(of_)?({_COUNTED}s|times|matches|people|rows|obs|observations)"
    f"|{_COUNTED}s?_(count|total)|times_(won|chosen)|count_(star|of_winner)",
    "weight": f"({_WEIGHT_OF}_)?(weights?|weighting|wt|wgt)(_final)?",
}
_SCALES = 1, 2, 3, 4, 5, *(step * 10**power for power in range(1, 7) for step in (1, 2, 5)), 0.1, 0.01, 0.001
ROUNDING = 0.005
"""How far a weight may be rounded, as a share of the mean weight."""


class Repeated(NamedTuple):
    games: Games
    person: Ints | None
    """Who gave each, numbered apart from any annotators, if one person gave several."""


def take_columns(roles: Roles, named: Columns, kind: Kind) -> dict[str, list[int]]:
    """The places of the count and the weight. Beside counts of wins, another count is their total."""
    found = {}
    for role, pattern in NAMES.items():
        if not (name := getattr(named, role)) and role == "count" and kind in (TALLIES, MATRIX):
            continue
        places = [roles.take_named(name, role)] if name else list(roles.matches(pattern))
        if len(places) > 1:
            names = quote_all([roles.names[place] for place in places])
            raise TableError(
                f"Any of {names} may be the {role}. Give `--{role} COLUMN`, or `--ignore COLUMN`."
            )
        if places:
            found[role] = [roles.take(places[0], role)]
    return found


def whole_counts(column: Column, counts: Floats) -> None:
    column.refuse(counts % 1 != 0, "is not a whole number, as a count of answers must be")


def repeat(sheet: Sheet, games: Games, is_joint: bool, may_scale: bool) -> Repeated:
    """The games of the rows that are kept, each as often as it counts.

    With `is_joint`, a row's games are one person's answer. Unless it `may_scale` the weights by itself, it
    asks, since a study's other answers would then weigh less.
    """
    if not (is_joint or "count" in sheet or "weight" in sheet or sheet.named.weight_scale) and (
        games.times is None and games.chance is None
    ):
        return Repeated(games if sheet.keep.all() else games.take(sheet.keep[games.source]), None)
    counts = _counts(sheet)
    times = counts[games.source] * (1 if games.times is None else games.times)
    per_row = np.bincount(games.source, times, len(counts)).astype(float)
    weights = _weights(sheet, per_row, may_scale)[games.source]
    sizes = times * weights * sheet.keep[games.source]
    sheet.check_size(float(sizes.sum()))
    game = np.repeat(np.arange(len(sizes)), sizes.astype(np.int64))
    copy = np.arange(len(game)) - _starts(sizes)[game]
    repeated = games.take(game)
    if repeated.chance is not None:
        # Of n copies, the first pn are wins. One that is left over exactly half won is a tie.
        has_chance = ~np.isnan(repeated.chance)
        repeated.outcome[has_chance] = np.sign((repeated.chance * sizes[game] - copy - 0.5).round(6))[
            has_chance
        ]
        if (has_chance & (sizes[game] == 1)).any():
            sheet.account.notes.append(
                "A probability counts as a win for the likelier side. To count it as a share of a win, in"
                " hundredths, give `--weight-scale 100`."
            )
    if is_joint:
        kind = "order" if "best" not in sheet else "best-worst answer" if "worst" in sheet else "choice"
        answers = counted(int(counts[sheet.keep].sum()), kind)
        sheet.account.notes.append(f"That is {answers}, holding {counted(len(game), 'comparison')}.")
    elif len(game) != sheet.keep.sum():
        sheet.account.notes.append(f"That is {counted(len(game), 'answer')}.")
    if not is_joint and weights.max(initial=0) <= 1:
        return Repeated(repeated, None)
    first = _starts(counts * sheet.keep)[games.source] if is_joint else _starts(times * (sizes > 0))
    return Repeated(repeated, first[game] + copy // weights[game].astype(np.int64))


def _starts(sizes: Floats) -> Ints:
    return np.asarray(np.cumsum(sizes) - sizes).astype(np.int64)


def _counts(sheet: Sheet) -> Floats:
    if "count" not in sheet:
        return np.ones(len(sheet.keep))
    column = sheet["count"]
    sheet.blank(column, column.among(MISSING), "count")
    whole_counts(column, counts := column.amounts(sheet.keep))
    numbering = np.diff(counts[sheet.keep]) == np.diff(np.flatnonzero(sheet.keep))
    if not sheet.named.count and column.name.casefold() == "n" and len(numbering) > 1 and numbering.all():
        raise TableError(
            f"The column {quote(column.name)} may count answers, or only number the rows."
            " Give `--count COLUMN` or `--ignore COLUMN`."
        )
    sheet.account.leave_out(counts == 0, "a count of 0")
    return counts


def _weights(sheet: Sheet, games: Floats, may_scale: bool) -> Floats:
    """Each row's, as a whole number. `games` is how many the row holds."""
    weights, scale = np.ones(len(games)), sheet.named.weight_scale
    if "weight" in sheet:
        column = sheet["weight"]
        sheet.blank(column, column.among(MISSING), "weight")
        weights = np.nan_to_num(column.numbers(sheet.keep))
        column.refuse(weights < 0, "is negative, which a weight cannot be")
        sheet.account.leave_out(weights == 0, "a weight of 0")
        if scale is None and sheet.keep.any():
            scale = _scale(weights[sheet.keep], games[sheet.keep], sheet.most_answers)
            if scale != 1 and not may_scale:
                raise TableError(
                    f"A study counts whole answers, and the weights in {quote(column.name)} need scaling"
                    f" for that. With `--weight-scale {scale:g}`, a weight of 1 counts as {scale:g} of the"
                    " study's other answers. Or give `--ignore COLUMN`."
                )
    if scale not in (None, 1):
        sheet.account.notes.append(f"A weight of 1 counts as {scale:g} answers, in the wins and losses too.")
    whole = np.floor(weights * (scale or 1) + 0.5)
    sheet.account.leave_out(whole == 0, "a weight that rounds to 0")
    return np.asarray(whole)


def _scale(weights: Floats, games: Floats, most: int) -> float:
    """The first that makes the weights whole, or nearly so, within the limit."""
    for scale in _SCALES:
        scaled = weights * scale
        if (
            np.abs(scaled - scaled.round()).max() <= ROUNDING * scaled.mean()
            and scaled.round() @ games <= most
        ):
            return scale
    raise TableError(
        f"These weights would need more than {most:,} answers to be kept to {ROUNDING:.1%}. Give a"
        f" `--weight-scale` of at most {most / (weights @ games + 1):.2g}, at which they are rounded further."
    )
