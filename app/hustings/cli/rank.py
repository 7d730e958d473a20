"""`hustings rank`: a leaderboard from a file, with no server."""

import csv
import io
import sys
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from hustings.schemas.leaderboard import Leaderboard

CSV_FIELDS = (
    *("component", "rank", "id", "text", "estimate", "lower", "upper", "standard_error"),
    *("wins", "losses", "ties", "answers", "mean_rating", "unbounded"),
)
COLUMNS = "Columns, for a header that is not recognised"


def rank(
    file: Annotated[
        Path,
        typer.Argument(
            exists=True,
            dir_okay=False,
            allow_dash=True,
            help="CSV, JSON Lines or JSON; - for standard input.",
        ),
    ],
    model: Annotated[
        Literal["bradley_terry", "thurstone", "paired_linear", "cardinal"] | None,
        typer.Option(help="By default bradley_terry, or the model that suits a file of numbers."),
    ] = None,
    output: Annotated[Literal["table", "csv", "json"], typer.Option("--format")] = "table",
    confidence: Annotated[float, typer.Option(min=0.5, max=0.999999)] = 0.95,
    bounds: Annotated[
        Literal["anytime", "fixed"],
        typer.Option(
            help="anytime holds however often a growing file is ranked; fixed, for one look, is narrower."
        ),
    ] = "anytime",
    independent: Annotated[
        bool, typer.Option("--independent", help="Count every row as a different person.")
    ] = False,
    left: Annotated[str | None, typer.Option(rich_help_panel=COLUMNS)] = None,
    right: Annotated[str | None, typer.Option(rich_help_panel=COLUMNS)] = None,
    winner: Annotated[str | None, typer.Option(rich_help_panel=COLUMNS)] = None,
    loser: Annotated[str | None, typer.Option(rich_help_panel=COLUMNS)] = None,
    value: Annotated[str | None, typer.Option(rich_help_panel=COLUMNS)] = None,
    candidate: Annotated[str | None, typer.Option(rich_help_panel=COLUMNS)] = None,
    rating: Annotated[str | None, typer.Option(rich_help_panel=COLUMNS)] = None,
    annotator: Annotated[str | None, typer.Option(rich_help_panel=COLUMNS)] = None,
) -> None:
    """Rank the candidates in a file of comparisons or ratings."""
    from pydantic import ValidationError

    from hustings.formats.comparisons import read_comparisons
    from hustings.formats.tables import TableError
    from hustings.schemas.common import explain
    from hustings.schemas.leaderboard import Columns
    from hustings.schemas.problem import Problem
    from hustings.studies.leaderboard_report import rank_file

    try:
        named = Columns(
            left=left,
            right=right,
            winner=winner,
            loser=loser,
            value=value,
            candidate=candidate,
            rating=rating,
            annotator=annotator,
            independent=independent,
        )
        with sys.stdin.buffer if str(file) == "-" else file.open("rb") as stream:
            comparisons = read_comparisons(stream if stream.seekable() else io.BytesIO(stream.read()), named)
        leaderboard = rank_file(comparisons, model).report(confidence, bounds, verified=False)
    except (TableError, Problem, OSError, ValidationError) as error:
        typer.echo(
            f"{file}: {explain(error.errors()) if isinstance(error, ValidationError) else error}", err=True
        )
        raise typer.Exit(1) from None

    if output == "json":
        typer.echo(leaderboard.model_dump_json(indent=2).encode())
        return
    (_print_csv if output == "csv" else _print_table)(leaderboard)
    for warning in leaderboard.warnings:
        typer.echo(f"Note: {warning}", err=True)


def _print_csv(leaderboard: "Leaderboard") -> None:
    from hustings.formats.tables import guard_cell

    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(CSV_FIELDS)
    for standing in leaderboard.candidates:
        cells = (getattr(standing, field) for field in CSV_FIELDS)
        writer.writerow(guard_cell(cell) if isinstance(cell, str) else cell for cell in cells)
    typer.echo(text.getvalue().encode(), nl=False)


def _print_table(leaderboard: "Leaderboard") -> None:
    """Names come last, so that one of any length or script leaves the numbers aligned."""
    rated = leaderboard.model == "cardinal"
    counts = ("mean_rating", "answers") if rated else ("wins", "losses", "ties")
    fields = ("rank", "estimate", "lower", "upper", *counts)
    header = ["rank", "score", *fields[2:], "candidate"]
    typer.echo(
        f"{leaderboard.model} scores from {leaderboard.answers:,} answers by {leaderboard.annotators:,} "
        f"annotators, with {100 * leaderboard.confidence:g}% {leaderboard.bounds} bounds"
    )
    scored = [standing for standing in leaderboard.candidates if standing.estimate is not None]
    for component, standings in groupby(scored, lambda standing: standing.component):
        typer.echo(f"\nComponent {component}" if scored[-1].component else "")
        rows = [header]
        for standing in standings:
            name = f"{standing.text} [{standing.id}]" if standing.text else standing.id
            name = "".join(letter if letter.isprintable() else " " for letter in name)
            numbers = [_number(getattr(standing, field)) for field in fields]
            rows.append([*numbers, name + " (unbounded)" * standing.unbounded])
        widths = [max(len(row[place]) for row in rows) for place in range(len(fields))]
        typer.echo("\n".join("  ".join([*map(str.rjust, row, widths), row[-1]]) for row in rows))


def _number(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:z.3f}"
