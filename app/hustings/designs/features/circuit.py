"""The order in which annotators meet the contexts, and the weights that follow from it.

Questions lie on a ring, in stops. A stop is a chain within one context, or one late candidate against
reference opponents of its context. An annotator joins the ring at random and goes round it, so their chance
of having met a stop is known exactly, whatever the sizes of the contexts and however long they stayed.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from hustings.designs.answers import Answers
from hustings.designs.catalog import Catalog
from hustings.designs.pairs import Pair, chain, records
from hustings.designs.paper import Form, Paper, Reads, Slot
from hustings.stats.arrays import Floats, Ints
from hustings.stats.readings import power
from hustings.stats.tally import Cells

_LATE_QUESTIONS = 4  # twice the readings that a lap gives a reference candidate

# A paper's `draw`: where the next one goes on, and the ring's length and spacing at the time.
_DRAW = np.dtype([("position", "<i4"), ("lap", "<i4"), ("spacing", "<i4")])


class Circuit:
    """Stops are numbered by context, from 0 for candidates without one, and then by late candidate."""

    def __init__(self, catalog: Catalog, questions_per_ballot: int) -> None:
        self._catalog, self._questions = catalog, questions_per_ballot
        self.group = catalog.context + 1
        groups, self._late = len(catalog.context_ids) + 1, np.flatnonzero(catalog.late & ~catalog.retired)
        self.pools = np.bincount(self.group[catalog.is_reference], minlength=groups)
        self.opponents = np.maximum(self.pools[self.group] - catalog.is_reference, 0)
        self._sorted = catalog.active[np.argsort(self.group[catalog.active], kind="stable")]
        self._starts = np.searchsorted(self.group[self._sorted], np.arange(groups + 1))

        self._stop = self.group.copy()
        self._stop[self._late] = groups + np.arange(len(self._late))
        self._sizes = np.r_[self.pools, np.ones_like(self._late)]
        self._pairs = np.r_[self.pools * (self.pools - 1) // 2, self.opponents[self._late]]
        wanted = np.r_[
            np.maximum(self.pools, questions_per_ballot), np.full_like(self._late, _LATE_QUESTIONS)
        ]
        self._lengths = np.minimum(self._pairs, wanted)
        self.pairs = int(self._pairs.sum())

        # Among chains and among late candidates, the one with the most opponents needs the most.
        kinds = np.flatnonzero(catalog.is_reference), self._late
        self._hardest = np.array(
            [kind[self.opponents[kind].argmax()] for kind in kinds if len(kind)], np.int64
        )

        shuffled = np.random.default_rng(0).permutation(len(self._lengths))
        self._ring = np.repeat(shuffled, self._lengths[shuffled])
        self._spacing = max(int(np.gcd.reduce(self._lengths)), 1)  # between the places to join at

    def members(self, context: int) -> Ints:
        """Its candidates that are not retired."""
        return self._sorted[self._starts[context + 1] : self._starts[context + 2]]

    def reference(self, context: int) -> Ints:
        members = self.members(context)
        return members if len(members) == self.pools[context + 1] else members[~self._catalog.late[members]]

    def draw(self, rng: np.random.Generator, history: Sequence[Paper]) -> Paper | None:
        retired, asked = self._catalog.retired, defaultdict[int, list[Pair]](list)
        for paper in history:
            for slot in paper.slots:
                if slot.form == Form.PAIR and not (retired[slot.left] or retired[slot.right]):
                    read = slot.right if slot.reads == Reads.RIGHT else slot.left
                    asked[int(self._stop[read])].append((slot.left, slot.right))
        taken = Counter({stop: len(pairs) for stop, pairs in asked.items()})
        length, lap = min(self._questions, self.pairs - taken.total()), len(self._ring)
        if length <= 0:
            return None

        if history:
            position = int(np.frombuffer(history[-1].draw, _DRAW)["position"][0])
        else:
            position = self._spacing * int(rng.integers(lap // self._spacing))
        stops: list[int] = []
        while len(stops) < length:
            stop = int(self._ring[position % lap])
            position = (position + 1) % lap
            if taken[stop] < self._pairs[stop]:
                taken[stop] += 1
                stops.append(stop)

        slots = []
        for stop, run in groupby(stops):
            visit = self._visit(rng, stop, asked[stop], len(list(run)))
            asked[stop] += [(slot.left, slot.right) for slot in visit]
            slots += visit
        return Paper(slots, np.array((position, lap, self._spacing), _DRAW).tobytes())

    def _visit(self, rng: np.random.Generator, stop: int, seen: list[Pair], length: int) -> list[Slot]:
        if stop < len(self.pools):
            pairs = chain(rng, self.reference(stop - 1), seen, length)
            return [Slot(Form.PAIR, *pair, stop - 1, Reads.BOTH) for pair in pairs]
        late = int(self._late[stop - len(self.pools)])
        context, met = int(self._catalog.context[late]), {side for pair in seen for side in pair}
        drawn = rng.choice(self.reference(context), len(seen) + length, replace=False).tolist()
        return [
            Slot(Form.PAIR, late, opponent, context, Reads.LEFT)
            if rng.random() < 0.5
            else Slot(Form.PAIR, opponent, late, context, Reads.RIGHT)
            for opponent in [each for each in drawn if each not in met][:length]
        ]

    def _needed(self, candidates: Ints, order: int) -> Ints:
        """How many questions at each candidate's stop are sure to give someone there enough readings."""
        readings, size = np.minimum(order, self.opponents[candidates]), self._sizes[self._stop[candidates]]
        return np.where((readings > 2) & (size > 1), size * (readings - 1) // 2 + 1, readings)

    def _least_effort(self, candidates: Ints, order: int) -> Ints:
        """How many questions an annotator must answer in all to count towards each candidate's moment."""
        needed, length = self._needed(candidates, order), np.maximum(self._lengths[self._stop[candidates]], 1)
        laps = np.minimum(-(-needed // length) * len(self._ring), self.pairs)
        return np.where((needed <= length) | (length == len(self._ring)), needed, laps)

    def most_needed(self, order: int) -> int:
        """The least effort that counts towards every candidate's moment."""
        return int(self._least_effort(self._hardest, order).max(initial=0))

    def cells(self, answers: Answers, order: int) -> Cells:
        """Cells for answers to pairs, scaled to [-1, 1].

        An annotator's weight at a stop is one over the number of places from which they would have met it.
        The stop's candidates share that by their readings, since its questions treat them all alike.
        """
        found, efforts = records(answers, self._catalog.retired), np.bincount(answers.annotator)
        stop, opponents = self._stop[found.candidate], self.opponents[found.candidate]
        needed, effort = self._needed(found.candidate, order), efforts[found.annotator]
        visit = np.unique(found.annotator * len(self._sizes) + stop, return_inverse=True)[1]
        questions = np.bincount(visit, found.readings)[visit] / np.minimum(self._sizes[stop], 2)
        kept = found.readings >= np.minimum(order, opponents)
        kept &= (questions >= needed) & (effort >= self._least_effort(found.candidate, order))

        value = np.zeros_like(found.readings)
        for count in np.unique(opponents[kept]).tolist():
            alike = kept & (opponents == count)
            value[alike] = power(order, found.wins[alike], found.losses[alike], found.readings[alike], count)

        last = b"".join([answers.draws[each] for each in answers.ballot[efforts.cumsum() - 1]])
        places = _places(np.frombuffer(last, _DRAW)[found.annotator], effort, self._lengths[stop], needed)
        share = found.readings[kept] / np.bincount(visit, found.readings * kept)[visit[kept]]
        weight = share * self._sizes[stop[kept]] / places[kept]
        return Cells(found.annotator[kept], found.candidate[kept], value[kept], weight, weight)


def _places(draws: np.ndarray, effort: Ints, length: Ints, needed: Ints) -> Floats:
    """How much of the ring one can join at and, within `effort` questions, get `needed` of a stop's."""
    lap, spacing = draws["lap"], draws["spacing"]
    places = spacing * ((effort - needed) // spacing + (length - needed) // spacing + 1)
    certain = (needed > length) | (effort >= lap - length + needed)
    return np.where(certain, lap, np.minimum(places, lap)).astype(float)
