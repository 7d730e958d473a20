"""The settings of a directions study."""

from hustings.designs.rules import Rules
from hustings.schemas import limits
from hustings.schemas.problem import invalid
from hustings.schemas.study import NewStudy, Settings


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

    def check(self, settings: Settings, contexts: int) -> None:
        if named := next((each.name for each in settings.attributes or () if each.levels), None):
            raise invalid(f"The attribute {named!r} has `levels`, which are for a study of `kind: profiles`.")
        if contexts:
            raise invalid("A directions study has no `contexts`.")

    def width(self, settings: Settings) -> int | None:
        return settings.dimension
