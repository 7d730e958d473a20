"""The text of one cell: in a spreadsheet, as a name, and in a message."""

import json
import re
import unicodedata
from collections.abc import Iterable, Sequence

_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20])")
# A spreadsheet that expects another separator overlooks the quotation marks, and starts a cell after a
# semicolon, a tab or a line break. A dash there is mostly a list's, and harmless without a call or a pipe.
_BREAK = r"([;\t\r\n])"
_INNER_FORMULA = r"""(?=[ '"]*(?:=|[+\-@][^;\t\r\n]*?(?:\w\(|\|)))"""
_UNGUARDED, _GUARDED = re.compile(_BREAK + _INNER_FORMULA), re.compile(f"{_BREAK}'{_INNER_FORMULA}")
_NEEDS_QUOTES = re.compile('[,;"\t\r\n]')

# Spreadsheets write truth values in their own language.
_TRUE = "true t yes y x 1 1.0 wahr ja vrai oui verdadero sí vero verdadeiro waar prawda sant"
_FALSE = "false f no n 0 0.0 falsch nein faux non falso onwaar fałsz falskt"
TRUTH = dict.fromkeys(_TRUE.split(), True) | dict.fromkeys(_FALSE.split(), False)
MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "_", "?"])
"""The `column_key`s of what programs and people write where they have no value."""

TOTALS = frozenset(["total", "totals", "total:", "grand_total", "sum", "summe", "gesamt"])


class TableError(ValueError):
    """A file that cannot be read. The message names the place, the cause, and any `--option` that helps."""

    columns: Sequence[str] = ()
    """The names of the table's columns, if it was read that far."""


def guard_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula. Not for numbers."""
    text = _UNGUARDED.sub(r"\1'", text)
    return "'" + text if _FORMULA.match(text) else text


def unguard_cell(text: str) -> str:
    """Undo `guard_cell`."""
    if "'" not in text:
        return text
    return _GUARDED.sub(r"\1", text[1:] if text.startswith("'") and _FORMULA.match(text) else text)


def csv_line(values: Iterable[object], separator: str = "comma") -> str:
    """A row in which no spreadsheet finds a formula, whether it parts cells at commas, semicolons or tabs.

    With the `separator` "semicolon", numbers have a decimal comma, as they do where that one is usual.
    """
    mark, point = (";", ",") if separator == "semicolon" else (",", ".")
    return mark.join(_csv_cell(value, point) for value in values) + "\r\n"


def _csv_cell(value: object, point: str) -> str:
    if isinstance(value, float):
        return str(value).replace(".", point)
    if isinstance(value, list):
        text = re.sub(f";{_INNER_FORMULA}", r"\\u003b", json.dumps(value, ensure_ascii=False))
    else:
        text = guard_cell(value) if isinstance(value, str) else "" if value is None else str(value)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def column_key(name: str) -> str:
    """A column's name without regard to case or spacing: `Winner ID` is `winner_id`."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip()).casefold()


def quote(text: str) -> str:
    """Text from a file, as a message shows it."""
    return repr(text if len(text) <= 60 else text[:60] + "...")


def quote_all(texts: Sequence[str], most: int = 30) -> str:
    return ", ".join(map(quote, texts[:most])) + (f" and {len(texts) - most:,} more" * (len(texts) > most))
