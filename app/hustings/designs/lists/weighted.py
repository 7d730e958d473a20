"""Welfare from ballots with uneven chances: every match counts for all its members, by its inverse chance."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from hustings.designs.lists.measuring import Measure, Measured
from hustings.designs.lists.pooling import Pooling, Survey, onward, share_of
from hustings.designs.lists.rates import Ballots, Exposure
from hustings.designs.sums import SERIAL_BITS
from hustings.questions.readings import ReadingKind, Readings
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.runs import runs, sums_by
from hustings.stats.tally import Cells

if TYPE_CHECKING:
    from hustings.designs.lists.design import ListDesign

_CORRELATION = 0.3  # roughly, of one annotator's readings of a candidate. A wrong value adds no bias.


class Matches:
    """The M matches of live candidates that some annotators have judged, and how often they were drawn."""

    def __init__(self, readings: Readings, design: "ListDesign") -> None:
        self.ballots = ballots = Ballots(readings, design)
        rows, usable = readings.rows, ballots.usable(1)
        if design.ask.pairwise:
            row = np.flatnonzero(readings.are(ReadingKind.COMPARISON))
            members = np.array([rows["left"][row], rows["right"][row]], np.int64)
            outcomes = np.array([readings.outcome[row], -readings.outcome[row]])
        else:
            is_score = readings.are(ReadingKind.SCORE) & usable[ballots.of_row]
            scores = np.flatnonzero(is_score).reshape(-1, design.options).T
            row, members, outcomes = (
                scores[0],
                rows["left"][scores].astype(np.int64),
                readings.outcome[scores],
            )
        live = ~design.catalog.retired[members].any(axis=0)
        row, self.members, self.outcomes = row[live], members[:, live], outcomes[:, live]  # [width, M]
        stages, context = design.stages, rows["context"][row]
        self.annotator, self.since = readings.annotator[row], stages.of_context[context]
        self.newest = np.maximum(stages.of_candidate[self.members].max(axis=0), self.since)  # its first stage
        self.is_wanted = stages.is_wanted[context]

        # A question that was drawn again counts again. One that only filled a ballot was no draw.
        serials = readings.annotator << SERIAL_BITS | rows["origin"]
        is_draw = readings.is_question & (rows["place"] < design.drawer.length)
        is_draw &= (sums_by(readings.question, rows["reads"]) > 0)[readings.question]
        asked, question = np.unique(serials, return_inverse=True)
        self.question = question[row]
        self.times = sums_by(question, is_draw & usable[ballots.of_row], len(asked))[self.question]

        # An even ballot's rate is not stored, but what is left of it after retirements is even too.
        matches = np.bincount(self.question, minlength=len(asked))[question]
        draws = np.where(
            ballots.is_even,
            ballots.total(is_draw * matches) / design.matches_in_question(ballots.size),
            ballots.total(is_draw),
        )
        self.draws = draws * usable  # [B]
        self.is_drawn = sums_by(ballots.annotator, self.draws) > 0  # [annotators]
        self.is_first = np.zeros(len(draws), bool)  # [B]
        self.is_first[ballots.firsts] = usable[ballots.firsts] & self.is_drawn

    @cached_property
    def _met(self) -> tuple[Ints, Ints]:
        """The different pairs of an annotator and a member of one of their matches, in order."""
        keys = runs(np.sort(self.annotator << 32 | self.members, axis=None))[0]
        return keys >> 32, keys & (2**32 - 1)

    def exposure(self, draws: Floats) -> Exposure:
        """Each annotator's, to their own matches, from so many `draws` of each ballot."""
        return self.ballots.exposure(self.ballots.annotator, draws, self._met)

    def expected(self, design: "ListDesign") -> tuple[Floats, Bools]:
        """[M] each match's draws over the number to expect, and whether its annotator has judged them all."""
        ballots, stages = self.ballots, design.stages
        exposure = self.exposure(self.draws).at(self.annotator, self.members, stages.of_candidate, self.since)
        latest = ballots.highest(ballots.stage)
        is_inside = self.newest <= latest[self.annotator]
        each = design.questions_with_match(stages.size[latest])
        possible = each * design.matches(stages.size[latest]) * stages.contexts[latest]
        is_complete = (
            is_inside & (sums_by(self.annotator, is_inside, len(latest)) == possible)[self.annotator]
        )
        is_complete &= not design.has_remnants
        drawn = np.divide(self.times, exposure, np.zeros(len(exposure)), where=exposure > 0)
        return np.where(is_complete, 1 / np.maximum(each[self.annotator], 1), drawn), is_complete


class MatchSurvey(Survey):
    def __init__(self, design: "ListDesign") -> None:
        super().__init__(design)
        self.first = self.all = Exposure.nothing()  # of first ballots as if completed, and of all draws

    def _add(self, readings: Readings, design: "ListDesign", sign: int) -> None:
        matches = Matches(readings, design)
        ballots, weights = matches.ballots, readings.annotator_weights
        reach, group = ballots.reach * (matches.draws > 0), np.zeros_like(ballots.size)
        arrived = (ballots.reach * matches.is_first)[ballots.firsts]
        self.count(arrived, ballots.highest(reach), int(ballots.stage.max()), weights)
        self.first += ballots.exposure(group, matches.is_first * weights[ballots.annotator])
        self.all += ballots.exposure(group, matches.draws)


@dataclass
class ByChances(Measure):
    """Weights each answer by the inverse of its chance of being asked, so that aimed ballots count too.

    It serves the first moment, and higher ones only if a single question says all about a candidate.
    """

    _survey: MatchSurvey | None = None

    def survey(self, design: "ListDesign") -> Survey:
        return MatchSurvey(design)

    def pool(self, survey: MatchSurvey, design: "ListDesign", position: int) -> None:
        by_everyone, stages = survey.by_everyone(), design.stages.of_candidate
        covered = design.matches_of_one(design.stages.size[survey.longest], 1) * design.stages.wanted[-1]

        def readings(candidates: Ints, opponents: Ints, since: Ints) -> Floats:
            is_own = design.match_size == 1 or (opponents < 0).all()
            members = candidates[None] if is_own else np.array([candidates, opponents])
            first, every = (each.at(0, members, stages, since) for each in (survey.first, survey.all))
            newest = np.maximum(stages[members].max(axis=0), since)
            return np.asarray(np.where(by_everyone[newest], every, first * design.drawer.length) * covered)

        self._survey, self.pooling = survey, Pooling.of(survey, design, position, 1, readings)

    def measure(self, readings: Readings, design: "ListDesign") -> Measured:
        matches = Matches(readings, design)
        ballots, stages = matches.ballots, design.stages.of_candidate
        first = matches.exposure(matches.is_first.astype(float))
        who = np.broadcast_to(matches.annotator, matches.members.shape)

        # By itself, an annotator speaks for the list that they arrived to. They weigh as much as a first
        # ballot was then expected to tell, so a period of focus counts for the answers that it bought.
        stage = ballots.stage[ballots.firsts][who]
        is_outside = stages[matches.members] > stage
        covered = (
            design.matches_of_one(design.stages.size[stage] + is_outside, 1) * design.stages.wanted[stage]
        )
        rate = design.drawer.length * first.own(who.ravel(), matches.members.ravel(), stages).reshape(
            who.shape
        )
        questions = rate * covered / design.matches_with_option
        is_covered = (is_outside.sum(axis=0) == is_outside) & (matches.since <= stage)
        due = rate * is_covered / (1 + _CORRELATION * np.maximum(questions - 1, 0))

        if self.pooling:
            pooled, part = self._pooled(self.pooling, matches, first, design)
            due = np.where(pooled, part, due)
            covered = np.where(
                pooled, self.pooling.of_candidates(self.pooling.covered, matches.members), covered
            )

        drawn, is_complete = matches.expected(design)
        cells, entry = _cells(
            matches, due * drawn * matches.is_wanted, is_complete, self.order, len(design.catalog)
        )
        is_counted, arrived = sums_by(ballots.annotator, ballots.usable(1)) > 0, ballots.stage[ballots.firsts]
        return Measured(cells, covered.ravel()[entry], is_counted, matches.is_drawn, arrived)

    def _pooled(
        self, pooling: Pooling, matches: Matches, first: Exposure, design: "ListDesign"
    ) -> tuple[Bools, Floats]:
        """[width, M] which are in the pool, and their annotator's part of its weight for that match."""
        assert self._survey
        ballots, who, stages = matches.ballots, matches.annotator, design.stages.of_candidate
        is_pooled = ballots.begun_by(pooling.position)
        reached = ballots.highest(ballots.reach * (is_pooled & (matches.draws > 0)))
        newest = np.minimum(matches.newest, pooling.stage)
        judged = matches.members, stages, matches.since
        part = np.where(
            pooling.by_everyone[newest],
            share_of(newest <= reached[who], onward(self._survey.reached)[newest]),
            share_of(first.at(who, *judged), self._survey.first.at(0, *judged)),
        )
        scale = pooling.of_candidates(pooling.scale, matches.members)
        due = scale / np.maximum(pooling.of_candidates(pooling.covered, matches.members), 1)
        pooled = is_pooled[ballots.firsts][who] & (stages[matches.members] <= pooling.stage)
        return pooled, due * part * (matches.newest <= pooling.stage)


def _cells(
    matches: Matches, weights: Floats, is_complete: Bools, order: int, width: int
) -> tuple[Cells, Ints]:
    """The cells, and for each an entry of the flattened `weights`."""
    entries = np.flatnonzero(weights > 0)
    match = entries % weights.shape[1] if len(entries) else entries
    weight, outcome = weights.ravel()[entries], matches.outcomes.ravel()[entries] ** order
    keys = matches.annotator[match] * width + matches.members.ravel()[entries]
    keys, some, cell = np.unique(keys, return_index=True, return_inverse=True)
    total = sums_by(cell, weight)
    value = sums_by(cell, weight * outcome) / total

    # Given the annotator, the error comes from which questions they were asked.
    questions, question = np.unique(cell << 32 | matches.question[match], return_inverse=True)
    errors = sums_by(question, weight * (outcome - value[cell]))
    count, squares = np.bincount(questions >> 32), sums_by(questions >> 32, errors**2)
    within = np.where(count > 1, squares / total**2 * count / np.maximum(count - 1, 1), 1)
    is_open = sums_by(cell, ~is_complete[match]) > 0
    least = total / count
    return Cells(*np.divmod(keys, width), value, total, least, within * is_open, least * is_open), entries[
        some
    ]
