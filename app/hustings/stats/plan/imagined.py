"""Imagined studies, followed from poll to poll as their annotators come."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hustings.stats.appraisal import Welfare
from hustings.stats.arrays import Bools, Floats
from hustings.stats.plan import steering
from hustings.stats.plan.outlook import Outlook
from hustings.stats.plan.poll import Goal, Poll
from hustings.stats.plan.worlds import World
from hustings.stats.tally import Means

MOST_ANNOTATORS = 10**12

_FIRST = 10  # polls are counted from this many annotators, times the variance of one
_GROWTH = 1.06  # from one poll to the next
_STRIDE = 8  # so many polls are taken as one while no study is near its decision
_MOST_CLOSE_POLLS = 70  # after which the studies that remain are slow ones, and take strides again


def least(enough: Callable[[float], bool], low: float, high: float) -> float:
    """The least number that is `enough`, to within 1%, given that `high` is."""
    while high > 1.01 * low:
        middle = math.sqrt(low * high)
        low, high = (low, middle) if enough(middle) else (middle, high)
    return high


def fewest(enough: Callable[[float], bool]) -> int | None:
    """The fewest annotators that are `enough`, or None if no number is."""
    return math.ceil(least(enough, 1, MOST_ANNOTATORS)) if enough(MOST_ANNOTATORS) else None


def affordable_studies(outlook: Outlook, goal: Goal) -> int:
    """Longer lists and harder objectives take longer to judge, but long lists also vary less."""
    overhead = 9 if goal.objective.needs > 1 else 0  # a joint region takes as long as so many chosen ones
    work = len(outlook.reach) * (goal.chosen(outlook) + overhead)
    return int(np.clip(8_000 / work, 31, 301))


class Findings(NamedTuple):
    """What studies of one size show. `schemas.plan.Learning` explains the fields."""

    chance_decided: float
    regret_bound: float
    chance_best: float | None
    chance_within_margin: float
    truly_top: float | None
    expected_regret: float
    ruled_out: int
    half_width: float


@dataclass(frozen=True)
class ImaginedStudies:
    """Simulated studies of one design. Their seeds are fixed, so plans repeat and designs compare closely."""

    outlook: Outlook
    goal: Goal
    world: World
    focus: bool

    @property
    def is_exact(self) -> bool:
        """A panel whose members answer every question leaves nothing to chance."""
        return self.goal.guarantee.panel and self.outlook.reading.each >= self.outlook.reading.most

    def annotators_needed(self, share: float) -> Floats:
        """[studies] until each is decided. Once that `share` are, the others are left at infinity."""
        needed = np.full(len(self.world.means[0]), np.inf)
        if self.goal.top >= self.outlook.candidates or self.is_exact:
            return np.ones_like(needed)
        run = _Run(self)
        while np.isfinite(needed).mean() <= share and run.annotators < MOST_ANNOTATORS:
            before, decided = run.annotators, run.advance()
            # They were decided at some time since the last poll.
            between = (np.arange(decided.sum()) + 0.5) / max(decided.sum(), 1)
            needed[run.studies[decided]] = before + (run.annotators - before) * between
            run.keep(~decided)
        return np.asarray(np.ceil(needed))

    def findings(self, annotators: int) -> Findings:
        """Of studies that take all those annotators, even if they are decided sooner."""
        run, goal, outlook = _Run(self), self.goal, self.outlook
        decided = run.advance(annotators)
        while run.annotators < annotators:
            decided |= run.advance(annotators)
        poll, size = run.poll, goal.chosen(outlook)
        values = poll.sure[0].values
        half_width = float(np.median(values.upper - values.lower) / 2)
        if goal.top >= outlook.candidates:
            return Findings(1, 0, 1, 1, outlook.candidates, 0, 0, half_width)

        truth = np.take_along_axis(self.world.values(outlook, goal.objective), poll.order, -1)[:, 0]
        regret = np.maximum(truth[:, size:].max(axis=1) - truth[:, :size].min(axis=1), 0)
        truly_top = truth[:, :size] >= np.sort(truth)[:, -size, None]
        out = (values.upper < np.sort(values.lower)[..., -size, None]).sum(axis=(1, 2))
        if size == 1:
            out = np.maximum(out, (poll.advantage < 0).sum(axis=(1, 2)))
        are_all_followed = truth.shape[1] == outlook.candidates
        bound = float(np.median(poll.advantage.max(axis=(1, 2)).clip(0)))
        return Findings(
            chance_decided=float(decided.mean()),
            regret_bound=least(lambda amount: poll.rules_out(amount).mean() >= 0.5, bound * 1e-6, bound),
            chance_best=float(np.mean(regret == 0)) if are_all_followed else None,
            chance_within_margin=float(np.mean(regret <= goal.margin)),
            truly_top=float(truly_top.mean()) * goal.top if are_all_followed else None,
            expected_regret=float(regret.mean()),
            ruled_out=round(np.median(out) * (outlook.candidates - goal.top) / (truth.shape[1] - size)),
            half_width=half_width,
        )

    def widest(self, annotators: float) -> float:
        """The widest interval's half-width in the median study, with even sampling."""
        run = _Run(replace(self, focus=False))
        run.grow(annotators)
        values = run.poll.sure[0].values
        return float(np.median((values.upper - values.lower).max(axis=-1)) / 2)


class _Run:
    """The sums of the studies that are still followed. Arrays are [orders, studies, 1, F]."""

    poll: Poll

    def __init__(self, imagined: ImaginedStudies) -> None:
        self._imagined, self._world = imagined, imagined.world
        self.annotators, self.studies = 0.0, np.arange(len(self._world.means[0]))
        shape = len(self._world.means), *self._world.means[0].shape
        # For each moment: how many evenly asked annotators it is worth, its error, and the variance of that.
        self._exposure, self._error, self._variance = np.zeros((3, *shape))
        # [studies, 1, F] see `steering.attention`, and the sum of the first over the annotators so far.
        self._attention, self._even = np.ones((2, *shape[1:]))
        self._attended = np.zeros(shape[1:])
        self._step, self._close_polls = 0, 0

    def advance(self, limit: float = math.inf) -> Bools:
        """On to the next poll, and which studies it finds decided."""
        outlook, goal = self._imagined.outlook, self._imagined.goal
        self._step += 1 if 0 < self._close_polls < _MOST_CLOSE_POLLS else _STRIDE - self._step % _STRIDE
        # Polls are spaced by what has been learnt, so every design meets the same luck at the same stage.
        self.grow(min(max(_FIRST * outlook.moments[0].variance, 1) * _GROWTH**self._step, limit))
        if self._imagined.focus:
            self._attention, self._even = steering.attention(
                outlook, steering.wanted_shares(self._by_welfare())
            )
        if self._close_polls or self.poll.rules_out(1.5 * goal.margin).mean() > 0.05:
            self._close_polls += 1
        return self.poll.rules_out(goal.margin)

    def _by_welfare(self) -> Poll:
        """Focus steers by that, whatever the objective."""
        poll = self.poll
        if isinstance(poll.goal.objective, Welfare):
            return poll
        return replace(poll, goal=replace(poll.goal, objective=Welfare()), means=poll.means[:1])

    def grow(self, annotators: float) -> None:
        """Take in annotators until there are that many."""
        outlook, more = self._imagined.outlook, annotators - self.annotators
        exposure = self._exposure + more * self._even  # only even ballots tell the higher moments
        if self._imagined.focus:
            self._attended += more * self._attention
            exposure[0] = steering.exposure(outlook, self._attended, annotators)
        gained = np.maximum(exposure - self._exposure, 1e-9 * more)
        self.annotators, self._exposure = annotators, exposure
        means = [self._measure(place, each, 1 if place else each / more) for place, each in enumerate(gained)]
        self.poll = Poll(outlook, self._imagined.goal, annotators, means)

    def _measure(self, place: int, gained: Floats, pace: Floats | float) -> Means:
        """One moment, after annotators who gave `pace` times the usual readings have `gained` it exposure."""
        outlook, exposure = self._imagined.outlook, self._exposure[place]
        moment, usual = outlook.moments[place], outlook.reading.each
        is_panel = self._imagined.goal.guarantee.panel
        relative = self._world.reading.variance(usual * pace, is_panel) / outlook.reading.variance(usual)
        variance = gained * pace * moment.variance * relative
        rng = np.random.default_rng([place, self._step])
        luck = outlook.normals(rng, len(self._imagined.world.means[0]), place + 1)[self.studies, None]
        self._variance[place] += variance
        self._error[place] += np.sqrt(variance) * luck
        # What one annotator can do to a mean. Of a panel's member, only single readings are left to chance.
        parts = max(usual, 1) if is_panel else 1
        weight = np.maximum(1 / exposure, min(usual, 1) / self.annotators) / parts
        weight *= not self._imagined.is_exact
        mean = self._world.means[place] + self._error[place] / exposure
        variance = self._variance[place] / exposure**2
        return Means(mean, variance, moment.unit * weight**2, np.asarray(self.annotators * parts))

    def keep(self, kept: Bools) -> None:
        if not kept.all():
            places = np.flatnonzero(kept)
            self.studies, self._world = self.studies[places], self._world.of(places)
            self._exposure, self._error, self._variance = (
                each[:, places] for each in (self._exposure, self._error, self._variance)
            )
            self._attended, self._attention, self._even = (
                each[places] for each in (self._attended, self._attention, self._even)
            )
