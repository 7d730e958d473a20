"""What a ranking shows at any size, in a few sentences."""

from collections.abc import Iterator, Mapping

from hustings.cli.printing import chance, marked, number
from hustings.schemas.ranking import Decision, Ranking

_NEAR_TIE = 0.02  # chances that differ by less are only noise


def headline(ranking: Ranking, names: Mapping[str, str]) -> Iterator[str]:
    if (winner := ranking.winner) is None:
        yield "There are too few answers to name a leader."
        return
    if winner.regret_bound <= 0 and winner.decided and len(level := _level(ranking)) > 1:
        yield f"Decided, and level in first place: {_listed(level, names)}"
    else:
        yield f"{'Decided' if winner.decided else 'Ahead, but not decided'}: {names[winner.id]}"
    best = ranking.candidates[0].chance_best
    if best is not None and winner.regret_bound > 0:
        usual, likely = number(winner.expected_regret), number(winner.likely_regret)
        yield f"By the model, its chance of being best is {chance(best)}."
        yield f"By the same, choosing it costs {usual} on average, and probably no more than {likely}."
        likeliest = max(ranking.candidates, key=lambda each: each.chance_best or 0)
        if likeliest.chance_best and likeliest.chance_best > best + _NEAR_TIE:
            yield f"Most likely best is {names[likeliest.id]}, at {chance(likeliest.chance_best)}."
    if winner.regret_bound > 0 or winner.promise == "on_average":
        yield f"Another candidate can beat it by at most {_bound(winner)}."
    if ruled_out := len({each.id for each in ranking.candidates}.difference(ranking.contenders)):
        yield f"{ruled_out:,} of these {len(ranking.candidates):,} are ruled out of first place."

    if (top := ranking.top) and (len(top.ids) > 1 or ranking.budget is not None):
        chosen, rival = f"The top {len(top.ids)}", "One left out"
        if ranking.budget is not None:
            chosen = f"Chosen for {top.cost:,.15g} of the budget of {ranking.budget:,.15g}"
            rival = "One that would fit in its place"
        yield f"{chosen}, {'decided' if top.decided else 'not decided'}: {_listed(top.ids, names)}"
        if top.regret_bound > 0 or top.promise == "on_average":
            yield f"{rival} can beat one of them by at most {_bound(top)}."
    if ranking.catching_up:
        yield f"New, and still catching up: {_listed(ranking.catching_up, names)}"
    if top and ranking.speaks_for == "panel":
        yield (
            "It may change if anyone on the panel has yet to take part."
            if top.decided
            else "More answers from these same people may decide it."
        )
    elif top and not top.decided:
        yield from _forecast(top)


def _level(ranking: Ranking) -> list[str]:
    return [each.id for each in ranking.candidates if each.estimate == ranking.candidates[0].estimate]


def _listed(ids: list[str], names: Mapping[str, str]) -> str:
    return ", ".join(names.get(each, each) for each in ids)


def _bound(decision: Decision) -> str:
    return marked(number(decision.regret_bound), decision.promise)


def _forecast(decision: Decision) -> Iterator[str]:
    fewest, most = decision.annotators_needed_lower, decision.annotators_needed_upper
    if fewest and most and fewest < most:
        yield f"Between {fewest:,} and {most:,} more annotators may decide it."
    elif fewest:
        yield f"{'About' if most else 'At least'} {fewest:,} more annotators may decide it."
