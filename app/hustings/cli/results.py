"""`hustings results` and `hustings report`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

import typer

from hustings.cli.options import AsJson, Key, Separator, StudyId, Url, connect, given
from hustings.cli.output import Output, refuse_terminal, writing
from hustings.cli.printing import print_notes
from hustings.cli.showing import Format, FormatName, as_text, chosen_format, warnings_of, write_text

if TYPE_CHECKING:
    from hustings.client import Client
    from hustings.schemas.results import Result

# These repeat the schemas' choices, which are too slow to import for `--help`.
ResultName = Literal[
    "ranking",
    "leaderboard",
    "effects",
    "shares",
    "committee",
    "spread",
    "segments",
    "groups",
    "agreement",
    "moments",
    "quality",
]
Objective = Annotated[
    Literal["welfare", "risk_adjusted", "nash"] | None, typer.Option(help="ranking: by default welfare.")
]
RiskAversion = Annotated[float | None, typer.Option(help="ranking: by default 1.")]
Top = Annotated[
    int | None, typer.Option(help="ranking, leaderboard: how many winners. By default the study's.")
]
Limit = Annotated[int | None, typer.Option(help="ranking, spread, moments: by default 1,000 candidates.")]
Among = Annotated[
    Literal["listed", "all"] | None, typer.Option(help="ranking: the listed profiles, or all possible ones.")
]
Size = Annotated[int | None, typer.Option(help="committee: by default the study's, or 3.")]
Budget = Annotated[
    float | None, typer.Option(help="ranking, committee: the most that the chosen may cost together.")
]
Count = Annotated[
    int | None, typer.Option(help="segments, members: how many. By default the answers decide.")
]
Field = Annotated[str | None, typer.Option(help="groups: the field to compare by. By default the first.")]
Candidate = Annotated[
    str | None, typer.Option(help="groups: what to compare them on. By default the leader.")
]
Level = Annotated[
    str | None, typer.Option(metavar="ATTRIBUTE:LEVEL", help="groups: compare them on a level of profiles.")
]
Model = Annotated[
    Literal["bradley_terry", "thurstone", "paired_linear", "cardinal"] | None,
    typer.Option(help="leaderboard: by default bradley_terry, or cardinal for ratings."),
]
Control = Annotated[
    list[str] | None,
    typer.Option(help="leaderboard: net of length, position or an imported column. Repeat it for each."),
]
Source = Annotated[
    str | None, typer.Option(help="leaderboard: only the imports of this name, such as a judge.")
]
Context = Annotated[str | None, typer.Option(help="For a features study with several contexts.")]
Where = Annotated[list[str] | None, typer.Option(metavar="FIELD:CATEGORY", help="Only these annotators.")]
Tag = Annotated[str | None, typer.Option(help="Only the contexts with this tag.")]
SpeaksFor = Annotated[
    Literal["population", "panel"] | None,
    typer.Option(help="panel is exactly the people who answered. By default the study's."),
]
Weighted = Annotated[
    bool, typer.Option("--weighted/--unweighted", help="To the study's targets, if it has any.")
]
Confidence = Annotated[float | None, typer.Option(help="By default 0.95.")]

_OF_DELIVERY = "study", "what", "sections", "format", "separator", "as_json", "output", "url", "key"


def results(
    study: StudyId,
    what: Annotated[
        Literal[ResultName, "members"] | None,
        typer.Argument(help="By default the study's main result. members is who is in which segment."),
    ] = None,
    objective: Objective = None,
    risk_aversion: RiskAversion = None,
    offset: Annotated[
        float | None, typer.Option(help="ranking: nash is exp(E log(offset + u)) - offset.")
    ] = None,
    top: Top = None,
    limit: Limit = None,
    among: Among = None,
    order: Annotated[int | None, typer.Option(help="moments: by default 1.")] = None,
    estimator: Annotated[
        Literal["auto", "k_wise", "two_query", "graded"] | None,
        typer.Option(help="moments: by default auto."),
    ] = None,
    size: Size = None,
    members: Annotated[
        list[str] | None, typer.Option("--member", help="committee: evaluate these. Repeat it for each.")
    ] = None,
    keep: Annotated[list[str] | None, typer.Option(help="committee: must be a member. Repeat it.")] = None,
    min_welfare: Annotated[float | None, typer.Option(help="committee: of each member.")] = None,
    budget: Budget = None,
    count: Count = None,
    field: Field = None,
    candidate: Candidate = None,
    level: Level = None,
    model: Model = None,
    control: Control = None,
    source: Source = None,
    context: Context = None,
    where: Where = None,
    tag: Tag = None,
    speaks_for: SpeaksFor = None,
    weighted: Weighted = True,
    confidence: Confidence = None,
    bounds: Annotated[
        Literal["anytime", "fixed", "worst_case", "pointwise"] | None,
        typer.Option(help="By default anytime."),
    ] = None,
    format: Format = None,
    separator: Separator = "comma",
    as_json: AsJson = False,
    output: Output = None,
    url: Url = None,
    key: Key = None,
) -> None:
    """Show a ranking or other result, or save it as a table or a chart."""
    query = _query(locals())
    format = chosen_format(format, as_json, output)
    with connect(url, key) as client:
        if what == "members":
            return _write_members(client, study, query, format, separator, output)
        # A program must know what it reads, and a budget means something else to a committee.
        name = what or (
            "ranking" if format == "json" or budget is not None else _main_result(client, study, query)
        )
        if format == "html":
            with writing(output) as file:
                client.download_report(study, file, results=[name], **query)
        elif format in ("table", "json"):
            result = getattr(client, f"get_{name}")(study, **query, fresh=True)
            if format == "json":
                return write_text(result.model_dump_json(indent=2, ensure_ascii=True), output)
            _write_table(client, study, name, result, query, output)
        else:
            with writing(output) as file:
                client.download_result(study, name, file, format, **query, separator=separator)
    return None


def report(
    study: StudyId,
    sections: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RESULT]...", help="Such as ranking. By default those that suit the study."),
    ] = None,
    objective: Objective = None,
    risk_aversion: RiskAversion = None,
    top: Top = None,
    limit: Limit = None,
    among: Among = None,
    size: Size = None,
    budget: Budget = None,
    count: Count = None,
    field: Field = None,
    candidate: Candidate = None,
    level: Level = None,
    model: Model = None,
    control: Control = None,
    source: Source = None,
    context: Context = None,
    where: Where = None,
    tag: Tag = None,
    speaks_for: SpeaksFor = None,
    weighted: Weighted = True,
    confidence: Confidence = None,
    bounds: Annotated[Literal["anytime", "fixed"] | None, typer.Option(help="By default anytime.")] = None,
    output: Output = None,
    url: Url = None,
    key: Key = None,
) -> None:
    """Write a study's report: one HTML file, to read, print or pass on."""
    query = _query(locals())
    refuse_terminal(output)
    with connect(url, key) as client, writing(output) as file:
        client.download_report(study, file, results=sections, **query)


def _query(arguments: dict[str, Any]) -> dict[str, Any]:
    """A command's options are the API's parameters, under the same names."""
    return given(**{name: value for name, value in arguments.items() if name not in _OF_DELIVERY})


def _main_result(client: "Client", study: str, query: dict[str, Any]) -> ResultName:
    """The first of those that suit the study, or else of all, that takes the options given."""
    from pydantic import ValidationError

    from hustings.schemas.overview import QUERIES

    suited = client.get_overview(study).results
    for name in (*suited, *get_args(ResultName)):
        with suppress(ValidationError):
            QUERIES[name](**query)
            return name
    return suited[0]


def _write_table(
    client: "Client",
    study: str,
    name: ResultName,
    result: "Result",
    query: dict[str, Any],
    output: Path | None,
) -> None:
    from hustings.presentation.about import About, Option
    from hustings.presentation.kinds import present
    from hustings.presentation.words import uncounted
    from hustings.schemas.overview import QUERIES

    found, listed = client.get_study(study), list(client.list_candidates(study, context=query.get("context")))
    options = {each.id: Option(each.id, each.text, each.cost) for each in listed}
    has_exclusive = any(each.exclusive for each in listed)
    about = About(
        found, dict(QUERIES[name](**query)), lambda ids: options, found.status, has_exclusive=has_exclusive
    )
    write_text(as_text(present(result, about)), output)
    print_notes([*warnings_of(result), *uncounted(found.uncounted_answers)])


def _write_members(
    client: "Client",
    study: str,
    query: dict[str, Any],
    format: FormatName,
    separator: str,
    output: Path | None,
) -> None:
    from pydantic_core import to_json

    from hustings.cli.printing import aligned
    from hustings.formats.results import members_table

    if format in ("svg", "html"):
        raise typer.BadParameter("Members come as a table, json, csv or xlsx.", param_hint="--format")
    members = list(client.list_segment_members(study, **query, fresh=True))
    if format == "json":
        write_text(to_json({"annotators": members}, indent=2, ensure_ascii=True).decode(), output)
    elif format == "table":
        rows = [(each.segment + 1, each.chance, each.id) for each in members]
        write_text("\n".join(aligned(("Camp", "Chance", "Annotator"), rows)), output)
    else:
        with writing(output) as file:
            file.write(members_table(members, format, separator))
