"""`hustings rank`: a leaderboard from a file, with no server."""

import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from hustings.cli.file_options import COMPARISONS, TABLES, print_reading, reading_with
from hustings.cli.options import AsJson, Separator
from hustings.cli.output import Output
from hustings.cli.printing import print_notes
from hustings.cli.showing import Format, chosen_format, warnings_of, write_text
from hustings.cli.startup import importing_meanwhile

if TYPE_CHECKING:
    from hustings.formats.comparisons.reading import Comparisons
    from hustings.schemas.leaderboard import Leaderboard, LeaderboardQuery


@reading_with(COMPARISONS)
def rank(
    file: Annotated[
        Path,
        typer.Argument(exists=True, dir_okay=False, allow_dash=True, help=TABLES),
    ],
    model: Annotated[
        Literal["bradley_terry", "thurstone", "paired_linear", "cardinal"] | None,
        typer.Option(help="By default bradley_terry, or the model that suits a file of numbers."),
    ] = None,
    format: Format = None,
    output: Output = None,
    separator: Separator = "comma",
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
    speaks_for: Annotated[
        Literal["population", "panel"],
        typer.Option(help="All whom the annotators are a sample of, or exactly the people who answered."),
    ] = "population",
    split: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Rank the rows with each of its values apart.")
    ] = None,
    tag: Annotated[str | None, typer.Option(help="Only the rows that have this among their tags.")] = None,
    *,
    named: dict[str, Any],
) -> None:
    """Rank the candidates in a file of comparisons or ratings."""
    from hustings.formats.comparisons.reading import read_comparisons
    from hustings.formats.naming import naming
    from hustings.schemas.imports import Columns, RankedFile, SplitFile
    from hustings.schemas.leaderboard import LeaderboardQuery
    from hustings.schemas.problem import invalid

    format = chosen_format(format, as_json, output)
    query = LeaderboardQuery(confidence=confidence, bounds=bounds, top=top, speaks_for=speaks_for)
    if model:
        query.model = model
    columns = Columns(**named)
    query.control = columns.control
    with (
        sys.stdin.buffer if str(file) == "-" else file.open("rb") as stream,
        naming(file),
        importing_meanwhile("hustings.results.leaderboard_report", "hustings.cli.ranked"),
    ):
        seekable = stream if stream.seekable() else io.BytesIO(stream.read())
        comparisons = read_comparisons(seekable, columns, split=split)
        comparisons = comparisons if tag is None else comparisons.tagged(tag)
    from hustings.cli.ranked import RankedBoards

    reading = comparisons.reading
    if speaks_for == "panel" and "weight" in reading.columns.values():
        raise invalid(
            "A panel counts each person once, which would undo the weights. Give `--ignore COLUMN`."
        )
    parts = dict(comparisons.split()) if split else {}
    boards = {
        name: _rank(each, query, columns.independent and not columns.automatic)
        for name, each in (parts or {"": comparisons}).items()
    }
    ranked = RankedBoards(boards, file, dict(query) | {"tag": tag}, split)
    if format == "json":
        for board in boards.values():
            board.warnings = list(dict.fromkeys(board.warnings + reading.warnings))
        found = (
            SplitFile(groups=boards, reading=reading)
            if split
            else RankedFile(**dict(boards[""]), reading=reading)
        )
        write_text(found.model_dump_json(indent=2, ensure_ascii=True), output)
        return
    ranked.write(format, separator, output)
    print_reading(reading)
    for name, board in boards.items():
        print_notes(
            f"{name}: {each}" if split else each
            for each in warnings_of(board)
            if each not in reading.warnings
        )


def _rank(comparisons: "Comparisons", query: "LeaderboardQuery", independent: bool) -> "Leaderboard":
    from hustings.results.leaderboard_report import rank_file

    return rank_file(comparisons.each_by_another() if independent else comparisons, query)
