"""The kinds of study, and checking a study against the rules of its own."""

from collections.abc import Iterable, Mapping, Sequence
from typing import get_args

import numpy as np

from hustings.designs.base import Design
from hustings.designs.directions import DirectionsDesign
from hustings.designs.features import FeaturesDesign
from hustings.designs.lists import ListDesign
from hustings.designs.profiles import ProfilesDesign
from hustings.designs.rules import Rules
from hustings.questions.base import question_type
from hustings.schemas import limits
from hustings.schemas.candidate import Additions, Candidate
from hustings.schemas.common import refuse_repeats
from hustings.schemas.problem import invalid
from hustings.schemas.study import AskType, Kind, NewStudy, Settings
from hustings.stats.plan import Outlook

DESIGNS: dict[Kind, type[Design]] = {
    "directions": DirectionsDesign,
    "list": ListDesign,
    "features": FeaturesDesign,
    "profiles": ProfilesDesign,
}


BUILT_IN = "language", "speaks_for"
"""Of the settings that can be changed, those that a design reads. It is rebuilt when one of them is."""


def rules_of(settings: Settings) -> Rules:
    return DESIGNS[settings.kind].rules


def outlook(
    settings: Settings,
    candidates: int | Sequence[Candidate],
    contexts: int,
    orders: int,
    rng: np.random.Generator,
) -> Outlook:
    """For planning, with as many of the first `orders` moments as the design identifies."""
    ballots = settings.ballots_per_annotator or 1
    settings = settings.model_copy(update={"ballots_per_annotator": ballots})
    answers = min(ballots * settings.questions_per_ballot, limits.QUESTIONS_PER_ANNOTATOR)
    return DESIGNS[settings.kind].outlook(settings, candidates, contexts, answers, orders, rng)


def settle(study: NewStudy) -> Settings:
    """The settings of a new study, checked against each other and with what follows from them filled in."""
    settings = Settings(**{name: getattr(study, name) for name in Settings.model_fields})
    if "question" not in study.model_fields_set:
        settings.question = question_type(settings.ask).usual_wording or settings.question
    rules_of(settings).complete(settings, study)
    check_settings(settings, contexts=len(study.contexts))
    refuse_repeats("attribute", (attribute.name for attribute in settings.attributes or ()))
    refuse_repeats("rating", settings.ratings)
    refuse_repeats("annotator field", settings.annotator_fields)
    for name, categories in settings.annotator_fields.items():
        if ":" in name:
            raise invalid(f"The annotator field {name!r} may not have a colon in its name.")
        refuse_repeats(f"{name} category", categories)
    return settings


def check_settings(settings: Settings, contexts: int) -> None:
    given = settings.model_dump(exclude_defaults=True)
    by_kind: dict[str, Iterable[str]] = {kind: each.rules.own_settings for kind, each in DESIGNS.items()}
    if foreign := _foreign(given, settings.kind, by_kind):
        raise invalid("`{}` is only for {} studies.".format(*foreign))
    if foreign := _foreign(
        given, settings.ask, {ask: question_type(ask).own_settings for ask in get_args(AskType)}
    ):
        raise invalid("`{}` is only for {} questions.".format(*foreign))
    if settings.threshold is not None and settings.scale != "graded":
        raise invalid("`threshold` is only for the graded scale.")
    if settings.committee_size and not question_type(settings.ask).audited:
        raise invalid(
            f"`committee_size` starts audits, and a study of {settings.ask} questions cannot be audited."
        )
    if settings.close_when_decided and settings.speaks_for == "panel" and not settings.max_annotators:
        raise invalid(
            "A panel is whoever has answered, so its first member alone could close the study. With"
            " `close_when_decided`, give the size of the panel as `max_annotators`."
        )
    if settings.proposals and contexts:
        raise invalid("`proposals` are not for a study with contexts, whose candidates respond to those.")
    rules_of(settings).check(settings, contexts)


def _foreign(given: Iterable[str], own: str, takers: Mapping[str, Iterable[str]]) -> tuple[str, str] | None:
    """The first of the `given` names that is only for other takers than `own`, and who those are."""
    for name in given:
        if (those := [taker for taker, names in takers.items() if name in names]) and own not in those:
            return name, " and ".join(those)
    return None


def check_additions(settings: Settings, additions: Additions, width: int | None) -> int | None:
    """Check what can be checked without the study's catalog. Returns the length of its vectors."""
    refuse_repeats("context", (context.id for context in additions.contexts))
    if not rules_of(settings).needs_responses and any(context.responses for context in additions.contexts):
        raise invalid("A context's `responses` are only for list studies.")
    return check_candidates(settings, additions.candidates, width)


def check_candidates(settings: Settings, candidates: Sequence[Candidate], width: int | None) -> int | None:
    refuse_repeats("candidate", (candidate.id for candidate in candidates))
    return check_candidate_fields(settings, candidates, width)


def check_candidate_fields(
    settings: Settings, candidates: Sequence[Candidate], width: int | None
) -> int | None:
    rules = rules_of(settings)
    width = rules.width(settings) or width
    by_kind: dict[str, Iterable[str]] = {kind: each.rules.own_fields for kind, each in DESIGNS.items()}
    others = {name for names in by_kind.values() for name in names} - set(rules.own_fields)
    for candidate in candidates:
        if foreign := _foreign(
            (name for name in others if getattr(candidate, name) is not None), settings.kind, by_kind
        ):
            raise invalid(
                "Candidate {!r} has `{}`, which is only for {} studies.".format(candidate.id, *foreign)
            )
        if (features := rules.features(settings, candidate)) is None:
            if rules.needs_features:
                raise invalid(f"Candidate {candidate.id!r} needs `features` in a {settings.kind} study.")
            continue
        width = width or len(features)
        if len(features) != width:
            raise invalid(f"Candidate {candidate.id!r} has {len(features)} features, not {width}.")
    return width
