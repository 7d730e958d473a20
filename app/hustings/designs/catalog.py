"""A study's candidates and contexts, by number."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from hustings.schemas.problem import not_found
from hustings.stats.arrays import Bools, Ints


@dataclass(frozen=True)
class Catalog:
    """Numbers count from 0 in the order of adding, and are never reused."""

    ids: Sequence[str]
    texts: Sequence[str | None]
    image_urls: Sequence[str | None]
    context: Ints  # the context that each candidate responds to, or -1
    late: Bools  # joined a list or a context after its first ballot
    retired: Bools
    context_ids: Sequence[str] = ()
    context_texts: Sequence[str] = ()
    responses: Mapping[tuple[int, int], str] = field(default_factory=dict)  # by candidate and context

    def __len__(self) -> int:
        return len(self.ids)

    def size(self) -> int:
        """Roughly the bytes that it takes."""
        texts = *self.texts, *self.context_texts, *self.responses.values()
        return sum(200 + len(text or "") for text in texts)

    @cached_property
    def active(self) -> Ints:
        return np.flatnonzero(~self.retired)

    @cached_property
    def is_reference(self) -> Bools:
        """Whether utilities are measured against this candidate."""
        return ~self.retired & ~self.late

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.ids)}

    @cached_property
    def context_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.context_ids)}

    def context_number(self, name: str) -> int:
        if name not in self.context_numbers:
            raise not_found("context", name)
        return self.context_numbers[name]
