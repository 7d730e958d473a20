"""Cells that may hold more than a text: a conversation, or several tags."""

import re
from contextlib import suppress

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from hustings.schemas.conversation import Turn

_LIST = TypeAdapter(list[str])


def message_in(cell: str) -> str | list[Turn]:
    """The turns, if it is a JSON list of objects with a `role` and a `content`. Otherwise itself."""
    if re.match(r"\s*\[\s*\{", cell):
        with suppress(ValueError, KeyError, TypeError):
            return [Turn(role=each["role"], content=each["content"]) for each in from_json(cell)]
    return cell


def tags_in(cell: str, column: str) -> list[str]:
    """A JSON list, or one tag. Only a column with a plural name is cut at commas, which a name may hold."""
    try:
        tags = _LIST.validate_json(cell)
    except ValidationError:
        tags = re.split("[,;|]", cell) if column.lower().endswith("s") else [cell]
    return [tag.strip() for tag in tags if tag.strip()]
