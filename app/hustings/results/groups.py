"""Declared groups compared on one candidate, or on one level of a profiles study.

It is put together from results that the caller could ask for one by one, and discloses no more than they do.
"""

from functools import partial
from typing import cast

from hustings.auth.access import Visit
from hustings.auth.keys import Role
from hustings.results.effects import effects
from hustings.results.quality import quality
from hustings.results.ranking import ranking
from hustings.results.reports import Report, report, report_once
from hustings.results.view import View
from hustings.schemas.attributes import level_key
from hustings.schemas.effects import Effect, Effects, EffectsQuery
from hustings.schemas.groups import MOST_GROUPS, MOST_RANKED, Groups, GroupScore, GroupsQuery
from hustings.schemas.problem import Problem, invalid, not_found
from hustings.schemas.quality import Quality, QualityQuery
from hustings.schemas.ranking import RankedCandidate, RankingQuery, Winner
from hustings.schemas.results import Result


class _Standing(Result):
    """The little of a ranking that is needed, which is all that the cache then keeps."""

    score: RankedCandidate | Effect | None
    winner: Winner | None


async def groups(visit: Visit, query: GroupsQuery) -> Report:
    if query.candidate and query.level:
        raise invalid("Groups are compared on a candidate or on a level, so give only one of them.")
    field = _field(visit, query)
    others = [each for each in query.where if each.partition(":")[0] != field]
    query = query.model_copy(update={"where": others, "field": field})
    everyone = await _standing_in(visit, query)
    if (
        visit.study.settings.attributes
        and everyone.answers
        and not (query.level or query.candidate or everyone.winner)
    ):
        query = query.model_copy(update={"level": await _best_level(visit, query)})
    candidate = None if query.level else query.candidate or (everyone.winner and everyone.winner.id)
    if query.candidate and everyone.score is None:
        raise not_found("candidate", query.candidate)

    sizes = await _sizes(visit, query, field)
    answered = {category: size for category, size in sizes.items() if size}
    largest = sorted(answered, key=answered.__getitem__, reverse=True)[:MOST_GROUPS]
    hidden, scores = sum(size is None for size in sizes.values()), []
    refuted = everyone.refuted
    for category in (each for each in answered if each in largest):
        narrowed = {"where": [*others, f"{field}:{category}"], "candidate": candidate}
        try:
            found = await _standing_in(visit, query.model_copy(update=narrowed))
        except Problem as problem:  # as when most of a group only skipped
            if problem.code != "group_too_small":
                raise
            hidden += 1
        else:
            refuted |= found.refuted
            scores.append(
                GroupScore(
                    category=category, annotators=found.annotators, score=found.score, winner=found.winner
                )
            )

    result = Groups(
        **everyone.model_dump(include=set(Result.model_fields) - {"promise", "refuted"}),
        refuted=refuted,
        field=field,
        candidate=candidate,
        level=query.level,
        objective=query.objective,
        groups=scores,
        hidden=hidden,
        unlisted=len(answered) - len(largest),
    )
    return await report_once(visit, lambda view, query: result, query)


def _field(visit: Visit, query: GroupsQuery) -> str:
    declared = visit.study.settings.annotator_fields
    if not declared:
        raise invalid("This study does not ask people which groups they belong to.")
    if query.field is not None and query.field not in declared:
        raise invalid(f"This study does not ask for {query.field!r}, only for {', '.join(declared)}.")
    return query.field or next(iter(declared))


async def _sizes(visit: Visit, query: GroupsQuery, field: str) -> dict[str, int | None]:
    """By category, with None where the caller may not know."""
    compute = partial(quality, for_admin=visit.role == Role.ADMIN)
    found = await report_once(visit, compute, QualityQuery(where=query.where, tag=query.tag, limit=1))
    return cast(Quality, found.read()).groups[field]


async def _best_level(visit: Visit, query: GroupsQuery) -> str:
    """What leads in a study that has no candidates."""
    found = await report(visit, effects, _for_effects(query).model_copy(update={"format": "json"}))
    best = max(cast(Effects, found.read()).levels, key=lambda each: each.estimate or 0)
    return f"{best.attribute}:{best.level}"


def _for_effects(query: GroupsQuery) -> EffectsQuery:
    return EffectsQuery(**query.model_dump(include=set(EffectsQuery.model_fields)))


async def _standing_in(visit: Visit, query: GroupsQuery) -> _Standing:
    found = await report(visit, _standing, query.model_copy(update={"format": "json"}))
    return cast(_Standing, found.read())


def _standing(view: View, query: GroupsQuery) -> _Standing:
    asked = RankingQuery(
        **query.model_dump(exclude={"field", "candidate", "level"}), top=1, limit=MOST_RANKED
    )
    ranked = ranking(view, asked)
    if query.level:
        found = effects(view, _for_effects(query))
        shared = found.model_dump(include=set(Result.model_fields))
        return _Standing(**shared, score=_effect(found.levels, query.level), winner=ranked.winner)
    return _Standing(
        **ranked.model_dump(include=set(Result.model_fields)),
        score=next((each for each in ranked.candidates if each.id == query.candidate), None),
        winner=ranked.winner,
    )


def _effect(levels: list[Effect], wanted: str) -> Effect:
    """A level is named as in the study's `attributes`, or as people saw it."""
    for each in levels:
        if level_key(wanted) in (level_key(f"{each.attribute}:{name}") for name in (each.level, each.text)):
            return each
    example = f"{levels[0].attribute}:{levels[0].level}"
    raise invalid(f"This study has no level {wanted!r}. One that it has is {example!r}.")
