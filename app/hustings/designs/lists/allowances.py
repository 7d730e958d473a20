"""What a list's means may miss for reasons other than chance, and which its bounds must allow for."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hustings.designs.lists.measuring import Measured
from hustings.designs.lists.mix import Mix
from hustings.designs.lists.pooling import Pooling, onward
from hustings.designs.lists.rates import Ballots
from hustings.designs.sums import too_brief
from hustings.questions.readings import Readings
from hustings.stats.arrays import Floats, Ints
from hustings.stats.bounds import Guarantee, most_share
from hustings.stats.runs import sums_by
from hustings.stats.tally import Cells, widened
from hustings.stats.turnout import Turnout

if TYPE_CHECKING:
    from hustings.designs.lists.design import ListDesign

_WARNING_ERRORS = 6  # standard errors, which chance does not reach even on a long list
_WARNING_SHARE = 0.05  # a misplaced share of a candidate's weight that is worth a warning


class Allowance(NamedTuple):
    """How far each of N candidates' means may be off, for three reasons other than chance."""

    bias: Floats  # the most by which uneven turnout can move the mean, as a share of its range
    unmeasured: Floats  # the largest share of the population that it may say nothing about
    unmet: Floats  # the share of the candidate's matches that it leaves out, since others are catching up


class Allowances:
    """Tracks who judged which candidates, and against whom, to give each candidate its `Allowance`."""

    def __init__(self, design: "ListDesign", order: int, factors: int) -> None:
        """A cell of that `order` multiplies so many `factors`, each a reading from another match."""
        self._order, self._factors, self._fields = order, factors, list(design.settings.annotator_fields)
        # On a very short list one question tells all about a candidate, so everyone is measured. Those who
        # met such a list are kept apart, or they would hide how many of the later ones answer too little.
        self._turnouts = Turnout(), Turnout()
        self._mix = Mix(len(design.catalog), len(self._fields)) if design.steered and self._fields else None
        # All late contexts together, as one more thing that only some people have judged.
        wanted = design.stages.wanted
        self._late_share = 1 - wanted[design.stages.first_wanted] / max(wanted[-1], 1)
        self._late_mix = Mix(1, len(self._fields)) if self._mix and self._late_share else None
        # The cells' weights, and those times the matches that they speak for.
        self._covered = np.zeros((2, 0))
        self.unmeasured = self.skew = self.plain_skew = 0.0  # the larger of the two turnouts'
        self.follow(design)

    def follow(self, design: "ListDesign") -> None:
        self._wanted = design.stages.wanted
        self._joined, self._covered = design.live_joined, widened(self._covered, len(design.catalog))
        self._matches = max(design.covered(design.stages.last, self._factors) ** self._factors, 1)
        # The share of a candidate's matches that hold a given opponent.
        self._opponent_share = (design.match_size - 1) / max(design.pool - 1, 1)
        if self._mix:
            self._mix.widen(len(design.catalog))

    def add(self, readings: Readings, design: "ListDesign", found: Measured, plain: Ints, sign: int) -> None:
        """`plain` is each annotator's weight in a plain mean of cells."""
        cells, questions = found.cells, sums_by(readings.annotator, readings.is_question).astype(np.int64)
        is_short = design.showing_one_at(found.stage) < self._factors
        for turnout, is_in in zip(self._turnouts, (is_short, ~is_short), strict=True):
            columns = questions, found.is_measured, plain, readings.annotator_weights
            answered, is_measured, counts, weights = (each[is_in & found.is_counted] for each in columns)
            turnout.add(answered, is_measured, counts, weights, sign)
        self.unmeasured = max(each.unmeasured() for each in self._turnouts)
        self.skew = max(each.skew() for each in self._turnouts)
        self.plain_skew = max(each.plain_skew() for each in self._turnouts)
        for sums, each in zip(self._covered, (cells.weight, cells.weight * found.covered), strict=True):
            sums += sign * sums_by(cells.candidate, each, len(sums))
        if self._mix:
            self._mix.add(readings, cells, sign)
        if self._late_mix:
            self._late_mix.add(readings, _judges_of_late_contexts(readings, design), sign)

    def read(self, candidates: Ints, pooling: Pooling | None, guarantee: Guarantee) -> Allowance:
        """`candidates` are all that are live."""
        share = self.unmeasured and max(each.most_unmeasured(guarantee) for each in self._turnouts)
        bias, unmeasured, unmet = (np.full(len(candidates), each) for each in (self.skew, share, 0.0))
        if guarantee.eventual:  # the rest is for those who came early, and who will be outnumbered
            return Allowance(bias, unmeasured, unmet)
        if pooling:
            absent, slack = (
                pooling.of_candidates(each, candidates) for each in (pooling.absent, pooling.slack)
            )
            if not guarantee.panel and (seen := absent.max(initial=0)) > 1e-9:
                # More of the population may be like those who stayed away than of the sample.
                total = sum(each.effective() for each in self._turnouts)
                most = most_share(seen * total, total, guarantee)
                absent, slack = absent + (most - seen) * (absent > 1e-9), slack * max(most / seen, 1)
            bias, unmeasured = bias + slack, np.minimum(unmeasured + absent, 1)
            weight, covered = self._covered[:, candidates]
            unmet = np.round(1 - covered / np.maximum(weight, 1e-9) / self._matches, 9).clip(0, 1)
        if self._mix:
            own, joined = self._mix.misplaced(candidates).sum(axis=0), self._joined[candidates]
            # A match with a newer opponent has that one's mix, which may hide the opposite tilt in the rest.
            order = np.argsort(joined)
            newer = np.append(onward(own[order]), 0)[np.searchsorted(joined[order], joined, side="right")]
            bias += own + 2 * newer * self._order * self._opponent_share
        if self._late_mix:  # late contexts have their own mix of judges too
            bias += 2 * self._late_mix.misplaced(np.zeros(1, np.int64)).sum() * self._order * self._late_share
        return Allowance(bias, unmeasured, unmet)

    def warnings(self, pooling: Pooling | None) -> list[str]:
        warnings = too_brief(self.unmeasured)
        if not self._wanted[-1]:
            return ["Only imported comparisons have this tag. They bound no welfare: see the leaderboard."]
        if self._order == 1 and pooling and (absent := pooling.absent.max(initial=0)) > 1e-9:
            warnings.append(
                f"{absent:.0%} of annotators have not come back since the list last grew, and few"
                " have arrived. The bounds allow for any view of theirs."
            )
        if self._order == 1 and pooling and (waiting := self._wanted[-1] - self._wanted[pooling.stage]):
            warnings.append(
                f"Too few people have met the prompts that came last: {waiting:,} of {self._wanted[-1]:,}."
                " The bounds allow for any result in those."
            )
        if self._order == 1 and self._mix:
            misplaced = self._mix.misplaced(np.flatnonzero(self._joined >= 0), _WARNING_ERRORS).max(
                axis=1, initial=0
            )
            warnings += [
                f"Early and late annotators differ in {field!r}, so some candidates were judged by another"
                " mix of people than the rest. Their bounds allow for that."
                for field, share in zip(self._fields, misplaced, strict=True)
                if share >= _WARNING_SHARE
            ]
        return warnings


def _judges_of_late_contexts(readings: Readings, design: "ListDesign") -> Cells:
    """Those who arrived after the wanted contexts had grown, each by their part of the late ones."""
    ballots, stages = Ballots(readings, design), design.stages
    arrived = ballots.stage[ballots.firsts]
    late = (stages.wanted[arrived] - stages.wanted[stages.first_wanted]) / stages.contexts[arrived]
    who = np.flatnonzero(late > 0)
    weight = (late * readings.annotator_weights)[who]
    return Cells(who, np.zeros_like(who), np.zeros(len(who)), weight, weight)
