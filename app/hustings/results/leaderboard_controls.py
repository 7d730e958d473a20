"""Controls as people ask for them and read them, and the warning that one is called for."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hustings.formats.tables.roles import words
from hustings.results.figures import rounded_each
from hustings.schemas.leaderboard import Control, ExplainedLead, Model
from hustings.schemas.problem import Problem, invalid, not_identifiable
from hustings.stats.bounds import Intervals
from hustings.stats.leaderboard.controls import Confounded, Separated
from hustings.stats.leaderboard.details import LENGTH, POSITION, Answers
from hustings.stats.leaderboard.lead import Explanation, explain_lead, lopsided
from hustings.stats.leaderboard.tally import PairTally, Tallies, kinds_of_answer

ELO_POINTS, ELO_MEAN = 400 / math.log(10), 1000
CHECKED = 20_000
"""About the most answers that are looked at to see whether a lead is explained, unless candidates are
so many that each would have under ten."""

_UNKNOWN = {
    LENGTH: "No answer is about two responses of different known lengths. Where a candidate is always the"
    " same text, its length cannot be told apart from its score.",
    POSITION: "No answer says which side was shown first. Winners and losers do not, and a verdict that was"
    " given in both orders is already net of it.",
}
_FIXED = {
    LENGTH: "each candidate is always of one length",
    POSITION: "one candidate is always shown first",
}


class Tallied(NamedTuple):
    """What a leaderboard is fitted to."""

    all: Tallies
    tally: PairTally  # that the model reads
    automatic: bool = False  # they are a judge's, and its contexts stand in for annotators
    warnings: Sequence[str] = ()


def control_names(asked: Sequence[str]) -> list[str]:
    """As the answers' details name them, each once."""
    return list(dict.fromkeys(words(name) or name for name in asked))


def tallied(answers: Answers, model: Model, controls: Sequence[str], automatic: bool) -> Tallied:
    """With a covariate for each control. An automatic judge's votes err together within a context."""
    if automatic and (contexts := answers.several_contexts()) is not None:
        answers = answers.clustered(contexts)
    if not controls:
        return Tallied(tallies := Tallies.of(answers.records), tallies.read_by(model), automatic)
    if model == "cardinal":
        raise invalid("Controls are for comparisons, and this leaderboard scores ratings.")
    is_numeric = model == "paired_linear"
    answers = answers.take(kinds_of_answer(answers.records)[is_numeric])
    covariates = np.column_stack([answers.details.covariate(name) for name in controls])
    for name, values in zip(controls, covariates.T, strict=True):
        if len(answers) and not (np.abs(values) > 0).any():
            offered = " and ".join(map(repr, answers.details.controls())) or "nothing"
            otherwise = f"No answer has a number {name!r} in which its sides differ. They have {offered}."
            raise not_identifiable(_UNKNOWN.get(name, otherwise))
    is_known = ~np.isnan(covariates).any(axis=1)
    lacking = " or ".join(
        name for name, own in zip(controls, covariates.T, strict=True) if np.isnan(own).any()
    )
    warning = (
        f"{(~is_known).sum():,} of {len(answers):,} answers are left out, as their {lacking} is not known."
    )
    records = answers.records[is_known]
    tally = PairTally.of_records(records, "value" if is_numeric else "choice", covariates[is_known])
    return Tallied(Tallies.of(records), tally, automatic, [warning] * bool(lacking))


def refusal(error: Confounded | Separated, controls: Sequence[str]) -> Problem:
    if isinstance(error, Separated):
        return not_identifiable(
            f"By {' and '.join(controls)} one can foretell answers without fail, so no finite coefficient"
            " fits them. That is usual with few answers. Gather more, or leave the control out."
        )
    name = controls[error.place]
    example = _FIXED.get(name, "each candidate always has the same number")
    others = f", or it repeats {' and '.join(controls[: error.place])}" * (error.place > 0)
    return not_identifiable(
        f"The effect of {name} cannot be told apart from the scores. That is so when {example}{others}, or"
        " when answers are too few. Leave the control out."
    )


def described(controls: Sequence[str], found: Intervals, model: Model) -> list[Control]:
    columns = {name: rounded_each(own, found.standard_error).tolist() for name, own in vars(found).items()}
    return [
        Control(name=name, **own, meaning=_meaning(name, own, model))
        for name, *values in zip(controls, *columns.values(), strict=True)
        if (own := dict(zip(columns, values, strict=True)))
    ]


def _cause(control: str) -> str:
    named = {LENGTH: "Being twice as long", POSITION: "Being shown first"}
    return named.get(control, f"Having 1 more in {control!r}")


def _meaning(control: str, found: dict[str, Any], model: Model) -> str:
    scale, unit = (ELO_POINTS, "Elo points") if model == "bradley_terry" else (1, "in score")
    middle, low, high = (_figure(scale * found[name]) for name in ("estimate", "lower", "upper"))
    doubt = ", so it may make no difference" * (found["lower"] <= 0 <= found["upper"])
    return f"{_cause(control)} is worth {middle} {unit} ({low} to {high}){doubt}."


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 10 else f"{value:.2g}"


def explained(
    answers: Callable[[float], Answers], total: int, ids: Sequence[str], leader: int, exact: bool = True
) -> ExplainedLead | None:
    """`answers` gives about a share of the `total`, with candidates numbered by their places in `ids`.

    A sample is looked at first. With `exact`, what it shows is worked out again from all.
    """
    found = None
    for share in dict.fromkeys([min(max(CHECKED, 10 * len(ids)) / max(total, 1), 1), *[1] * exact]):
        some = answers(share)
        if not (found := explain_lead(some, len(ids), leader, lopsided(some))):
            return None
    assert found
    return ExplainedLead.model_validate(
        {
            "controls": list(found.coefficients),
            "leader": ids[leader],
            "rival": ids[found.rival],
            "lead": round(found.lead, 8),
            "controlled_lead": round(found.controlled_lead, 8),
            "controlled_leader": ids[found.rival if found.controlled_lead < 0 else leader],
            "warning": _warning(found, ids[leader], ids[found.rival]),
        }
    )


def _warning(found: Explanation, leader: str, rival: str) -> str:
    names = ["length" if name == LENGTH else "the side shown" for name in found.coefficients]
    worth = [
        f"{_cause(name)} is worth {_figure(ELO_POINTS * own)} Elo points."
        for name, own in found.coefficients.items()
    ]
    before, after = (_figure(ELO_POINTS * each) for each in (found.lead, abs(found.controlled_lead)))
    without = (
        f"{rival!r} would lead, and {leader!r} would be number {found.controlled_rank}, {after} points behind"
        if found.controlled_lead < 0
        else f"{leader!r} would still lead, but be {after} points ahead of {rival!r} in place of {before}"
    )
    return (
        f"Much of the lead of {leader!r} is explained by {' and '.join(names)}. {' '.join(worth)}"
        f" Without that, {without}. A leaderboard can control for {' and '.join(found.coefficients)}."
    )
