"""A table of listed profiles, which has a column for each of the study's attributes."""

from collections.abc import Mapping, Sequence

from hustings.formats.tables import TableError, quote
from hustings.formats.tables.roles import Roles
from hustings.schemas.attributes import Attribute


def _names(attributes: Sequence[Attribute]) -> list[str]:
    return [each.name for each in attributes if each.levels]


def attributes_named(keys: Sequence[str], attributes: Sequence[Attribute]) -> int:
    """How many of them a row names, as the header would."""
    roles = Roles(keys)
    return sum(bool(roles.places_of(name)) for name in _names(attributes))


def take_levels(roles: Roles, attributes: Sequence[Attribute]) -> dict[str, int]:
    """Each attribute's column. Take them before any other, or a Price would be taken for the cost."""
    found = {name: roles.places_of(name) for name in _names(attributes)}
    if not any(found.values()) and roles.matches(r"features(_\d+)?"):  # as an export lists them
        return {}
    if missing := [name for name, places in found.items() if not places]:
        raise TableError(f"The file needs a column for each attribute, and has none for {quote(missing[0])}.")
    return {name: roles.take(roles.only(places), f"level of {name}") for name, places in found.items()}


def profile_name(levels: Mapping[str, str]) -> str:
    """For a row that has no other."""
    return "; ".join(f"{name}: {level}" for name, level in levels.items())
