"""Annotators' declared fields, which are stored as a category or None for each, in the declared order."""

from hustings.schemas.problem import invalid
from hustings.schemas.study import Settings

Fields = list[str | None] | None


def check_fields(settings: Settings, given: dict[str, str]) -> Fields:
    declared = settings.annotator_fields
    for name, category in given.items():
        if name not in declared:
            raise invalid(
                f"The study declares no annotator field {name!r}. It has: {', '.join(declared) or 'none'}."
            )
        if category not in declared[name]:
            raise invalid(
                f"{category!r} is not a category of {name!r}, which has: {', '.join(declared[name])}."
            )
    return [given.get(name) for name in declared] if given else None


def named_fields(settings: Settings, fields: Fields) -> dict[str, str]:
    return {name: each for name, each in zip(settings.annotator_fields, fields or (), strict=False) if each}
