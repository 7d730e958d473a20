"""Which settings and candidate fields go with which kind of study."""

from collections.abc import Sequence

from hustings.schemas import limits
from hustings.schemas.candidate import Additions, Candidate
from hustings.schemas.common import refuse_repeats
from hustings.schemas.problem import invalid
from hustings.schemas.study import NewStudy, Settings

_KINDS_OF_SETTING = {
    "dimension": ("directions", "features"),
    "attributes": ("directions",),
    "baseline": ("directions",),
    "response_model": ("directions",),
    "embedding": ("features",),
}
_KINDS_OF_FIELD = {"context": ("features",), "responses": ("list",)}


def settle(study: NewStudy) -> Settings:
    """The settings of a new study, checked against each other and with the dimension filled in."""
    settings = Settings(**{name: getattr(study, name) for name in Settings.model_fields})
    if settings.kind == "directions":
        settings.dimension = _dimension(study)
    check_settings(settings, contexts=len(study.contexts))
    return settings


def _dimension(study: NewStudy) -> int:
    stated = len(study.attributes or ()) or study.dimension
    if study.dimension not in (None, stated):
        raise invalid(f"`dimension` is {study.dimension}, but there are {stated} `attributes`.")
    dimension = stated or next((len(each.features) for each in study.candidates if each.features), 0)
    if not 2 <= dimension <= limits.DIMENSION:
        raise invalid(
            f"A directions study needs `attributes`, or a `dimension` from 2 to {limits.DIMENSION}."
        )
    if study.baseline and len(study.baseline) != dimension:
        raise invalid(f"`baseline` has {len(study.baseline)} numbers, but the dimension is {dimension}.")
    return dimension


def check_settings(settings: Settings, contexts: int) -> None:
    for name, kinds in _KINDS_OF_SETTING.items():
        if getattr(settings, name) is not None and settings.kind not in kinds:
            raise invalid(f"`{name}` is only for {' and '.join(kinds)} studies.")
    if settings.sampling == "focus" and settings.kind != "list":
        raise invalid("`sampling: focus` is only for list studies.")
    if settings.threshold is not None and settings.scale != "graded":
        raise invalid("`threshold` is only for the graded scale.")
    if contexts and settings.kind == "directions":
        raise invalid("A directions study has no `contexts`.")
    if settings.committee_size and needs_responses(settings) and contexts:
        raise invalid("`committee_size` starts audits, and a list study with contexts cannot be audited.")
    for name in "close_when_decided", "committee_size":
        if getattr(settings, name) and settings.kind == "features" and contexts > 1:
            raise invalid(
                f"`{name}` needs one set of candidates, but each context of this study has its own."
            )
    refuse_repeats("attribute", (attribute.name for attribute in settings.attributes or ()))
    for name, categories in settings.annotator_fields.items():
        if ":" in name:
            raise invalid(f"The annotator field {name!r} may not have a colon in its name.")
        refuse_repeats(f"{name} category", categories)


def needs_responses(settings: Settings) -> bool:
    """Whether every candidate must respond to every context."""
    return settings.kind == "list"


def ids_suffice(settings: Settings) -> bool:
    """Whether a candidate needs no vector."""
    return settings.kind == "list"


def has_reference(settings: Settings) -> bool:
    """Whether utility is measured against the candidates that were there first."""
    return settings.kind != "directions"


def most_candidates(settings: Settings) -> int:
    return limits.LIST_CANDIDATES if settings.kind == "list" else limits.CANDIDATES


def check_additions(settings: Settings, additions: Additions, width: int | None) -> int | None:
    """Check what can be checked without the study's catalog. Returns the length of its vectors."""
    refuse_repeats("context", (context.id for context in additions.contexts))
    if not needs_responses(settings) and any(context.responses for context in additions.contexts):
        raise invalid("A context's `responses` are only for list studies.")
    return check_candidates(settings, additions.candidates, width)


def check_candidates(settings: Settings, candidates: Sequence[Candidate], width: int | None) -> int | None:
    refuse_repeats("candidate", (candidate.id for candidate in candidates))
    if settings.kind == "directions":
        width = settings.dimension
    for candidate in candidates:
        for name, kinds in _KINDS_OF_FIELD.items():
            if getattr(candidate, name) is not None and settings.kind not in kinds:
                raise invalid(
                    f"Candidate {candidate.id!r} has `{name}`, which is only for {kinds[0]} studies."
                )
        if candidate.features is None:
            if not ids_suffice(settings):
                raise invalid(f"Candidate {candidate.id!r} needs `features` in a {settings.kind} study.")
            continue
        width = width or len(candidate.features)
        if len(candidate.features) != width:
            raise invalid(f"Candidate {candidate.id!r} has {len(candidate.features)} features, not {width}.")
    return width
