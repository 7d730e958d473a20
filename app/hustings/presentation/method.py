"""How a study was run, in words for a reader who is no statistician."""

from typing import Any

from hustings.presentation.base import Presentation
from hustings.presentation.words import confidence, counted, isolated, joined, one_line, quoted, sentences
from hustings.schemas.study import Settings

_ASKED = {
    "pair": "showed two options, and asked which is better",
    "rank": "showed up to {size} options, and asked for their order",
    "best_worst": "showed up to {size} options, and asked for the best and the worst",
    "rating": "showed one option, and asked for a rating from {worst} to {best}",
}


def method(main: Presentation[Any]) -> dict[str, str]:
    """By heading."""
    result, about, settings = main.result, main.about, main.about.settings
    audience = "The results are about exactly the people who answered, and nobody else."
    if result.speaks_for != "panel":
        audience = "The results are about everyone of whom these people are a fair sample."
    access = "Only invited people could answer." if result.verified else "Anyone with the link could answer."
    fields = joined([isolated(one_line(each)) for each in settings.targets])
    ranges = (
        "A score is an estimate, so it comes with a range. A narrow range means that the answers leave"
        " little doubt, and options whose ranges overlap may truly stand either way round."
    )
    by = f" by more than {main.utility_units([]).at_most(settings.margin)}" * (settings.margin > 0)
    decision = (
        f"The choice is decided once the answers show, with {confidence(result.confidence)} confidence, that"
        f" nothing left out is better{by}. Until then, what is ahead is still the best guess."
    )
    found = {
        "Sample": sentences(
            main.stated.basis,
            about.selection and f"It counts only answers {about.selection}.",
            about.status and access,
            result.weighted and f"People are weighted so that their {fields} match the population's.",
            audience,
        ),
        "Questions": _questions(settings) if about.status else "The answers were read from a file.",
        "Ranges": ranges,
        "Deciding": decision if main.name == "ranking" and not result.refuted else "",
    }
    return {heading: text for heading, text in found.items() if text}


def _questions(settings: Settings) -> str:
    asked = _ASKED[settings.ask].format(
        size=settings.options_per_question,
        worst=quoted(settings.ratings[0]),
        best=quoted(settings.ratings[-1]),
    )
    if settings.attributes:
        attributes = joined([isolated(one_line(each.name, 40)) for each in settings.attributes])
        asked = f"showed two made-up options, described by {attributes}, and asked which is better"
    elif settings.kind == "directions":
        asked = "showed a possible change, and asked whether it would be for the better"
    drawn = "drawn at random"
    if settings.sampling == "focus":
        drawn += ", more often about the options that might still win, which the scores allow for"
    return f"A ballot had up to {counted(settings.questions_per_ballot, 'question')}, {drawn}. Each {asked}."
