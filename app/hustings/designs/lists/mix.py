"""Whether those who judged each candidate are the same mix of people as all who answered.

A late candidate is judged by late arrivals, and under focus a contender mostly is. That is fair if they are
like the early ones. Declared fields can show that they are not, as when quotas have closed to some groups.
"""

from collections import defaultdict

import numpy as np

from hustings.questions.readings import SEPARATOR, Readings, cell_of
from hustings.stats.arrays import Floats, Ints
from hustings.stats.runs import sums_by
from hustings.stats.tally import Cells, widened

_CHANCE = 3  # standard errors by which a category's share may be off. The bounds allow for that much already.

Category = tuple[int, str | None]  # a field's place, and one of its categories or none


class Mix:
    def __init__(self, candidates: int, fields: int) -> None:
        self._fields = fields
        self._squares = np.zeros(candidates)  # of the cells' weights
        self._people = defaultdict[Category, float](float)  # the annotators' weights
        self._judges: dict[Category, Floats] = {}  # the cells' weights, by candidate

    def widen(self, candidates: int) -> None:
        self._squares = widened(self._squares, candidates)
        self._judges = {category: widened(each, candidates) for category, each in self._judges.items()}

    def add(self, readings: Readings, cells: Cells, sign: int) -> None:
        firsts = readings.ballot[np.diff(readings.annotator, prepend=-1) > 0].tolist()
        stored, kind = np.unique(
            [readings.people[each].rpartition(SEPARATOR)[2] for each in firsts], return_inverse=True
        )
        kinds, size = [cell_of(each, self._fields) for each in stored], len(self._squares)
        self._squares += sign * sums_by(cells.candidate, cells.weight**2, size)
        for place in range(self._fields):
            for name in {each[place] for each in kinds}:
                is_in = np.array([each[place] == name for each in kinds])[kind]
                self._people[place, name] += sign * readings.annotator_weights[is_in].sum()
                weights = sign * sums_by(cells.candidate, cells.weight * is_in[cells.annotator], size)
                self._judges[place, name] = self._judges.get((place, name), 0) + weights

    def misplaced(self, candidates: Ints, errors: float = _CHANCE) -> Floats:
        """[fields, N] the share of each candidate's weight that is in the wrong category, beyond so many
        standard `errors`.
        """
        found = np.zeros((self._fields, len(candidates)))
        everyone = sum(self._people.values()) / self._fields
        total = sum(each[candidates] for each in self._judges.values()) / self._fields
        for category, judges in self._judges.items():
            due = min(self._people[category] / max(everyone, 1e-9), 1)
            chance = errors**2 * due * (1 - due) * self._squares[candidates]
            excess = np.sqrt(np.maximum((judges[candidates] - due * total) ** 2 - chance, 0))
            found[category[0]] += excess / np.maximum(total, 1e-6) / 2
        return np.round(found, 6)
