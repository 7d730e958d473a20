"""The groups of like-minded annotators, and what each likes and dislikes."""

import numpy as np

from hustings.designs.population import Tastes
from hustings.schemas.committee import Liking, PopulationQuery, Segment, Segments
from hustings.stats.arrays import Ints
from hustings.stats.segments import find_groups
from hustings.studies.figures import rounded
from hustings.studies.population import fitted, why_no_spread
from hustings.studies.view import View

SHOWN = 5


def segments(view: View, query: PopulationQuery) -> Segments:
    scope, fit = view.scope(query.context), fitted(view)
    fields, doubt = fit.preamble(view, query), why_no_spread(view, fit, refuse=True)
    if fit.population is None or doubt:
        fields["warnings"].append(doubt or "There are no answers to find groups in yet.")
        return Segments(**fields, segments=[])

    groups = find_groups(fit.population, fit.annotators, np.random.default_rng(0))
    inside = (groups == np.arange(groups.max() + 1)[:, None]) / len(groups)
    shares = inside.sum(axis=1, keepdims=True)
    chunks = Tastes(view.design, scope, fit.population).chunks(np.arange(len(scope.ids)))
    sums = np.hstack([inside[:, :0], *(inside @ chunk for chunk in chunks)])
    scale, shown = float(scope.reach.max(initial=0)), min(SHOWN, -(-len(scope.ids) // 2))
    own = rounded(sums / shares, scale)
    others = rounded((sums.sum(axis=0) - sums) / (1 - shares), scale) if len(shares) > 1 else None

    def likings(group: int, places: Ints) -> list[Liking]:
        return [
            Liking(
                id=scope.ids[place],
                utility=own[group, place],
                others=None if others is None else others[group, place],
            )
            for place in places[:shown].tolist()
        ]

    found = [
        Segment(
            share=round(shares[group, 0], 10),
            favourites=likings(group, order),
            least_liked=likings(group, order[::-1]),
        )
        for group, order in enumerate(np.argsort(-own, axis=1, kind="stable"))
    ]
    return Segments(**fields, segments=found)
