"""Annotators' declared fields, which are stored as a category or None for each, in the declared order."""

from hustings.schemas.common import spelling
from hustings.schemas.problem import Problem, invalid
from hustings.schemas.study import Settings

Fields = list[str | None] | None


def check_fields(settings: Settings, given: dict[str, str]) -> Fields:
    if not given:
        return None
    declared, found = settings.annotator_fields, dict[str, str | None]()
    for name, category in given.items():
        if (field := spelling(name, declared)) is None:
            raise invalid(
                f"The study declares no annotator field {name!r}. It has: {', '.join(declared) or 'none'}."
            )
        if field in found:
            raise invalid(f"The annotator field {field!r} is given twice.")
        found[field] = spelling(category, declared[field])
        if found[field] is None:
            raise invalid(
                f"{category!r} is not a category of {name!r}, which has: {', '.join(declared[field])}."
            )
    return [found.get(name) for name in declared]


def merge_fields(annotator: str, stored: Fields, given: Fields, refuse_conflicts: bool) -> Fields:
    """A field that is set never changes."""
    if not (stored and given):
        return stored or given
    both = list(zip(stored, given, strict=True))
    if refuse_conflicts and any(old and new and old != new for old, new in both):
        raise Problem(409, "fields_differ", f"Annotator {annotator!r} already has other fields.")
    return [old or new for old, new in both]


def named_fields(settings: Settings, fields: Fields) -> dict[str, str]:
    return {name: each for name, each in zip(settings.annotator_fields, fields or (), strict=False) if each}


def missing_fields(settings: Settings, fields: Fields) -> dict[str, list[str]]:
    """The categories of each field that is not known."""
    given = named_fields(settings, fields)
    return {name: each for name, each in settings.annotator_fields.items() if name not in given}
