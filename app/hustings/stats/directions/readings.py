"""What estimators need to know about the readings of a linear utility."""

from abc import ABC, abstractmethod
from dataclasses import dataclass


@dataclass(frozen=True)
class ReadingShape(ABC):
    """A reading z is an answer's sign times its question's direction times `length`. Its mean is the type."""

    dimension: int

    @property
    @abstractmethod
    def length(self) -> float:
        """The longest that a reading can be."""

    @property
    @abstractmethod
    def square(self) -> float:
        """The most that E[(z . v)^2] can be for a unit vector, which it is when nobody ties."""

    @property
    @abstractmethod
    def kurtosis(self) -> float:
        """The most for z . v. It is above 3 where few questions say anything about v."""

    def types_square(self, observed: float) -> float:
        """The mean squared length of types, or the most that it can be, given an unbiased estimate."""
        return 1
