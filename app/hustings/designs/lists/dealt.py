"""Any moment from evenly dealt questions, among which a candidate's opponents are a uniform subset of all."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

import numpy as np

from hustings.designs.dealing import SetDealer
from hustings.designs.lists.measuring import Measure, Measured
from hustings.designs.lists.pooling import Pooling, Survey, onward, share_of
from hustings.designs.lists.rates import Ballots, is_even
from hustings.designs.sums import Read, Sums, read_candidates
from hustings.questions.readings import STANDING, Readings
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.readings import power, variance_of_power
from hustings.stats.runs import running_sums, sums_by
from hustings.stats.tally import Cells, widened

if TYPE_CHECKING:
    from hustings.designs.lists.design import ListDesign

STARTING_DRAWS = 2
"""An annotator counts if their first two draws were even. That is settled before they choose to stay."""


def _turns(readings: Readings) -> Floats:
    """[R] how many questions the annotator had been asked, with the row's own."""
    return running_sums(readings.is_question, readings.annotator)


def _read(
    readings: Readings, design: "ListDesign", order: int, counted: Bools | None
) -> tuple[Read, Ints, Sums]:
    """What is read in the wanted contexts, how many options each annotator was shown in all, and the sums."""
    read = read_candidates(readings, design.catalog.retired, order, design.options, counted)
    shown = np.bincount(read.annotator, minlength=readings.annotators)
    if design.catalog.wanted is not None:
        read = read.select(design.stages.is_wanted[readings.rows["context"][read.row]])
    read = read._replace(times=np.ones_like(read.times))
    return read, shown, Sums.of(read, max(order, 2))


class Deal:
    """For each annotator, the even questions that they were dealt at one stage of the list."""

    def __init__(
        self, readings: Readings, design: "ListDesign", order: int, stage: Ints, counted: Bools | None = None
    ) -> None:
        """`stage` is for each annotator. `counted` are the rows of the deal, by default all that are read."""
        stages, dealer, is_partial = design.stages, design.dealer, design.catalog.wanted is not None
        alike = max(order, 1 if design.catalog.retired.any() else 2)  # only retirements set the first apart
        key = _read, design, alike, None if counted is None else counted.tobytes()
        self.read, shown, sums = readings.once(key, lambda: _read(readings, design, alike, counted))
        own = stage[sums.annotator]
        pool, contexts = stages.size[own], stages.contexts[own]
        self.possible = design.showing_one_at(np.arange(stages.last + 1))[own]
        needed = np.minimum(order, self.possible)
        if is_partial and isinstance(dealer, SetDealer):  # busy people are likelier to have met the contexts
            dealt = shown[sums.annotator] / dealer.size(pool)
            weights = dealer.by_expected_readings(
                sums.readings, dealt, pool, contexts, stages.wanted[own], needed
            )
        else:
            weights = dealer.weights(sums, sums.annotator, pool, contexts, needed)
        self.weight, self.step = weights
        self._has_remnants = design.has_remnants
        self.sums, self.kept, self.order = sums, sums.readings >= needed, order

        # Weights that make up for the chance of enough readings stand for anyone with enough questions.
        if dealer.chained:
            self.is_measured = sums_by(sums.annotator, self.kept, len(stage)) > 0
        else:
            questions = np.ceil(shown / design.options)
            seen, kind = np.unique(stage, return_inverse=True)  # by their own list, which no addition changes
            enough = np.array([design.answers_needed_at(each, order) for each in seen.tolist()])
            self.is_measured = questions >= enough[kind]

    @classmethod
    def fair(
        cls, readings: Readings, design: "ListDesign", order: int, stage: Ints, counted: Bools | None = None
    ) -> Self:
        """Without those whose first ballot a retirement has left too short for a higher order.

        Only the ones who came back could make up for that, and they are not like the others.
        """
        deal, retired = cls(readings, design, order, stage, counted), design.catalog.retired
        if order > 1 and retired.any():
            is_early = _turns(readings) <= max(design.drawer.length, order)
            early = cls(readings, design, order, stage, is_early if counted is None else is_early & counted)
            is_spoilt = sums_by(readings.annotator, is_early & readings.showing(retired)) > 0
            deal.is_measured &= early.is_measured | ~is_spoilt
            deal.kept &= deal.is_measured[deal.sums.annotator]
        return deal

    def cells(self) -> Cells:
        """Each for the whole of its annotator's list."""
        sums, kept = self.sums.select(self.kept), self.kept
        possible, weight = self.possible[kept], self.weight[kept]
        unseen = np.maximum(1 - sums.readings / possible, self._has_remnants)
        return Cells(
            sums.annotator,
            sums.candidate,
            power(sums.powers[: self.order], sums.readings, possible),
            weight,
            self.step[kept],
            variance_of_power(sums.powers, sums.readings, self.order) * unseen,
            weight / sums.readings * np.sqrt(unseen) * np.minimum(self.order, sums.readings),
        )


class Deals:
    """Where ballots differ: who counts, and their deals from the first list and the latest that they saw."""

    def __init__(self, readings: Readings, design: "ListDesign", order: int) -> None:
        self._readings, self._design, self._order = readings, design, order
        self.ballots = ballots = Ballots(readings, design)
        self._is_even = is_even(readings)
        is_question, turn = readings.is_question, _turns(readings)
        is_aimed = is_question & ~self._is_even & (readings.rows["place"] < design.drawer.length)
        self.counts = sums_by(readings.annotator, is_aimed & (turn <= STARTING_DRAWS)) == 0
        has_even = ballots.total(self._is_even) > 0
        self._stages = ballots.stage * (ballots.usable(order) & has_even & self.counts[ballots.annotator])
        self.arrived = self._stages[ballots.firsts]

    def reached(self, position: int = STANDING) -> Ints:
        return self.ballots.highest(self._stages * self.ballots.begun_by(position))

    def deal(self, stage: Ints) -> Deal:
        is_dealt = (self._stages == stage[self.ballots.annotator]) & (self._stages > 0)
        counted = self._is_even & is_dealt[self.ballots.of_row]
        return Deal.fair(self._readings, self._design, self._order, stage, counted)


def _worth(stage: Ints, design: "ListDesign") -> Floats:
    """How much a deal from that stage weighs for each candidate: 1 before any is added."""
    size = design.stages.size
    return np.asarray((stage > 0) * max(size[design.stages.first], 1) / np.maximum(size[stage], 1))


class DealSurvey(Survey):
    def __init__(self, design: "ListDesign", order: int) -> None:
        super().__init__(design)
        self._order = order
        # By first deals and by latest ones: a candidate's total weight, and its number of cells.
        self.weights, self.cells = np.zeros((2, 2, design.stages.last + 1))

    def follow(self, design: "ListDesign") -> bool:
        self.weights, self.cells = (
            widened(each, design.stages.last + 1) for each in (self.weights, self.cells)
        )
        return super().follow(design)

    def _add(self, readings: Readings, design: "ListDesign", sign: int) -> None:
        deals, weights = Deals(readings, design, self._order), readings.annotator_weights
        reached = deals.reached()
        first, latest = deals.deal(deals.arrived), deals.deal(reached)
        self.count(deals.arrived * first.is_measured, reached, int(reached.max()), weights * deals.counts)
        for which, (stage, deal) in enumerate([(deals.arrived, first), (reached, latest)]):
            who = deal.sums.annotator
            for totals, each in (self.weights, deal.weight * weights[who]), (self.cells, 1):
                totals[which] += sums_by(
                    stage[who], deal.kept * each / design.stages.size[stage[who]], totals.shape[1]
                )


@dataclass
class ByDeals(Measure):
    _totals: Floats = field(default_factory=lambda: np.zeros(0))
    """By stage: the pool's weight for a match that could first be asked at that stage."""

    def survey(self, design: "ListDesign") -> Survey:
        return DealSurvey(design, self.order)

    def pool(self, survey: DealSurvey, design: "ListDesign", position: int) -> None:
        by_everyone, worth = survey.by_everyone(), _worth(np.arange(design.stages.last + 1), design)
        self._totals = np.where(by_everyone, onward(survey.weights[1]), onward(survey.weights[0] * worth))
        cells = np.where(by_everyone, *onward(survey.cells)[::-1])

        def readings(candidates: Ints, opponents: Ints, since: Ints) -> Floats:
            joined = design.stages.of_candidate
            newest = np.max([joined[candidates], joined[opponents] * (opponents >= 0), since], axis=0)
            return np.asarray((cells if (opponents < 0).all() else self._totals)[newest])

        self.pooling = Pooling.of(survey, design, position, self.order, readings)

    def measure(self, readings: Readings, design: "ListDesign") -> Measured:
        """Each annotator speaks for the list that they arrived to, or for their part of the pool's."""
        if not design.steered:
            return readings.once((ByDeals, design, self.order), lambda: self._unsteered(readings, design))
        deals, pooling = Deals(readings, design, self.order), self.pooling
        stage, reached = deals.arrived, deals.arrived
        if pooling:
            reached = deals.reached(pooling.position)
            # Their latest deal serves if a candidate that needs returning annotators has joined since.
            first, latest = np.cumsum(pooling.by_everyone)[np.minimum([stage, reached], pooling.stage)]
            stage = np.where(latest > first, reached, stage)
        deal = deals.deal(stage)
        cells = deal.cells()
        covered = design.covered(stage[cells.annotator], self.order) ** self.order
        factor = _worth(deals.arrived, design)[cells.annotator] * (
            design.stages.of_candidate[cells.candidate] <= deals.arrived[cells.annotator]
        )
        if pooling:
            is_pooled = deals.ballots.begun_by(pooling.position)[deals.ballots.firsts][cells.annotator]
            is_pooled &= design.stages.of_candidate[cells.candidate] <= pooling.stage
            # Only those whose first deal was enough are in the totals of arrivals.
            first_deal = deal if (stage == deals.arrived).all() else deals.deal(deals.arrived)
            arrived = deals.arrived * first_deal.is_measured
            value, part = self._pooled(pooling, deal, readings, design, arrived, reached)
            pooled = pooling.of_candidates(pooling.covered, cells.candidate)
            part *= pooling.of_candidates(pooling.scale, cells.candidate) * covered / np.maximum(pooled, 1)
            factor, covered = np.where(is_pooled, part, factor), np.where(is_pooled, pooled, covered)
            assert cells.least is not None and cells.within is not None
            within = np.where(is_pooled, cells.least > 0, cells.within)
            cells = cells._replace(value=np.where(is_pooled, value, cells.value), within=within)
        cells, covered = cells.times(factor).select(factor > 0), covered[factor > 0]
        return Measured(cells, covered, deals.counts & (stage > 0), deal.is_measured, stage)

    def _unsteered(self, readings: Readings, design: "ListDesign") -> Measured:
        """Every ballot was even, and from the one list."""
        stage = np.full(readings.annotators, design.stages.last)
        deal = Deal.fair(readings, design, self.order, stage)
        cells = deal.cells()
        covered = np.full(len(cells.value), design.covered(design.stages.last, self.order) ** self.order)
        return Measured(cells, covered, np.ones(len(stage), bool), deal.is_measured, stage)

    def _pooled(
        self,
        pooling: Pooling,
        deal: Deal,
        readings: Readings,
        design: "ListDesign",
        arrived: Ints,
        reached: Ints,
    ) -> tuple[Floats, Floats]:
        """For each cell, its value and its part of the pool's weight.

        A power of a sum over opponents and contexts grows by a step at each stage. Every step is estimated
        from the annotators who could have met what it added, as the change that this makes to their estimate.
        """
        joined, rows = np.append(design.stages.of_candidate, 0), readings.rows
        parts = [joined[rows["left"]], joined[rows["right"]], design.stages.of_context[rows["context"]]]
        newest = np.zeros(len(readings), np.int64)
        np.maximum.at(newest, readings.question, np.max(parts, axis=0))
        read = deal.read
        newest, cell = newest[readings.question[read.row]], read.cell
        order = np.lexsort((newest, cell))
        order = order[deal.kept[cell[order]]]
        newest, cell, reading, who = newest[order], cell[order], read.reading[order], read.annotator[order]

        inside = np.minimum(newest, pooling.stage)
        as_arrival = (newest <= arrived[who]) * _worth(arrived[who], design)
        part = np.where(pooling.by_everyone[inside], newest <= reached[who], as_arrival)
        part = share_of(part * (newest <= pooling.stage), self._totals[inside])

        def summed(values: Floats) -> Floats:
            sums = running_sums(values ** np.arange(1, self.order + 1)[:, None], cell)
            reached = power(sums, deal.sums.readings[cell], deal.possible[cell])
            steps = reached - np.where(np.diff(cell, prepend=-1) == 0, np.roll(reached, 1), 0)
            return np.asarray(sums_by(cell, part * steps, len(deal.kept))[deal.kept])

        value, weight = summed(reading), summed(np.ones_like(reading))
        weight[weight < 1e-12 * sums_by(cell, part, len(deal.kept))[deal.kept]] = 0  # only rounding
        return np.asarray(np.divide(value, weight, np.zeros(len(value)), where=weight > 0)), weight
