"""A matrix whose many rows each differ from one of a few in only a few places."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from hustings.stats.arrays import Floats, Ints


class Patched:
    """`shared[by] + patches`, with some of an array's arithmetic, whose work grows with the patches only."""

    def __init__(self, shared: Floats, by: Ints, patches: Any, under: Floats | None = None) -> None:
        """`patches` is a CSR array, and `under` has what they cover."""
        self._shared, self._by, self._patches = shared, by, patches
        if under is None:
            under = shared.take(np.repeat(by * shared.shape[1], np.diff(patches.indptr)) + patches.indices)
        self._under = under

    def __getitem__(self, entries: tuple[Ints, Ints]) -> Floats:
        rows, columns = entries
        return np.asarray(self._shared[self._by[rows], columns] + self._patches[rows, columns])

    def __abs__(self) -> "Patched":
        return self._each(np.abs)

    def __pow__(self, power: int) -> "Patched":
        return self._each(lambda values: values**power)

    def __mul__(self, by_column: Floats) -> "Patched":
        factors = by_column[self._patches.indices]
        return self._with(self._shared * by_column, self._patches.data * factors, self._under * factors)

    def __matmul__(self, other: Floats | sparse.csr_array) -> Any:
        shared, patches = self._shared @ other, self._patches @ other
        if other.ndim == 1:
            return shared[self._by] + patches
        return Patched(np.ascontiguousarray(shared), self._by, patches)

    def sum(self, axis: int) -> Floats:
        assert axis == 1
        return np.asarray(self._shared.sum(axis=1)[self._by] + self._patches.sum(axis=1))

    def _each(self, function: Callable[[Floats], Floats]) -> "Patched":
        under = function(self._under)
        return self._with(function(self._shared), function(self._under + self._patches.data) - under, under)

    def _with(self, shared: Floats, data: Floats, under: Floats) -> "Patched":
        old = self._patches
        return Patched(shared, self._by, sparse.csr_array((data, old.indices, old.indptr), old.shape), under)
