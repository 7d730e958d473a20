"""Real pairs: drawing chains of them, and counting what their answers say about each candidate."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hustings.designs.answers import Answers
from hustings.designs.paper import Form, Reads
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.readings import power
from hustings.stats.tally import Cells

Pair = tuple[int, int]


def unordered(one: int, other: int) -> Pair:
    return (one, other) if one < other else (other, one)


def chain(rng: np.random.Generator, pool: Ints, seen: Sequence[Pair], length: int) -> list[Pair]:
    """Up to `length` pairs A-B, B-C, C-D from `pool`, none of them in `seen`, with sides shuffled.

    `seen` holds pairs within the pool, in the order asked, and the chain goes on from the last. The walk
    treats all candidates alike, so each one's opponents are a uniform subset of the others.
    """
    taken = {unordered(*pair) for pair in seen}
    length = min(length, len(pool) * (len(pool) - 1) // 2 - len(taken))
    waiting: list[int] = rng.choice(pool, min(len(pool), length + 2 + len(taken)), replace=False).tolist()
    current = min(seen[-1], key=lambda end: sum(end in pair for pair in seen)) if seen else waiting[0]

    def links(start: int) -> Iterator[Pair]:
        return ((start, end) for end in waiting if end != start and unordered(start, end) not in taken)

    pairs = []
    for flip in rng.random(length).tolist():
        link = next(links(current), None) or next(link for start in waiting for link in links(start))
        taken.add(unordered(*link))
        pairs.append(link if flip < 0.5 else (link[1], link[0]))
        for candidate in link:  # the longest wait goes first
            if candidate in waiting:
                waiting.remove(candidate)
                waiting.append(candidate)
        current = link[1]
    return pairs


class Records(NamedTuple):
    """Each annotator's readings of each candidate, sorted by annotator."""

    annotator: Ints
    candidate: Ints
    wins: Floats
    losses: Floats
    readings: Floats

    def select(self, kept: Bools) -> "Records":
        annotator, candidate, wins, losses, readings = self
        return Records(annotator[kept], candidate[kept], wins[kept], losses[kept], readings[kept])


def records(answers: Answers, retired: Bools) -> Records:
    """Count the readings in `answers`, dropping the questions that showed a retired candidate."""
    left, right, reads = answers.slots["left"], answers.slots["right"], answers.slots["reads"]
    sign, live = _signs(answers), ~(retired[left] | retired[right])
    for_left, for_right = (live & (reads & side > 0) for side in (Reads.LEFT, Reads.RIGHT))
    row = answers.annotator * len(retired)
    keys = np.concatenate([(row + left)[for_left], (row + right)[for_right]])
    signs = np.concatenate([sign[for_left], -sign[for_right]])
    # One sort of keys that carry their outcome is several times faster than grouping by index.
    keys, outcomes = np.divmod(np.sort(keys * 4 + (signs + 1).astype(np.int64)), 4)
    first = np.diff(keys, prepend=-1) != 0
    cell = np.cumsum(first) - 1
    losses, ties, wins = (
        np.bincount(3 * cell + outcomes, minlength=3 * first.sum()).reshape(-1, 3).T.astype(float)
    )
    annotator, candidate = np.divmod(keys[first], len(retired))
    return Records(annotator, candidate, wins, losses, wins + ties + losses)


def _signs(answers: Answers) -> Floats:
    """The answers' signs, with each echo given that of the question that it repeats."""
    slots = answers.slots
    if not np.any(slots["form"] == Form.ECHO):
        return answers.sign
    low, high = np.minimum(slots["left"], slots["right"]), np.maximum(slots["left"], slots["right"])
    keys = np.array([slots["form"] == Form.PICK, high, low, slots["context"], answers.annotator])
    order = np.lexsort(keys)  # stable, so a question comes before its echoes
    first = np.any(np.diff(keys[:, order], prepend=-2) != 0, axis=0)
    source = np.empty_like(order)
    source[order] = order[first][np.cumsum(first) - 1]
    return np.where(slots["left"] == slots["left"][source], 1, -1) * answers.sign[source]


def chain_cells(found: Records, order: int, pool: int) -> Cells:
    """Cells for readings from chains in a pool of that size, scaled to [-1, 1].

    By symmetry an annotator had the same chance of enough readings for every candidate, so they are
    weighted by one over the share of candidates for which they have them.
    """
    found = found.select(found.readings >= min(order, pool - 1))
    weight = pool / np.bincount(found.annotator)[found.annotator]
    value = power(order, found.wins, found.losses, found.readings, pool - 1)
    return Cells(found.annotator, found.candidate, value, weight, weight)


def too_brief(unmeasured: int, annotators: int, order: int) -> list[str]:
    """A warning, if many annotators have too few readings for that order."""
    if (share := unmeasured / max(annotators, 1)) < 0.05:
        return []
    return [
        f"{share:.0%} of annotators have answered too little to show their moment of order {order}."
        " The bounds allow for whatever it may be."
    ]
