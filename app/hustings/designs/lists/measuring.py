"""What the two ways of turning a list's answers into cells have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from hustings.designs.lists.pooling import Pooling, Survey
from hustings.questions.readings import Readings
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.tally import Cells

if TYPE_CHECKING:
    from hustings.designs.lists.design import ListDesign


class Measured(NamedTuple):
    cells: Cells
    covered: Floats  # for each cell, how many of the candidate's matches it speaks for, to the order's power
    # The rest are for each annotator.
    is_counted: Bools  # they are meant to count, because their ballots were of a kind that this order can use
    is_measured: Bools  # they answered enough for the cells' weights to stand for them
    stage: Ints  # of the list that their cells were read from


@dataclass
class Measure(ABC):
    """A way of turning answers into cells, for the moment of one `order`."""

    order: int
    pooling: Pooling | None = None  # in a list that has grown

    @abstractmethod
    def measure(self, readings: Readings, design: "ListDesign") -> Measured: ...

    @abstractmethod
    def survey(self, design: "ListDesign") -> Survey:
        """An empty one, for `pool`."""

    @abstractmethod
    def pool(self, survey: Any, design: "ListDesign", position: int) -> None:
        """Set `pooling` from the survey at that checkpoint."""
