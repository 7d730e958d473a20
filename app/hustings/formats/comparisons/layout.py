"""Which of a file's columns say what, in the layouts that other tools write."""

from collections.abc import Collection, Sequence

from hustings.formats.tables import Table, TableError, column_key, quote
from hustings.schemas.imports import Columns

NAMES = {
    "left": ("left", "model_a"),
    "right": ("right", "model_b"),
    "winner": ("winner", "winner_id", "label"),
    "loser": ("loser", "loser_id"),
    "left_won": ("winner_model_a",),
    "right_won": ("winner_model_b",),
    "tied": ("winner_tie", "tie", "draw"),
    "value": ("value",),
    "candidate": ("candidate",),
    "rating": ("rating",),
    "winner_text": ("winner_text",),
    "loser_text": ("loser_text",),
    "annotator": (
        "annotator",
        "annotator_id",
        "worker",
        "worker_id",
        "judge",
        "rater",
        "session_id",
        "user_id",
    ),
    "valid": ("valid",),
    "type": ("type",),
    "ballot": ("ballot",),
    "import_stamp": ("import_stamp",),
    "comparisons": ("comparisons",),
}
"""The column names recognised for each role, most trusted first."""

LAYOUTS: tuple[tuple[set[str], set[str]], ...] = (
    ({"winner", "loser"}, {"tied", "winner_text", "loser_text"}),
    ({"left", "right", "left_won", "right_won"}, {"tied"}),
    ({"left", "right", "winner"}, {"value", "candidate", "rating", "type", "comparisons"}),
    ({"left", "right", "value"}, set()),
    ({"candidate", "rating"}, set()),
)
"""The roles that a layout needs, and those that it may have besides `annotator`, `valid` and `ORIGINS`."""

ORIGINS = "ballot", "import_stamp"
"""The roles that say where a row of Hustings' own export comes from."""


def is_header(keys: Sequence[str], named: Columns) -> bool:
    present = [role for role, names in _names(named).items() if any(name in keys for name in names)]
    return _layout(present, named) is not None


def find_columns(table: Table, named: Columns) -> dict[str, int]:
    """The position of the column for each role that the table's layout uses."""
    header = ", ".join(map(quote, table.header[:30]))
    for role, name in _given(named).items():
        if table.find(name) is None:
            raise TableError(f"There is no column {quote(name)} to use as {role}. The header has {header}.")
    names, keys = _names(named), set(map(column_key, table.header))
    roles = _layout([role for role in names if keys.intersection(names[role])], named)
    if roles is None:
        raise TableError(
            f"The header has {header}, which is not a known layout. Say which columns are left, right and "
            "winner (or value); or winner and loser; or candidate and rating. For example, give "
            "`left=COLUMN` as a parameter, or `--left COLUMN` on the command line."
        )
    return {
        role: place for role in names if role in roles and (place := table.find(*names[role])) is not None
    }


def _given(named: Columns) -> dict[str, str]:
    return named.model_dump(include=Columns.model_fields.keys() - {"independent"}, exclude_none=True)


def _names(named: Columns) -> dict[str, list[str]]:
    """A column that was named for one role is not recognised as another."""
    given = {role: column_key(name) for role, name in _given(named).items()}
    if len(set(given.values())) < len(given):
        raise TableError("One column is named for two roles.")
    names = {role: [name for name in known if name not in given.values()] for role, known in NAMES.items()}
    names |= {role: [name] for role, name in given.items()}
    if named.independent:
        del names["annotator"]
    return names


def _layout(present: Collection[str], named: Columns) -> set[str] | None:
    for needed, optional in LAYOUTS:
        roles = needed | optional | {"annotator", "valid", *ORIGINS}
        if needed.issubset(present) and roles.issuperset(_given(named)):
            return roles
    return None
