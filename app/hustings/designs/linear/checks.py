"""Tests of what a study assumes, which its tallies keep up as they read the answers."""

from abc import ABC, abstractmethod

from hustings.stats.arrays import Floats
from hustings.stats.directions.estimators import Block


class AssumptionCheck(ABC):
    @abstractmethod
    def add(self, block: Block, rows: Floats, sign: int) -> None:
        """`rows` [k, A, width] are the block's questions as stored."""

    @abstractmethod
    def findings(self) -> list[str]:
        """How the answers contradict the assumption, if they do."""
