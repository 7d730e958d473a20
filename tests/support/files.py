"""Small files in each format, and what is read from them."""

import io
import zipfile
from collections import Counter
from xml.sax.saxutils import escape

import polars as pl

from hustings.formats.comparisons.reading import read_comparisons
from hustings.formats.options.reading import OptionFile
from hustings.schemas.files import CandidateFileQuery
from hustings.schemas.imports import Columns

_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def opened(content):
    return io.BytesIO(content.encode() if isinstance(content, str) else content)


def read(content, **named):
    return read_comparisons(opened(content), Columns(**named))


def games(found):
    """How often each line such as `A>B` or `A=B` occurs."""
    lines = Counter()
    for _, left, right, choice, _ in found.records.tolist():
        sides = [found.candidates[left], found.candidates[right]]
        lines[">".join(sides[::choice]) if choice else "=".join(sorted(sides))] += 1
    return dict(lines)


def options_in(content, **named):
    """Each entry's fields, and the reading."""
    file = OptionFile(opened(content), CandidateFileQuery(**named))
    return [each.model_dump(exclude_none=True) for each in file.entries()], file.reading


def parquet(columns):
    pl.DataFrame(columns).write_parquet(file := io.BytesIO())
    return file.getvalue()


def workbook(**sheets):
    """From each sheet's rows."""

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return f"<c><v>{value}</v></c>"

    return workbook_of(
        {
            name: ["".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows).encode()]
            for name, rows in sheets.items()
        }
    )


def workbook_of(sheets, shared=""):
    """From the pieces of XML inside each sheet's `sheetData`, and one shared string."""
    listed = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>' for n, name in enumerate(sheets, 1))
    related = "".join(
        f'<Relationship Id="r{n}" Type="{_RELATION}/worksheet" Target="worksheets/sheet{n}.xml"/>'
        for n in range(1, len(sheets) + 1)
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(
            "_rels/.rels",
            f'<Relationships><Relationship Id="r" Type="{_RELATION}/officeDocument"'
            ' Target="xl/workbook.xml"/></Relationships>',
        )
        archive.writestr(
            "xl/workbook.xml", f'<workbook {_MAIN} xmlns:r="{_RELATION}"><sheets>{listed}</sheets></workbook>'
        )
        archive.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{related}</Relationships>")
        archive.writestr("xl/sharedStrings.xml", f"<sst {_MAIN}><si><t>{shared}</t></si></sst>")
        for number, pieces in enumerate(sheets.values(), 1):
            with archive.open(f"xl/worksheets/sheet{number}.xml", "w") as sheet:
                sheet.write(f"<worksheet {_MAIN}><sheetData>".encode())
                sheet.writelines(pieces)
                sheet.write(b"</sheetData></worksheet>")
    return file.getvalue()
