"""How often a judge's verdicts are those of people. A question is an unordered pair in a context."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from hustings.stats import bounds
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.leaderboard.details import CONTEXT, LEAN, SIDE, Answers
from hustings.stats.leaderboard.tally import ANONYMOUS, ZERO

TIE = 1
"""A verdict is 2 if the pair's lower number won, and 0 if the higher did."""
_PAIRS = (ZERO + 1) ** 2


class Share(NamedTuple):
    estimate: float
    lower: float
    upper: float


@dataclass(frozen=True)
class Votes:
    """Each field is [V]."""

    question: Ints  # a place in `contexts`, of which there are Q
    verdict: Ints
    annotator: Ints  # from 0. Each anonymous answer has one of its own.
    first: Ints  # 1 if the lower number was shown first, -1 if the higher, and 0 if that is not known
    lean: Floats
    contexts: Ints  # [Q] the clusters of the questions: by context, or else each on its own

    @classmethod
    def of(cls, answers: Answers) -> Self:
        records, details = answers.records, answers.details
        asked, question = np.unique(_questions(answers), return_inverse=True)
        order = np.sign(records["right"] - records["left"]).astype(np.int8)
        people = records["annotator"].astype(np.int64)
        people = np.where(people == ANONYMOUS, people.max(initial=0) + 1 + np.arange(len(people)), people)
        has_several = answers.several_contexts() is not None
        return cls(
            question,
            TIE + order * records["choice"],
            people,
            order * np.nan_to_num(details.number(SIDE)).astype(np.int8),
            details.number(LEAN),
            np.where(has_several & (asked >= _PAIRS), asked // _PAIRS, -1 - np.arange(len(asked))),
        )

    def take(self, which: slice | Bools) -> Self:
        return replace(self, **{name: own[which] for name, own in vars(self).items() if name != "contexts"})

    def counts(self, weights: Floats | None = None) -> Floats:
        """[Q, 3] of each verdict."""
        cells = np.bincount(3 * self.question + self.verdict, weights, 3 * len(self.contexts))
        return cells.reshape(-1, 3).astype(float, copy=False)


def _questions(answers: Answers) -> Ints:
    """[V] a number that is the same for the same pair in the same context."""
    left, right = answers.records["left"], answers.records["right"]
    pair = np.minimum(left, right).astype(np.int64) * (ZERO + 1) + np.maximum(left, right)
    return np.asarray((answers.details.label(CONTEXT).codes.astype(np.int64) + 1) * _PAIRS + pair)


class Concord(NamedTuple):
    shared: int
    agreement: Share | None
    without_ties: float | None
    people_shared: int
    among_people: float | None


def concord(people: Votes, judge: Votes, guarantee: bounds.Guarantee) -> Concord:
    """Each question counts once, however many votes it has. Both must number the questions alike."""
    theirs, its = people.counts(), judge.counts()
    is_shared = theirs.sum(axis=1) * its.sum(axis=1) > 0
    if not is_shared.any():
        return Concord(0, None, None, 0, None)
    agreement = _agreement(people.take(is_shared[people.question]), theirs, its, guarantee)

    theirs_sided, its_sided = theirs[:, ::2], its[:, ::2]
    _, without_ties = _mean(
        (theirs_sided * its_sided).sum(axis=1), theirs_sided.sum(axis=1) * its_sided.sum(axis=1)
    )
    # Of all ordered pairs of votes on a question, those by one person are taken out.
    alike = (theirs**2).sum(axis=1) - _by_one_person(people, people.verdict)
    pairs = theirs.sum(axis=1) ** 2 - _by_one_person(people, 0)
    return Concord(int(is_shared.sum()), agreement, without_ties, *_mean(alike, pairs * is_shared))


def _agreement(people: Votes, theirs: Floats, its: Floats, guarantee: bounds.Guarantee) -> Share:
    """From people's votes on the shared questions, and the `Votes.counts` of people and of the judge."""
    question = people.question
    matches = its[question, people.verdict] / its.sum(axis=1)[question]
    clusters = [people.contexts[question], *([] if guarantee.panel else [people.annotator])]
    return _share(matches, 1 / theirs.sum(axis=1)[question], clusters, guarantee)


def _by_one_person(votes: Votes, verdict: Ints | int) -> Floats:
    """[Q] the ordered pairs of votes that have the same annotator and the same `verdict`."""
    people = votes.annotator.max() + 1
    cells, counts = np.unique((votes.question * people + votes.annotator) * 3 + verdict, return_counts=True)
    return np.asarray(np.bincount(cells // (3 * people), counts**2, len(votes.contexts)), float)


def _mean(hits: Floats, tries: Floats) -> tuple[int, float | None]:
    """How many questions have any tries, and their mean share of hits."""
    shares = hits[tries > 0] / tries[tries > 0]
    return len(shares), float(shares.mean()) if len(shares) else None


class Bias(NamedTuple):
    questions: int
    first: Share
    consistency: float


def position_bias(judge: Votes, guarantee: bounds.Guarantee) -> Bias | None:
    """From the questions with a vote in each order, and the votes that merged two such."""
    one, other = (judge.counts((judge.first == side).astype(float)) for side in (1, -1))
    both = np.flatnonzero(one.any(axis=1) & other.any(axis=1))
    one, other = (each[both] / each[both].sum(axis=1, keepdims=True) for each in (one, other))
    merged = ~np.isnan(judge.lean)
    lean = np.append((one - other) @ [-0.5, 0, 0.5], judge.lean[merged])
    if not len(lean):
        return None
    steady = np.append((one * other).sum(axis=1), judge.lean[merged] == 0)
    clusters = judge.contexts[np.append(both, judge.question[merged])]
    # Without contexts, each merged vote was about a prompt of its own.
    clusters = np.where(clusters < 0, -1 - np.arange(len(clusters)), clusters)
    return Bias(
        len(lean), _share((1 + lean) / 2, np.ones(len(lean)), [clusters], guarantee), float(steady.mean())
    )


def _share(values: Floats, weights: Floats, clusterings: list[Ints], guarantee: bounds.Guarantee) -> Share:
    """A weighted mean of values from 0 to 1, which may err together within a cluster of either kind.

    Two kinds' variances add up, less that of their intersections (Cameron, Gelbach and Miller, 2011).
    """
    weights = weights / weights.sum()
    errors = weights * (values - (mean := float(weights @ values)))
    groups = [np.unique(each, return_inverse=True)[1] for each in clusterings]
    sizes = np.array([np.square(np.bincount(each, weights)).sum() for each in groups])  # 1 / Kish's count
    raw = np.array([np.square(np.bincount(each, errors)).sum() for each in groups])
    crossed = np.unique(groups[0] * len(values) + groups[-1], return_inverse=True)[1]
    variances = raw / np.maximum(1 - sizes, 1e-9)
    variance = max(variances.sum() - np.square(np.bincount(crossed, errors)).sum(), variances.max())
    count = np.array(1 / sizes.max())
    radius = float(bounds.radius(np.array(variance), 0.25 / count**2, count, guarantee))
    return Share(mean, max(mean - radius, 0), min(mean + radius, 1))
