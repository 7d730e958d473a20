"""`hustings results`."""

from typing import Annotated, Literal

import typer

from hustings.cli.options import AsJson, Key, StudyId, Url, connect, given


def results(
    study: StudyId,
    what: Annotated[
        Literal["ranking", "committee", "segments", "leaderboard", "moments", "quality"], typer.Argument()
    ] = "ranking",
    objective: Annotated[
        Literal["welfare", "risk_adjusted", "nash"] | None, typer.Option(help="ranking: by default welfare.")
    ] = None,
    risk_aversion: Annotated[float | None, typer.Option(help="ranking: by default 1.")] = None,
    offset: Annotated[
        float | None, typer.Option(help="ranking: nash is exp(E log(offset + u)) - offset.")
    ] = None,
    top: Annotated[
        int | None, typer.Option(help="ranking, leaderboard: how many winners. By default the study's.")
    ] = None,
    limit: Annotated[int | None, typer.Option(help="ranking, moments: by default 1,000 candidates.")] = None,
    order: Annotated[int | None, typer.Option(help="moments: by default 1.")] = None,
    estimator: Annotated[
        Literal["auto", "k_wise", "two_query", "graded"] | None,
        typer.Option(help="moments: by default auto."),
    ] = None,
    size: Annotated[int | None, typer.Option(help="committee: by default the study's, or 3.")] = None,
    members: Annotated[
        list[str] | None, typer.Option("--member", help="committee: evaluate these. Repeat it for each.")
    ] = None,
    keep: Annotated[list[str] | None, typer.Option(help="committee: must be a member. Repeat it.")] = None,
    min_welfare: Annotated[float | None, typer.Option(help="committee: of each member.")] = None,
    budget: Annotated[
        float | None, typer.Option(help="ranking, committee: the most that the chosen may cost together.")
    ] = None,
    model: Annotated[
        Literal["bradley_terry", "thurstone", "paired_linear", "cardinal"] | None,
        typer.Option(help="leaderboard: by default bradley_terry, or cardinal for ratings."),
    ] = None,
    context: Annotated[str | None, typer.Option(help="For a features study with several contexts.")] = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="FIELD:CATEGORY", help="Only these annotators.")
    ] = None,
    speaks_for: Annotated[
        Literal["population", "panel"] | None,
        typer.Option(help="panel is exactly the people who answered. By default the study's."),
    ] = None,
    weighted: Annotated[
        bool, typer.Option("--weighted/--unweighted", help="To the study's targets, if it has any.")
    ] = True,
    confidence: Annotated[float | None, typer.Option(help="By default 0.95.")] = None,
    bounds: Annotated[
        Literal["anytime", "fixed", "worst_case", "pointwise"] | None,
        typer.Option(help="By default anytime."),
    ] = None,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """Show a ranking, committee or other result."""
    from hustings.cli.printing import print_json, print_notes
    from hustings.cli.reports import print_result

    query = given(
        objective=objective,
        risk_aversion=risk_aversion,
        offset=offset,
        top=top,
        limit=limit,
        order=order,
        estimator=estimator,
        size=size,
        members=members,
        keep=keep,
        min_welfare=min_welfare,
        budget=budget,
        model=model,
        context=context,
        where=where,
        speaks_for=speaks_for,
        weighted=weighted,
        confidence=confidence,
        bounds=bounds,
        fresh=what in ("committee", "segments", "leaderboard") or None,
    )
    with connect(url, key) as client:
        result = getattr(client, f"get_{what}")(study, **query)
        if as_json:
            print_json(result)
        else:
            print_result(result, client.list_candidates(study, context=context))
            if late := client.get_study(study).uncounted_answers:
                print_notes([f"{late:,} answers came after the study closed. They count if it is reopened."])
