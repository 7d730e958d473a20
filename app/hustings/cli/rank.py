"""`hustings rank`: a leaderboard from a file, with no server."""

import csv
import io
import sys
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from hustings.cli.options import AsJson
from hustings.cli.printing import label, placings, print_json, print_notes, print_table, say
from hustings.cli.transfer import Column, Independent, named_columns

if TYPE_CHECKING:
    from hustings.schemas.leaderboard import Leaderboard

CSV_FIELDS = (
    *("component", "rank", "id", "text", "estimate", "lower", "upper", "standard_error"),
    *("wins", "losses", "ties", "answers", "mean_rating", "unbounded"),
    *("best_rank", "worst_rank", "chance_best", "chance_top"),
)


def rank(
    context: typer.Context,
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
    as_json: AsJson = False,
    confidence: Annotated[float, typer.Option(min=0.5, max=0.999999)] = 0.95,
    bounds: Annotated[
        Literal["anytime", "fixed", "pointwise"],
        typer.Option(
            help="anytime holds however often a growing file is ranked; fixed, for one look, is narrower;"
            " pointwise is for each range on its own."
        ),
    ] = "anytime",
    top: Annotated[int, typer.Option(min=1, max=100, help="How many of the best chance_top is about.")] = 1,
    independent: Independent = False,
    left: Column = None,
    right: Column = None,
    winner: Column = None,
    loser: Column = None,
    value: Column = None,
    candidate: Column = None,
    rating: Column = None,
    annotator: Column = None,
) -> None:
    """Rank the candidates in a file of comparisons or ratings."""
    from hustings.formats.comparisons.reading import read_comparisons
    from hustings.formats.naming import naming
    from hustings.results.leaderboard_report import rank_file
    from hustings.schemas.imports import Columns
    from hustings.schemas.leaderboard import LeaderboardQuery

    query = LeaderboardQuery(confidence=confidence, bounds=bounds, top=top)
    if model:
        query.model = model
    named = Columns(**named_columns(context))
    with sys.stdin.buffer if str(file) == "-" else file.open("rb") as stream, naming(file):
        comparisons = read_comparisons(stream if stream.seekable() else io.BytesIO(stream.read()), named)
    leaderboard = rank_file(comparisons, query)
    if as_json or output == "json":
        print_json(leaderboard)
    else:
        (_print_csv if output == "csv" else print_leaderboard)(leaderboard)
        print_notes(leaderboard.warnings)


def _print_csv(leaderboard: "Leaderboard") -> None:
    from hustings.formats.tables import guard_cell

    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(CSV_FIELDS)
    for standing in leaderboard.candidates:
        cells = (getattr(standing, field) for field in CSV_FIELDS)
        writer.writerow(guard_cell(cell) if isinstance(cell, str) else cell for cell in cells)
    typer.echo(text.getvalue().encode(), nl=False)


def print_leaderboard(leaderboard: "Leaderboard") -> None:
    counts = ("mean_rating", "answers") if leaderboard.model == "cardinal" else ("wins", "losses", "ties")
    fields = ("rank", "estimate", "lower", "upper", *counts)
    say(
        f"{leaderboard.model} scores from {leaderboard.answers:,} answers by {leaderboard.annotators:,} "
        f"annotators, with {100 * leaderboard.confidence:g}% {leaderboard.bounds} bounds"
    )
    scored = [standing for standing in leaderboard.candidates if standing.estimate is not None]
    for component, standings in groupby(scored, lambda standing: standing.component):
        say()
        if scored[-1].component:
            say(f"Component {component}")
        headers, placed = placings(members := list(standings))
        rows = [
            [
                *attrgetter(*fields)(each),
                *own,
                label(each.id, each.text) + " (unbounded)" * each.unbounded,
            ]
            for each, own in zip(members, placed, strict=True)
        ]
        print_table(["rank", "score", *fields[2:], *headers, "candidate"], rows)
