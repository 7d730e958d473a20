"""Base models, and the few value types that keep bad text and numbers out of storage."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, model_validator

from hustings.schemas import causes, limits, quick_start
from hustings.schemas.problem import invalid

# A pattern also makes pydantic refuse lone surrogates. An id of dots alone would be a path step in a URL.
_ID = r"^[^\x00-\x1f]*[^\x00-\x1f. ][^\x00-\x1f]*$"
_TEXT = r"^[^\x00]*$"
_URL = r"^[Hh][Tt][Tt][Pp][Ss]?://[^\x00-\x20/?#][^\x00-\x20]*$"
_LANGUAGE = r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8}){0,4}$"
_RULES = {
    _LANGUAGE: "must be a language's tag, such as en, ar or pt-BR",
    _ID: "needs more than dots and spaces, and may hold no control characters",
    _TEXT: "may not hold the NUL character",
    _URL: "must start with http:// or https:// and hold no spaces",
}


def _usual_case(tag: str) -> str:
    """A language tag as BCP 47 writes it, such as `zh-Hant-TW`."""
    language, *rest = tag.lower().split("-")
    return "-".join([language, *({2: each.upper(), 4: each.title()}.get(len(each), each) for each in rest)])


Language = Annotated[str, StringConstraints(pattern=_LANGUAGE), AfterValidator(_usual_case)]
WantedLanguages = Language | Annotated[list[Language], Field(max_length=limits.LANGUAGES, fail_fast=True)]
Id = Annotated[str, StringConstraints(min_length=1, max_length=limits.ID_LENGTH, pattern=_ID)]
Name = Annotated[str, StringConstraints(min_length=1, max_length=limits.NAME_LENGTH, pattern=_TEXT)]
Text = Annotated[str, StringConstraints(max_length=limits.TEXT_LENGTH, pattern=_TEXT)]
Url = Annotated[str, StringConstraints(max_length=limits.URL_LENGTH, pattern=_URL)]
Number = Annotated[float, Field(strict=True, ge=-limits.MAGNITUDE, le=limits.MAGNITUDE)]
Amount = Annotated[float, Field(strict=True, ge=0, le=limits.AMOUNT)]
Count = Annotated[int, Field(strict=True, ge=1, le=10**9)]
Item = TypeVar("Item")

_BUILDING = ConfigDict(defer_build=quick_start, use_attribute_docstrings=not quick_start)


def has_few_fields(data: Any) -> Any:
    """Each unknown field would make an error of its own, and a million of those take gigabytes."""
    if isinstance(data, dict) and len(data) > 100:
        raise ValueError("There are too many unknown fields")
    return data


class Input(BaseModel):
    """Something that a caller sends. Unknown fields are refused."""

    model_config = _BUILDING | ConfigDict(extra="forbid", allow_inf_nan=False)
    _has_few_fields = model_validator(mode="before")(has_few_fields)


class Output(BaseModel):
    """Something that the service sends. Unknown fields are ignored, so that old clients keep working."""

    model_config = _BUILDING


class PageQuery(Input):
    limit: int = Field(100, ge=1, le=limits.PAGE)
    after: int = Field(-1, ge=-1, lt=2**31)
    """The `next` of the page before."""

    def cut(self, found: Sequence[Item], cursor: Callable[[Item], int]) -> tuple[Sequence[Item], int | None]:
        """This page of the items from `after` on, and its `next`."""
        page = found[: self.limit]
        return page, cursor(page[-1]) if len(found) > self.limit else None


class RepeatableQuery(Input):
    idempotency_key: Id | None = None
    """Make one up. The same request with the same key is then carried out once, however often it is sent."""


class Page(Output):
    next: int | None = None
    """Pass this as `after` for the next page. `null` on the last one."""


def explain(errors: Sequence[Mapping[str, Any]]) -> str:
    """Validation errors as one short message that names each place but never echoes the input."""
    lines = causes.sentences(errors[:100], _RULES)
    if len(lines) > 5:
        lines[5:] = ["There are more mistakes"]
    return ". ".join(each.removesuffix(".") for each in lines).encode(errors="replace").decode()


def normal_id(name: str) -> str:
    """Ids that look the same are the same: accents have one spelling, and any run of spaces is one space."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def spelling(name: str, declared: Collection[str]) -> str | None:
    """The one of the `declared` ids that is the same as `name`."""
    if name in declared:
        return name
    return next((each for each in declared if normal_id(each) == normal_id(name)), None)


def refuse_blank(thing: str, ids: Iterable[str]) -> None:
    """For new ids. `Id` lets unusual spaces through, since studies from the first release may hold them."""
    if not all(normal_id(name).strip(". ") for name in ids):
        raise invalid(f"An id in `{thing}` {_RULES[_ID]}.")


def refuse_repeats(thing: str, ids: Iterable[str]) -> None:
    for name, count in Counter(map(normal_id, ids)).items():
        if count > 1:
            raise invalid(f"The {thing} {name!r} is given {count} times.")
