"""Commands that move files of answers in and out."""

import io
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Annotated, Any, Literal

import typer

from hustings.cli.file_options import COMPARISONS, TABLES, print_reading, reading_with
from hustings.cli.options import AsJson, IdOnly, Key, Separator, StudyId, Url, connect
from hustings.cli.output import Output, refuse_terminal, writing
from hustings.cli.printing import print_json, print_notes, print_table, progress_bar, say
from hustings.cli.studies import print_created


@reading_with(COMPARISONS)
def import_(
    study: StudyId,
    file: Annotated[Path, typer.Argument(help=TABLES)],
    source: Annotated[str | None, typer.Option(help="A name for it. By default the file's.")] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Take it though it repeats an earlier import.")
    ] = False,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
    *,
    named: dict[str, Any],
) -> None:
    """Add a file of past comparisons to a study."""
    with connect(url, key) as client, _sending(file) as (stream, progress):
        client.get_study(study)  # refuse a wrong id or key before a long upload
        source = source or (None if str(file) == "-" else file.name)
        done = client.import_comparisons(study, stream, progress, source=source, again=again, **named)
    if as_json:
        print_json(done)
        return
    say(f"Imported {done.imported:,}, skipped {done.skipped:,}, new candidates {done.new_candidates:,}.")
    if named.get("automatic"):
        say("They are in no result about people. The judge has a leaderboard of its own, and its agreement.")
    if not done.counted:
        say("The study is closed, so these answers count only once it is reopened.")
    if done.reading:
        print_reading(done.reading)
    print_notes([f"To undo it: hustings imports {study} --undo {done.id}"] if done.id else [])


def imports(
    study: StudyId,
    undo: Annotated[
        int | None, typer.Option(metavar="ID", help="First remove this import's answers.")
    ] = None,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """List a study's imports, or undo one."""
    from hustings.schemas.imports import Imports

    with connect(url, key) as client:
        if undo is not None:
            client.undo_import(study, undo)
        found = client.list_imports(study)
    if as_json:
        print_json(Imports(imports=found))
        return
    rows = (
        (
            each.id,
            each.answers,
            f"{each.created_at:%Y-%m-%d %H:%M} UTC",
            (each.source or "") + " (automatic)" * each.automatic,
        )
        for each in found
    )
    print_table(["id", "answers", "imported", "source"], rows)


def restore(
    file: Annotated[Path, typer.Argument(help="What `hustings export` wrote; - for standard input.")],
    as_json: AsJson = False,
    id_only: IdOnly = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """Restore an export, under a new id and new keys."""
    with connect(url, key) as client, _sending(file) as (stream, progress):
        study = client.restore_study(stream, progress)
    print_created(study, as_json, id_only)


def export(
    study: StudyId,
    output: Output = None,
    form: Annotated[
        Literal["jsonl", "csv", "preferences"],
        typer.Option(
            "--format",
            help="jsonl is the whole study, csv a row per answer, preferences prompt, chosen and rejected.",
        ),
    ] = "jsonl",
    separator: Separator = "comma",
    per: Annotated[
        Literal["answer", "pair"],
        typer.Option(help="preferences: a line for each vote, or for each pair of texts."),
    ] = "answer",
    tag: Annotated[str | None, typer.Option(help="preferences: only the contexts with this tag.")] = None,
    source: Annotated[
        str | None, typer.Option(help="preferences: only the imports of this name, which may be a judge's.")
    ] = None,
    conversational: Annotated[
        bool, typer.Option("--conversational", help="preferences: each text as a list of turns.")
    ] = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """Write out a study, or its answers."""
    refuse_terminal(output)
    pairs = {"per": per, "tag": tag, "source": source, "conversational": conversational}
    with connect(url, key) as client, writing(output) as file, progress_bar("Exporting", None) as progress:
        client.export_study(study, file, progress, format=form, separator=separator, **pairs)


@contextmanager
def _sending(path: Path) -> Iterator[tuple[IO[bytes], Callable[[int], None]]]:
    """A seekable file, and its progress bar."""
    with ExitStack() as stack:
        file: IO[bytes] = sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
        if not file.seekable():
            shutil.copyfileobj(file, file := stack.enter_context(tempfile.TemporaryFile()))
        size = file.seek(0, io.SEEK_END)
        file.seek(0)
        yield file, stack.enter_context(progress_bar("Sending", size))
