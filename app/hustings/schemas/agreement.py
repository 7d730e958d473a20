"""How often automatic judges agree with people."""

from hustings.schemas.common import Output
from hustings.schemas.results import Interval, Result


class PositionBias(Interval):
    """From the questions that a judge saw in both orders.

    The `estimate` is the share of its votes that went to the side shown first, with a tie as half of one.
    Without a bias that is 0.5.
    """

    questions: int
    consistency: float
    """How often its verdict stayed the same when the sides were swapped."""


class SourceAgreement(Output):
    """A question is two candidates, in either order, and their context. Both-bad counts as a tie."""

    name: str
    answers: int
    """The judge's comparisons. In a study with prompts, only those that name their context."""
    shared: int
    """The questions that people answered too."""
    agreement: float | None
    """How often its verdict is the same as one person's, with each shared question counting once."""
    lower: float | None
    upper: float | None
    agreement_without_ties: float | None
    """The same where both took a side. Guessing gives 0.5."""
    people_shared: int
    """The shared questions that two or more people answered."""
    people_agreement: float | None
    """How often two people agree on those: the figure to hold the judge's against."""
    position_bias: PositionBias | None
    """`null` unless it saw some questions in both orders."""


class Agreement(Result):
    """`annotators` and `answers` count the people, live and imported, whom the judges are compared with."""

    sources: list[SourceAgreement]
    """One for each automatic judge, in the order of importing."""
