"""Results as text for a terminal."""

from collections.abc import Iterable

from hustings.cli.headline import headline
from hustings.cli.printing import label, marked, number, placings, print_notes, print_table, say
from hustings.cli.rank import print_leaderboard
from hustings.schemas.candidate import ListedCandidate
from hustings.schemas.committee import Committee
from hustings.schemas.leaderboard import Leaderboard
from hustings.schemas.quality import Quality
from hustings.schemas.ranking import Moments, Ranking
from hustings.schemas.results import Interval, Result
from hustings.schemas.segments import Segments

INTERVAL = "estimate", "lower", "upper"
LIKINGS = 3
PREDICTED = (
    "Ranges marked (predicted) rest on the candidates' features. They hold on average over candidates,"
    " and may miss one that is unlike its features."
)

Labels = dict[str, str]


def labels(candidates: Iterable[ListedCandidate]) -> Labels:
    return {each.id: label(each.id, each.text) for each in candidates}


def cells(interval: Interval) -> tuple[float | None, ...]:
    return interval.estimate, interval.lower, interval.upper


def print_result(result: Result, candidates: Iterable[ListedCandidate]) -> None:
    match result:
        case Ranking():
            _print_ranking(result, labels(candidates))
        case Committee():
            _print_committee(result, labels(candidates))
        case Segments():
            _print_segments(result, labels(candidates))
        case Leaderboard():
            print_leaderboard(result)
        case Moments():
            _print_moments(result, labels(candidates))
        case Quality():
            _print_quality(result)
    if result.weighted:
        effective = f"{result.effective_annotators or 0:,.0f}"
        say(f"Weighted to the study's targets, the {result.annotators:,} annotators count as {effective}.")
    if result.speaks_for == "panel":
        say("It speaks for exactly the people who answered.")
    if isinstance(result, Ranking | Moments | Committee) and _shows_prediction(result):
        say(PREDICTED)
    print_notes(result.warnings)


def _shows_prediction(result: Ranking | Moments | Committee) -> bool:
    if isinstance(result, Committee):
        return result.promise == "on_average"
    winner = result.winner if isinstance(result, Ranking) else None
    return any(each and each.promise == "on_average" for each in (winner, *result.candidates))


def _print_heading(title: str, result: Result, bounded: bool = True) -> None:
    bounds = f", with {100 * result.confidence:g}% {result.bounds} bounds" if bounded else ""
    say(f"{title} from {result.answers:,} answers by {result.annotators:,} annotators{bounds}")
    say()


def _within(interval: Interval) -> str:
    return "{} (from {} to {})".format(*map(number, cells(interval)))


def _percent(share: float | None) -> str | None:
    return None if share is None else f"{share:.0%}"


def _print_ranking(ranking: Ranking, names: Labels) -> None:
    _print_heading(f"Ranking by {ranking.objective}", ranking)
    headers, placed = placings(ranking.candidates)
    rows = [
        (*cells(each), each.spread, *own, marked(names[each.id], each.promise))
        for each, own in zip(ranking.candidates, placed, strict=True)
    ]
    print_table([*INTERVAL, "spread", *headers, "candidate"], rows)
    say()
    for line in headline(ranking, names):
        say(line)
    if ranking.fit and ranking.fit.explained is not None:
        say(f"The features explain {ranking.fit.explained:.0%} of the variance in welfare.")


def _print_moments(moments: Moments, names: Labels) -> None:
    _print_heading(f"E[u^{moments.order}] by the {moments.estimator} estimator", moments)
    rows = [(*cells(each), marked(names[each.id], each.promise)) for each in moments.candidates]
    print_table([*INTERVAL, "candidate"], rows)


def _print_committee(committee: Committee, names: Labels) -> None:
    _print_heading("Committee", committee)
    if not committee.members:
        say("There are too few answers to choose one.")
        return
    rows = [(_percent(each.share), each.gain, each.welfare, names[each.id]) for each in committee.members]
    print_table(["share", "gain", "welfare", "member"], rows)
    say()
    if committee.cost is not None:
        say(f"They cost {committee.cost:,.15g} together.")
    if committee.search == "top_by_welfare":
        say("These are the top by welfare: the answers do not yet show a set that serves people better.")
    worth = marked(_within(committee), committee.promise)
    say(f"Top-choice welfare: {worth}, audited by {committee.audited:,} annotators.")
    if top := committee.top_by_welfare:
        say(
            f"The model gives it {number(committee.model_estimate)}, and the top candidates by welfare"
            f" {number(top.estimate)}: {', '.join(top.members)}."
        )
    say("Shares and gains come from the model. The bounds do not.")


def _print_segments(segments: Segments, names: Labels) -> None:
    _print_heading("Segments in the model", segments, bounded=False)
    if segments.too_few_answers:
        say("There are too few answers to find any.")
        return
    rows = []
    for segment in segments.segments:
        likings = [("most", each) for each in segment.favourites[:LIKINGS]]
        likings += [("least", each) for each in segment.least_liked[:LIKINGS]]
        for place, (verb, each) in enumerate(likings):
            rows.append(
                ("" if place else _percent(segment.share), verb, each.utility, each.others, names[each.id])
            )
    print_table(["share", "likes", "utility", "others", "candidate"], rows)


def _print_quality(quality: Quality) -> None:
    _print_heading("Quality", quality)
    say(f"Side bias: {_within(quality.side_bias)}")
    groups = {"Choices": quality.choices, "Ballots": quality.ballots, "Seconds per answer": quality.seconds}
    for title, group in groups.items():
        say(f"{title}: " + ", ".join(f"{name} {number(value)}" for name, value in group))
