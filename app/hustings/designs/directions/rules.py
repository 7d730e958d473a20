"""The settings of a directions study."""

from hustings.designs.rules import Rules
from hustings.schemas import limits
from hustings.schemas.attributes import Attribute
from hustings.schemas.numbers import currency_sign
from hustings.schemas.problem import invalid
from hustings.schemas.study import NewStudy, Settings

_FEWEST_STEPS, _MOST_STEPS = 3, 10**9
_FINE_STEPS = 10


class DirectionsRules(Rules):
    own_settings = ("dimension", "attributes", "baseline", "response_model")
    shows_candidates = False

    def complete(self, settings: Settings, study: NewStudy) -> None:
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
        settings.dimension = dimension
        # A step that nobody asked for must not rule out the estimators that they did ask for.
        fewest = _FINE_STEPS if settings.response_model or settings.scale == "graded" else _FEWEST_STEPS
        settings.attributes = settings.attributes and [
            _with_usual_step(each, fewest) for each in settings.attributes
        ]

    def check(self, settings: Settings, contexts: int) -> None:
        for each in settings.attributes or ():
            if each.min is None or each.max is None:
                raise invalid(f"The attribute {each.name!r} has `levels`, which are for `kind: profiles`.")
            if each.step and not _FEWEST_STEPS <= _step_count(each) <= _MOST_STEPS:
                raise invalid(
                    f"The attribute {each.name!r} needs from {_FEWEST_STEPS} to {_MOST_STEPS:,} steps. One"
                    " with fewer cannot follow a direction: give it `levels`, in `kind: profiles`."
                )
        if settings.response_model and (cause := too_coarse(settings)):
            raise invalid(f"A `response_model` {cause}")
        if contexts:
            raise invalid("A directions study has no `contexts`.")

    def width(self, settings: Settings) -> int | None:
        return settings.dimension


def too_coarse(settings: Settings) -> str:
    """Why profiles cannot all lie equally far apart, or nothing if they can."""
    for each in settings.attributes or ():
        if each.step and _step_count(each) < _FINE_STEPS:
            return f"needs {_FINE_STEPS} steps or more in each attribute, and {each.name!r} has fewer."
    return ""


def _step_count(attribute: Attribute) -> int:
    assert attribute.min is not None and attribute.max is not None and attribute.step
    return round((attribute.max - attribute.min) / attribute.step)


def _with_usual_step(attribute: Attribute, fewest: int) -> Attribute:
    """Whole years, and no less than cents, where the attribute would otherwise be shown more finely."""
    if attribute.step or attribute.min is None or attribute.max is None:
        return attribute
    step = 1 if attribute.is_year else 0.01 if currency_sign(attribute.unit) else 0
    steps = round((attribute.max - attribute.min) / step, 6) if step else 0
    is_needed = fewest <= steps < 200 and steps % 1 == 0
    return attribute.model_copy(update={"step": step}) if is_needed else attribute
