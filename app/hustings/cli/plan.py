"""`hustings plan`: how many annotators a study needs and what they will show, with no server."""

import re
import textwrap
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from hustings.cli.options import AsJson, Assignments, assigned, given
from hustings.presentation.words import chance

if TYPE_CHECKING:
    from hustings.schemas.plan import Plan


def plan(
    margin: Annotated[
        float | None, typer.Option(help="The regret at which a winner counts as decided.")
    ] = None,
    annotators: Annotated[int | None, typer.Option(help="How many people you can ask.")] = None,
    top: Annotated[int, typer.Option(help="How many winners are wanted.")] = 1,
    kind: Annotated[
        Literal["list", "directions", "features", "profiles"] | None,
        typer.Option(help="By default list, or what --dimension or --levels is for."),
    ] = None,
    candidates: Annotated[int | None, typer.Option(help="How many: by default 20, or all profiles.")] = None,
    contexts: Annotated[int, typer.Option(help="How many contexts, such as prompts.")] = 0,
    dimension: Annotated[int | None, typer.Option(help="directions: how many attributes.")] = None,
    levels: Annotated[
        str | None, typer.Option(help="profiles: each attribute's levels, such as 4,4,3.")
    ] = None,
    ask: Annotated[str, typer.Option(help="list and features: the type of question.")] = "pair",
    questions: Annotated[
        int | None,
        typer.Option("--questions", "--questions-per-ballot", help="Per ballot: 5, or 12 for profiles."),
    ] = None,
    ballots: Annotated[int, typer.Option("--ballots", "--ballots-per-annotator", help="Per annotator.")] = 1,
    sampling: Literal["uniform", "focus"] = "uniform",
    scatter: Annotated[float | None, typer.Option(help="The standard deviation of true welfare.")] = None,
    ties: Annotated[float | None, typer.Option(help="The share of pairs in which people tie.")] = None,
    scale: Literal["plain", "graded"] = "plain",
    objective: Literal["welfare", "risk_adjusted", "nash"] = "welfare",
    risk_aversion: float = 1,
    offset: Annotated[float | None, typer.Option(help="nash: exp(E log(offset + u)) - offset.")] = None,
    confidence: float = 0.95,
    bounds: Literal["anytime", "fixed", "worst_case"] = "anytime",
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Work out how many annotators it takes to decide a study, and what a given number will show."""
    from hustings.cli.printing import print_json
    from hustings.schemas.plan import PlanRequest
    from hustings.studies.plan import plan as make_plan

    request = given(
        kind=kind or ("directions" if dimension else "profiles" if levels else "list"),
        attributes=levels and _attributes(levels),
        candidates=candidates,
        contexts=contexts,
        dimension=dimension,
        ask=ask,
        questions_per_ballot=questions,
        ballots_per_annotator=ballots,
        scale=scale,
        sampling=sampling,
        margin=margin,
        annotators=annotators,
        top=top,
        scatter=scatter,
        ties=ties,
        objective=objective,
        risk_aversion=risk_aversion,
        offset=offset,
        confidence=confidence,
        bounds=bounds,
    )
    asked = PlanRequest.model_validate(request | assigned(assignments))
    found = make_plan(asked)
    if as_json:
        print_json(found)
    else:
        typer.echo(_report(found, asked.top))


def _attributes(levels: str) -> list[dict[str, Any]]:
    from hustings.schemas.problem import invalid

    if not re.fullmatch(r"\d{1,3}(\D+\d{1,3})*", levels):
        raise invalid("--levels is the number of levels of each attribute, such as 4,4,3.")
    counts = enumerate(map(int, re.findall(r"\d+", levels)), start=1)
    return [{"name": f"Attribute {place}", "levels": list(range(count))} for place, count in counts]


def _report(found: "Plan", top: int) -> str:
    parts = [_needed(found, top), _learning(found, top), _recommended(found), _lengths(found), found.assumes]
    if found.learning and found.learning.effect_half_width:  # such a study is mostly run for its effects
        parts[:2] = parts[1], parts[0]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def _count(number: int | None) -> str:
    return f"{number:,}" if number else "no number of"


def _needed(found: "Plan", top: int) -> list[str]:
    if found.expected == 1:
        return ["Any number of annotators will decide it."]
    usual = f"most studies take {_count(found.typical_lower)} to {_count(found.typical_upper)}"
    return [
        f"To decide {'a winner' if top == 1 else f'the top {top}'} to within {found.margin:g}:",
        f"  typically   {_count(found.typical)} annotators" + f" ({usual})" * bool(found.typical_upper),
        f"  dead heat   {found.expected:,} annotators, {found.answers:,} answers",
        f"  worst case  {_count(found.worst_case)} annotators",
    ]


def _learning(found: "Plan", top: int) -> list[str]:
    if not (shown := found.learning):
        return []
    rows = {}
    if shown.effect_half_width:
        rows["half-width of a level's effect"] = (
            f"{shown.effect_half_width:g} ({shown.effect_pointwise_half_width:g} pointwise)"
        )
    if top == 1 and shown.chance_best is not None:
        rows["chance that the leader is best"] = chance(shown.chance_best)
    elif shown.truly_top is not None:
        rows[f"of the top {top}, truly there"] = f"{shown.truly_top:g}"
    rows |= {
        "chance of a loss within the margin": chance(shown.chance_within_margin),
        "mean loss": f"{shown.expected_regret:g}",
        "chance that it is decided": chance(shown.chance_decided),
        "regret bound": f"{shown.regret_bound:g}",
        "candidates ruled out": f"{shown.ruled_out:,}",
        "half-width of a range": f"{shown.half_width:g}",
    }
    return [
        f"With {shown.annotators:,} annotators, typically:",
        *(f"  {name:36}{each}" for name, each in rows.items()),
    ]


def _recommended(found: "Plan") -> list[str]:
    if not (way := found.recommended):
        return []
    options = f"--ask {way.ask} --questions {way.questions_per_ballot} --sampling {way.sampling}"
    return [
        f"Recommended: {options}",
        *textwrap.wrap(way.reason, 90, initial_indent="  ", subsequent_indent="  "),
    ]


def _lengths(found: "Plan") -> list[str]:
    rows = [("questions per ballot", "typically", "dead heat", "its answers")]
    rows += [
        (
            str(each.questions_per_ballot),
            f"{each.typical:,}" if each.typical else "never",
            f"{each.expected:,}",
            f"{each.answers:,}",
        )
        for each in found.lengths
    ]
    return ["{:>20}  {:>12}  {:>12}  {:>12}".format(*row) for row in rows]
