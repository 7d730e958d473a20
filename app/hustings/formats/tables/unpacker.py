"""The program that unpacks a workbook or a Parquet file. `packed.py` runs it, and says why.

Its standard input is the file, and its argument a request in JSON. Each reply is a line of JSON: an
`error`, or the `size` of the frame that follows in Arrow's stream format. It imports nothing of Hustings,
so as to start quickly.
"""

import gc
import io
import json
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import polars as pl

Part = tuple[str, pl.DataFrame]
BATCH_BYTES = 2**23
_MIDNIGHT = r"^(\d{4}-\d\d-\d\d) 00:00:00$"  # how a plain date comes out of a workbook


class TooLarge(Exception):
    """Its message continues "The file unpacks to more than"."""


def sheets(request: dict[str, Any]) -> Iterator[Part]:
    """Every visible sheet, or the one asked for. The others come without their cells."""
    import fastexcel

    if zipfile.is_zipfile(sys.stdin.buffer):
        with zipfile.ZipFile(sys.stdin.buffer) as archive:
            if sum(each.file_size for each in archive.infolist()) > request["archive_bytes"]:
                raise TooLarge(f"{request['archive_bytes']:,} bytes")
    sys.stdin.buffer.seek(0)
    workbook, wanted, size = fastexcel.read_excel(sys.stdin.buffer.read()), request["sheet"], 0
    for name in workbook.sheet_names:
        frame = pl.DataFrame()
        if wanted is None or wanted.strip().casefold() == name.strip().casefold():
            sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if wanted is not None or sheet.visible == "visible":
                frame = sheet.to_polars().select(pl.all().fill_null("").str.replace(_MIDNIGHT, "$1"))
        _check(request, len(frame), size := size + _size(frame.lazy()))
        yield name, frame


def columns(request: dict[str, Any]) -> Iterator[Part]:
    """The columns at some `places` of a Parquet file, as text. Without places, names and outlines."""
    scan = pl.scan_parquet(sys.stdin.buffer)
    schema, rows = list(scan.collect_schema().items()), scan.select(pl.len()).collect().item()
    _check(request, rows, 0)
    if not request["places"]:
        outlines = [(name, json.dumps(_outline(kind))) for name, kind in schema]
        yield "", pl.DataFrame(outlines, {"name": pl.String, "outline": pl.String}, orient="row")
        return
    scan = scan.select(_as_text(place, schema[place][1]).alias(str(place)) for place in request["places"])
    _check(request, rows, size := _size(scan))
    for frame in scan.collect_batches(
        chunk_size=max(1, BATCH_BYTES * rows // (size + 16 * rows * len(request["places"]) + 1))
    ):
        yield "", frame


def _outline(kind: object) -> dict[str, Any] | None:
    """An object with the keys of a struct, and no values."""
    return {each.name: _outline(each.dtype) for each in kind.fields} if isinstance(kind, pl.Struct) else None


def _as_text(place: int, kind: pl.DataType) -> pl.Expr:
    column = pl.nth(place)
    if kind.is_nested():
        wrapped = pl.struct(column.alias("v")).struct.json_encode()
        text = pl.when(column.is_not_null()).then(wrapped.str.strip_prefix('{"v":').str.strip_suffix("}"))
        return text.fill_null("")
    if kind.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0").fill_null("")
    return column.cast(pl.String).fill_null("")


def _size(texts: pl.LazyFrame) -> int:
    sizes = texts.select(pl.all().str.len_bytes().cast(pl.Int64).sum()).collect(engine="streaming")
    return sum(each.item() for each in sizes)


def _check(request: dict[str, Any], rows: int, size: int) -> None:
    for thing, number in ("rows", rows), ("bytes", size):
        if number > request[thing]:
            raise TooLarge(f"{request[thing]:,} {thing}")


def _confine(request: dict[str, Any]) -> None:
    if sys.platform != "win32":
        import resource

        for kind, limit in (resource.RLIMIT_DATA, request["memory"]), (resource.RLIMIT_CORE, 0):
            with suppress(ValueError, OSError):  # it is lower already
                resource.setrlimit(kind, (limit, limit))


def _reply(head: dict[str, Any], body: bytes = b"") -> None:
    sys.stdout.buffer.writelines([json.dumps(head).encode(), b"\n", body])


def main() -> None:
    request = json.loads(sys.argv[1])
    _confine(request)
    try:
        for name, frame in (sheets if "sheet" in request else columns)(request):
            frame.write_ipc_stream(body := io.BytesIO(), compat_level=pl.CompatLevel.oldest())
            _reply({"name": name, "size": body.tell()}, body.getvalue())
    except TooLarge as error:
        _reply({"error": f"The file unpacks to more than {error}. Save less of it at a time."})
    except MemoryError:
        raise
    except (Exception, pl.exceptions.PanicException) as error:
        kind, cause = (
            "workbook" if "sheet" in request else "Parquet file",
            str(error).partition("\n")[0][:200],
        )
        _reply({"error": f"The file is damaged, locked with a password, or no {kind} ({cause})."})


if __name__ == "__main__":
    main()
    gc.freeze()  # or the end of the process would wait for a collection
