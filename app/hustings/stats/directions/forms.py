"""Sums of products of linear forms q . v: kept for every v as tensors, or for a few v as their values.

The last axis of an array holds one form, and the axes before it are summed over.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import reduce

import numpy as np

from hustings.stats.arrays import Floats, Ints

BLOCK = 2**18
"""How many numbers to work on at once: few enough to stay in the processor's cache."""


class Forms(ABC):
    @abstractmethod
    def width(self, degree: int) -> int:
        """How many numbers a form of this degree takes."""

    @abstractmethod
    def linear(self, vectors: Floats) -> Floats:
        """The forms v -> vector . v."""

    @abstractmethod
    def times(self, left: Floats, right: Floats) -> Floats: ...

    @abstractmethod
    def total(self, *factors: Floats) -> Floats:
        """The sum of the factors' products, as one form."""

    @abstractmethod
    def at(self, form: Floats, degree: int, vectors: Floats, numbers: Ints | None) -> Floats:
        """[N] the form's values at `vectors`, which have these `numbers` among the kept ones."""


@dataclass(frozen=True)
class Tensors(Forms):
    """A form is a flattened tensor, which need not be symmetric."""

    dimension: int

    def width(self, degree: int) -> int:
        return int(self.dimension**degree)

    def linear(self, vectors: Floats) -> Floats:
        return vectors

    def times(self, left: Floats, right: Floats) -> Floats:
        return (left[..., :, None] * right[..., None, :]).reshape(*left.shape[:-1], -1)

    def total(self, *factors: Floats) -> Floats:
        # Two halves of about equal width make the sum one matrix product.
        factors = tuple(factor.reshape(-1, factor.shape[-1]) for factor in factors)
        widths = np.cumprod([factor.shape[1] for factor in factors])
        cut = 1 + int(np.argmin(np.maximum(widths, widths[-1] / widths)[:-1]))
        return (reduce(self.times, factors[:cut]).T @ reduce(self.times, factors[cut:])).ravel()

    def at(self, form: Floats, degree: int, vectors: Floats, numbers: Ints | None = None) -> Floats:
        near, far = degree // 2, degree - degree // 2
        matrix = form.reshape(self.width(far), -1)
        rows = max(BLOCK // len(matrix), 64)
        values = np.empty(len(vectors))
        for start in range(0, len(vectors), rows):
            part = vectors[start : start + rows]
            values[start : start + rows] = np.vecdot(self._power(part, far) @ matrix, self._power(part, near))
        return values

    def _power(self, vectors: Floats, power: int) -> Floats:
        return reduce(self.times, [vectors] * power) if power else np.ones((len(vectors), 1))

    def raised(self, form: Floats, degree: int, order: int) -> Floats:
        """The form of degree `order` that has the same values at unit vectors."""
        return reduce(self.times, [np.eye(self.dimension).ravel()] * ((order - degree) // 2), form)

    def symmetric(self, form: Floats, degree: int) -> Floats:
        """[d, ..., d] the symmetric tensor with this form's values."""
        tensor = form.reshape((self.dimension,) * degree)
        for axis in range(1, degree):
            tensor = reduce(np.add, (tensor.swapaxes(other, axis) for other in range(axis + 1)))
        return tensor / math.factorial(degree)


@dataclass(frozen=True)
class Values(Forms):
    """A form is its values at a few vectors, for when its tensor would be too large."""

    vectors: Floats  # [N, d]

    def width(self, degree: int) -> int:
        return len(self.vectors)

    def linear(self, vectors: Floats) -> Floats:
        return vectors @ self.vectors.T

    def times(self, left: Floats, right: Floats) -> Floats:
        return left * right

    def total(self, *factors: Floats) -> Floats:
        return np.broadcast_to(reduce(self.times, factors).sum(axis=(0, 1)), len(self.vectors))

    def at(self, form: Floats, degree: int, vectors: Floats, numbers: Ints | None) -> Floats:
        return form[numbers]
