"""The groups of like-minded annotators, and what each likes and dislikes."""

import numpy as np

from hustings.designs.population import Tastes
from hustings.results.figures import rounded
from hustings.results.population import fitted, why_no_spread
from hustings.results.support import (
    FEWEST_FOR_SHARES,
    known_candidates,
    left_out,
    too_few_annotators,
    too_few_candidates,
)
from hustings.results.view import View
from hustings.schemas.committee import PopulationQuery
from hustings.schemas.problem import invalid
from hustings.schemas.segments import Liking, Segment, Segments
from hustings.stats.arrays import Ints
from hustings.stats.population.committee import in_whole_people
from hustings.stats.population.segments import find_groups

SHOWN = 5


def segments(view: View, query: PopulationQuery) -> Segments:
    scope, fit = view.scope(query.context), fitted(view)
    fields, doubt = fit.preamble(view, query), why_no_spread(view, scope, fit, refuse=True)
    known, purpose = known_candidates(view, scope, fit), "to find groups"
    doubt = doubt or too_few_annotators(view, scope, fit, FEWEST_FOR_SHARES, purpose)
    doubt = doubt or too_few_candidates(known, 0, purpose)
    fields["warnings"] += [doubt] if doubt else left_out(known)
    if fit.population is None or doubt:
        return Segments(**fields, too_few_answers=True, segments=[])

    if not scope.ids:
        raise invalid("Groups are described by the candidates that they like, and the study has none.")
    tastes, places = Tastes(view.design, scope, fit.population), np.flatnonzero(known)
    groups = find_groups(
        fit.population, next(tastes.chunks(places)), fit.annotators, np.random.default_rng(0)
    )
    inside = (groups == np.arange(groups.max() + 1)[:, None]) / len(groups)
    shares = inside.sum(axis=1, keepdims=True)
    sums = np.hstack([inside @ chunk for chunk in tastes.chunks(places)])
    scale, shown = float(scope.reach.max()), min(SHOWN, -(-len(places) // 2))
    own = rounded(sums / shares, scale)
    others = rounded((sums.sum(axis=0) - sums) / (1 - shares), scale) if len(shares) > 1 else None

    def likings(group: int, order: Ints) -> list[Liking]:
        return [
            Liking(
                id=scope.ids[places[place]],
                utility=own[group, place],
                others=None if others is None else others[group, place],
            )
            for place in order[:shown].tolist()
        ]

    whole_shares = rounded(in_whole_people(shares[:, 0], fit.annotators))
    found = [
        Segment(
            share=whole_shares[group],
            favourites=likings(group, order),
            least_liked=likings(group, order[::-1]),
        )
        for group, order in enumerate(np.argsort(-own, axis=1, kind="stable"))
    ]
    return Segments(**fields, too_few_answers=False, segments=found)
