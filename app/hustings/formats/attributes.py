"""Attributes from a table that has a column for each: its name at the top, and its levels below."""

from pathlib import Path

from hustings.formats.tables import TableError, quote, read_table
from hustings.schemas.attributes import MOST_LEVELS, Attribute

_FENCES = "```", "~~~"  # the end of a table that was copied from Markdown


def read_attributes(path: Path) -> list[Attribute]:
    """Levels are shown just as they are written. Blank and repeated cells are passed over, so a table of
    products will do too."""
    with path.open("rb") as file:
        table = read_table(file, is_header=lambda keys: sum(map(bool, keys)) > 1)
        columns: list[dict[str, None]] = [{} for _ in table.header]
        for _, cells in table.rows:
            if "".join(cells).strip() in _FENCES:
                continue
            for name, levels, cell in zip(table.header, columns, cells, strict=False):
                if cell.strip():
                    levels[cell.strip()] = None
                if len(levels) > MOST_LEVELS:
                    raise TableError(f"The column {quote(name)} has more than {MOST_LEVELS} levels.")
    attributes = []
    for name, levels in zip(map(str.strip, table.header), columns, strict=True):
        if levels and not name:
            raise TableError(
                f"The column with {quote(next(iter(levels)))} needs its attribute's name at the top."
            )
        if name and len(levels) < 2:
            raise TableError(f"The column {quote(name)} needs two different levels or more under it.")
        if name:
            attributes.append(Attribute(name=name, levels=list(levels)))
    return attributes
