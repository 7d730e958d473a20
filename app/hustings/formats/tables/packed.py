"""Workbooks and Parquet files.

A few kilobytes of either can unpack to gigabytes, in more ways than can be checked beforehand, and a reader
that runs out of memory ends its process. So they are unpacked in another, with capped memory and time.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl

from hustings.formats.tables import limits
from hustings.formats.tables.cells import TableError, quote, quote_all
from hustings.formats.tables.grid import known_header, likely_header, reach, table_in
from hustings.formats.tables.nested import fields_in
from hustings.formats.tables.opening import HeaderTest
from hustings.formats.tables.table import Batch, Row, Table

_UNPACKER = Path(__file__).with_name("unpacker.py")
# Each thread takes memory, and so does a backtrace, just when there is none.
_FRUGAL = {"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "RUST_BACKTRACE": "0"}


def read_workbook(file: IO[bytes], is_header: HeaderTest | None, sheet: str | None, most_bytes: int) -> Table:
    """The `sheet`, or else the only one that holds a table."""
    frames = dict(_unpack(file, sheet=sheet, bytes=most_bytes, archive_bytes=limits.UNPACKED))
    samples = {name: sample for name, frame in frames.items() if (sample := _sample(frame))}
    if not samples:
        missing = "no rows" if sheet is None else f"no sheet {quote(sheet)} with rows"
        raise TableError(f"The workbook has {missing}. Its sheets are {quote_all(list(frames))}.")
    headers = {name: header for name, each in samples.items() if (header := known_header(each, is_header))}
    if len(names := list(headers or samples)) > 1:
        raise TableError(f"The workbook has the sheets {quote_all(names)}. Choose one with `--sheet NAME`.")
    (name,) = names
    frame, header = frames[name], headers.get(name) or likely_header(samples[name])
    table = table_in("workbook", samples[name], header, lambda: iter([(np.arange(len(frame)) + 1, frame)]))
    if others := [each for each in frames if each != name]:
        table.notes.append(f"Read the sheet {quote(name)}, and not {quote_all(others)}.")
    return replace(table, sheet=name)


def _sample(frame: pl.DataFrame) -> list[Row]:
    first = frame[: limits.SAMPLE_ROWS].rows()
    return [(row, list(cells)) for row, cells in enumerate(first, 1) if reach(cells)]


def read_parquet(file: IO[bytes], most_bytes: int) -> Table:
    ((_, names),) = _unpack(file, places=[], bytes=most_bytes)
    if not 0 < len(names) <= limits.COLUMNS:
        raise TableError(f"The file needs from 1 to {limits.COLUMNS:,} columns.")

    def batches(places: Sequence[int]) -> Iterator[Batch]:
        done = 0
        for _, frame in _unpack(file, places=list(places), bytes=most_bytes):
            yield np.arange(done + 1, done + 1 + len(frame)), frame
            done += len(frame)

    return Table("parquet", tuple(names["name"]), batches, fields=fields_in([names["outline"]]))


def _unpack(file: IO[bytes], **request: Any) -> Iterator[tuple[str, pl.DataFrame]]:
    request |= {"rows": limits.ROWS, "memory": limits.UNPACKING_MEMORY}
    with ExitStack() as stack:
        copy = stack.enter_context(tempfile.TemporaryFile())  # the file may be in memory, or buffered
        file.seek(0)
        shutil.copyfileobj(file, copy)
        copy.seek(0)
        process = subprocess.Popen(
            [sys.executable, "-P", _UNPACKER, json.dumps(request, separators=(",", ":"))],
            stdin=copy,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | _FRUGAL,
        )
        stack.enter_context(process)
        stack.callback(process.kill)
        assert process.stdout
        while (line := _next_line(process)).endswith(b"\n"):
            if "error" in (head := json.loads(line)):
                raise TableError(head["error"])
            if len(body := process.stdout.read(head["size"])) == head["size"]:
                yield head["name"], pl.read_ipc_stream(body)
        if process.wait():
            raise TableError(
                f"The file does not unpack within {limits.UNPACKING_MEMORY // 2**20} MB of memory and"
                f" {limits.UNPACKING_SECONDS} seconds. Save it as CSV, or less of it at a time."
            )


def _next_line(process: "subprocess.Popen[bytes]") -> bytes:
    """Empty if the process has ended, as it is made to if the line does not come in time."""
    assert process.stdout
    (timer := threading.Timer(limits.UNPACKING_SECONDS, process.kill)).start()
    try:
        return process.stdout.readline()
    finally:
        timer.cancel()
