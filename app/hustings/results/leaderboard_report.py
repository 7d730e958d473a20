"""From tallies to the leaderboard that people read, for the service and the command line alike."""

from collections.abc import Mapping, Sequence

import numpy as np

from hustings.formats.comparisons.reading import Comparisons
from hustings.formats.lookalikes import lookalikes
from hustings.results.figures import guarantee, listed, promise_of, rounded, small_team_warning
from hustings.results.odds import MODEL, chance_columns, regret_fields
from hustings.schemas.leaderboard import (
    ComparisonGraph,
    Leaderboard,
    LeaderboardQuery,
    Model,
    Standing,
    SuggestedPair,
)
from hustings.schemas.problem import Problem, not_identifiable
from hustings.schemas.results import Favourite
from hustings.stats.arrays import Ints
from hustings.stats.bounds import Intervals
from hustings.stats.chances import Chances, chances, rank_ranges
from hustings.stats.leaderboard import topology
from hustings.stats.leaderboard.scores import Scores, TooLarge, fit_leaderboard
from hustings.stats.leaderboard.tally import PairTally, Tallies
from hustings.stats.raking import Shortfall

SUGGESTIONS = 10
TEXT_SHOWN = 200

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
    "A score counts answers, so busy annotators count for more. Annotators are independent of each other, "
    "but each one's answers may err together."
)
PANEL = (
    "Each annotator counts once, however much they answered. Their answers are to questions drawn at random,"
    " and the scores are those that all of the questions would give."
)


def build_leaderboard(
    tallies: Tallies,
    tally: PairTally,
    ids: Sequence[str],
    texts: Mapping[str, str],
    query: LeaderboardQuery,
    model: Model,
    missed: Shortfall | None = None,
) -> Leaderboard:
    """Score the candidates `ids`, which the tallies number by their places.

    `tally` is the one of them that the model reads, as it is to be weighted. Its weights have `missed` that.
    """
    try:
        scores = fit_leaderboard(tally, len(ids), model, missed)
    except TooLarge as error:
        raise Problem(409, "too_many_candidates", str(error)) from None
    intervals, unit = scores.intervals(guarantee(query)), scores.noise**0.5
    intervals = Intervals(*(rounded(each, unit) for each in vars(intervals).values()))
    odds = _chances(scores, intervals, query.top or 1)
    standings = _standings(scores, intervals, odds, tallies, tally, ids, texts)
    standings.sort(key=lambda one: (one.component, one.rank or 0, one.id))
    return Leaderboard(
        annotators=tally.annotators,
        answers=tally.answers,
        confidence=query.confidence,
        bounds=query.bounds,
        speaks_for=query.speaks_for or "population",
        promise=promise_of(False, guarantee(query)),
        verified=False,
        assumes=[MODELS[model], PANEL if guarantee(query).panel else CLUSTERS, *([MODEL] if odds else [])],
        warnings=_warnings(scores, tally, ids) + small_team_warning(query, tally.annotators, tally.answers),
        model=model,
        candidates=standings,
        winner=odds and Favourite(id=ids[odds.leader], **regret_fields(odds, query.confidence)),
        graph=_graph(scores, tally, ids),
    )


def rank_file(comparisons: Comparisons, query: LeaderboardQuery) -> Leaderboard:
    """Score a file on its own. Unless a model is named, a file of numbers gets the one that suits it."""
    tallies = Tallies.of(comparisons.records)
    model: Model = query.model or "bradley_terry"
    if not query.model and tallies.differences.answers == tallies.choices.answers > 0:
        model = "paired_linear"
    elif not query.model and tallies.ratings.answers and not tallies.choices.answers:
        model = "cardinal"
    skipped = [f"Skipped {rows:,} row(s): {reason}." for reason, rows in comparisons.skipped.items()]
    if not tallies.read_by(model).answers:
        raise not_identifiable(" ".join([f"There are no {NEEDS[model]} for {model} to score.", *skipped]))
    tally = tallies.read_by(model).as_panel() if guarantee(query).panel else tallies.read_by(model)
    return build_leaderboard(tallies, tally, comparisons.candidates, comparisons.texts, query, model)


def _chances(scores: Scores, intervals: Intervals, top: int) -> Chances | None:
    scored = scores.component[np.isfinite(scores.estimate)]
    if not len(scored) or scored.max() > scored.min():
        return None
    others = -1 / max(len(scored) - 1, 1)  # the scores add up to nothing, so their errors offset each other
    return chances(intervals, top, lambda places: others + (1 - others) * np.eye(len(places)))


def _rank_ranges(scores: Scores, intervals: Intervals) -> Ints:
    """[2, N] within each component, and 0 without a score."""
    ranges, scored = np.zeros((2, len(scores.estimate)), np.int64), np.isfinite(scores.estimate)
    for component in np.unique(scores.component[scored]):
        places = np.flatnonzero(scored & (scores.component == component))
        ranges[:, places] = rank_ranges(intervals.lower[places], intervals.upper[places])
    return ranges


def _standings(
    scores: Scores,
    intervals: Intervals,
    odds: Chances | None,
    tallies: Tallies,
    tally: PairTally,
    ids: Sequence[str],
    texts: Mapping[str, str],
) -> list[Standing]:
    size, choices, read = len(ids), tallies.choices.pairs, tallies.read_by(scores.model).pairs
    ties = choices.count - choices.squares
    answers = read.per_candidate(read.count, read.count, size)
    weight, total = (
        tally.pairs.per_candidate(each, each, size) for each in (tally.pairs.count, tally.pairs.total)
    )
    means = total / np.where((weight > 0) & (scores.model == "cardinal"), weight, np.nan)
    ranks = zip(
        ("rank", "best_rank", "worst_rank"), (_ranks(scores), *_rank_ranges(scores, intervals)), strict=True
    )
    fields = {
        "id": ids,
        "text": [texts.get(name, "")[:TEXT_SHOWN] or None for name in ids],
        **{name: [rank or None for rank in values.tolist()] for name, values in ranks},
        **{name: listed(values) for name, values in vars(intervals).items()},
        **chance_columns(odds, np.arange(size)),
        "wins": choices.per_candidate(choices.wins, choices.losses, size).tolist(),
        "losses": choices.per_candidate(choices.losses, choices.wins, size).tolist(),
        "ties": choices.per_candidate(ties, ties, size).tolist(),
        "answers": answers.tolist(),
        "mean_rating": listed(rounded(means, scores.noise**0.5)),
        "component": scores.component.tolist(),
        "unbounded": scores.unbounded.tolist(),
    }
    rows = (dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True))
    return [Standing(**row) for row in rows]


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
    def some(which: Ints | list[int]) -> str:
        names = ", ".join(repr(ids[place]) for place in which[:3])
        return names + (f" and {len(which) - 3:,} more" if len(which) > 3 else "")

    if not tally.answers:
        return [f"There are no {NEEDS[scores.model]} yet, which is what this leaderboard scores."]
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
    if tally.anonymous_answers and tally.dependence is None:
        warnings.append(
            f"Answers without an annotator ({tally.anonymous_answers:,}) each count as a different person. "
            "If few people gave them, the intervals are too narrow."
        )
    return warnings + lookalikes("ids", ids)
