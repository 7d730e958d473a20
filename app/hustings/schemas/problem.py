"""The one error shape (RFC 9457), as an exception and as a document."""

from http import HTTPStatus
from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class ProblemDocument(BaseModel):
    """What went wrong. Programs read `code`; people read `detail`."""

    model_config = ConfigDict(extra="allow")

    title: str = Field(examples=["Conflict"])
    status: int = Field(examples=[409])
    code: str = Field(examples=["study_closed"])
    detail: str = Field(examples=["The study is closed."])


class Problem(Exception):
    """A refusal with a stable `code` and a `detail` that names the cause."""

    def __init__(self, status: int, code: str, detail: str, **extra: Any) -> None:
        super().__init__(detail)
        self.status, self.code, self.detail, self.extra = status, code, detail, extra

    def document(self) -> ProblemDocument:
        title = HTTPStatus(self.status).phrase
        return ProblemDocument(
            title=title, status=self.status, code=self.code, detail=self.detail, **self.extra
        )


def invalid(detail: str) -> Problem:
    return Problem(422, "invalid_request", detail)


def not_found(thing: str, name: str) -> Problem:
    return Problem(404, f"{thing}_not_found", f"There is no {thing} {name!r}.")


def not_identifiable(detail: str) -> Problem:
    """The study's design can never tell this. `detail` ends with the remedy."""
    return Problem(409, "not_identifiable", detail)
