"""Rough rows of a large graph's covariance: each is that of a like score, mended around the two."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse

from hustings.stats.arrays import Floats, Ints
from hustings.stats.leaderboard.covariance import in_blocks
from hustings.stats.leaderboard.patched import Patched
from hustings.stats.leaderboard.solver import Solver, batches
from hustings.stats.runs import places_of_each

LENDERS = 24
"""About, among the scores in no group. The search for groups ends once as many have turned out tiny."""
REPRESENTED = 0.1
"""Of a score's variance, which its lender may leave unexplained."""
_ALIKE = 0.4  # the squared correlation of two scores' errors from distant pairs
_TINY = 8  # scores in a group
_PASSES, _SLIGHT = 6, 0.03  # a patch passes on what is at least this share of its score's unit gradient
_FEW_NEIGHBOURS = 24  # a score with more passes on too little to any one
_LIKE_DEPTH = 0.125  # of a ring of pairs
_MISFIT, _MISFIT_A_PERSON = 0.06, 0.015
_MOST_TRUE, _MOST_WORK = 5_000, 2**30  # rows, and rows times pairs
_SPOT_CHECKS, _MOST_REDONE = 48, 2**28  # rows, and rows times pairs
MOST_CHANGE = 0.06
"""The share by which a spot check may change a width. Past that, no borrowed row is trusted."""
_PATCH = 1_000  # about the most pairs that one touches


def choose_lenders(solver: Solver, scores: Ints, variances: Floats, distant: Floats) -> Ints:
    """For each of the `scores`, the place among them of one that errs most like it.

    `distant` [scores, draws] has the errors that a score does not owe to its own pairs. Scores that drift
    together share a lender. So do others whose patches reach as far: a borrower takes from its lender all
    that lies beyond the lender's patch, so unequal patches would miss a ring of pairs, or count it twice.
    """
    own = solver.own_variance[scores]
    found, order = np.arange(len(own)), np.argsort(variances - own)
    if len(own) > 2 * LENDERS:
        group = _groups(1 - own / variances, distant)[order]
        sharing, alone = list(places_of_each(group)), np.flatnonzero(group < 0)
        depth = (_depths(solver, scores[order[alone]]) / _LIKE_DEPTH).round()
        for each in np.unique(depth):
            as_deep = alone[depth == each]
            sharing += np.array_split(as_deep, max(round(LENDERS * len(as_deep) / len(alone)), 1))
        for alike in sharing:
            if len(members := order[alike]):
                found[members] = members[len(members) // 2]
    return found


def _groups(share: Floats, distant: Floats) -> Ints:
    """Each score's group, or -1. Each forms around the score of which the others so far explain least."""
    distant = distant / np.maximum(np.linalg.norm(distant, axis=1, keepdims=True), np.finfo(np.float32).tiny)
    group, likeness, tiny = np.full(len(share), -1), np.zeros(len(share)), 0
    while tiny < LENDERS and (unexplained := share * (1 - likeness)).max() > REPRESENTED:
        centre = unexplained.argmax()
        own = (distant @ distant[centre]) ** 2
        own[centre] = 1
        members = np.flatnonzero(own > np.maximum(likeness, _ALIKE))
        likeness[members], group[members], tiny = own[members], centre, tiny + (len(members) < _TINY)
    return group


def borrowed_rows(
    solver: Solver, rows: Callable[[Ints], Floats], places: Ints, lenders: Ints, width: int
) -> Iterator[tuple[Ints, Patched]]:
    """Some of the `places` at a time, with their rows. Only the `lenders`, one for each, get true `rows`."""
    lenders, by = np.unique(lenders, return_inverse=True)
    borrowers, nearby = places_of_each(by), _nearby(solver)
    units = sparse.csr_array(sparse.eye_array(solver.graph.unknowns))
    for batch in batches(len(lenders)):
        shared = rows(lenders[batch])
        for block in in_blocks(np.arange(len(lenders))[batch], width):
            for some in in_blocks(np.concatenate([borrowers[each] for each in block]), _PATCH):
                patches = nearby(units[places[some]] - units[lenders[by[some]]])
                yield places[some], Patched(shared[block - batch.start], by[some] - block[0], patches)


def most_doubtful(misfit: Floats, people: Floats, pairs: int) -> Ints:
    """The scores that need their true rows after all, as far as those can be afforded.

    `misfit` is the share by which a row misses its score's variance. That matters with few `people`.
    """
    doubt = np.abs(misfit) / np.maximum(_MISFIT, _MISFIT_A_PERSON * people)
    return np.argsort(-doubt)[: min(np.count_nonzero(doubt > 1), _MOST_TRUE, _MOST_WORK // pairs)]


def spot_checks(borrowed: Ints, pairs: int) -> Ints:
    """Some of those scores, or none if the true rows of all could not be afforded."""
    is_affordable = len(borrowed) * pairs <= _MOST_REDONE
    return np.random.default_rng(0).permutation(borrowed)[: _SPOT_CHECKS * is_affordable]


def _depths(solver: Solver, scores: Ints) -> Floats:
    """About how many rings of pairs around each score its patch covers."""
    nearby, units = _nearby(solver), sparse.csr_array(sparse.eye_array(solver.graph.unknowns))
    return np.concatenate([[], *(nearby(units[some]) @ solver.degree for some in in_blocks(scores, _PATCH))])


def _nearby(solver: Solver) -> Callable[[sparse.csr_array], sparse.csr_array]:
    """From gradients with few entries, the errors near those entries: Jacobi's steps, less what is slight."""
    graph, links = solver.graph, solver.graph.links(solver.weights)
    links = links + links.T
    has_few = np.diff(links.indptr) <= _FEW_NEIGHBOURS
    shares = sparse.csr_array(links * (has_few * solver.own_variance[: graph.size])[:, None] * has_few)
    shares.eliminate_zeros()
    shares.resize(graph.unknowns, graph.unknowns)  # type: ignore[call-arg, arg-type]

    def nearby(gradients: sparse.csr_array) -> sparse.csr_array:
        found = gradients
        for _ in range(_PASSES):
            found = gradients + found @ shares
            found.data *= np.abs(found.data) >= _SLIGHT
            found.eliminate_zeros()
        return sparse.csr_array(found * solver.own_variance)

    return nearby
