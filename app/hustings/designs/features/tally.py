"""The tally of a features study: a few sums for each candidate, and those of the scores."""

from collections import Counter

import numpy as np

from hustings.designs.answers import Answers
from hustings.designs.base import Json, MomentTally, Scope
from hustings.designs.catalog import Catalog
from hustings.designs.features.circuit import Circuit
from hustings.designs.features.predictor import Predictor
from hustings.designs.features.space import Points, Space
from hustings.designs.paper import Form
from hustings.stats.arrays import Floats, Ints
from hustings.stats.blend import Direct, DirectMeans, blend
from hustings.stats.bounds import Guarantee, Intervals
from hustings.stats.scores import FOLDS, LinearScores, QuadraticScores, Questions


class FeaturesTally(MomentTally):
    """Sums are kept on the scale of [-1, 1], and multiplied by reach^order when they are read."""

    def __init__(self, catalog: Catalog, circuit: Circuit, space: Space, order: int) -> None:
        self._catalog, self._circuit, self._space, self._order = catalog, circuit, space, order
        self._means = DirectMeans(len(catalog) + 1)  # the last stands for all that nobody has seen
        self._scores = (LinearScores if order % 2 else QuadraticScores)(space.points.offsets.shape[1])
        self._efforts = Counter[int]()  # annotators, by the number of pairs that they answered
        self._fitted: Predictor | None = None

    def _add(self, answers: Answers, sign: int) -> None:
        if not len(answers := answers.of(Form.PAIR)):
            return
        self._fitted = None
        self._means.add(self._circuit.cells(answers, self._order), sign)
        efforts = Counter(np.bincount(answers.annotator).tolist())
        self._efforts.update({effort: sign * count for effort, count in efforts.items()})

        left, right = answers.slots["left"], answers.slots["right"]
        live = ~(self._catalog.retired[left] | self._catalog.retired[right])
        left, right, fold, folds = left[live], right[live], self._space.points.fold, np.arange(FOLDS)[:, None]
        vectors = self._space.vectors(left) - self._space.vectors(right)
        shows = (fold[left] == folds) | (fold[right] == folds)
        self._scores.add(Questions(answers.annotator[live], vectors, answers.sign[live], shows), sign)

    def _predictor(self) -> Predictor | None:
        if self._fitted is None and self._means.annotators().any():
            measured = sum(count for effort, count in self._efforts.items() if effort >= min(self._order, 2))
            self._fitted = Predictor(
                self._space, self._means, self._scores.fit(), not self._order % 2, max(measured, 1)
            )
        return self._fitted

    def moment(self, scope: Scope, guarantee: Guarantee) -> Intervals:
        low = -(self._order % 2)
        direct, points, least_effort = self._look_up(scope)
        predictor = None if guarantee.kind == "worst_case" else self._predictor()
        if predictor:
            found = blend(direct, predictor.predict(points), guarantee)
        else:
            found = direct.means.intervals(guarantee.split(len(scope.ids)))
        found = found.leaving_out(self._share_below(least_effort), low, 1)
        return found.within(low, 1).times(scope.reach**self._order)

    def _look_up(self, scope: Scope) -> tuple[Direct, Points, Ints]:
        if scope.numbers is not None:
            least_effort = self._circuit.least_effort(scope.numbers, self._order)
            return self._means.direct(scope.numbers), self._space.points.take(scope.numbers), least_effort
        assert scope.vectors is not None
        zeros = np.zeros(len(scope.ids), np.int64)
        points = Points.of(scope.vectors, zeros, zeros == 0, zeros - 1)
        return self._means.direct(zeros - 1), points, zeros + self._circuit.most_needed(self._order)

    def _share_below(self, least_effort: Ints) -> Floats:
        """The share of annotators who answered too little to be measured."""
        efforts, counts = np.array([(0, 0), *sorted(self._efforts.items())]).T
        return np.asarray(
            np.cumsum(counts)[np.maximum(np.searchsorted(efforts, least_effort) - 1, 0)]
            / max(counts.sum(), 1)
        )

    def assumes(self) -> list[str]:
        return [
            "Except with `worst_case` bounds: where a candidate has few answers of its own, the features"
            " miss it about as they miss the others, so its bounds hold on average over candidates."
        ]

    def warnings(self) -> list[str]:
        if (share := self._share_below(np.array(self._circuit.most_needed(self._order)))) < 0.05:
            return []
        return [
            f"{share:.0%} of annotators have answered too little to show their moment of order {self._order}."
            " The bounds allow for whatever it may be."
        ]

    def ranking_details(self) -> Json:
        if self._order > 1:
            return {}
        predictor = self._predictor()
        return {"fit": {"explained": predictor.explained() if predictor else None}}
