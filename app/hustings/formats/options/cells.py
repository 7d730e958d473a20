"""Cells that may hold more than a text: a conversation, or several tags."""

import re

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from hustings.schemas.common import explain
from hustings.schemas.conversation import Turn

_LIST = TypeAdapter(list[str])
_ROLES = {"human": "user", "gpt": "assistant", "model": "assistant", "developer": "system"}


def message_in(cell: str) -> str | list[Turn]:
    """The turns, if it is a JSON list of objects with a `role` and a `content`. Otherwise itself."""
    try:
        turns = (
            [(each["role"], each["content"]) for each in from_json(cell)]
            if re.match(r"\s*\[\s*\{", cell)
            else []
        )
    except (ValueError, KeyError, TypeError):
        return cell
    try:
        return [
            Turn.model_validate(
                {"role": _ROLES.get(name := str(role).strip().lower(), name), "content": content}
            )
            for role, content in turns
        ] or cell
    except ValidationError as error:
        raise ValueError(f"is a conversation in which {explain(error.errors())}") from None


def is_json_object(cell: str) -> bool:
    return bool(re.match(r'\s*\{\s*"[^"]+"\s*:', cell))


def tags_in(cell: str, column: str) -> list[str]:
    """A JSON list, or one tag. Only a column with a plural name is cut at commas, which a name may hold."""
    try:
        tags = _LIST.validate_json(cell)
    except ValidationError:
        tags = re.split("[,;|]", cell) if column.lower().endswith("s") else [cell]
    return [tag.strip() for tag in tags if tag.strip()]
