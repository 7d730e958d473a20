"""Prompts and responses of several turns."""

from typing import Literal

from hustings.schemas.common import Input, Text


class Turn(Input):
    role: Literal["system", "user", "assistant"]
    content: Text
