"""Streaming a study out, from one snapshot."""

from collections.abc import Callable, Generator, Iterator
from functools import partial

from hustings.formats.answers import csv_rows, preference_lines
from hustings.formats.export import study_lines
from hustings.results.view import View
from hustings.schemas.export import ExportQuery
from hustings.schemas.problem import Problem
from hustings.store import studies
from hustings.store.snapshot import Snapshot

_PIECE_BYTES = 2**18


def export(view: View, query: ExportQuery) -> Generator[bytes]:
    """The file in pieces. The first is empty, and whatever is refused is refused before it."""
    if query.format == "preferences" and not view.design.compares_candidates:
        raise Problem(409, "no_pairs", "This study's questions do not compare texts. Export it as `csv`.")
    writers: dict[str, Callable[[Snapshot], Iterator[bytes]]] = {
        "jsonl": study_lines,
        "csv": partial(csv_rows, separator=query.separator),
        "preferences": preference_lines,
    }
    with view.service.database.read() as connection:
        studies.check_unchanged(connection, view.study, "edition")
        snapshot = Snapshot(connection, studies.load(connection, view.study.key), view.design)
        yield b""
        piece = bytearray()
        for line in writers[query.format](snapshot):
            piece += line
            if len(piece) > _PIECE_BYTES:
                yield bytes(piece)
                piece.clear()
        yield bytes(piece)
