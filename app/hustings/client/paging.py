"""Reading a list that comes in pages."""

from collections.abc import Iterator
from typing import Any, TypeVar

from hustings.client.connection import Connection
from hustings.schemas import limits
from hustings.schemas.common import Page

Paged = TypeVar("Paged", bound=Page)


class PagingConnection(Connection):
    def _pages(self, kind: type[Paged], path: str, **query: Any) -> Iterator[Paged]:
        after: int | None = -1
        while after is not None:
            yield (page := self._get(kind, path, {"limit": limits.PAGE, "after": after, **query}))
            after = page.next
