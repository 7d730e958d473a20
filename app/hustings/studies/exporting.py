"""Streaming a study out, from one snapshot."""

from collections.abc import Callable, Generator, Iterator
from functools import partial

from hustings.formats.answers import csv_rows
from hustings.formats.export import study_lines
from hustings.formats.preferences import preference_lines
from hustings.results.view import View
from hustings.schemas.common import normal_id
from hustings.schemas.export import ExportQuery
from hustings.schemas.problem import Problem, not_found
from hustings.store import imported, imports, studies
from hustings.store.snapshot import Snapshot

_PIECE_BYTES = 2**18


def export(view: View, query: ExportQuery) -> Generator[bytes]:
    """The file in pieces. The first is empty, and whatever is refused is refused before it."""
    if query.format == "preferences" and not view.design.compares_candidates:
        raise Problem(409, "no_pairs", "This study's questions do not compare texts. Export it as `csv`.")
    writers: dict[str, Callable[[Snapshot], Iterator[bytes]]] = {
        "jsonl": study_lines,
        "csv": partial(csv_rows, separator=query.separator),
        "preferences": partial(preference_lines, query=query),
    }
    with view.service.database.read() as connection:
        studies.check_unchanged(connection, view.study, "edition")
        snapshot = Snapshot(connection, studies.load(connection, view.study.key), view.design)
        sources = {normal_id(each.source or "") for each in imports.finished(connection, snapshot.study)}
        if query.source and normal_id(query.source) not in sources:
            raise not_found("source", query.source)
        is_unknown = (tag := normal_id(query.tag or "")) and tag not in view.design.catalog.tags
        if is_unknown and tag not in imported.tags(connection, snapshot.study, automatic=True):
            raise not_found("tag", tag)
        yield b""
        piece = bytearray()
        for line in writers[query.format](snapshot):
            piece += line
            if len(piece) > _PIECE_BYTES:
                yield bytes(piece)
                piece.clear()
        yield bytes(piece)
