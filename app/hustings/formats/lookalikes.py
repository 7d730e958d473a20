"""Names that a person would take for the same, or for no name, and a program does not."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable

from hustings.formats.tables.cells import MISSING, TOTALS, column_key, quote

GROUPS_SHOWN = 20
_NO_NAMES = {
    TOTALS | {"average", "mean"}: "is a row of totals",
    MISSING - {"none"}: "stands for a missing value",
    frozenset(["tie", "draw"]): "stands for a tie",
}
_SAME_SHAPE = str.maketrans("\u0430\u0435\u043e\u0440\u0441\u0443\u0445\u0456\u03bf", "aeopcyxio")
_UNNOTICED = re.compile(
    r"[\u0300-\u036f\xad\u200b-\u200f\u2060\ufeff'\"\u2018-\u201f]"  # accents, invisible marks and quotes
    r"|(?<=\D)[\s_\-\u2010-\u2015]+|[\s_\-\u2010-\u2015]+(?=\D)"  # spaces and hyphens, unless between digits
    r"|^0+(?=\d+$)|(?<=\d)\.0$|[.!]+$"
)


def _shape(name: str) -> str:
    """Without regard to case, accents, spacing, hyphens or a final dot."""
    name = name.casefold()
    plain = name if name.isascii() else unicodedata.normalize("NFKD", name).translate(_SAME_SHAPE)
    return _UNNOTICED.sub("", plain)


def caseless(name: str) -> str:
    """A quicker `shape`, for the many ids of people."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def lookalikes(
    thing: str, names: Collection[str], beside: Iterable[str] = (), shape: Callable[[str], str] = _shape
) -> list[str]:
    """A warning, if any of the `names` has the `shape` of another, or of one `beside` them."""
    if not beside and len(set(map(shape, names))) == len(names):
        return []
    groups: dict[str, dict[str, None]] = {}
    for name in names:
        groups.setdefault(shape(name), {})[name] = None
    for name in beside:
        groups.get(shape(name), {})[name] = None
    alike = [" and ".join(map(quote, list(group)[:10])) for group in groups.values() if len(group) > 1]
    if not alike:
        return []
    more = f"; and {len(alike) - GROUPS_SHOWN:,} more" if len(alike) > GROUPS_SHOWN else ""
    return [f"These {thing} look alike, but count apart: {'; '.join(alike[:GROUPS_SHOWN])}{more}."]


def unlikely_names(candidates: Iterable[str]) -> list[str]:
    """A warning for each that is named like the last row of a spreadsheet, a gap or a tie."""
    return [
        f"{quote(name)} counts as a candidate. If it {doubt}, remove it."
        for name in candidates
        for keys, doubt in _NO_NAMES.items()
        if len(name) < 12 and column_key(name) in keys
    ]
