"""A study's camps at one position of its log: one fit, for the segments and for their members."""

from dataclasses import dataclass

from hustings.designs.base import Scope
from hustings.designs.population import most_answers
from hustings.designs.profiles import ProfilesDesign
from hustings.questions.base import Json
from hustings.results.population import Basis, fit_name, sampled, why_no_spread
from hustings.results.support import (
    FEWEST_FOR_SHARES,
    known_candidates,
    too_few_annotators,
    too_few_candidates,
)
from hustings.results.view import View
from hustings.runtime.cache import Cached, array_bytes
from hustings.schemas.problem import invalid
from hustings.schemas.segments import MOST_SEGMENTS, SegmentsQuery
from hustings.stats.population.camps import MOST_CHOICES, Camps, find_camps

_PURPOSE = "to find camps"


@dataclass(frozen=True)
class FittedCamps:
    basis: Basis
    camps: Camps | None
    missing: str | None = None
    """Why there is no fit: a warning."""


_FITS = Cached[FittedCamps](("version",))


def described_by(view: View, query: SegmentsQuery) -> tuple[Scope, list[Json]]:
    """What describes camps, with the fields that name each: candidates, or levels where those are few."""
    scope, design = view.scope(query.context), view.design
    if len(scope.ids) > 2 or not isinstance(design, ProfilesDesign):
        return scope, [{"id": each} for each in scope.ids]
    scope, levels = design.level_scope(), design.space.level_lines
    named = zip(scope.ids, levels, strict=True)
    return scope, [{"id": name, "attribute": line["name"], "level": line["text"]} for name, line in named]


def fitted_camps(view: View, query: SegmentsQuery) -> FittedCamps:
    """At the study's position. The same log gives the same fit."""
    cache, study = view.service.cache, view.study
    name = fit_name(view), query.context, query.count, study.counted
    if (found := cache.get(_FITS, study, name)) is None:
        found = _fit(view, described_by(view, query)[0], query.count)
        cache.put(_FITS, study, name, found, array_bytes(found))
    return found


def _fit(view: View, scope: Scope, count: int | None) -> FittedCamps:
    basis, evidence = sampled(view, min(MOST_CHOICES, most_answers(view.design)))
    if missing := (
        why_no_spread(view, scope, basis, refuse=True)
        or too_few_annotators(view, scope, basis, FEWEST_FOR_SHARES, _PURPOSE)
        or too_few_candidates(known_candidates(scope, basis), 0, _PURPOSE)
    ):
        return FittedCamps(basis, None, missing)
    if not scope.ids:
        raise invalid("Camps are described by the candidates that they like, and the study has none.")
    return FittedCamps(basis, find_camps(evidence, MOST_SEGMENTS, count))
