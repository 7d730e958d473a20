"""A study's texts as a table for translators: a row for each, and a column for each language."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from hustings.formats.tables import TableError, column_key, quote, read_table
from hustings.schemas.common import Language
from hustings.schemas.translation import Translatable

_LANGUAGE = TypeAdapter[str](Language)
_NO_LANGUAGE = "part", "original", "", "note", "notes", "comment", "comments", "remarks"


def translation_rows(texts: Sequence[Translatable], languages: Sequence[str]) -> Iterator[list[str]]:
    """With the header. There are columns for these `languages`, and for any other that has translations."""
    languages = list(
        dict.fromkeys([*sorted({name for each in texts for name in each.translations}), *languages])
    )
    yield ["part", "original", *languages]
    for each in texts:
        yield [each.part, each.original, *(each.translations.get(name, "") for name in languages)]


def read_translations(path: Path) -> dict[str, dict[str, str]]:
    """By language and original. An empty cell says nothing. Raises `TableError`."""
    with path.open("rb") as file:
        table = read_table(file, lambda keys: "original" in keys)
        keys = list(map(column_key, table.header))
        if "original" not in keys:
            raise TableError(
                "There is no column `original`. `hustings translations` writes a table to fill in."
            )
        languages = {
            place: _language(table.header[place]) for place, key in enumerate(keys) if key not in _NO_LANGUAGE
        }
        found: dict[str, dict[str, str]] = {}
        for row, cells in table.rows:
            original = table.text(cells[keys.index("original")])
            for place, language in languages.items():
                if text := table.text(cells[place]):
                    if not original:
                        raise TableError(f"Row {row} has a translation, but no `original`.")
                    if found.setdefault(language, {}).setdefault(original, text) != text:
                        raise TableError(
                            f"Row {row} translates {quote(original)} into {language} a second time."
                        )
    if not found:
        raise TableError("The file has no translations. Fill in a column headed by a language, such as es.")
    return found


def _language(header: str) -> str:
    try:
        return _LANGUAGE.validate_python(header.strip().replace("_", "-"))
    except ValidationError:
        raise TableError(
            f"The column {quote(header)} is not headed by a language tag, such as es or pt-BR."
        ) from None
