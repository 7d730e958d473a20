"""Prompts and responses of several turns."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Discriminator, Field, Tag

from hustings.schemas import limits
from hustings.schemas.common import Input, Text


class Turn(Input):
    role: Literal["system", "user", "assistant"]
    content: Text


def transcript(message: str | Sequence[Turn]) -> str:
    """As plain text, for whatever cannot show turns."""
    if isinstance(message, str):
        return message
    return "\n\n".join(f"{turn.role.title()}: {turn.content}" for turn in message)


def _checked(turns: list[Turn]) -> list[Turn] | str:
    if len(turns) == 1 and turns[0].role != "system":
        return turns[0].content  # one turn is no conversation
    if len(transcript(turns)) > limits.TEXT_LENGTH:
        raise ValueError(f"a conversation may have {limits.TEXT_LENGTH:,} characters in all")
    return turns


def _form(message: Any) -> str:
    return "turns" if isinstance(message, list) else "text"


Turns = Annotated[list[Turn], Field(min_length=1, max_length=limits.TURNS, fail_fast=True)]
Message = Annotated[
    Annotated[Annotated[Text, Tag("text")] | Annotated[Turns, Tag("turns")], Discriminator(_form)],
    AfterValidator(lambda message: message if isinstance(message, str) else _checked(message)),
]
"""A prompt or a response: a text, or the turns of a conversation."""
