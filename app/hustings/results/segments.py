"""The camps of like-minded annotators, and what each likes and dislikes."""

import numpy as np
from scipy.special import ndtri

from hustings.designs.population import Tastes
from hustings.results.camps import described_by, fitted_camps
from hustings.results.declared_groups import declared_groups
from hustings.results.figures import rounded
from hustings.results.population import Basis
from hustings.results.support import TOO_FEW, known_candidates, left_out
from hustings.results.view import View
from hustings.schemas.segments import Liking, Outcome, Segment, Segments, SegmentsQuery
from hustings.stats.arrays import Floats, Ints
from hustings.stats.population.camps import FEWEST_PEOPLE, Camps, Finding
from hustings.stats.population.committee import in_whole_people

SHOWN = 5
DRAWS = 64  # of each camp's tastes, for the errors of its utilities

_ASSUMES = "Segments come from a model in which the people of a camp share a taste, and have no bounds."
_OUTCOMES: dict[Finding, Outcome] = {
    "clear": "camps",
    "likely": "camps",
    "unsure": "too_few_answers",
    "confounded": "too_few_answers",
    "none": "no_camps",
}
_DOUBTS = {
    "likely": "These may be camps, or the ends of a range of tastes. More answers each would tell.",
    "unsure": f"{TOO_FEW} to tell whether there are camps. More answers from each person help most.",
    "confounded": (
        f"{TOO_FEW} to tell whether there are camps. Groups answer differently, but perhaps only because they"
        " saw different contexts. Ask each person about more contexts, with longer ballots."
    ),
}


def segments(view: View, query: SegmentsQuery, for_admin: bool = False) -> Segments:
    fit = fitted_camps(view, query)
    fields = view.preamble(query, fit.basis.annotators, fit.basis.answers)
    fields["assumes"].append(_ASSUMES)
    if (camps := fit.camps) is None:
        fields["warnings"].append(fit.missing)
        return Segments(**fields, outcome="too_few_answers", too_few_answers=True, segments=[])

    supported = camps.is_settled and len(camps.shares) == max(camps.found, 1)
    fields["warnings"] += [_DOUBTS[camps.finding]] if camps.finding in _DOUBTS else []
    if query.count and not supported:
        fields["warnings"].append(_forced(query.count, camps))
    if camps.tastes:
        fields["warnings"] += left_out(known_candidates(described_by(view, query)[0], fit.basis))
        found = _described(view, query, fit.basis, camps, for_admin)
    else:
        found = [Segment(share=1, favourites=[], least_liked=[])] if has_segments(camps, query) else []
    return Segments(
        **fields,
        outcome=_OUTCOMES[camps.finding],
        camps=camps.found,
        tentative=camps.finding == "likely",
        supported=supported,
        too_few_answers=not found,
        segments=found,
    )


def admin_segments(view: View, query: SegmentsQuery) -> Segments:
    """With exact shares of all declared groups, however small."""
    return segments(view, query, for_admin=True)


def has_segments(camps: Camps, query: SegmentsQuery) -> bool:
    return camps.is_settled or query.count is not None


def _forced(count: int, camps: Camps) -> str:
    verb = "show" if camps.finding == "clear" else "hint at"
    shown = f"{verb} {camps.found} camps" if camps.found else "have shown no camps"
    return f"`count` is {count}, but the answers {shown}. Other answers might divide people differently."


def _described(
    view: View, query: SegmentsQuery, basis: Basis, camps: Camps, for_admin: bool
) -> list[Segment]:
    assert camps.tastes is not None
    (scope, names), shares = described_by(view, query), camps.shares[:, None]
    places = np.flatnonzero(known_candidates(scope, basis))
    tastes = Tastes(view.design, scope, camps.tastes.population(DRAWS))
    own, errors = _utilities(tastes, places)
    others = (np.sum(shares * own, axis=0) - shares * own) / (1 - shares)
    own, others = (rounded(each, float(scope.reach.max())) for each in (own, others))
    # The liking must be clear even though it was picked from all the candidates.
    doubts = -ndtri((1 - query.confidence) / len(places)) * errors
    is_described = camps.shares * camps.weights.sum() >= FEWEST_PEOPLE

    def likings(camp: int, sign: int) -> list[Liking]:
        excess = sign * (own[camp] - own[camp].mean())
        order = np.argsort(-excess, kind="stable")[:SHOWN]
        return [
            Liking(**names[places[each]], utility=own[camp, each], others=others[camp, each])
            for each in order[(excess > doubts[camp])[order] & is_described[camp]].tolist()
        ]

    whole_shares = rounded(in_whole_people(camps.shares, basis.annotators))
    return [
        Segment(
            share=whole_shares[camp],
            favourites=likings(camp, 1),
            least_liked=likings(camp, -1),
            groups=groups,
        )
        for camp, groups in enumerate(declared_groups(view, camps, for_admin))
    ]


def _utilities(tastes: Tastes, places: Ints) -> tuple[Floats, Floats]:
    """[K, places] each camp's, and their standard errors."""
    draws = (chunk.reshape(-1, DRAWS, chunk.shape[1]) for chunk in tastes.chunks(places))
    own, errors = np.concatenate([(each.mean(axis=1), each.std(axis=1)) for each in draws], axis=2)
    return own, errors
