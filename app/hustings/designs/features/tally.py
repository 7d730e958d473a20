"""The tally of a features study: a few sums for each candidate, and those of the scores."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from hustings.designs.base import MomentTally, Scope
from hustings.designs.features.predictor import Predictor
from hustings.designs.features.space import FeatureSpace, Points
from hustings.designs.sums import too_brief
from hustings.questions.base import Json
from hustings.questions.readings import ReadingKind, Readings
from hustings.stats.bounds import Guarantee, Intervals, most_share
from hustings.stats.prediction.blend import Direct, DirectMeans, blend
from hustings.stats.prediction.scores import FOLDS, LinearScores, QuadraticScores, Questions

if TYPE_CHECKING:
    from hustings.designs.features.design import FeaturesDesign


@dataclass(frozen=True)
class FeaturesScope(Scope):
    space: FeatureSpace = field(kw_only=True)  # all the study's candidates, which predictions are fitted to


class FeaturesTally(MomentTally):
    """Sums are kept on the scale of [-1, 1], and multiplied by reach^order when they are read.

    Its warnings are about the prediction that the last `moment` fitted.
    """

    def __init__(self, candidates: int, dimension: int, order: int) -> None:
        self._order = order
        self._means = DirectMeans(candidates + 1)  # the last stands for all that nobody has seen
        self._scores = (LinearScores if order % 2 else QuadraticScores)(dimension)
        self._measured = self._unmeasured = 0  # annotators who answered enough for this order, and the others
        self._weights = np.zeros((2, 2))  # of each of those two, and its squares
        self._fitted: Predictor | None = None

    def _add(self, readings: Readings, design: "FeaturesDesign", sign: int) -> None:
        readings = readings.of(ReadingKind.COMPARISON, ReadingKind.SCORE)
        is_read = np.bincount(readings.question, readings.rows["reads"])[readings.question] > 0
        if not len(readings := readings.select(is_read)):
            return
        self._fitted = None
        cells, weights = design.circuit.cells(readings, self._order), readings.annotator_weights
        self._means.add(cells.times(weights[cells.annotator]), sign, weights)
        enough = np.bincount(readings.annotator, readings.rows["first"]) >= design.answers_needed(self._order)
        self._measured += sign * int(enough.sum())
        self._unmeasured += sign * int((~enough).sum())
        self._weights += sign * np.array([enough, ~enough]) @ np.column_stack([weights, weights**2])

        live = ~readings.showing(design.catalog.retired)
        left, right, fold = (
            readings.rows["left"][live],
            readings.rows["right"][live],
            design.space.points.fold,
        )
        folds = np.arange(FOLDS)[:, None]
        shows = (fold[left] == folds) | ((fold[right] == folds) & (right >= 0))
        vectors = design.space.differences(left, right)
        annotator = readings.annotator[live]
        self._scores.add(
            Questions(annotator, vectors, readings.outcome[live], shows, weights[annotator]), sign
        )

    def _effective(self) -> float:
        """How many annotators of equal weight those who answered enough are worth."""
        total, squares = self._weights[0]
        return float(total**2 / squares) if self._measured else 1

    def _left_out(self, guarantee: Guarantee) -> float:
        """The largest share of the people who may be like those who answered too little."""
        if not self._unmeasured:
            return 0
        total, squares = self._weights.sum(axis=0)
        share, effective = float(self._weights[1, 0] / total), total**2 / squares
        return share if guarantee.panel else most_share(share * effective, effective, guarantee)

    def _predictor(self, scope: Scope) -> Predictor | None:
        assert isinstance(scope, FeaturesScope)
        if self._fitted is None and self._means.annotators().any():
            even, annotators = not self._order % 2, self._effective()
            self._fitted = Predictor(scope.space, self._means, self._scores.fit(), even, annotators)
        return self._fitted

    def moment(self, scope: Scope, guarantee: Guarantee) -> Intervals:
        predictor = self._predictor(scope)
        return self._moment(scope, guarantee, None if guarantee.kind == "worst_case" else predictor)

    def unpredicted_moment(self, scope: Scope, guarantee: Guarantee) -> Intervals:
        return self._moment(scope, guarantee, None)

    def _moment(self, scope: Scope, guarantee: Guarantee, predictor: Predictor | None) -> Intervals:
        each, low = guarantee.split(len(scope.ids)), -(self._order % 2)
        is_panel = guarantee.panel and guarantee.kind != "worst_case"  # a panel's variance is an estimate
        direct, points = self._look_up(scope, self._effective() if is_panel else None)
        found = (
            blend(direct, predictor.predict(points), guarantee) if predictor else direct.means.intervals(each)
        )
        return found.leaving_out(self._left_out(each), low, 1).within(low, 1).times(scope.reach**self._order)

    def _look_up(self, scope: Scope, panel: float | None) -> tuple[Direct, Points]:
        assert isinstance(scope, FeaturesScope)
        if scope.numbers is not None:
            return self._means.direct(scope.numbers, panel), scope.space.points.take(scope.numbers)
        assert scope.vectors is not None
        return self._means.direct(np.full(len(scope.ids), -1)), scope.space.unseen(scope.vectors)

    def assumes(self) -> list[str]:
        return [
            "Except with worst-case bounds: where a candidate has few answers of its own, the features"
            " miss it about as they miss the others, so its bounds hold on average over candidates."
        ]

    def warnings(self) -> list[str]:
        warnings = too_brief(self._unmeasured / max(self._measured + self._unmeasured, 1))
        if self._order == 1 and self._fitted and self._fitted.explained() is None:
            warnings.append("Too few candidates are seen to differ to tell how much the features explain.")
        return warnings

    def ranking_details(self, scope: Scope) -> Json:
        if self._order > 1:
            return {}
        predictor = self._predictor(scope)
        return {"fit": {"explained": predictor.explained() if predictor else None}}
