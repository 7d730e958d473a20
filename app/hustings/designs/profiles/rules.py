"""The settings and candidates of a profiles study."""

from collections.abc import Sequence

from hustings.designs.rules import Rules
from hustings.schemas.attributes import LEVELS_IN_ALL, Attribute, level_key
from hustings.schemas.candidate import Candidate
from hustings.schemas.common import refuse_repeats, spelling
from hustings.schemas.problem import invalid
from hustings.schemas.study import NewStudy, Settings

USUAL_QUESTIONS = 12


class ProfilesRules(Rules):
    own_settings = ("attributes",)
    own_fields = ("levels",)
    shows_candidates = False

    def complete(self, settings: Settings, study: NewStudy) -> None:
        if "questions_per_ballot" not in study.model_fields_set:
            settings.questions_per_ballot = USUAL_QUESTIONS

    def check(self, settings: Settings, contexts: int) -> None:
        if contexts:
            raise invalid("A profiles study has no `contexts`.")
        if not settings.attributes:
            raise invalid("A profiles study needs `attributes`, each with a `name` and its `levels`.")
        for each in settings.attributes:
            if not each.levels:
                raise invalid(f"The attribute {each.name!r} needs `levels` in a profiles study.")
            refuse_repeats(f"{each.name} level", (each.line(level)["text"] for level in each.levels))
        if (total := sum(len(each.levels or ()) for each in settings.attributes)) > LEVELS_IN_ALL:
            raise invalid(f"The attributes have {total:,} levels in all, and may have {LEVELS_IN_ALL}.")

    def width(self, settings: Settings) -> int | None:
        return len(settings.attributes or ())

    def features(self, settings: Settings, candidate: Candidate) -> list[float] | None:
        """The place of its level in each attribute. An export gives them so, as `features`."""
        attributes = {each.name: each for each in settings.attributes or ()}
        if candidate.levels is None:
            places = zip(candidate.features or (), attributes.values(), strict=False)
            if candidate.features and all(place in range(len(each.levels or ())) for place, each in places):
                return candidate.features
            raise invalid(f"Candidate {candidate.id!r} needs `levels`, with one for each attribute.")
        if candidate.features is not None:
            raise invalid(f"Candidate {candidate.id!r} has `levels`, so it takes no `features`.")
        given: dict[str, float] = {}
        for name, level in candidate.levels.items():
            if (known := spelling(name, attributes)) is None or known in given:
                cause = "twice" if known else "but the study has no such attribute"
                raise invalid(f"Candidate {candidate.id!r} has a level of {name!r}, {cause}.")
            given[known] = _place(attributes[known], level, candidate.id)
        if missing := next((name for name in attributes if name not in given), None):
            raise invalid(f"Candidate {candidate.id!r} has no level of {missing!r}.")
        return [given[name] for name in attributes]

    def levels(self, settings: Settings, features: Sequence[float]) -> dict[str, float | str]:
        places = zip(settings.attributes or (), features, strict=True)
        return {each.name: (each.levels or ())[int(place)] for each, place in places}


def _place(attribute: Attribute, level: float | str, candidate: str) -> int:
    """A number may also be given as it is shown, such as "$1,200"."""
    levels = attribute.levels or []
    if level in levels:
        return levels.index(level)
    for place, each in enumerate(levels):
        if level_key(level) in (level_key(each), level_key(attribute.line(each)["text"])):
            return place
    raise invalid(
        f"Candidate {candidate!r} has {level!r} for {attribute.name!r}, whose levels are"
        f" {', '.join(map(repr, levels))}."
    )
