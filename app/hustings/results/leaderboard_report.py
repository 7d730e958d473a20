"""From tallies to the leaderboard that people read, for the service and the command line alike."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from hustings.formats.comparisons.reading import Comparisons
from hustings.formats.lookalikes import lookalikes
from hustings.results.figures import guarantee, listed, promise_of, rounded, small_team_warning
from hustings.results.leaderboard_controls import (
    ELO_MEAN,
    ELO_POINTS,
    Tallied,
    control_names,
    described,
    explained,
    tallied,
)
from hustings.results.leaderboard_fit import Fitted, Fitting, rounded_intervals
from hustings.results.odds import MODEL, chance_columns, regret_fields
from hustings.schemas.leaderboard import (
    ExplainedLead,
    Leaderboard,
    LeaderboardQuery,
    Model,
    Standing,
)
from hustings.schemas.problem import not_identifiable
from hustings.schemas.results import Favourite
from hustings.stats.arrays import Ints
from hustings.stats.bounds import Intervals
from hustings.stats.chances import Chances, rank_ranges
from hustings.stats.leaderboard.scores import Scores
from hustings.stats.leaderboard.tally import PairTally, kinds_of_answer
from hustings.stats.raking import Shortfall
from hustings.stats.runs import places_of_each

TEXT_SHOWN, NAME_SHOWN = 200, 60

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
JUDGE = (
    "The scores are one automatic judge's, over contexts like those that it was given. Its votes about one"
    " context may err together, and all others are independent."
)
CONTROLLED = (
    "The scores are those of two sides that are equal in {}. A difference in that adds to the gap in"
    " proportion, and alike for all candidates."
)


def build_leaderboard(
    counted: Tallied,
    ids: Sequence[str],
    texts: Mapping[str, str],
    query: LeaderboardQuery,
    model: Model,
    missed: Shortfall | None = None,
    fit: Callable[[Fitting], Fitted] = Fitting.run,
) -> Leaderboard:
    """Score the candidates `ids`, which the tallies number by their places.

    The tally that the model reads is as it is to be weighted. Its weights have `missed` that.
    `fit` may give an earlier fit again.
    """
    tally, promise, controls = counted.tally, guarantee(query), control_names(query.control)
    fitted = fit(Fitting(tally, ids, model, controls, query.top or 1, missed))
    scores, odds = fitted.scores, fitted.odds
    intervals, usual = (
        rounded_intervals(scores, own) for own in (promise, replace(promise, kind="pointwise"))
    )
    standings = _standings(scores, intervals, usual, odds, counted, ids, texts)
    standings.sort(key=lambda one: (one.component, one.rank or 0, one.id))
    errors = JUDGE if counted.automatic else PANEL if promise.panel else CLUSTERS
    assumes = [MODELS[model], *[CONTROLLED.format(" and ".join(controls))] * bool(controls), errors]
    return Leaderboard(
        annotators=min(tally.annotators, 1) if counted.automatic else tally.annotators,
        answers=tally.answers,
        confidence=query.confidence,
        bounds=query.bounds,
        speaks_for=query.speaks_for or "population",
        promise=promise_of(False, promise),
        verified=False,
        assumes=assumes + [MODEL] * bool(odds),
        warnings=[
            *counted.warnings,
            *_warnings(scores, tally, [texts.get(each, "")[:NAME_SHOWN] or each for each in ids]),
            *([] if counted.automatic else _about_people(tally, query)),
            *lookalikes("ids", ids),
        ],
        model=model,
        candidates=standings,
        winner=odds and Favourite(id=ids[odds.leader], **regret_fields(odds, query.confidence)),
        graph=fitted.graph,
        controls=described(controls, scores.controls.intervals(promise), model)
        if scores.controls and tally.answers
        else [],
        source=query.source,
        automatic=counted.automatic,
    )


def rank_file(comparisons: Comparisons, query: LeaderboardQuery) -> Leaderboard:
    """Score a file on its own. Unless a model is named, a file of numbers gets the one that suits it."""
    answers, ids = comparisons.answers, comparisons.candidates
    choices, differences, ratings = (int(np.count_nonzero(each)) for each in kinds_of_answer(answers.records))
    model: Model = query.model or "bradley_terry"
    if not query.model and differences == choices > 0:
        model = "paired_linear"
    elif not query.model and ratings and not choices:
        model = "cardinal"
    if model not in (models := models_for(choices, differences, ratings)):
        skipped = [f"Skipped {rows:,} row(s): {reason}." for reason, rows in comparisons.skipped.items()]
        raise not_identifiable(" ".join([f"There are no {NEEDS[model]} for {model} to score.", *skipped]))
    if comparisons.automatic:
        query = query.model_copy(update={"speaks_for": None})
    counted = tallied(answers, model, control_names(query.control), comparisons.automatic)
    if guarantee(query).panel:
        counted = counted._replace(tally=counted.tally.as_panel())
    result = build_leaderboard(counted, ids, comparisons.texts, query, model)
    result.available_controls, result.available_models = answers.details.controls(), models
    if leader := leader_to_check(result):
        warn(result, explained(answers.sample, len(answers), ids, ids.index(leader)))
    return result


def models_for(choices: int, differences: int, ratings: int) -> list[Model]:
    """Those that so many answers of each kind give something to score."""
    counts = {"paired_linear": differences, "cardinal": ratings}
    return [model for model in MODELS if counts.get(model, choices)]


def leader_to_check(result: Leaderboard) -> str | None:
    """Whose lead length or side may explain: the best of the largest component, in plain comparisons."""
    is_plain = result.answers and result.model != "cardinal" and not result.controls
    return result.candidates[0].id if is_plain else None


def warn(result: Leaderboard, found: ExplainedLead | None) -> None:
    if found:
        result.explained_lead, result.warnings = found, [found.warning, *result.warnings]


def _rank_ranges(scores: Scores, intervals: Intervals) -> Ints:
    """[2, N] within each component, and 0 without a score."""
    ranges = np.zeros((2, len(scores.estimate)), np.int64)
    for places in places_of_each(np.where(np.isfinite(scores.estimate), scores.component, -1)):
        ranges[:, places] = rank_ranges(intervals.lower[places], intervals.upper[places])
    return ranges


def _standings(
    scores: Scores,
    intervals: Intervals,
    usual: Intervals,
    odds: Chances | None,
    counted: Tallied,
    ids: Sequence[str],
    texts: Mapping[str, str],
) -> list[Standing]:
    size, tally = len(ids), counted.tally
    choices, read = counted.all.choices.pairs, counted.all.read_by(scores.model).pairs
    points = ELO_POINTS if scores.model == "bradley_terry" else np.nan
    elo = {"elo": intervals.estimate, "elo_lower": intervals.lower, "elo_upper": intervals.upper}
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
        "pointwise_lower": listed(usual.lower),
        "pointwise_upper": listed(usual.upper),
        **{name: listed(rounded(ELO_MEAN + points * values, ELO_MEAN)) for name, values in elo.items()},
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


def _warnings(scores: Scores, tally: PairTally, labels: Sequence[str]) -> list[str]:
    def some(which: Ints | list[int]) -> str:
        names = ", ".join(repr(labels[place]) for place in which[:3])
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
    return warnings


def _about_people(tally: PairTally, query: LeaderboardQuery) -> list[str]:
    warnings = small_team_warning(query, tally.annotators, tally.answers)
    if tally.anonymous_answers and tally.dependence is None:
        warnings.append(
            f"Answers without an annotator ({tally.anonymous_answers:,}) each count as a different person. "
            "If few people gave them, the intervals are too narrow."
        )
    return warnings
