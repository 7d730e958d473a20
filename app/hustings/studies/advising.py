"""Choosing a study's kind, type and number of questions and sampling, from its goal and its people."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from hustings.questions.base import question_type
from hustings.schemas import limits
from hustings.schemas.advice import Advice, AdviceRequest, Goal
from hustings.schemas.plan import PlanRequest
from hustings.schemas.problem import Problem, invalid
from hustings.studies.prospects import Prospect
from hustings.studies.recommending import recommend

Choices = dict[str, Any]  # some of a study's settings, by name

_PAIRS = [{"questions_per_ballot": count} for count in (5, 10, 20)]
_PROFILES = [{"questions_per_ballot": count} for count in (8, 12, 20)]
_ORDERS = [{"ask": "rank", "questions_per_ballot": count} for count in (3, 7)]
_FEWEST_PAIRS = 5  # a short list gets fewer by itself, but it may grow, and this setting cannot
_A_TEAM = 30  # fewer people than this are raters rather than a sample


def advise(request: AdviceRequest, embedding: str) -> Advice:
    """`embedding` is the model for texts that come without vectors."""
    if request.goal == "drivers" and not request.attributes:
        raise invalid("Finding what drives a choice takes at least two `attributes`.")
    if request.goal in ("shortlist", "committee") and request.size >= request.candidates:
        raise invalid(f"Choosing {request.size} of {request.candidates} options leaves nothing to decide.")
    if request.goal == "committee" and request.size > limits.COMMITTEE:
        raise invalid(f"A set that serves everyone has at most {limits.COMMITTEE} options.")
    settings = _kind(request, embedding) | ({"ask": request.ask} if request.ask else {})
    if request.goal == "shortlist":
        settings["top"] = request.size
    asking, reason = _ADVISERS[request.goal](request, settings)
    if (settings | asking).get("ask", "pair") == "pair":
        asking["questions_per_ballot"] = max(asking["questions_per_ballot"], _FEWEST_PAIRS)
    if request.annotators < _A_TEAM and not request.attributes:
        reason += " If these few are all whose views count, let the results speak only for those who answer"
        reason += ", and allow them more rounds." if request.contexts else "."
    return Advice(settings=settings | asking, reason=reason)


def _kind(request: AdviceRequest, embedding: str) -> Choices:
    if request.attributes:
        has_levels = any(each.levels for each in request.attributes)
        return {"kind": "profiles" if has_levels else "directions"}
    if "features" in request.candidate_fields:
        return {"kind": "features", "margin": request.margin}
    if request.embed or "context" in request.candidate_fields:
        return {"kind": "features", "margin": request.margin, "embedding": embedding}
    return {"kind": "list", "margin": request.margin}


def _prospect(request: AdviceRequest, settings: Choices) -> Prospect:
    shape = {name: getattr(request, name) for name in ("candidates", "contexts", "annotators", "attributes")}
    if settings["kind"] == "features":  # some contexts may have no responses yet
        shape["contexts"] = min(request.contexts, request.candidates // 2)
    return Prospect.of(PlanRequest(**shape, **settings))


def _for_a_choice(request: AdviceRequest, settings: Choices) -> tuple[Choices, str]:
    if request.ask or not (way := recommend(_prospect(request, settings), request.annotators)):
        return _until_decided(request, settings)
    reasons = [
        "Orders tell more for each tap than pairs do." * (way.ask == "rank"),
        "Asking mostly about options that can still win takes fewer people, but ranks the rest more vaguely."
        * (way.sampling == "focus"),
        _likely_outcome(way.typical <= request.annotators),
    ]
    asking = way.model_dump(include={"ask", "questions_per_ballot", "sampling"})
    return asking, " ".join(filter(None, reasons))


def _likely_outcome(is_decided: bool) -> str:
    if is_decided:
        return "With this many questions each, your people will probably decide it."
    return "Even with this many questions each, your people may leave it undecided."


def _for_models(request: AdviceRequest, settings: Choices) -> tuple[Choices, str]:
    asking, reason = _until_decided(request, settings)
    return asking | {"markup": "markdown"}, reason


def _until_decided(request: AdviceRequest, settings: Choices) -> tuple[Choices, str]:
    def is_enough(prospect: Prospect) -> bool:
        return prospect.is_decided_by(request.annotators)

    asking, suffices = _shortest(request, settings, _PAIRS, is_enough)
    return asking, _likely_outcome(suffices)


def _for_every_score(request: AdviceRequest, settings: Choices) -> tuple[Choices, str]:
    """An order says more for each tap than a pair does, so the longer ballots are of those."""

    def is_enough(prospect: Prospect) -> bool:
        return prospect.findings(request.annotators).half_width <= prospect.goal.margin

    may_order = not (request.ask or request.attributes or request.contexts) and request.candidates > 3
    asking, suffices = _shortest(request, settings, _PAIRS[:1] + _ORDERS if may_order else _PAIRS, is_enough)
    return asking, _precision("most scores", suffices)


def _for_drivers(request: AdviceRequest, settings: Choices) -> tuple[Choices, str]:
    if settings["kind"] != "profiles":
        return _for_every_score(request, settings)

    def is_enough(prospect: Prospect) -> bool:
        return (prospect.effect_half_width(request.annotators) or 0) <= request.margin

    asking, suffices = _shortest(request, settings, _PROFILES, is_enough)
    return asking, _precision("every level's effect", suffices)


def _precision(what: str, suffices: bool) -> str:
    if suffices:
        return f"With this many questions each, your people put {what} within the margin."
    return f"Even with this many questions each, your people will not put {what} within the margin."


def _for_a_committee(request: AdviceRequest, settings: Choices) -> tuple[Choices, str]:
    """Whom an option serves shows only in one person's answers, so more people cannot make up for few."""
    reason = "Telling whom each option serves takes many answers from each person."
    ask = request.ask or ("pair" if request.contexts or request.candidates < 4 else "rank")
    asking: Choices = {"ask": ask, "questions_per_ballot": 10}
    if ask == "rank":  # each option twice, as far as that goes
        asking["questions_per_ballot"] = min(max(round(request.candidates / 2), 3), 7)
        reason += " Orders give those quickest."
    if question_type(ask).audited and not request.contexts:
        asking["committee_size"] = request.size
        reason += " A last question checks the chosen set."
    return asking, reason


def _shortest(
    request: AdviceRequest,
    settings: Choices,
    ways: Sequence[Choices],
    is_enough: Callable[[Prospect], bool],
) -> tuple[Choices, bool]:
    """The first of the `ways` that is enough, or else the last, and whether it is."""
    for way in ways:
        prospect = _prospect(request, settings | way)
        questions = min(way["questions_per_ballot"], prospect.outlook.answers)  # there may be no more to ask
        asking = way | {"questions_per_ballot": questions}
        with suppress(Problem):
            if is_enough(prospect):
                return asking, True
    return asking, False


_ADVISERS: dict[Goal, Callable[[AdviceRequest, Choices], tuple[Choices, str]]] = {
    "winner": _for_a_choice,
    "shortlist": _for_a_choice,
    "ranking": _for_every_score,
    "committee": _for_a_committee,
    "model": _for_models,
    "drivers": _for_drivers,
}
