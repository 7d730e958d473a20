"""From tallies to the leaderboard that people read, for the service and the command line alike."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from hustings.formats.comparisons import Comparisons
from hustings.schemas.leaderboard import ComparisonGraph, Leaderboard, Model, Standing, SuggestedPair
from hustings.schemas.problem import Problem, not_identifiable
from hustings.stats import topology
from hustings.stats.arrays import Floats, Ints
from hustings.stats.bounds import Guarantee
from hustings.stats.leaderboard import Scores, TooLarge, fit_leaderboard
from hustings.stats.leaderboard_tally import PairTally, Tallies

SUGGESTIONS = 10
TEXT_SHOWN = 200
FEW_PEOPLE = 10

MODELS: dict[Model, str] = {
    "bradley_terry": "The log odds of a win are the gap between two scores. A tie is half a win each.",
    "thurstone": "The probit of a win is the gap between two scores. A tie is half a win each.",
    "paired_linear": "A difference is the gap between two scores plus noise of one size for all pairs.",
    "cardinal": "A rating is the candidate's score plus noise of one size for all candidates.",
}
NEEDS: dict[Model, str] = {
    "bradley_terry": "comparisons",
    "thurstone": "comparisons",
    "paired_linear": "numeric differences",
    "cardinal": "ratings",
}
CLUSTERS = (
    "Every answer weighs the same in a score. Annotators are independent of each other, "
    "but each one's answers may err together."
)


@dataclass(frozen=True)
class Fitted:
    """The costly part of a leaderboard, which can be reported at any confidence."""

    scores: Scores
    standings: list[Standing]
    """Without their bounds, in the order of the scores."""
    graph: ComparisonGraph
    annotators: int
    answers: int
    warnings: list[str]

    def report(
        self, confidence: float, bounds: Literal["anytime", "fixed"], *, verified: bool
    ) -> Leaderboard:
        intervals = self.scores.intervals(Guarantee(bounds, 1 - confidence))
        ends = zip(self.standings, _optional(intervals.lower), _optional(intervals.upper), strict=True)
        standings = [one.model_copy(update={"lower": lower, "upper": upper}) for one, lower, upper in ends]
        return Leaderboard(
            annotators=self.annotators,
            answers=self.answers,
            confidence=confidence,
            bounds=bounds,
            verified=verified,
            assumes=[MODELS[self.scores.model], CLUSTERS],
            warnings=self.warnings,
            model=self.scores.model,
            candidates=sorted(standings, key=lambda one: (one.component, one.rank or 0, one.id)),
            graph=self.graph,
        )


def fit(tallies: Tallies, ids: Sequence[str], texts: Mapping[str, str], model: Model) -> Fitted:
    """Score the candidates `ids`, which the tallies number by their places."""
    tally = tallies.read_by(model)
    try:
        scores = fit_leaderboard(tally, len(ids), model)
    except TooLarge as error:
        raise Problem(409, "too_many_candidates", str(error)) from None
    standings, graph = _standings(scores, tallies, ids, texts), _graph(scores, tally, ids)
    return Fitted(
        replace(scores, parts=[]),
        standings,
        graph,
        tally.annotators,
        tally.answers,
        _warnings(scores, tally, ids),
    )


def rank_file(comparisons: Comparisons, model: Model | None) -> Fitted:
    """Score a file on its own. By default with Bradley-Terry, unless all of its answers are numbers."""
    tallies = Tallies.of(comparisons.records)
    if model is None:
        numeric = tallies.differences.answers == tallies.choices.answers > 0
        rated = tallies.ratings.answers and not tallies.choices.answers
        model = "cardinal" if rated else "paired_linear" if numeric else "bradley_terry"
    skipped = [f"Skipped {rows:,} row(s): {reason}." for reason, rows in comparisons.skipped.items()]
    if not tallies.read_by(model).answers:
        raise not_identifiable(" ".join([f"There are no {NEEDS[model]} for {model} to score.", *skipped]))
    fitted = fit(tallies, comparisons.candidates, comparisons.texts, model)
    return replace(fitted, warnings=fitted.warnings + skipped)


def _standings(
    scores: Scores, tallies: Tallies, ids: Sequence[str], texts: Mapping[str, str]
) -> list[Standing]:
    size, choices, read = len(ids), tallies.choices.pairs, tallies.read_by(scores.model).pairs
    ties = choices.count - choices.squares
    answers = read.per_candidate(read.count, read.count, size)
    rated = (answers > 0) & (scores.model == "cardinal")
    means = np.where(rated, read.per_candidate(read.total, read.total, size) / np.maximum(answers, 1), np.nan)
    fields = {
        "id": ids,
        "text": [texts.get(name, "")[:TEXT_SHOWN] or None for name in ids],
        "rank": [rank or None for rank in _ranks(scores).tolist()],
        "estimate": _optional(scores.estimate),
        "standard_error": _optional(np.sqrt(scores.errors.variance)),
        "wins": choices.per_candidate(choices.wins, choices.losses, size).tolist(),
        "losses": choices.per_candidate(choices.losses, choices.wins, size).tolist(),
        "ties": choices.per_candidate(ties, ties, size).tolist(),
        "answers": answers.tolist(),
        "mean_rating": _optional(means),
        "component": scores.component.tolist(),
        "unbounded": scores.unbounded.tolist(),
    }
    rows = (dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True))
    return [Standing(lower=None, upper=None, **row) for row in rows]


def _ranks(scores: Scores) -> Ints:
    """From 1 in each component, shared by scores that differ only by rounding; 0 without a score."""
    order = np.lexsort((-scores.estimate, scores.component))
    component, estimate = scores.component[order], scores.estimate[order]
    opens = np.diff(component, prepend=-1) > 0
    drops = opens | (-np.diff(estimate, prepend=0) > 1e-9 * np.sqrt(scores.noise))
    place, ranks = np.arange(len(order)), np.zeros(len(order), np.int64)
    ranks[order] = np.maximum.accumulate(place * drops) - np.maximum.accumulate(place * opens) + 1
    return np.where(np.isnan(scores.estimate), 0, ranks)


def _graph(scores: Scores, tally: PairTally, ids: Sequence[str]) -> ComparisonGraph:
    compared = scores.model != "cardinal"
    suggested = topology.suggest_pairs(scores, SUGGESTIONS) if compared else []
    spectrum = lower = upper = None
    if compared and scores.parts:
        spectrum = topology.spectrum(len(ids), [(part.graph, part.count) for part in scores.parts])
        limit = float(np.nanmax(np.abs(scores.estimate)))
        lower, upper = topology.minimax_bounds(
            scores.model, spectrum, len(ids), tally.answers, scores.noise**0.5, limit
        )
    return ComparisonGraph(
        components=int(scores.component.max(initial=-1)) + 1,
        lambda_2=spectrum.lambda_2 if spectrum else None,
        trace_inverse=spectrum.trace_inverse if spectrum else None,
        expected_error=topology.expected_error(scores) if scores.parts else None,
        minimax_lower=lower,
        minimax_upper=upper,
        suggested_pairs=[
            SuggestedPair(left=ids[pair.left], right=ids[pair.right], error_reduction=pair.error_reduction)
            for pair in suggested
        ],
    )


def _warnings(scores: Scores, tally: PairTally, ids: Sequence[str]) -> list[str]:
    def some(which: Ints) -> str:
        names = ", ".join(repr(ids[place]) for place in which[:3])
        return names + (f" and {len(which) - 3:,} more" if len(which) > 3 else "")

    if not tally.answers:
        return [f"There are no {NEEDS[scores.model]} yet."]
    scored, warnings = np.isfinite(scores.estimate), []
    if (groups := len(np.unique(scores.component[scored]))) > 1:
        warnings.append(
            f"The candidates fall into {groups:,} groups that were never compared with each other. "
            "A score means something only within its component."
        )
    if not scored.all():
        warnings.append(f"No answer sets {some(np.flatnonzero(~scored))} against another candidate.")
    if scores.unbounded.any():
        warnings.append(
            f"The answers put no finite score on {some(np.flatnonzero(scores.unbounded))}: every comparison "
            "with the rest went one way. Their scores and bounds rest on a weak prior, one annotator's tie."
        )
    if tally.anonymous_answers:
        warnings.append(
            f"Each of {tally.anonymous_answers:,} answers without an annotator counts as a different person. "
            "If few people gave them, the intervals are too narrow."
        )
    if tally.annotators < FEW_PEOPLE <= tally.answers / tally.annotators:
        warnings.append(
            f"The intervals are wide because the answers come from only {tally.annotators} annotator(s). "
            "To describe these annotators alone, such as one automatic judge, read the file as `independent`."
        )
    spellings: dict[str, int] = {}
    twins = [place for place, name in enumerate(ids) if spellings.setdefault(name.casefold(), place) != place]
    if twins:
        warnings.append(f"Some ids differ from another only in letter case: {some(np.array(twins))}.")
    return warnings


def _optional(values: Floats) -> list[float | None]:
    return [value if math.isfinite(value) else None for value in values.tolist()]
