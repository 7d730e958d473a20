"""What looks wrong in a file that could be read."""

from hustings.formats.comparisons.sheet import LEFT, RIGHT, Whole
from hustings.formats.tables.cells import quote
from hustings.formats.tables.roles import Roles

ONE_SIDED, FEWEST_TO_TELL = 0.85, 10
_TELLING = {
    "criterion|criteria|dimension|aspect|attribute|metric|axis|quality|trait": "The rows were pooled over {}."
    " If it names different questions, choose one with `--where COLUMN=VALUE`, or rank each with"
    " `--split COLUMN`.",
    "(is_|was_|order_|sides?_|positions?_)?(swap(ped)?|flip(ped)?|reversed)": "The column {} was not used."
    " If the verdicts are about the sides as they were shown, the rows that it marks were read backwards.",
}
"""Unused columns that may change what the rows mean."""


def one_sided(outcomes: Whole) -> list[str]:
    wins = {"first": int((outcomes == LEFT).sum()), "second": int((outcomes == RIGHT).sum())}
    decided = sum(wins.values())
    return [
        f"The {side} side won {own:,} of {decided:,} decided comparisons. Unless the better candidate was"
        " always put there, the judges favour a position, or the outcomes are coded otherwise."
        for side, own in wins.items()
        if decided >= FEWEST_TO_TELL and own >= ONE_SIDED * decided
    ]


def unheeded(roles: Roles) -> list[str]:
    return [
        warning.format(quote(roles.names[place]))
        for pattern, warning in _TELLING.items()
        for place in roles.matches(pattern)
        if place not in roles.choosing
    ]
