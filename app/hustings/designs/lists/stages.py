"""How a list has grown. It gains candidates and contexts in one order, so a number names each state of it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hustings.designs.catalog import Catalog
from hustings.stats.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Stages:
    """Stage 0 is the empty list. Each live candidate adds a stage, and so does each lot of late contexts.

    Without late contexts, a stage is simply the list's size.
    """

    size: Ints  # [last + 1] the live candidates at each stage
    contexts: Ints  # [last + 1] a list without any counts as having one
    wanted: Ints  # [last + 1] those of the contexts that results are about
    of_candidate: Ints  # the first stage at which a ballot could show it, or 0 if it is retired
    of_context: Ints  # likewise, but 0 for those that the list began with. A last entry is for none, or -1.
    is_wanted: Bools  # by context, likewise
    _turns: Ints  # [last] the `Catalog.joined` that led to each stage

    @classmethod
    def of(cls, catalog: Catalog) -> Self:
        count = len(catalog.context_ids)
        context_joined = np.zeros(count + 1, np.int64)
        context_joined[: len(catalog.context_joined)] = catalog.context_joined
        live = np.sort(catalog.joined[catalog.active])
        turns = np.sort(np.r_[live, np.unique(context_joined[context_joined > 0])])
        added = np.ones(len(turns), np.int64)
        of_context = np.searchsorted(turns, context_joined, side="right") * (context_joined > 0)
        added[of_context[of_context > 0] - 1] = 0
        of_candidate = np.searchsorted(turns, catalog.joined, side="right") * ~catalog.retired

        is_real = np.r_[np.ones(count, bool), not count]
        is_wanted = is_real if catalog.wanted is None else np.r_[catalog.wanted, False]
        contexts, wanted = (
            np.cumsum(np.bincount(of_context[each], minlength=len(turns) + 1))
            for each in (is_real, is_wanted)
        )
        return cls(np.r_[0, np.cumsum(added)], contexts, wanted, of_candidate, of_context, is_wanted, turns)

    @property
    def last(self) -> int:
        return len(self._turns)

    @property
    def first(self) -> int:
        """That of the first ballot."""
        return int(self.when(0))

    @property
    def first_wanted(self) -> int:
        """The first with any wanted context."""
        return int(np.argmax(self.wanted > 0))

    def when(self, newest: Floats | Ints | int) -> Ints:
        """The stage at which that was the latest turn."""
        return np.asarray(np.searchsorted(self._turns, newest, side="right"))
