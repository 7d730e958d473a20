"""Scores from features, each fitted without the candidates that it is for.

Candidates are dealt into folds, and a fold's score rests on the questions that showed none of its
candidates. How well it does on them is therefore how well it does on candidates that nobody has seen.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hustings.stats.arrays import Bools, Floats, Ints

FOLDS = 6
_RIDGES = 10.0 ** np.array([-5, -3, -2, -1.5, -1, -0.5, 0, 1])  # as shares of the largest eigenvalue

Scorer = Callable[[Floats, int | None], Floats]
"""Takes [n, d] vectors of one fold, or of none, and gives [n, m] alternative scores for them."""


class Questions(NamedTuple):
    """S answered pairs, by annotator and then in the order asked."""

    annotator: Ints
    vectors: Floats  # [S, d] left minus right
    sign: Floats
    shows: Bools  # [FOLDS, S] whether either side is of that fold
    weight: Floats  # of the annotator


class LinearScores:
    """Ridge regression of answers on their questions, however much each annotator answered."""

    def __init__(self, dimension: int) -> None:
        self._products = np.zeros((FOLDS, dimension + 1, dimension + 1))  # of the columns (question, sign)

    def add(self, questions: Questions, sign: int) -> None:
        rows = np.column_stack([questions.vectors, questions.sign])
        rows *= np.sqrt(questions.weight / np.bincount(questions.annotator)[questions.annotator])[:, None]
        for products, shows in zip(self._products, questions.shows, strict=True):
            kept = rows[~shows]
            products += sign * (kept.T @ kept)

    def fit(self) -> Scorer:
        """A score for each ridge. The k-th component is penalised k times as hard as the leading one."""
        freedom = np.arange(1, self._products.shape[1])[:, None] ** -0.5
        values, axes = np.linalg.eigh(self._products[:, :-1, :-1] * freedom * freedom.T)
        axes *= freedom
        ridges = _RIDGES * max(values.max(), 1e-6)
        slopes = axes @ (axes.mT @ self._products[:, :-1, -1:] / (values[:, :, None] + ridges))
        return lambda vectors, fold: vectors @ (slopes.mean(axis=0) if fold is None else slopes[fold])


class QuadraticScores:
    """The mean square of annotators' own linear scores, up to a factor, for uncorrelated features.

    It multiplies each annotator's answers to different questions (Ge et al., 2026), leaving out
    neighbours in a chain, which share a candidate.
    """

    def __init__(self, dimension: int) -> None:
        self._products = np.zeros((FOLDS, dimension, dimension))

    def add(self, questions: Questions, sign: int) -> None:
        counts = np.bincount(questions.annotator)
        weight = (
            sign
            * questions.weight[:, None]
            / np.maximum((counts - 1) * (counts - 2), 2)[questions.annotator, None]
        )
        first = (np.cumsum(counts) - counts)[questions.annotator]
        previous = np.maximum(np.arange(len(first)) - 1, first)
        for products, shows in zip(self._products, questions.shows, strict=True):
            readings = questions.vectors * (questions.sign * ~shows)[:, None]
            before = np.cumsum(readings, axis=0) - readings
            products += (weight * readings).T @ (before[previous] - before[first])

    def fit(self) -> Scorer:
        forms = self._products.copy()
        mean = forms.mean(axis=0)
        return lambda vectors, fold: np.vecdot(vectors @ (mean if fold is None else forms[fold]), vectors)[
            :, None
        ]
