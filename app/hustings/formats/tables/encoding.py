"""Numbering a column's different cells in the order in which they first appear."""

from collections import defaultdict
from itertools import count

import numpy as np
import polars as pl
from numpy.typing import NDArray

RUN_CELLS, RUN_BYTES = 200_000, 2**24
BYTES_PER_CELL = 128
"""What Python needs to remember one, besides its text."""


class Encoder:
    """Polars numbers the cells quickly, but in any order and in more memory.

    So its numbers are translated, and forgotten, whenever it has met many different cells.
    """

    def __init__(self) -> None:
        self.known: dict[str, int] = defaultdict(count().__next__)
        self.bytes = 0
        """Of the cells that are `known`, which lag by one run at most."""
        self._codes = [np.zeros(0, np.int32)]
        self._start_run()

    def _start_run(self) -> None:
        self._kind = pl.Categorical(pl.Categories.random())
        self._run, self._run_bytes = [pl.Series([], dtype=self._kind)], 0.0

    def extend(self, cells: pl.Series) -> None:
        self._run.append(cells.cast(self._kind))
        self._run_bytes += cells.estimated_size()
        if self._run_bytes > RUN_BYTES or self._run[-1].to_physical().to_numpy().max(initial=0) > RUN_CELLS:
            self._end_run()

    def _end_run(self) -> None:
        run, before = pl.concat(self._run), len(self.known)
        distinct = run.unique(maintain_order=True)
        texts, theirs = distinct.cast(pl.String), distinct.to_physical().to_numpy()
        ours = np.zeros(theirs.max(initial=0) + 1, np.int32)
        ours[theirs] = np.fromiter(map(self.known.__getitem__, texts.to_list()), np.int32, len(texts))
        self._codes.append(ours.take(run.to_physical().to_numpy()))
        self.bytes += int((texts.str.len_bytes().to_numpy() + BYTES_PER_CELL)[ours[theirs] >= before].sum())
        self._start_run()

    def finish(self) -> tuple[list[str], NDArray[np.int32]]:
        """The different cells, and each row's place among them."""
        self._end_run()
        return list(self.known), np.concatenate(self._codes)
