"""Every type of answer as choices of one option over another, which is what camps are found from.

A tie chooses nothing. Ratings count only against the same person's other ratings, so that people who rate
everything kindly are not a camp.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse
from scipy.sparse import csr_array

from hustings.stats.arrays import Floats, Ints
from hustings.stats.population.evidence import Evidence
from hustings.stats.population.likelihood import Reals, Singles

RATINGS_COMPARED = 4  # each with so many of those that follow it


@dataclass(frozen=True)
class Questions:
    """R rows in the d + N columns of `Evidence`, with the dense ones already scaled."""

    vectors: Singles  # [R, d]
    pairs: csr_array  # [R, N]

    @classmethod
    def of(cls, evidence: Evidence, sums: csr_array, vector_scale: float) -> Self:
        """Each is a sum of the evidence's rows, with the factors in `sums` [R, S]."""
        vectors = (sums @ evidence.vectors / vector_scale).astype(np.float32)
        return cls(vectors, csr_array(sums @ evidence.pairs, dtype=np.float32))

    @cached_property
    def squared(self) -> "Questions":
        return Questions(self.vectors**2, self.pairs**2)

    @cached_property
    def _transposed_pairs(self) -> csr_array:
        return self.pairs.T.tocsr()

    def margins(self, tastes: Floats) -> Singles:
        """[R, K] each row times each of the tastes [d + N, K]."""
        single, dense = tastes.astype(np.float32), self.vectors.shape[1]
        return np.asarray(self.vectors @ single[:dense] + self.pairs @ single[dense:])

    def apart(self, person: Ints) -> tuple[Ints, "Questions"]:
        """The same rows, with columns of their own for each person. Also the column that each copies."""
        whole = sparse.hstack([csr_array(self.vectors), self.pairs], format="csr")
        owners = person.repeat(np.diff(whole.indptr))
        keys, columns = np.unique(owners * whole.shape[1] + whole.indices, return_inverse=True)
        own = csr_array((whole.data, columns, whole.indptr), shape=(len(person), len(keys)))
        return keys % whole.shape[1], Questions(self.vectors[:, :0], own)

    def overlaps(self, one: Ints, other: Ints) -> Floats:
        """The inner products of those rows, two by two."""
        own = (self.pairs[one] * self.pairs[other]).sum(axis=1)
        return np.asarray(np.vecdot(self.vectors[one], self.vectors[other]) + own, float)

    def gather(self, values: Reals) -> Floats:
        """[d + N, K] the sum of the rows weighted by `values` [R, K]: the transpose of `margins`."""
        values = values.astype(np.float32, copy=False)
        return np.concatenate([self.vectors.T @ values, self._transposed_pairs @ values], dtype=np.float64)


@dataclass(frozen=True)
class Choices:
    """R choices by n people, each the winner minus the loser."""

    questions: Questions
    person: Ints  # [R]
    worth: Singles  # [R] 1 for a pair, and less for a choice that shares its answer with others
    sources: csr_array  # [R, answers] 1 where it was read from that answer. Ratings give it two.
    labels: Ints  # [n] rising, as in `Evidence.annotators`. Some may have made no choice.
    weights: Floats  # [n] which add up to the effective number of people

    @classmethod
    def of(cls, evidence: Evidence, vector_scale: float) -> Self:
        labels, first, owner = np.unique(evidence.annotators, return_index=True, return_inverse=True)
        compared, worth = comparisons(evidence)
        rated, rated_worth = _rating_differences(evidence)
        sums, worth = sparse.vstack([compared, rated], format="csr"), np.r_[worth, rated_worth]
        outcomes = np.sign(sums @ np.where(evidence.is_rating, evidence.leanings, evidence.grades))
        sums = (diagonal(outcomes) @ sums)[outcomes != 0]
        answers = _membership(evidence.answer)
        weights = evidence.weights[first]
        return cls(
            Questions.of(evidence, sums, vector_scale),
            owner[first_rows(sums)],
            worth[outcomes != 0].astype(np.float32),
            csr_array(abs(sums) @ answers > 0, dtype=np.float32),
            labels,
            weights * weights.sum() / (weights @ weights),
        )

    @cached_property
    def by_person(self) -> csr_array:
        """[n, R] adds up each person's choices by their worth."""
        rows = np.arange(len(self.person))
        return csr_array((self.worth, (self.person, rows)), shape=(len(self.labels), len(rows)))


def diagonal(values: Floats | Ints) -> csr_array:
    return csr_array(sparse.diags_array(values, dtype=np.float64))


def _membership(labels: Ints) -> csr_array:
    """[len(labels), labels.max() + 1] with a 1 for each entry's label."""
    return csr_array(
        (np.ones(len(labels)), (np.arange(len(labels)), labels)), (len(labels), labels.max() + 1)
    )


def first_rows(sums: csr_array) -> Ints:
    """[R] one of the evidence's rows in each sum."""
    return np.asarray(sums.indices[sums.indptr[:-1]], np.int64)


def neighbours(labels: Ints, most: int) -> tuple[Ints, Ints]:
    """The places of each entry, and of each of the next few that have the same label."""
    order, lags = np.argsort(labels, kind="stable"), range(1, most + 1)
    earlier = [np.flatnonzero(labels[order[lag:]] == labels[order[:-lag]]) for lag in lags]
    return order[np.concatenate(earlier)], order[np.concatenate([*map(np.add, earlier, lags)])]


def comparisons(evidence: Evidence) -> tuple[csr_array, Floats]:
    """Every comparison that the answers hold or imply, as sums [R, S] of rows, and the worth [R] of each.

    The k (k - 1) / 2 comparisons of an order of k are not independent. They say about as much as 3 / (k + 1)
    times as many pairs would, and the same rule serves other answers by how often each option appears.
    """
    count, answer = len(evidence.grades), evidence.answer
    sums = diagonal(np.ones(count))[~evidence.is_rating]
    options = np.bincount(answer) + 1.0
    if evidence.is_sorted:
        implied, options = _implied(evidence)
        sums = sparse.vstack([sums, implied], format="csr")
    of_sum = answer[first_rows(sums)]
    return sums, 3 / (2 + 2 * np.bincount(of_sum)[of_sum] / options[of_sum])


def _implied(evidence: Evidence) -> tuple[csr_array, Floats]:
    """Where one answer puts A over B and B over C, the sum that puts A over C. Also each answer's options."""
    width, signs = evidence.pairs.shape[1], np.sign(evidence.grades)
    sides = np.where(signs < 0, evidence.sides[::-1], evidence.sides)  # the winner, then the loser
    options, (winner, loser) = np.unique(evidence.answer * width + sides, return_inverse=True)
    steps = diagonal(signs)
    following = csr_array((abs(signs), (winner, np.arange(len(signs)))), shape=(len(options), len(signs)))
    following.eliminate_zeros()
    paths, start, end = steps[signs != 0], winner[signs != 0], loser[signs != 0]
    found, seen = [steps[:0]], winner * len(options) + loser
    while len(start):
        path, step = following[end].nonzero()
        keys, first = np.unique(start[path] * len(options) + loser[step], return_index=True)
        new = first[~np.isin(keys, seen)]
        paths, start, end = paths[path[new]] + steps[step[new]], start[path[new]], loser[step[new]]
        found.append(paths)
        seen = np.r_[seen, keys]
    return sparse.vstack(found, format="csr"), np.bincount(options // width).astype(float)


def _rating_differences(evidence: Evidence) -> tuple[csr_array, Floats]:
    """Each rating less each of the same person's next few, and their worth as if they made an order."""
    rows = np.flatnonzero(evidence.is_rating)
    _, owner = np.unique(evidence.annotators[rows], return_inverse=True)
    one, other = neighbours(owner, RATINGS_COMPARED)
    identity = diagonal(np.ones(len(evidence.grades)))
    appearances = 2 * np.bincount(owner[one])[owner[one]] / np.bincount(owner)[owner[one]]
    return identity[rows[one]] - identity[rows[other]], 3 / (2 + appearances)
