"""A result as a file: CSV, a workbook or a chart. Users' text stays text in each, and in the file's name."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain
from typing import Any, NamedTuple

from xlsxwriter import Workbook  # type: ignore[import-untyped]

from hustings.formats.tables.cells import csv_line
from hustings.presentation.base import Presentation
from hustings.presentation.chart import chart
from hustings.presentation.tables import Sheet
from hustings.presentation.words import moment
from hustings.schemas.results import FileFormat
from hustings.schemas.segments import Membership

MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "svg": "image/svg+xml",
    "html": "text/html",
}
_ABOUT = "About"
_NAME_LENGTH = 60  # characters of the study's name in a file's
_WIDEST = 60  # column, in characters


class File(NamedTuple):
    content: bytes
    name: str

    @property
    def media_type(self) -> str:
        return MEDIA_TYPES[self.name.rpartition(".")[2]]


def file_name(study: str, subject: str, now: datetime, ending: str) -> str:
    """Such as `park-budget-ranking-2027-01-31.csv`, with nothing that a shell or a path would act on."""
    words = "-".join(re.findall(r"[^\W_]+", study.lower()))[:_NAME_LENGTH].strip("-")
    return f"{words or 'study'}-{subject}-{now:%Y-%m-%d}.{ending}"


def result_file(
    shown: Presentation[Any], format: FileFormat, now: datetime, separator: str = "comma"
) -> File:
    match format:
        case "csv":
            content = csv_file(shown.sheets()[0], separator)
        case "xlsx":
            content = workbook([*shown.sheets(), about_sheet([shown], now)])
        case "svg":
            content = chart(shown, moment(now)).encode()
    return File(content, file_name(shown.about.settings.name, shown.name, now, format))


def members_table(members: Iterable[Membership], format: str, separator: str) -> bytes:
    """Who is in which segment, as `csv` or `xlsx`."""
    header, rows = list(Membership.model_fields), (list(vars(each).values()) for each in members)
    if format == "xlsx":
        return workbook([Sheet("Members", header, list(rows))])
    # There may be millions, so only their lines are kept.
    return "".join(csv_line(row, separator) for row in chain([header], rows)).encode("utf-8-sig")


def csv_text(sheet: Sheet, separator: str) -> str:
    return "".join(csv_line(row, separator) for row in (sheet.header, *sheet.rows))


def csv_file(sheet: Sheet, separator: str) -> bytes:
    """Without a byte order mark, Excel does not read it as UTF-8."""
    return csv_text(sheet, separator).encode("utf-8-sig")


def workbook(sheets: Sequence[Sheet]) -> bytes:
    with Workbook(stream := io.BytesIO(), {"in_memory": True}) as book:
        bold, wrapped = book.add_format({"bold": True}), book.add_format({"text_wrap": True, "valign": "top"})
        for sheet in sheets:
            page, style = book.add_worksheet(sheet.title), wrapped if sheet.title == _ABOUT else None
            page.freeze_panes(1, 0)
            for column, name in enumerate(sheet.header):
                texts = (row[column] for row in sheet.rows if isinstance(row[column], str))
                width = min(max(10, len(name), *map(len, texts)) + 2, _WIDEST * (2 if style else 1))
                page.set_column(column, column, width)
                page.write_string(0, column, name, bold)
            for place, row in enumerate(sheet.rows, 1):
                for column, value in enumerate(row):
                    # `write` would take text for a formula or a link.
                    (page.write_string if isinstance(value, str) else page.write)(place, column, value, style)
    return stream.getvalue()


def about_sheet(described: Sequence[Presentation[Any]], now: datetime) -> Sheet:
    """What a workbook is of, when it was made, and under which filters."""
    return Sheet(_ABOUT, ("about", "value"), [fact for each in described for fact in _facts(each, now)])


def _facts(shown: Presentation[Any], now: datetime) -> Iterator[tuple[str, object]]:
    result, about, headline = shown.result, shown.about, shown.stated
    yield from (("Study", about.settings.name), ("Question", about.question), ("Result", shown.heading))
    yield from (("Made", moment(now)), ("Headline", headline.title), ("Basis", headline.basis))
    yield from (("People", result.annotators), ("Answers", result.answers))
    for name, value in about.parameters.items():
        yield from ((name, each) for each in (value if isinstance(value, list) else [value]))
    yield from (("How to read it", each) for each in [*shown.legend(), *shown.sheet_legend()])
    yield from (("Assumes", each) for each in result.assumes)
    yield from (("Warning", each) for each in result.warnings)
