"""How many annotators a study will need, and what those that it can have will show."""

from contextlib import suppress

from hustings.presentation.words import counted
from hustings.schemas.plan import BallotLength, Learning, Plan, PlanRequest
from hustings.schemas.problem import Problem, not_identifiable
from hustings.stats.plan.imagined import fewest
from hustings.studies.prospects import Prospect
from hustings.studies.recommending import recommend

_LENGTHS = 1, 2, 3, 5, 10, 20


def plan(request: PlanRequest) -> Plan:
    own = Prospect.of(request)
    goal, length, lengths = own.goal, _length(own), []
    for questions in sorted({*_LENGTHS, own.settings.questions_per_ballot}):
        with suppress(Problem):
            lengths.append(_length(own.but(questions_per_ballot=questions)))
    worst_case = fewest(
        lambda count: own.outlook.worst_regret(goal.objective, goal.guarantee, count) <= goal.margin
    )
    return Plan(
        margin=goal.margin,
        typical=length.typical,
        typical_lower=own.typical(0.1),
        typical_upper=own.typical(0.9),
        scatter=_rounded(own.scatter),
        learning=_learning(own, request.annotators) if request.annotators else None,
        recommended=recommend(own, request.annotators),
        expected=length.expected,
        worst_case=worst_case and max(worst_case, length.expected),
        answers=length.answers,
        for_half_width=fewest(lambda count: own.dead_heat.widest(count) <= goal.margin),
        lengths=lengths,
        assumes=_assumptions(own),
    )


def _length(prospect: Prospect) -> BallotLength:
    if prospect.expected is None:
        raise not_identifiable(
            f"No number of annotators brings the regret bound down to {prospect.goal.margin:g}. Raise "
            "`margin`, or for Nash welfare `offset` or `questions_per_ballot`."
        )
    return BallotLength(
        questions_per_ballot=prospect.settings.questions_per_ballot,
        expected=prospect.expected,
        answers=prospect.expected * prospect.outlook.answers,
        typical=prospect.typical(),
    )


def _learning(prospect: Prospect, annotators: int) -> Learning:
    found = prospect.findings(annotators)._asdict() | {
        "effect_half_width": prospect.effect_half_width(annotators),
        "effect_pointwise_half_width": prospect.effect_half_width(annotators, pointwise=True),
    }
    return Learning(
        annotators=annotators,
        **found | {name: _rounded(each) for name, each in found.items() if isinstance(each, float)},
    )


def _rounded(figure: float) -> float:
    """Imagined studies are too few for more digits."""
    return float(f"{figure:.2g}")


def _assumptions(prospect: Prospect) -> list[str]:
    outlook, settings = prospect.outlook, prospect.settings
    typical = (
        f"In the typical case, candidates' true welfare has a standard deviation of {prospect.scatter:.2g}"
    )
    if prospect.request.scatter is None:
        typical += (
            " or so, as in real lists" if settings.kind == "list" else " or so, by analogy with real lists"
        )
    if outlook.reading.feels_ties:
        typical += f", and people have no preference in {prospect.ties:.0%} of pairs"
    sampled = "follow the focus" if prospect.is_steered else "are sampled uniformly"
    found = [
        f"{typical}.",
        f"In a dead heat, no candidate is better than another. {outlook.assumes}",
        f"Every annotator gives {counted(outlook.answers, 'answer')}, to questions that {sampled}.",
        outlook.proviso,
    ]
    if prospect.is_steered:
        found.append("The worst case and the count for a half-width are for uniform sampling.")
    if (followed := len(outlook.reach)) < outlook.candidates:
        found.append(
            f"Only {followed} candidates are followed, and stand for all. That makes the plan rough."
        )
        if outlook.levels:
            found.append("Among so many profiles, a winner is usually decided much sooner than this says.")
    if settings.speaks_for == "panel" and not prospect.goal.guarantee.panel:
        found.append("This is the plan for a population. A panel's results will be narrower than it says.")
    if prospect.goal.guarantee.panel and settings.sampling == "uniform":
        questions = outlook.reading.most * outlook.candidates / outlook.reading.options
        found.append(f"The result is exact once every member has answered all {questions:,.0f} questions.")
    if settings.targets:
        found.append("Annotators are like the population. Weighting them to `targets` takes more.")
    return [each for each in found if each]
