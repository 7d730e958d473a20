"""Scores from features, each fitted without the candidates that it is for.

Candidates are dealt into folds, and a fold's score rests on the questions that showed none of its
candidates. How well it does on them is therefore how well it does on candidates that nobody has seen.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hustings.stats.arrays import Bools, Floats, Ints

FOLDS = 6
_RIDGES = 10.0 ** np.arange(-4, 2, 0.5)  # as shares of the mean eigenvalue

Scorer = Callable[[Floats, int | None], Floats]
"""Takes [n, d] vectors of one fold, or of none, and gives their [n] scores."""


class Questions(NamedTuple):
    """S answered pairs, by annotator and then in the order asked."""

    annotator: Ints
    vectors: Floats  # [S, d] left minus right
    sign: Floats
    shows: Bools  # [FOLDS, S] whether either side is of that fold


class LinearScores:
    """Ridge regression of answers on their questions, with each annotator counting once."""

    def __init__(self, dimension: int) -> None:
        # Products of the columns (question, sign): of all questions, and of those that show each fold.
        self._all = np.zeros((dimension + 1, dimension + 1))
        self._shown = np.zeros((FOLDS, *self._all.shape))

    def add(self, questions: Questions, sign: int) -> None:
        rows = np.column_stack([questions.vectors, questions.sign])
        rows /= np.sqrt(np.bincount(questions.annotator))[questions.annotator, None]
        self._all += sign * (rows.T @ rows)
        for products, shows in zip(self._shown, questions.shows, strict=True):
            shown = rows[shows]
            products += sign * (shown.T @ shown)

    def fit(self) -> Scorer:
        """With the ridge that best predicts the answers that each fold left out."""
        rest = self._all - self._shown
        values, axes = np.linalg.eigh(rest[:, :-1, :-1])
        ridges = _RIDGES * max(np.trace(self._all[:-1, :-1]) / values.shape[1], 1e-6)
        slopes = axes @ (axes.mT @ rest[:, :-1, -1:] / (values[:, :, None] + ridges))  # [FOLDS, d, ridges]
        losses = np.sum(slopes * (self._shown[:, :-1, :-1] @ slopes - 2 * self._shown[:, :-1, -1:]), (0, 1))
        best = slopes[:, :, np.argmin(losses)]
        return lambda vectors, fold: vectors @ (best.mean(axis=0) if fold is None else best[fold])


class QuadraticScores:
    """The mean square of annotators' own linear scores, up to a factor, for uncorrelated features.

    It multiplies each annotator's answers to different questions (Ge et al., 2026), leaving out
    neighbours in a chain, which share a candidate.
    """

    def __init__(self, dimension: int) -> None:
        self._products = np.zeros((FOLDS, dimension, dimension))

    def add(self, questions: Questions, sign: int) -> None:
        counts = np.bincount(questions.annotator)
        weight = sign / np.maximum((counts - 1) * (counts - 2), 2)[questions.annotator, None]
        first = (np.cumsum(counts) - counts)[questions.annotator]
        previous = np.maximum(np.arange(len(first)) - 1, first)
        for products, shows in zip(self._products, questions.shows, strict=True):
            readings = questions.vectors * (questions.sign * ~shows)[:, None]
            before = np.cumsum(readings, axis=0) - readings
            products += (weight * readings).T @ (before[previous] - before[first])

    def fit(self) -> Scorer:
        forms = self._products.copy()
        mean = forms.mean(axis=0)
        return lambda vectors, fold: np.vecdot(vectors @ (mean if fold is None else forms[fold]), vectors)
