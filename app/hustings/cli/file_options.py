"""The options that say how to read a file. Each is the field of that name in a query of the API."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from hustings.cli.printing import clean, print_notes

if TYPE_CHECKING:
    from hustings.schemas.files import FileReading

Command = Callable[..., None]
TABLES = "CSV, JSON, a workbook, Parquet or PrefLib; - for standard input."


def _option(name: str, kind: Any, metavar: str | None, about: str) -> inspect.Parameter:
    option = typer.Option(f"--{name.replace('_', '-')}", metavar=metavar, help=about)
    default = False if kind is bool else None
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )


def _columns(**abouts: str) -> list[inspect.Parameter]:
    return [_option(name, str | None, "COLUMN", about) for name, about in abouts.items()]


_TABLE = [
    _option("sheet", str | None, "NAME", "Of a workbook that has several."),
    _option(
        "where", list[str] | None, "COLUMN=VALUE", "Only these rows; with != all others. May be repeated."
    ),
    _option(
        "ignore", list[str] | None, "COLUMN", "It does not mean what its name suggests. May be repeated."
    ),
    _option(
        "fill_down", list[str] | None, "COLUMN", "A blank means the same as the cell above. May be repeated."
    ),
]
COMPARISONS = [
    *_columns(
        left="The candidate shown first.",
        right="The other.",
        winner="A side, a tie or a candidate.",
        loser="With --winner, in place of the sides.",
        value="By how much left was better.",
        swapped="A second verdict, with the sides swapped.",
        left_score="The higher score wins.",
        right_score="With --left-score.",
        left_wins="How often left won.",
        right_wins="With --left-wins.",
        tie="True for a tie; with --left-wins, how many.",
        best="The best of the --items.",
        worst="The worst of the --items.",
        order="Candidates from the best down: A > B = C.",
        candidate="What was rated.",
        rating="Its rating.",
        count="How many answers the row stands for.",
        weight="How much the row's answer weighs.",
        annotator="Who answered.",
        context="The prompt's id, or its text.",
        tags="The row's tag, or its list of them.",
    ),
    _option(
        "control",
        list[str] | None,
        "NAME",
        "What to score net of: length, position, a column of left minus right, or tokens for tokens_a and"
        " tokens_b. An import keeps it for leaderboards. May be repeated.",
    ),
    _option("automatic", bool, None, "The verdicts are an automatic judge's, and not people's."),
    _option(
        "items", list[str] | None, "COLUMN", "A candidate among those shown together. Repeat it for each."
    ),
    _option("ranks", list[str] | None, "COLUMN", "Who came first. Repeat it for the second, and so on."),
    _option("independent", bool, None, "Count every row as a different person."),
    _option(
        "coding", str | None, "CODING", "Such as left=1,right=2,tie=0. Or probability, difference or id."
    ),
    _option(
        "swapped_sides",
        Literal["same", "shown"] | None,
        None,
        "Whether left in --swapped is the same candidate as before, or the one then shown first.",
    ),
    _option("weight_scale", float | None, "NUMBER", "Count a weight of 1 as this many answers."),
    _option("skip_blank", bool, None, "Leave out rows that lack a verdict or a candidate, and count them."),
    _option("keep_outliers", bool, None, "A number such as -99 is real, and does not stand for no answer."),
    *_TABLE,
]
OPTIONS = [
    *_columns(
        id_column="The ids. Without any, each is named by its text.",
        text="What annotators read.",
        description="Shown under the text.",
        image="A link to a picture.",
        cost="What each takes out of a budget.",
        exclusive="Those with the same label are never chosen together.",
        prompt="With --model and --response, a row for each response.",
        model="The model that responded.",
        response="Its response.",
        tags="Each prompt's tag, or its list of them.",
    ),
    _option("lines", bool, None, "The file has one option to a line, and no header."),
    *_TABLE,
]


def reading_with(options: list[inspect.Parameter]) -> Callable[[Command], Command]:
    """Gives a command these options in place of its parameter `named`, which gets those that were used."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            named = {each.name: given.pop(each.name) for each in options}
            command(**given, named={name: value for name, value in named.items() if value not in (None, [])})

        own = [each for each in inspect.signature(command).parameters.values() if each.name != "named"]
        run.__signature__ = inspect.Signature([*own, *options])  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in [*own, *options]}
        return run

    return decorate


def print_reading(reading: "FileReading") -> None:
    print_notes(reading.notes)
    for warning in reading.warnings:
        typer.echo(f"Warning: {clean(warning)}", err=True)
