"""How people would divide between some profiles, by the fitted population."""

from collections.abc import Sequence

import numpy as np

from hustings.results.figures import listed, rounded
from hustings.results.population import fitted, why_no_spread
from hustings.results.possible import levels_at, profiles_design
from hustings.results.support import FEWEST_FOR_SHARES, too_few_annotators
from hustings.results.view import View
from hustings.schemas.candidate import Candidate
from hustings.schemas.effects import MOST_ON_OFFER, ChoiceShare, Shares, SharesQuery
from hustings.schemas.problem import invalid
from hustings.stats.levels import choice_shares

_ASSUMES = (
    "Each person adds up the worths of levels, with as much noise as in their answers, and takes one of these"
    " profiles. Nobody declines them all, so these are shares of preference and not of a market."
)


def shares(view: View, query: SharesQuery, unseen: Sequence[Candidate] | None = None) -> Shares:
    design, scope = profiles_design(view, "shares of choice"), view.scope(query.context, unseen)
    if not 2 <= len(scope.ids) <= MOST_ON_OFFER:
        raise invalid(
            f"Shares of choice are among 2 to {MOST_ON_OFFER} candidates, and there are {len(scope.ids):,}."
            " Post those that are on offer."
        )
    assert scope.levels is not None
    fields = (fit := fitted(view)).preamble(view, query)
    with view.moments({1: design.estimator(1)}) as tallies:
        fields["refuted"], fields["warnings"] = (
            tallies[1].refuted(),
            tallies[1].warnings() + fields["warnings"],
        )
    doubt = why_no_spread(view, scope, fit, refuse=True)
    doubt = doubt or too_few_annotators(view, scope, fit, FEWEST_FOR_SHARES, "for shares of choice")
    fields["assumes"].append(_ASSUMES)
    found = np.full(len(scope.ids), np.nan)
    if doubt or fit.population is None:
        fields["warnings"].append(doubt)
    else:
        # A profile that is offered twice wins no more people, and its copies divide them.
        profiles, which, copies = np.unique(scope.levels, axis=0, return_inverse=True, return_counts=True)
        scores = design.model_worths(fit.population) @ design.levels.indicators(profiles).T
        found = (choice_shares(scores, fit.population.noise, np.random.default_rng(0)) / copies)[which]
    rows = [
        ChoiceShare(id=name, levels=levels_at(design, scope, place), share=share)
        for place, (name, share) in enumerate(zip(scope.ids, listed(rounded(found)), strict=True))
    ]
    return Shares(**fields, promise=None, too_few_answers=doubt is not None, candidates=rows)
