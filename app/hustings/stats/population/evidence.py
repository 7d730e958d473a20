"""Answers as the population fit takes them, and their packing into blocks of equal length."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtr, ndtri

from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.population.likelihood import Singles

LONGEST_BLOCK = 8  # in answers
MOST_ROWS = 20  # in a block, unless two answers have more
ANSWERS_PER_BATCH = 12_000
FAR = 1e6  # stands for an edge at infinity
# How many times each of the model's two widths lies between 0 and the cuts around the grades -2 to 2.
_CUTS = np.array([[-FAR, -FAR], [-1, -1], [-1, 0], [1, 0], [1, 1], [FAR, FAR]], np.float32)


@dataclass(frozen=True)
class Support:
    """How many annotators are behind a fit. Of weighted ones, it is Kish's effective number."""

    annotators: int
    repeating: int  # those with two answers or more, who alone show how people differ
    by_candidate: Ints  # [N] those who were asked about each
    efficiency: float  # the effective number of annotators, as a share of the real one


@dataclass(frozen=True)
class RatingScale:
    """The L different ratings that were given, and where they meet on a scale of scores."""

    values: Floats  # [L] rising, as utilities
    cuts: Floats  # [L - 1]


@dataclass(frozen=True)
class Evidence:
    """S rows, each annotator's in the order asked. A row is left minus right, in d + N columns.

    Directions and features fill the d dense columns, and real candidates have one sparse column each.
    Either kind may be absent, as an array with no columns. A rating has only a left side.
    """

    annotators: Ints  # [S] any labels
    grades: Ints  # [S] 1 for left, -1 for right, 0 for neither, doubled if strong
    vectors: Floats  # [S, d]
    pairs: csr_array  # [S, N]
    continues: Bools | None = None  # [S] it is part of the same answer as the row before. By default none is.
    ratings: Floats | None = None  # [S] from -1 to 1, or NaN for a comparison. None if there are none.
    is_sorted: bool = False  # rows were kept for their outcomes, so they do not form random chains
    row_weights: Floats | None = None  # [S] see `weighted`
    contexts: Ints | None = None  # [S] the one that each was asked in, or -1 if that is unknown

    def weighted(self, annotators: Ints, weights: Floats) -> Self:
        """With each annotator counting by their weight, which is above 0. `annotators` may repeat."""
        labels, first = np.unique(annotators, return_index=True)
        return replace(self, row_weights=weights[first][np.searchsorted(labels, self.annotators)])

    def of_annotators(self, labels: Ints) -> Self:
        rows = np.flatnonzero(np.isin(self.annotators, labels))
        columns = {each.name: getattr(self, each.name) for each in fields(self) if each.name != "is_sorted"}
        return replace(self, **{name: each[rows] for name, each in columns.items() if each is not None})

    @cached_property
    def weights(self) -> Floats:
        """[S] the weight of each row's annotator."""
        return np.ones(len(self.grades)) if self.row_weights is None else self.row_weights

    @cached_property
    def begins_answer(self) -> Bools:
        return np.ones(len(self.grades), bool) if self.continues is None else ~self.continues

    @cached_property
    def answer(self) -> Ints:
        """[S] the answer that each row is part of, counted from 0."""
        return np.cumsum(self.begins_answer) - 1

    @cached_property
    def sides(self) -> Ints:
        """[2, S] the left and the right candidate of each comparison, if they have columns."""
        numbers = np.arange(self.pairs.shape[1])
        total, difference = abs(self.pairs) @ numbers, self.pairs @ numbers
        return np.array([total + difference, total - difference]).astype(np.int64) // 2

    @cached_property
    def is_rating(self) -> Bools:
        return np.zeros(len(self.grades), bool) if self.ratings is None else ~np.isnan(self.ratings)

    @cached_property
    def rating_scale(self) -> RatingScale | None:
        """With the cuts at which standard normal scores would give each rating as often as it was given."""
        if self.ratings is None:
            return None
        values, level = np.unique(self.ratings[self.is_rating], return_inverse=True)
        counts = np.bincount(level, self.weights[self.is_rating])
        return RatingScale(values, ndtri(np.cumsum(counts)[:-1] / counts.sum()))

    @cached_property
    def rating_edges(self) -> Floats | None:
        """[2, S] the cuts below and above each rating, or NaN."""
        if self.ratings is None or (scale := self.rating_scale) is None:
            return None
        cuts, level = np.r_[-np.inf, scale.cuts, np.inf, np.nan], np.searchsorted(scale.values, self.ratings)
        return np.where(self.is_rating, cuts[[level, level + 1]], np.nan)

    @cached_property
    def leanings(self) -> Floats:
        """[S] from -1 to 1: the sign of a comparison, or how far a rating lies above the middle one."""
        if self.rating_edges is None:
            return np.sign(self.grades).astype(float)
        return np.where(self.is_rating, ndtr(self.rating_edges).sum(axis=0) - 1, np.sign(self.grades))

    def rates_each_once(self) -> bool:
        """Whether the candidates have columns of their own, and nobody has rated one of them twice."""
        rated = self.pairs[self.is_rating].tocoo()
        keys = self.annotators[self.is_rating][rated.row] * self.pairs.shape[1] + rated.col
        return 0 < len(keys) == len(np.unique(keys))

    @cached_property
    def vector_scale(self) -> float:
        """Dividing by this makes the typical vector as long as a pair's row, so that one prior suits both."""
        return float(np.linalg.norm(self.vectors) / np.sqrt(2 * len(self.grades))) or 1.0

    def support(self) -> Support:
        _, first, owner = np.unique(self.annotators, return_index=True, return_inverse=True)
        weights, repeats = self.weights[first], np.bincount(owner, self.begins_answer) > 1
        gave = csr_array((np.ones(len(owner)), (owner, np.arange(len(owner)))))
        met = (gave @ abs(self.pairs) > 0).T
        everyone, repeating, by_candidate = (
            np.rint((who @ weights) ** 2 / np.maximum(who @ weights**2, 1e-300)).astype(np.int64)
            for who in (np.ones(len(first)), repeats, met)
        )
        return Support(int(everyone), int(repeating), by_candidate, int(everyone) / len(first))


def pair_questions(left: Ints, right: Ints, candidates: int) -> csr_array:
    """[S, candidates] with 1 at each left candidate and -1 at each right one. A right of -1 is none."""
    rows, columns = np.tile(np.arange(len(left)), 2), np.concatenate([left, right])
    signs, real = np.repeat([1.0, -1.0], len(left)), columns >= 0
    return csr_array((signs[real], (rows[real], columns[real])), shape=(len(left), candidates))


@dataclass(frozen=True)
class BlockBatch:
    """n blocks, each of m consecutive rows by one annotator. Empty rows pad the short ones."""

    vectors: Singles  # [m n, d]
    pairs: csr_array  # [m n, N]
    grades: Ints  # [m, n]
    asked: Singles  # [m, n] 0 where padded
    weights: Singles  # [n]
    same_answer: Bools  # [m, m, n] of each two rows of a block
    leanings: Singles  # [m, n] as in `Evidence`, times the annotator's weight
    rating_edges: Floats | None  # [2, m, n]

    @cached_property
    def overlaps(self) -> csr_array:
        """[m m n, N] the product of each two questions of a block, column by column."""
        rows = np.arange(self.grades.size).reshape(self.grades.shape)
        one, other = np.broadcast_arrays(rows[:, None], rows)
        return csr_array(self.pairs[one.ravel()] * self.pairs[other.ravel()])

    @cached_property
    def inner_products(self) -> Singles:
        """[m, m, n] of each two vectors of a block."""
        vectors = self.vectors.reshape(*self.grades.shape, -1)
        return np.asarray(np.einsum("and,bnd->abn", vectors, vectors))

    @cached_property
    def cuts(self) -> Singles:
        """[2, m, n, widths] how often each width lies between 0 and the cuts below and above each answer."""
        cuts = _CUTS[np.where(self.asked, [self.grades + 2, self.grades + 3], [[[0]], [[5]]])]
        if self.rating_edges is None:
            return cuts
        is_rating = ~np.isnan(self.rating_edges) & (self.asked > 0)
        own = np.where(is_rating, self.rating_edges.clip(-FAR, FAR), 0)
        return np.concatenate([cuts * ~is_rating[..., None], own[..., None]], axis=-1, dtype=np.float32)

    @cached_property
    def _transposed_pairs(self) -> csr_array:
        return self.pairs.T.tocsr()

    def margins(self, types: Floats) -> Singles:
        """[r, m, n] each question times each of the types [d + N, r]."""
        dense, sparse = np.split(types.astype(np.float32), [self.vectors.shape[1]])
        margins = dense.T @ self.vectors.T + (self.pairs @ sparse).T
        return np.ascontiguousarray(margins).reshape(-1, *self.grades.shape)

    def gather(self, values: Singles) -> Floats:
        """[d + N, r] the sum of the questions weighted by values [r, m, n]: the transpose of `margins`."""
        columns = values.reshape(len(values), -1).T
        return np.concatenate([self.vectors.T @ columns, self._transposed_pairs @ columns], dtype=np.float64)


def pack(evidence: Evidence, rng: np.random.Generator) -> list[BlockBatch]:
    """Cut each annotator's answers into blocks, never through an answer, and deal the blocks into batches.

    An annotator's blocks share that annotator's weight. The weights sum to the effective number of blocks.
    """
    order = np.argsort(evidence.annotators, kind="stable")
    starts = np.flatnonzero(np.append(evidence.begins_answer[order], True))  # of the answers, and their end
    _, first, counts = np.unique(
        evidence.annotators[order[starts[:-1]]], return_index=True, return_counts=True
    )
    longest = int(np.clip(MOST_ROWS // np.diff(starts).max(), 2, LONGEST_BLOCK))
    typical = max(np.quantile(counts, 0.9, method="higher"), min(counts.max(), 3))
    length = int(np.ceil(typical / np.ceil(typical / longest)))
    blocks = -(-counts // length)
    owner = np.repeat(np.arange(len(counts)), blocks)
    passed = (np.arange(len(owner)) - (np.cumsum(blocks) - blocks)[owner]) * length
    begin, end = (
        starts[first[owner] + np.minimum(each, counts[owner])] for each in (passed, passed + length)
    )
    place = begin + np.arange(max((end - begin).max(), length))[:, None]
    asked, rows = (place < end).astype(np.float32), order[np.minimum(place, end - 1)]
    answers, edges = evidence.answer, evidence.rating_edges
    own_weights = evidence.weights[rows[0]]
    weights = own_weights / blocks[owner]
    weights *= weights.sum() / (weights @ weights)

    def batch(part: Ints) -> BlockBatch:
        chosen, kept = rows[:, part].ravel(), asked[:, part].reshape(-1, 1)
        return BlockBatch(
            (evidence.vectors[chosen] * (kept / evidence.vector_scale)).astype(np.float32),
            csr_array(evidence.pairs[chosen] * kept, dtype=np.float32),
            evidence.grades[rows[:, part]],
            asked[:, part],
            weights[part].astype(np.float32),
            np.ascontiguousarray(answers[rows[:, None, part]] == answers[rows[:, part]]),
            (evidence.leanings[rows[:, part]] * own_weights[part] / own_weights.mean()).astype(np.float32),
            None if edges is None else edges[:, rows[:, part]],
        )

    parts = np.array_split(rng.permutation(len(owner)), -(-rows.size // ANSWERS_PER_BATCH))
    return [batch(part) for part in parts]
