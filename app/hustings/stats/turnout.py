"""Who a mean rests on, compared with who answered, when some people answer too little to be measured."""

import numpy as np

from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.bounds import Guarantee, most_share


class Turnout:
    """Annotators in strata by the number of questions that they answered.

    Within a stratum it is chance who has enough readings of which candidate. Between strata, people may
    differ in what they think.
    """

    def __init__(self) -> None:
        self._counts = np.zeros((3, 1), np.int64)  # of annotators, of those measured, and of their cells
        self._weights = np.zeros((3, 1))  # of annotators, of those measured, and the squares of the first

    def add(self, questions: Ints, is_measured: Bools, cells: Ints, weights: Floats, sign: int) -> None:
        """Each array has one entry for each annotator. `weights` are those to a population's targets."""
        if (short := int(questions.max(initial=0)) + 1 - self._counts.shape[1]) > 0:
            more = (0, 0), (0, short)
            self._counts, self._weights = np.pad(self._counts, more), np.pad(self._weights, more)
        terms = np.ones_like(cells), is_measured, cells, weights, weights * is_measured, weights**2
        for sums, term in zip((*self._counts, *self._weights), terms, strict=True):
            np.add.at(sums, questions, sign * term)

    def effective(self) -> float:
        """How many annotators of equal weight would measure as well (Kish's number)."""
        total, _, squares = self._weights[:, self._counts[0] > 0].sum(axis=1)
        return float(total**2 / squares) if squares > 0 else 0.0

    def unmeasured(self) -> float:
        """The share of the annotators' weight that is in strata where nobody has enough readings."""
        weights = self._weights[0] * (self._counts[0] > 0)
        return float(weights[self._counts[1] == 0].sum() / (weights.sum() or 1))

    def most_unmeasured(self, guarantee: Guarantee) -> float:
        """An upper bound on that share among the people whom the guarantee is for."""
        share, count = self.unmeasured(), self.effective()
        return share if guarantee.panel else most_share(share * count, count, guarantee)

    def skew(self) -> float:
        """How far the measured strata's shares of a weighted mean are from their shares of the people.

        This is a total variation distance, so it bounds the mean's bias as a share of the values' range.
        """
        return self._distance(self._weights[0], self._weights[1])

    def plain_skew(self) -> float:
        """The same for a plain mean of cells, which gives busy annotators more than their share."""
        return self._distance(self._counts[0], self._counts[2])

    def _distance(self, *sums: Floats | Ints) -> float:
        one, other = (each[self._counts[1] > 0] for each in sums)
        distance = np.abs(one / (one.sum() or 1) - other / (other.sum() or 1)).sum() / 2
        return round(float(distance), 12)  # weights that were added and taken out again leave a trace
