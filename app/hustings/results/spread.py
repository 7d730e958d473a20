"""Which candidates annotators agree on, and which split them. The figures are the ranking's."""

from hustings.presentation.placed import shared_ranks
from hustings.results.ranking import ranking
from hustings.results.view import View
from hustings.schemas.ranking import RankingQuery
from hustings.schemas.results import Result
from hustings.schemas.spread import CandidateSpread, Spread, SpreadQuery


def spread(view: View, query: SpreadQuery) -> Spread:
    ranked = ranking(view, RankingQuery(**query.model_dump(), top=1))
    candidates = [
        CandidateSpread(
            id=each.id,
            levels=each.levels,
            estimate=each.spread,
            lower=each.spread_lower,
            upper=each.spread_upper,
            promise=each.spread_promise,
            welfare=each.estimate,
            rank=rank,
        )
        for each, rank in zip(ranked.candidates, shared_ranks(ranked.candidates), strict=True)
        if ranked.annotators > 1 and rank and each.spread is not None
    ]
    clear = [each for each in candidates if (each.lower or 0) > (ranked.spread_floor or 0)]
    clear.sort(key=lambda each: -(each.lower or 0))
    return Spread(
        **ranked.model_dump(include=set(Result.model_fields)),
        candidates=candidates,
        floor=ranked.spread_floor,
        leader=ranked.winner.id if ranked.winner and not ranked.winner.level_with else None,
        divisive=[] if ranked.refuted else [each.id for each in clear],
    )
