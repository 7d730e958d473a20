"""How carefully a study is being answered."""

from typing import Literal

from hustings.schemas.annotator import AnnotatorPage
from hustings.schemas.common import Output, PageQuery
from hustings.schemas.results import Interval, Result, ResultQuery


class QualityQuery(ResultQuery, PageQuery):
    """`limit` and `after` page through `by_annotator`."""


class Choices(Output):
    """How often each answer was given to a pair or a direction, and `skip` to any question."""

    left: int
    right: int
    tie: int
    both_bad: int
    skip: int
    strong: int


class BallotCounts(Output):
    complete: int
    unfinished: int
    """Begun and left, or still being answered."""
    unanswered: int | None
    """Taken, with no answer yet. A viewer gets `null` for a subgroup."""


class AnswerTimes(Output):
    """Seconds per answer as the service saw them, to within 5%. Answers sent together share their time."""

    p10: float | None
    median: float | None
    p90: float | None


Flag = Literal["one_sided", "too_fast", "failed_checks"]


class FlagReason(Output):
    flag: Flag
    text: str
    """In plain words, with the person's own figures."""


class Flagged(Output):
    annotator: str
    reasons: list[FlagReason]


class FlagCounts(Output):
    """Of people who count in results. One may have several flags."""

    annotators: int = 0
    """How many have any."""
    one_sided: int = 0
    too_fast: int = 0
    failed_checks: int = 0


class CheckCounts(Output):
    """Attention checks on completed ballots, by people who count in results."""

    passed: int
    failed: int
    screened_out: int | None
    """How many people have been left out for failing. `null` for a subgroup."""


class AnnotatorAgreement(Output):
    """Between people who were asked the same thing, whichever way round. Skips are left out."""

    alpha: float | None
    """Krippendorff's: 1 is full agreement, and 0 is chance. `null` if all answers are the same."""
    level: Literal["nominal", "interval"]
    """Of measurement: `interval` for ratings."""
    observed: float
    """The chance, from 0 to 1, that another person gave the very same answer."""
    questions: int
    """That two people or more answered. An order counts as each of its pairs."""
    answers: int
    """To those questions."""


class Quality(Result):
    side_bias: Interval
    """An annotator's share of left answers minus their share of right ones. It should be 0.

    It is a mean, in which a few one-sided people hardly show. `flags` counts those.
    """
    choices: Choices
    ballots: BallotCounts
    seconds: AnswerTimes
    groups: dict[str, dict[str, int | None]]
    """How many have answered, by declared field and category. A viewer gets `null` where that is private."""
    flags: FlagCounts = FlagCounts()
    flagged: list[Flagged] | None = None
    """Only for the admin: the first 1,000 of those whom `flags` counts."""
    checks: CheckCounts | None = None
    """`null` in a study that has never had any."""
    agreement: AnnotatorAgreement | None = None
    """`null` until two people have answered the same question."""
    by_annotator: AnnotatorPage | None = None
    """Only for the admin."""
