"""Settings that give a value to the categories of annotators' fields, such as `{"age": {"young": 0.5}}`."""

from collections.abc import Collection, Mapping, Sequence
from typing import TypeVar

from hustings.schemas.common import spelling

Value = TypeVar("Value")


def by_category(
    setting: str, given: Mapping[str, Mapping[str, Value]], declared: Mapping[str, Sequence[str]]
) -> dict[str, dict[str, Value]]:
    """The setting in the declared spellings and order. Raises `ValueError` if it names anything else."""
    fields = _as_declared(given, declared, f"`{setting}` names", "the `annotator_fields`")
    return {
        field: _as_declared(values, declared[field], f"`{setting}` names", f"the categories of {field!r}")
        for field, values in fields.items()
    }


def _as_declared(
    given: Mapping[str, Value], declared: Collection[str], it: str, among: str
) -> dict[str, Value]:
    found: dict[str, Value] = {}
    for name, value in given.items():
        if (spelled := spelling(name, declared)) is None:
            raise ValueError(f"{it} {name!r}, which is not among {among}: {', '.join(declared) or 'none'}")
        if spelled in found:
            raise ValueError(f"{it} {spelled!r} twice")
        found[spelled] = value
    return {name: found[name] for name in declared if name in found}


def check_shares(targets: Mapping[str, Mapping[str, float]], declared: Mapping[str, Sequence[str]]) -> None:
    """`targets` are as `by_category` gives them."""
    for field, shares in targets.items():
        if missing := [name for name in declared[field] if name not in shares]:
            raise ValueError(
                f"`targets` needs a share for every category of {field!r}, and has none for {missing[0]!r}."
                " Give 0 to leave a category out of the results"
            )
        if not any(shares.values()):
            raise ValueError(f"`targets` needs a share above 0 for some category of {field!r}")
