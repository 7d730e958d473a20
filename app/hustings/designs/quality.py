"""A tally of how people answer, whatever they are asked."""

import numpy as np

from hustings.designs.answers import Answers
from hustings.designs.base import Tally
from hustings.designs.paper import Form, Mark
from hustings.stats.bounds import Guarantee, Intervals
from hustings.stats.tally import Cells, WeightedMeans

_SECONDS = 0.01 * 1.1 ** np.arange(200)  # bins from a hundredth of a second to three weeks


class QualityTally(Tally):
    def __init__(self) -> None:
        self.marks = np.zeros(len(Mark), np.int64)
        self.strong = self.complete = self.unfinished = 0
        self._times = np.zeros(len(_SECONDS), np.int64)
        self._lean = WeightedMeans(1)

    def _add(self, answers: Answers, sign: int) -> None:
        complete = int(np.count_nonzero(answers.place == answers.sizes[answers.ballot] - 1))
        self.complete += sign * complete
        self.unfinished += sign * (int(np.count_nonzero(answers.place == 0)) - complete)

        sided = answers.select(np.isin(answers.slots["form"], [Form.PAIR, Form.DIRECTION]))
        self.marks += sign * np.bincount(sided.slots["mark"], minlength=len(Mark))
        self.strong += sign * int(sided.slots["strong"].sum())
        bins = np.searchsorted(_SECONDS[:-1] * 1.1**0.5, sided.slots["seconds"])
        self._times += sign * np.bincount(bins, minlength=len(_SECONDS))
        lean = np.bincount(sided.annotator, sided.sign) / np.bincount(sided.annotator)
        people, ones = np.arange(len(lean)), np.ones(len(lean))
        self._lean.add(Cells(people, np.zeros_like(people), lean, ones, ones), sign)

    def side_bias(self, guarantee: Guarantee) -> Intervals:
        return self._lean.read(np.zeros(1, np.int64)).intervals(guarantee).within(-1, 1)

    def seconds(self, quantile: float) -> float | None:
        if not self._times.any():
            return None
        return float(f"{np.quantile(_SECONDS, quantile, weights=self._times, method='inverted_cdf'):.3g}")
