"""A result at the command line: as text for a terminal, or as a file."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, cast, get_args

import typer

from hustings.cli.output import refuse_terminal, writing
from hustings.cli.printing import aligned, clean, label

if TYPE_CHECKING:
    from hustings.presentation.base import Presentation
    from hustings.presentation.tables import Row, Table
    from hustings.schemas.results import Result

FormatName = Literal["table", "json", "csv", "xlsx", "svg", "html"]
Format = Annotated[
    FormatName | None,
    typer.Option(help="svg is the chart, and html a report. By default the output's ending, or else table."),
]

# Some terminals have no minus sign, and must not show a loss as a gain.
_PLAIN = str.maketrans({"\N{MINUS SIGN}": "-", "\N{EN DASH}": "-", "\u2068": None, "\u2069": None})


def chosen_format(format: FormatName | None, as_json: bool, output: Path | None) -> FormatName:
    ending = output.suffix.lower().removeprefix(".") if output else ""
    if as_json or format:
        ending = "json" if as_json else str(format)
    elif ending in ("", "txt"):
        ending = "table"
    elif ending not in get_args(FormatName):
        endings = ", ".join(f".{each}" for each in get_args(FormatName)[1:])
        raise typer.BadParameter(
            f"Its name must end in {endings} or .txt, or give --format.", param_hint="--output"
        )
    if ending == "xlsx":
        refuse_terminal(output)
    return cast(FormatName, ending)


def write_text(text: str, output: Path | None) -> None:
    if output is None:
        typer.echo(text)
    else:
        with writing(output) as file:
            file.write(f"{text}\n".encode())


def as_text(shown: "Presentation[Any]") -> str:
    """The headline comes last, where a long table does not push it off the screen."""
    return "\n".join(_lines(shown))


def _lines(shown: "Presentation[Any]") -> Iterator[str]:
    headline, tables = shown.stated, shown.tables()
    heading = ", ".join(filter(None, [shown.heading, shown.about.selection]))
    yield _plain(f"{heading}. {headline.basis}")
    for table in tables:
        yield from ("", *_table(table))
    if tables and (legend := shown.legend()):
        yield from ("", *map(_plain, legend))
    odds = headline.odds and f"Model-based: {headline.odds}"
    said = headline.title, headline.advice, headline.evidence, odds, *headline.notes
    yield from ("", *map(_plain, filter(None, said)))


def warnings_of(result: "Result") -> list[str]:
    """That of an explained lead gains the options that take the explanation out."""
    if not (explained := getattr(result, "explained_lead", None)):
        return result.warnings
    flags = " ".join(f"--control {each}" for each in explained.controls)
    return [
        f"{each} Ask for one with {flags}." if each == explained.warning else each for each in result.warnings
    ]


def _plain(text: str) -> str:
    return clean(text.translate(_PLAIN))


def _table(table: "Table") -> Iterator[str]:
    is_ranked = any(row.rank for row in table.rows)
    if table.title:
        yield _plain(table.title)
    rows = [[*[str(row.rank or "-")] * is_ranked, *row.cells, _name(row)] for row in table.rows]
    plain = [[*map(_plain, row)] for row in rows]
    yield from aligned([*["Rank"] * is_ranked, *table.header, table.subject], plain)


def _name(row: "Row") -> str:
    name = row.label if isinstance(row.label, str) else label(row.label.id, row.label.text)
    return name + "".join(f" ({tag})" for tag in row.tags)
