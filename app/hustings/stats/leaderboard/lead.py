"""Whether a liking for length, or for a side, explains much of the leader's lead."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from hustings.stats.arrays import Floats, Ints
from hustings.stats.bounds import Guarantee
from hustings.stats.leaderboard.controls import Confounded, Separated
from hustings.stats.leaderboard.details import LENGTH, POSITION, Answers
from hustings.stats.leaderboard.scores import Scores, TooLarge, fit_leaderboard
from hustings.stats.leaderboard.tally import ANONYMOUS, ZERO, PairTally, Tallies

SURE = Guarantee("anytime", 0.025)
"""For each of the two likings, so that however often one looks, either is wrongly found in 5% of studies."""
MUCH = 0.5
"""Of the lead. What is explained must also exceed the lead's standard error."""
CROWD = 20
"""From this many annotators on, a liking must be more than a few of them could give by chance."""
_BY_CHANCE = 0.01  # that an even draw gives some candidate as lopsided a share of a covariate


class Explanation(NamedTuple):
    coefficients: dict[str, float]
    """By control."""
    rival: int
    lead: float
    controlled_lead: float
    controlled_rank: int
    """The leader's, from 1."""


def lopsided(answers: Answers) -> list[str]:
    """Of length and position, those that favour some candidate beyond chance, and so can move a score."""
    records, found = answers.records, []
    for name in (LENGTH, POSITION) if answers.details.numbers else ():
        if (values := np.nan_to_num(answers.details.covariate(name)) * (records["right"] != ZERO)).any():
            (left, left_squares), (right, right_squares) = (
                [np.bincount(side, each, ZERO + 1) for each in (values, values**2)]
                for side in (records["left"].astype(np.intp), records["right"].astype(np.intp))
            )
            variance = left_squares + right_squares
            most = special.ndtri(_BY_CHANCE / (2 * np.count_nonzero(variance))) ** 2
            found += [name] * bool(((left - right) ** 2 > most * variance).any())
    return found


def explain_lead(answers: Answers, size: int, leader: int, suspects: Sequence[str]) -> Explanation | None:
    """By a liking for one of the `suspects` or for both, if the answers leave no doubt of it.

    A liking shows in how the same two candidates fare as their lengths or sides vary. So it is not mistaken
    for better candidates that also write at greater length.
    """
    answers, liked = answers.take(answers.records["right"] != ZERO), list[str]()
    try:
        for name in suspects:
            if controlled := _if_liked(_knowing(answers, [name]), size, name):
                liked.append(name)
                if found := _explanation(answers, [name], controlled, leader):
                    return found
        if len(liked) > 1:
            return _explanation(answers, liked, _fit(_knowing(answers, liked), size, liked), leader)
    except (Confounded, Separated, TooLarge):
        pass
    return None


def _knowing(answers: Answers, controls: Sequence[str]) -> Answers:
    return answers.take(~np.isnan(sum(map(answers.details.covariate, controls))))


def _fit(answers: Answers, size: int, controls: Sequence[str]) -> Scores:
    covariates = np.column_stack([answers.details.covariate(name) for name in controls])
    return fit_leaderboard(
        PairTally.of_records(answers.records, "choice", covariates), size, "bradley_terry", rough=True
    )


def _if_liked(answers: Answers, size: int, control: str) -> Scores | None:
    """The controlled scores, if the coefficient is not 0 whichever answers err together."""
    scores = None
    for clusters in _clusterings(answers, control) if len(answers) else ():
        try:
            scores = _fit(answers.clustered(clusters), size, [control])
        except (Confounded, Separated):
            return None
        assert scores.controls
        coefficient = scores.controls.intervals(SURE)
        if not (coefficient.lower[0] > 0 or coefficient.upper[0] < 0):
            return None
    return scores


def _clusterings(answers: Answers, control: str) -> Iterator[Ints]:
    """A response that happens to be good and long wins whenever it is shown, and is still one response."""
    records = answers.records
    if (contexts := answers.several_contexts()) is not None:
        yield contexts
    elif control == LENGTH:  # the same two responses, as far as one can tell
        pair = np.sort([records["left"], records["right"]], axis=0)
        alike = np.column_stack([*pair, np.abs(answers.details.covariate(LENGTH))])
        yield np.unique(alike, axis=0, return_inverse=True)[1].ravel()
    else:  # a weight is one person's answer, said again and again
        said = records[["annotator", "left", "right", "choice"]]
        runs = np.cumsum(np.append(False, said[1:] != said[:-1]))
        yield np.where(records["annotator"] == ANONYMOUS, ANONYMOUS, runs)
    if len(np.unique(records["annotator"])) >= CROWD:
        yield records["annotator"]


def _explanation(
    answers: Answers, controls: Sequence[str], controlled: Scores, leader: int
) -> Explanation | None:
    size, records = len(controlled.estimate), _knowing(answers, controls).records
    plain = fit_leaderboard(Tallies.of(records).choices, size, "bradley_terry", rough=True)
    is_rival = (plain.component == plain.component[leader]) & (np.arange(size) != leader)
    if not is_rival.any():
        return None
    behind: Floats = np.where(is_rival, controlled.estimate[leader] - controlled.estimate, np.inf)
    rival = int(behind.argmin())
    lead, left = float(plain.estimate[leader] - plain.estimate[rival]), float(behind[rival])
    error = plain.gap_error(leader, rival)
    # The leader by another objective than the mean may be well behind in wins, and then has no such lead.
    if lead < -error or lead - left < max(MUCH * lead, error):
        return None
    assert controlled.controls
    coefficients = dict(zip(controls, controlled.controls.intervals(SURE).estimate.tolist(), strict=True))
    return Explanation(coefficients, rival, lead, left, 1 + int((behind < 0).sum()))
