"""Numbering a column's different cells in the order in which they first appear."""

from collections import defaultdict
from itertools import count

import numpy as np
import polars as pl
from numpy.typing import NDArray

Codes = NDArray[np.int32]

RUN_CELLS, RUN_BYTES = 200_000, 2**24
BYTES_PER_CELL = 128
"""What Python needs to remember one, besides its text."""


class Encoder:
    """Polars numbers the cells quickly, but in any order and in more memory, so its numbers are translated.

    One that `is_bounded` does that, and forgets them, after each run of many different cells. It can then say
    how much memory it holds. Any other has one run, which is quicker.
    """

    def __init__(self, is_bounded: bool) -> None:
        self.known: dict[str, int] = defaultdict(count().__next__)
        """The cells of the runs that have ended."""
        self.bytes = 0
        """Of the cells that are `known`."""
        self.at_least = 0
        """There are this many different cells, or more."""
        self._is_bounded, self._codes = is_bounded, list[Codes]()
        self._start_run()

    def _start_run(self) -> None:
        self._kind = pl.Categorical(pl.Categories.random())
        self._run, self._run_bytes = [pl.Series([], dtype=self._kind)], 0.0

    def extend(self, texts: pl.Series) -> None:
        self._run.append(cells := texts.cast(self._kind))
        self._run_bytes += texts.estimated_size()
        highest = int(cells.to_physical().to_numpy().max(initial=0))
        if self._is_bounded and (self._run_bytes > RUN_BYTES or highest > RUN_CELLS):
            self._end_run()
        self.at_least = max(len(self.known), highest)

    def _numbered_run(self) -> tuple[pl.Series, Codes]:
        """Its different cells, and each row's place among them."""
        run = pl.concat(self._run)
        distinct = run.unique(maintain_order=True)
        theirs = distinct.to_physical().to_numpy()
        ours = np.zeros(theirs.max(initial=0) + 1, np.int32)
        ours[theirs] = np.arange(len(theirs))
        return distinct.cast(pl.String), ours[run.to_physical().to_numpy()]

    def _end_run(self) -> None:
        (texts, codes), before = self._numbered_run(), len(self.known)
        places = np.fromiter(map(self.known.__getitem__, texts.to_list()), np.int32, len(texts))
        self._codes.append(places[codes])
        self.bytes += int((texts.str.len_bytes().to_numpy() + BYTES_PER_CELL)[places >= before].sum())
        self._start_run()

    def finish(self) -> tuple[list[str], Codes]:
        """The different cells, and each row's place among them."""
        if not self._codes:
            texts, codes = self._numbered_run()
            return texts.to_list(), codes
        self._end_run()
        return list(self.known), np.concatenate(self._codes)
