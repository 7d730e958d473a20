"""A tally of how people answer, whatever they are asked."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hustings.designs.base import Design, Tally
from hustings.questions.base import question_type
from hustings.questions.readings import CHOICES, ReadingKind, Readings
from hustings.schemas.study import Settings
from hustings.stats.agreement import Coincidences
from hustings.stats.arrays import Ints
from hustings.stats.bounds import Guarantee, Intervals
from hustings.stats.readings import variance_of_power
from hustings.stats.tally import Cells, WeightedMeans

_SECONDS = 0.01 * 1.1 ** np.arange(200)  # bins from a hundredth of a second to three weeks


def count_choices(answers: NDArray[Any]) -> Ints:
    """How many of these rows have each of the `CHOICES`. A number on the difference scale chooses a side."""
    by_value = np.array([CHOICES.index(each) for each in ("tie", "left", "right")])[
        np.sign(answers["outcome"]).astype(int)
    ]
    is_sided = np.isin(answers["kind"], [ReadingKind.COMPARISON, ReadingKind.DIRECTION]) & ~np.isnan(
        answers["value"]
    )
    return np.bincount(np.where(is_sided, by_value, answers["choice"]), minlength=len(CHOICES))


def with_sides(readings: Readings) -> Readings:
    """The comparisons that people made. Among many options, "left" is whichever of two was shown first."""
    sided = readings.of(ReadingKind.COMPARISON, ReadingKind.IMPLIED, ReadingKind.DIRECTION)
    return sided.select(sided.rows["shown"])


class QualityTally(Tally):
    def __init__(self, settings: Settings) -> None:
        self.is_rated = not question_type(settings.ask).relative
        self.agreement = Coincidences(len(settings.ratings) if self.is_rated else 3)
        self.choices = np.zeros(len(CHOICES), np.int64)
        self.strong = self.complete = self.unfinished = 0
        self._times = np.zeros(len(_SECONDS), np.int64)
        self._lean = WeightedMeans(1)
        self._sided = 0  # annotators who were shown sides

    def _add(self, readings: Readings, design: Design, sign: int) -> None:
        complete = int(np.count_nonzero(readings.rows["first"] & readings.rows["last"]))
        self.complete += sign * complete
        self.unfinished += sign * (len(np.unique(readings.ballot)) - complete)

        answers = readings.rows[readings.is_answer & ~readings.are(ReadingKind.PICK)]
        self.choices += sign * count_choices(answers)
        self.strong += sign * int(answers["strong"].sum())
        bins = np.searchsorted(_SECONDS[:-1] * 1.1**0.5, answers["seconds"])
        self._times += sign * np.bincount(bins, minlength=len(_SECONDS))

        self.agreement.add(*self._verdicts(readings), sign)

        sided = with_sides(readings)
        counts = np.bincount(sided.annotator).astype(float)
        powers = np.array([np.bincount(sided.annotator, sided.outcome**power) for power in (1, 2)], float)
        # The comparisons within one question err together, so each question counts as just one.
        questions = np.bincount(sided.annotator, np.diff(sided.question, prepend=-1) > 0)
        within = np.minimum(variance_of_power(powers, counts, 1) * counts / questions, 1)
        people, ones = np.arange(len(counts)), np.ones(len(counts))
        self._lean.add(
            Cells(people, np.zeros_like(people), powers[0] / counts, ones, ones, within, 1 / questions), sign
        )
        self._sided += sign * len(counts)

    def _verdicts(self, readings: Readings) -> tuple[Ints, Ints]:
        """What was judged, as one number whichever way round it was shown, and each person's verdict."""
        judged = readings.for_models()
        judged = judged.select(judged.rows["shown"] & (judged.rows["left"] >= 0))
        context, left, right = (
            judged.rows[name].astype(np.int64) + 1 for name in ("context", "left", "right")
        )
        units = context << 42 | np.minimum(left, right) << 21 | np.maximum(left, right)
        values = judged.rows["value"] if self.is_rated else 1 + judged.outcome * np.sign(left - right)
        return units, values.astype(np.int64)

    def side_bias(self, guarantee: Guarantee) -> Intervals:
        means = self._lean.read(np.zeros(1, np.int64), self._sided if guarantee.estimates_within else None)
        return means.intervals(guarantee).within(-1, 1)

    def seconds(self, quantile: float) -> float | None:
        if not self._times.any():
            return None
        return float(f"{np.quantile(_SECONDS, quantile, weights=self._times, method='inverted_cdf'):.3g}")
