"""The responses of a list's candidates, as the admin reads them."""

from hustings.schemas.common import Id, Output, Page, PageQuery
from hustings.schemas.conversation import Turn


class ResponseQuery(PageQuery):
    context: Id


class ListedResponse(Output):
    candidate: str
    text: str
    turns: list[Turn] | None = None
    """If it is a conversation. `text` is then its transcript."""


class ResponsePage(Page):
    responses: list[ListedResponse]
