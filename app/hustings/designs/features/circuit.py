"""The order in which annotators meet the contexts, and the weights that follow from it.

Questions lie on a ring, in stops. A stop is a few questions dealt within one context, or one late candidate
among reference opponents of its context. An annotator joins the ring at random and goes round it, so their
chance of having met a stop is known exactly, whatever the sizes of the contexts and however long they stayed.
`legs` works that chance out.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import groupby, islice
from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from hustings.designs.dealing import Dealer, Dealt, Hand, identity
from hustings.designs.features.legs import DRAW, Legs, unpack
from hustings.designs.history import History
from hustings.designs.real_options import Asker
from hustings.designs.sums import Sums, options_shown, read_candidates, usable
from hustings.questions.base import Question
from hustings.questions.paper import Paper
from hustings.questions.readings import Readings
from hustings.stats.arrays import Floats, Ints
from hustings.stats.readings import power, variance_of_power
from hustings.stats.tally import Cells

if TYPE_CHECKING:
    from hustings.designs.features.design import FeaturesDesign

_READINGS_PER_LAP = 2  # of a reference candidate
_LATE_QUESTIONS = 2 * _READINGS_PER_LAP
_MOST = 2**40  # questions at a stop: more than anyone is asked, and few enough to add up


def stay_in_context(dealer: Dealer, pool: Ints | int, questions_per_ballot: int) -> Ints:
    """How many questions a context's stop has, if there are enough."""
    return np.asarray(np.maximum(-(-_READINGS_PER_LAP * pool // dealer.size(pool)), questions_per_ballot))


class Circuit:
    """Stops are numbered by context, from 0 for candidates without one, and then by late candidate."""

    def __init__(self, asker: Asker, questions_per_ballot: int) -> None:
        self._asker, self._dealer, self._catalog = asker, dealer, catalog = asker, asker.dealer, asker.catalog
        self._per_ballot, self.group = questions_per_ballot, catalog.context + 1
        groups, self._late = len(catalog.context_ids) + 1, np.flatnonzero(catalog.late & ~catalog.retired)
        self.pools = np.bincount(self.group[catalog.is_reference], minlength=groups)
        self.opponents = np.maximum(self.pools[self.group] - catalog.is_reference, 0)
        self._sorted = catalog.active[np.argsort(self.group[catalog.active], kind="stable")]
        self._starts = np.searchsorted(self.group[self._sorted], np.arange(groups + 1))

        self._stop = self.group.copy()
        self._stop[self._late] = groups + np.arange(len(self._late))
        self._showing = dealer.showing_one(self.pools[self.group], ~catalog.is_reference)  # by candidate
        self._sizes = dealer.size(self.pools[self.group])  # of the questions about each candidate
        questions = np.r_[dealer.questions(self.pools), self._showing[self._late]]
        self.questions = np.minimum(questions, _MOST).astype(np.int64)  # by stop
        stays = stay_in_context(dealer, self.pools, questions_per_ballot)
        wanted = np.r_[stays, np.full_like(self._late, _LATE_QUESTIONS)]
        self._lengths = np.minimum(self.questions, wanted)
        self._total = int(self.questions.sum())
        self.askable = self._total - sum(
            asker.all_alike(each, self.pools[each + 1]) for each in catalog.twins
        )

        # Among reference and among late candidates, the one with the most opponents needs the most.
        kinds = np.flatnonzero(catalog.is_reference), self._late
        self._hardest = np.array(
            [kind[self.opponents[kind].argmax()] for kind in kinds if len(kind)], np.int64
        )

        self._route = np.random.default_rng(0).permutation(len(self._lengths))  # the stops in turn
        self._ring = np.repeat(self._route, self._lengths[self._route])
        self._spacing = _spacing(self._lengths)
        self._added = np.zeros(len(self._lengths), np.int64)  # the catalog's size, when each stop was added
        np.maximum.at(self._added, self._stop[catalog.active], catalog.active + 1)

    def members(self, context: int) -> Ints:
        """Its candidates that are not retired."""
        return self._sorted[self._starts[context + 1] : self._starts[context + 2]]

    def reference(self, context: int) -> Ints:
        members = self.members(context)
        return members if len(members) == self.pools[context + 1] else members[~self._catalog.late[members]]

    def stops_of(self, paper: Paper) -> Iterator[tuple[int, Question]]:
        """Those of an earlier paper's questions that count towards a stop, each with its stop."""
        for _, each in self._asker.still_askable(paper):
            if each.reads != () and len(each.options) == self._sizes[each.options[0]]:
                yield int(self._stop[each.options[each.reads[0] if each.reads else 0]]), each

    def draw(self, rng: np.random.Generator, journey: "Journey") -> Paper | None:
        position, lap, spacing = self._continue(journey) or self._join(rng, journey)
        dealt = defaultdict[int, list[Dealt]](list)  # for this paper, by stop

        def visit(stop: int, length: int) -> list[Question]:
            hand = journey.hands.get(stop) or Hand()
            new = self._visit(rng, stop, hand.plus(dealt[stop]) if dealt[stop] else hand, length)
            dealt[stop] += [(each.options, each.context) for each in new]
            return new

        onward, questions = self._onward(position, journey), list[Question]()
        steps = list(islice(onward, self._per_ballot))
        for stop, run in groupby(stop for stop, _ in steps):
            questions += visit(stop, len(list(run)))
        if not any(each.is_shown for each in questions):
            # All its options read alike. A later question is borrowed, so that there is something to answer,
            # but reading it would make the annotator's weight depend on what they were dealt.
            later = (each for stop, _ in onward for each in visit(stop, 1))
            if (borrowed := next((each for each in later if each.is_shown), None)) is None:
                return None
            questions.append(replace(borrowed, reads=()))
        draw = np.array((steps[-1][1], lap, spacing, len(self._ring), len(self._catalog)), DRAW).tobytes()
        return Paper(questions, draw, journey.papers, self._total - journey.total <= self._per_ballot)

    def _continue(self, journey: "Journey") -> tuple[int, int, int] | None:
        """The position, lap and spacing of their last paper, if that was on this ring."""
        if not journey.papers:
            return None
        position, lap, spacing, *ring = unpack([journey.last_draw]).item()
        return (position, lap, spacing) if ring == [len(self._ring), len(self._catalog)] else None

    def _join(self, rng: np.random.Generator, journey: "Journey") -> tuple[int, int, int]:
        """A random one of the positions that still have a question for them, their number and spacing."""
        if not journey.total:
            lap, spacing = len(self._ring), self._spacing
            return spacing * int(rng.integers(max(lap // spacing, 1))), lap, spacing
        left = self.questions.copy()
        left[list(journey.taken)] -= list(journey.taken.values())
        lengths = left.clip(0, self._lengths)[self._route]
        lap, spacing = int(lengths.sum()), _spacing(lengths)
        place = spacing * int(rng.integers(max(lap // spacing, 1)))
        passed = np.searchsorted(np.cumsum(lengths), place, "right")  # whole stops
        return place + int(np.sum((self._lengths[self._route] - lengths)[:passed])), lap, spacing

    def _onward(self, position: int, journey: "Journey") -> Iterator[tuple[int, int]]:
        """The stop of each question that is left, going round from `position`, and the position after it."""
        new, lap, left = Counter[int](), len(self._ring), self._total - journey.total
        while left > 0:
            stop, position = int(self._ring[position % lap]), (position + 1) % lap
            if journey.taken[stop] + new[stop] < self.questions[stop]:
                new[stop] += 1
                left -= 1
                yield stop, position

    def _visit(self, rng: np.random.Generator, stop: int, hand: Hand, length: int) -> list[Question]:
        """So many questions at the stop that are not in the hand."""
        if stop < len(self.pools):
            dealt = self._dealer.deal(rng, self.reference(stop - 1), [stop - 1], hand, length)
            return [self._asker.question(*each) for each in dealt]
        late = int(self._late[stop - len(self.pools)])
        context, new = int(self._catalog.context[late]), dict[Dealt, Question]()
        while len(new) < length:
            question = self._asker.around(rng, late, self.reference(context), [context])
            if (key := identity(question.options, context)) not in hand.serials:
                new.setdefault(key, question)
        return list(new.values())

    def _needed(self, candidates: Ints, order: int) -> Ints:
        """After how many questions at each candidate's stop someone there can have enough readings."""
        readings = np.minimum(order, self._showing[candidates]).astype(np.int64)
        dealt = self._dealer.needed(self.pools[self.group[candidates]], readings)
        return np.asarray(np.where(self._catalog.late[candidates], readings, dealt))

    def _least_effort(self, candidates: Ints, order: int) -> Ints:
        """How many questions an annotator must answer in all to count towards each candidate's moment."""
        needed, length = self._needed(candidates, order), np.maximum(self._lengths[self._stop[candidates]], 1)
        laps = np.minimum(-(-needed // length) * len(self._ring), self._total)
        return np.where((needed <= length) | (length == len(self._ring)), needed, laps)

    def most_needed(self, order: int) -> int:
        """The least effort that counts towards every candidate's moment."""
        return int(self._least_effort(self._hardest, order).max(initial=0))

    def cells(self, readings: Readings, order: int) -> Cells:
        """Cells for the rows that read a utility, scaled to [-1, 1].

        An annotator's weight at a stop is inverse to their chance of having met it.
        The dealer shares that between the stop's candidates.
        """
        found = Sums.of(read_candidates(readings, self._catalog.retired, order, self._sizes), max(order, 2))
        stop, late = self._stop[found.candidate], self._catalog.late[found.candidate]
        pool, showing = self.pools[self.group[found.candidate]], self._showing[found.candidate]
        visits, visit = np.unique(found.annotator * len(self._lengths) + stop, return_inverse=True)
        weight, least = self._dealer.weights(found, visit, pool, 1, np.minimum(order, showing))
        weight[late] = least[late] = 1
        if self._catalog.retired.any() and not self._asker.ask.chained:
            weight *= self._survival(readings, visits[visit], np.minimum(order, showing), order)

        efforts = np.bincount(readings.annotator, readings.rows["first"]).astype(np.int64)
        needed, effort = self._needed(found.candidate, order), efforts[found.annotator]
        questions = np.ceil(
            np.bincount(visit, found.readings)[visit] / np.where(late, 1, self._dealer.size(pool))
        )
        kept = (found.readings >= np.minimum(order, showing)) & (showing > 0) & (weight > 0)
        kept &= (questions >= needed) & (effort >= self._least_effort(found.candidate, order))

        legs = Legs.of(readings, self._candidates_for)
        exposure = legs.exposure(found.annotator, self._added[stop], self._lengths[stop], needed)[kept]
        found, unseen = found.select(kept), np.maximum(1 - found.readings[kept] / showing[kept], 0)
        cells = Cells(
            found.annotator,
            found.candidate,
            power(found.powers[:order], found.readings, showing[kept]),
            weight[kept],
            least[kept],
            variance_of_power(found.powers, found.readings, order) * unseen,
            weight[kept] / found.readings * np.sqrt(unseen) * np.minimum(order, found.readings),
        )
        return cells.times(len(self._ring) / exposure)

    def _candidates_for(self, rings: Ints) -> Ints:
        """The catalog's size when the ring had those lengths. It is exact if nobody has been retired."""
        sizes, lengths = self._growth
        return np.asarray(sizes[np.searchsorted(lengths, rings, "right") - 1])

    @cached_property
    def _growth(self) -> tuple[Ints, Ints]:
        """The catalog's size and the ring's length, from 0 and then as each stop was added."""
        order = np.argsort(self._added, kind="stable")
        return np.r_[0, self._added[order]], np.r_[0, np.cumsum(self._lengths[order])]

    def _survival(self, readings: Readings, visits: Ints, needed: Floats, order: int) -> Floats:
        """For each of the `visits`, the chance that `needed` of its first questions outlived retirements.

        Someone who stays longer is likelier to have enough questions left. On average this is the same for
        all, so as a weight it keeps them from counting for more. The first questions are those of the ballot
        that reached the stop, and of further ones until there are enough.
        """
        catalog, rows, stops = self._catalog, readings.rows, len(self._lengths)
        is_usable = np.bincount(readings.question, usable(readings, catalog.retired, order, self._sizes)) > 0
        # A question that shows a late candidate belongs to its stop, which has a higher number.
        stop_of, stop = np.append(self._stop, -1), np.zeros(len(is_usable), np.int64)
        stop_of[:-1][catalog.late & catalog.retired] = stops
        np.maximum.at(stop, readings.question, np.maximum(stop_of[rows["left"]], stop_of[rows["right"]]))
        first = np.flatnonzero(np.diff(readings.question, prepend=-1))
        counts = stop < stops
        if (
            not self._asker.ask.pairwise
        ):  # nothing is left of those from a larger pool, so the visit begins anew
            shown = options_shown(readings, np.ones_like(catalog.retired))
            counts &= shown[first] == self._sizes[rows["left"][first]]
        keys = (readings.annotator[first] * stops + stop)[counts]
        by_visit = np.argsort(keys, kind="stable")
        keys, ballot = keys[by_visit], readings.ballot[first][counts][by_visit]
        left = np.r_[0, np.cumsum(is_usable[counts][by_visit])]

        begin, end = np.searchsorted(keys, visits), np.searchsorted(keys, visits, "right")
        run = np.cumsum((np.diff(keys, prepend=-1) != 0) | (np.diff(ballot, prepend=-1) != 0))
        end = np.searchsorted(
            run, run[np.minimum(begin + np.maximum(needed.astype(np.int64), 1), end) - 1], "right"
        )
        return np.asarray(
            special.comb(left[end] - left[begin], needed) / np.maximum(special.comb(end - begin, needed), 1)
        )


class Journey(History):
    """How far round the ring an annotator has come, and what they were dealt at each stop."""

    def __init__(self) -> None:
        super().__init__()
        self.hands = defaultdict[int, Hand](Hand)
        self.taken = Counter[int]()  # by stop, how many of its questions are used up
        self.total, self.last_draw = 0, b""

    def add(self, paper: Paper, design: "FeaturesDesign") -> None:
        for stop, each in design.circuit.stops_of(paper):
            self.hands[stop].add(each.options, each.context)
            if self.taken[stop] < design.circuit.questions[stop]:
                self.taken[stop] += 1
                self.total += 1
        self.last_draw = paper.draw
        super().add(paper, design)


def _spacing(lengths: Ints) -> int:
    """Between the positions to join at, so that as few stops as possible are joined in their middle."""
    return max(int(np.gcd.reduce(lengths)), 1)
