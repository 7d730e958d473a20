"""Tables and progress bars. Users' text passes through `clean`, and never through Rich."""

import atexit
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

from hustings.presentation.words import one_line

if TYPE_CHECKING:
    from pydantic import BaseModel

    from hustings.schemas.candidate import ListedCandidate
    from hustings.schemas.results import Promise

Cell = str | float | None

LABEL_LENGTH = 80


clean = one_line
"""Text on one line that a terminal shows as it is."""


def label(name: str, text: str | None) -> str:
    """A candidate by the start of its text, and by its id if that is different."""
    name, text = clean(name), clean(text or "")
    if text.startswith(name) and (text == name or len(name) > LABEL_LENGTH):
        return _shortened(text)
    return f"{_shortened(text)} [{name}]" if text else name


def labels(candidates: "Iterable[ListedCandidate]") -> dict[str, str]:
    return {each.id: label(each.id, each.text) for each in candidates}


def _shortened(text: str) -> str:
    return text if len(text) <= LABEL_LENGTH else text[: LABEL_LENGTH - 3] + "..."


def number(value: Cell) -> str:
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:z.3f}"
    return clean(value) if isinstance(value, str) else f"{value:,}"


def marked(text: str, promise: "Promise | None") -> str:
    return f"{text} (predicted)" if promise == "on_average" else text


def say(text: str = "") -> None:
    typer.echo(clean(text))


def aligned(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> list[str]:
    """The last column is for names, so that one of any length or script leaves the numbers aligned."""
    lines = [header, *([number(cell) for cell in row] for row in rows)]
    widths = [max(len(line[place]) for line in lines) for place in range(len(header) - 1)]
    return ["  ".join([*map(str.rjust, line, widths), line[-1]]).rstrip() for line in lines]


def print_table(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    typer.echo("\n".join(aligned(header, rows)))


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        typer.echo(f"Note: {clean(note)}", err=True)


def print_json(document: "BaseModel") -> None:
    typer.echo(document.model_dump_json(indent=2, ensure_ascii=True))


@contextmanager
def progress_bar(title: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Yields a function to tell how much is done. The bar is on stderr, if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        atexit.register(bar.stop)  # or a bar in a background thread would leave the cursor hidden
        task = bar.add_task(title, total=total)
        yield lambda done: bar.update(task, completed=done)
