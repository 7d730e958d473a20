"""The organiser's translations of what annotators read. Each is found by the words that it translates."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from hustings.schemas import limits
from hustings.schemas.common import Input, Language, Output, Page, PageQuery, Text

Part = Literal[
    "name", "question", "introduction", "instructions", "consent", "rating", "field", "category",
    "attribute", "level", "unit", "candidate", "context", "response", "check",
]  # fmt: skip


class TranslationChanges(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"translations": {"es": {"On Sundays": "Los domingos"}}}]}
    )

    translations: dict[Language, Annotated[dict[Text, Text | None], Field(fail_fast=True)] | None] = Field(
        max_length=limits.LANGUAGES, fail_fast=True
    )
    """By language, and by the original words. `null` removes a translation, or a whole language."""


class Translatable(Output):
    part: Part
    """Where it is first shown."""
    original: str
    translations: dict[str, str]
    """By language. Where there is none, people see the original."""


class TranslationPageQuery(PageQuery):
    after: int = Field(-1, ge=-1, lt=2**53)
    """The `next` of the page before."""


class TranslationPage(Page):
    """The first page also has all the texts of the study's settings, besides its `limit`."""

    language: str | None
    """That of the originals."""
    languages: list[str]
    """Those that have translations."""
    texts: list[Translatable]
