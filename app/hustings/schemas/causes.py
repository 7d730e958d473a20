"""Pydantic's validation errors in plain words. They name the field and the cause, and echo no input."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

Error = Mapping[str, Any]
Place = tuple[str | int, ...]

_PARTS_OF_A_REQUEST = "body", "query", "path"
_BRANCH = re.compile(
    r"(str|int|float|bool|constrained-\w+|[a-z-]+\[.*\])"
)  # how pydantic names one of a union

_CAUSES = {
    "missing": "is missing",
    "extra_forbidden": "is not a known field. The service's /docs lists those that there are",
    "json_invalid": "is not valid JSON",
    "string_too_long": "may have at most {max_length} characters",
    "string_unicode": "is not valid Unicode text",
    "string_pattern_mismatch": "is not in the right form",
    "too_long": "may have at most {max_length} entries",
    "greater_than": "must be above {gt}",
    "greater_than_equal": "must be at least {ge}",
    "less_than": "must be below {lt}",
    "less_than_equal": "must be at most {le}",
    "finite_number": "must be a finite number",
    "literal_error": "must be {expected}",
    "timezone_aware": "needs a time zone",
}
_WANTED = {  # by the first word of an error about a value's type
    "string": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "list": "a list",
    "dict": "an object",
    "model": "an object",
    "datetime": "a date and time, such as 2030-01-31T09:00Z",
}


def sentences(errors: Sequence[Error], patterns: Mapping[str, str]) -> list[str]:
    """`patterns` says what each regular expression asks for, as the end of a sentence."""
    unions = {
        tuple(each["loc"][:at])
        for each in errors
        for at, step in enumerate(each["loc"])
        if _BRANCH.fullmatch(str(step))
    }
    # Each branch of a union has its own error. Those that wanted another type say the least.
    near_misses = {
        tuple(each["loc"][:at]) for each in errors for at in range(len(each["loc"])) if not _wanted(each)
    }
    found: dict[Place, str] = {}
    for error in errors:
        steps = tuple(error["loc"])
        if not (_wanted(error) and steps[:-1] in unions & near_misses):
            place = tuple(step for at, step in enumerate(steps) if steps[:at] not in unions)
            found.setdefault(place, _sentence(place, error, patterns))
    return list(found.values())


def _wanted(error: Error) -> str | None:
    is_about_type = re.search("_(type|parsing|from_float)$", error["type"])
    return _WANTED.get(error["type"].partition("_")[0]) if is_about_type else None


def _sentence(place: Place, error: Error, patterns: Mapping[str, str]) -> str:
    subject = _subject(() if error["type"] == "json_invalid" else place)
    if cause := _cause(error, patterns):
        text = f"{subject or 'it'} {cause}"
    else:
        message = error["msg"].removeprefix("Value error, ")
        text = f"{subject}: {message}" if subject else message
    return text[0].upper() + text[1:]


def _cause(error: Error, patterns: Mapping[str, str]) -> str | None:
    kind, context = error["type"], error.get("ctx", {})
    if wanted := _wanted(error):
        return f"must be {wanted}"
    if kind in ("string_too_short", "too_short"):
        fewest, things = context["min_length"], "entries" if kind == "too_short" else "characters"
        return "may not be empty" if fewest == 1 else f"needs at least {fewest} {things}"
    if kind not in _CAUSES:
        return None
    figures = {
        name: f"{each:,.16g}" if isinstance(each, int | float) else each for name, each in context.items()
    }
    return patterns.get(context.get("pattern")) or _CAUSES[kind].format(**figures)


def _subject(place: Place) -> str:
    """Such as "`id` of entry 3 of `candidates`"."""
    if place and place[0] in _PARTS_OF_A_REQUEST:
        return _subject(place[1:]) or "the request"
    if place[-1:] == ("[key]",):
        return f"a name in {_subject(place[:-2])}"
    words = [f"entry {step + 1:,}" if isinstance(step, int) else f"`{step[:60]}`" for step in place]
    return " of ".join(reversed(words))
