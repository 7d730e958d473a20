"""From readings of real candidates to the rows that a population is fitted to."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from hustings.questions.readings import ReadingKind, Readings
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.leaderboard.tally import Records
from hustings.stats.population.evidence import Evidence, pair_questions
from hustings.stats.population.ties import FEWEST_TIES


@dataclass(frozen=True)
class ModelRows:
    """Comparisons, and ratings, whose `right` is -1. The fields are those of `Evidence`."""

    annotators: Ints
    left: Ints
    right: Ints
    grades: Ints
    outcomes: Floats
    continues: Bools
    contexts: Ints
    is_sorted: bool

    def joined_by(self, imported: Records) -> Self:
        """With imported comparisons, each of which is an answer of its own."""
        return replace(
            self,
            annotators=np.r_[self.annotators, imported["annotator"]],
            left=np.r_[self.left, imported["left"]],
            right=np.r_[self.right, imported["right"]],
            grades=np.r_[self.grades, imported["choice"]],
            outcomes=np.r_[self.outcomes, imported["choice"]],
            continues=np.r_[self.continues, np.zeros(len(imported), bool)],
            contexts=np.r_[self.contexts, np.full(len(imported), -1)],
        )

    def evidence(self, vectors: Floats, columns: int) -> Evidence:
        """`columns` is the size of the catalog, or 0 if candidates get no columns of their own."""
        pairs = (
            pair_questions(self.left, self.right, columns) if columns else sparse.csr_array((len(vectors), 0))
        )
        ratings = np.where(self.right < 0, self.outcomes, np.nan) if (self.right < 0).any() else None
        return Evidence(
            self.annotators,
            self.grades,
            vectors,
            pairs,
            self.continues,
            ratings,
            self.is_sorted,
            contexts=self.contexts,
        )


def modelled(readings: Readings, retired: Bools, has_columns: bool = True) -> ModelRows:
    """What the answers say of current candidates, without the comparisons that follow from others.

    A strict order is said in full by its neighbours: first over second, second over third. Where ties are
    common that would not be a fair account of them, so each option is set against the one shown next
    instead, which makes the same random chains as pairs do. So it is without a column for each candidate,
    since the model then cannot tell that neighbouring comparisons share one.
    """
    is_rating = readings.are(ReadingKind.SCORE) & (np.bincount(readings.question)[readings.question] == 1)
    is_implied = readings.are(ReadingKind.IMPLIED) & (readings.outcome != 0)
    readings = readings.select(
        (is_rating | is_implied | readings.are(ReadingKind.COMPARISON)) & ~readings.showing(retired)
    )
    question, is_compared = readings.question, readings.are(ReadingKind.COMPARISON)
    is_sorted = False
    if (rows := np.bincount(question)).max(initial=0) > 1:
        has_tie = np.bincount(question, is_compared & (readings.outcome == 0)) > 0
        is_sorted = has_columns and bool(has_tie[rows > 1].mean() < FEWEST_TIES)
        as_shown = is_compared & (has_tie[question] | (not is_sorted))
        # Comparisons come in the order shown: the first option against each later one, then the second.
        is_next = (np.diff(question, prepend=-1) != 0) | (np.diff(readings.rows["left"], prepend=-1) != 0)
        is_kept = np.where(as_shown, is_next, _are_neighbours(readings, len(retired)))
        readings = readings.select(is_kept | (rows[question] == 1))
    left, right, contexts = (readings.rows[each].astype(np.int64) for each in ("left", "right", "context"))
    continues = np.diff(readings.question, prepend=-1) == 0
    return ModelRows(
        readings.number, left, right, readings.grades, readings.outcome, continues, contexts, is_sorted
    )


def _are_neighbours(readings: Readings, candidates: int) -> Bools:
    """[R] whether no option of the same answer lies between a comparison's winner and its loser."""
    sides = np.array([readings.rows["left"], readings.rows["right"]])
    sides = np.where(readings.outcome > 0, sides, sides[::-1]) + 1  # the winner, then the loser
    options, option = np.unique(readings.question * (candidates + 1) + sides, return_inverse=True)
    losses = np.bincount(option[1], minlength=len(options))
    # The options of an answer that lost equally often form a tier. Tiers are numbered from the best down.
    tier = np.unique(options // (candidates + 1) * (losses.max() + 1) + losses, return_inverse=True)[1]
    return np.asarray(tier[option[1]] - tier[option[0]] == 1)
