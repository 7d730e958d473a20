"""The prospects of one way to run a planned study."""

import math
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from hustings.designs import kinds
from hustings.results.figures import guarantee
from hustings.results.objectives import OBJECTIVES, objective_of
from hustings.schemas.plan import PlanRequest
from hustings.schemas.problem import invalid, not_identifiable
from hustings.schemas.ranking import RankingQuery
from hustings.schemas.study import NewStudy, Settings
from hustings.stats.arrays import Floats
from hustings.stats.plan import Outlook, worlds
from hustings.stats.plan.imagined import Findings, ImaginedStudies, affordable_studies, fewest
from hustings.stats.plan.levels import effect_half_width, regret_in_a_dead_heat
from hustings.stats.plan.poll import Goal
from hustings.stats.plan.worlds import World

_FOLLOWED_UNTIL = 0.9  # this share of typical studies is decided
_SAFE = 0.8  # the share of typical studies that a budget of annotators should decide
_MORE_FOR_FINDINGS = 3  # times as many studies, since a chance takes more of them than a median does


class Prospect:
    """Raises a `Problem` if the settings cannot serve the request. Figures are worked out when first read."""

    def __init__(self, request: PlanRequest, settings: Settings, known: dict[str, "Prospect"]) -> None:
        """`known` has the request's other prospects, so that none is worked out twice."""
        self.request, self.settings, self._known = request, settings, known
        kinds.check_settings(settings, _contexts(request))
        self.outlook = _outlook(request, settings)
        self.goal = _goal(request, self.outlook)
        self.ties = worlds.USUAL_TIES if request.ties is None else request.ties
        usual = self.outlook.unit * worlds.usual_scatter(self.outlook, self.ties)
        self.scatter = usual if request.scatter is None else request.scatter
        if self.scatter > (most := self.outlook.unit * worlds.most_scatter(self.outlook, self.ties)):
            raise invalid(f"`scatter` can be at most {math.floor(100 * most) / 100:g} here, where all agree.")
        self._studies = affordable_studies(self.outlook, self.goal)
        known[settings.model_dump_json()] = self

    @classmethod
    def of(cls, request: PlanRequest) -> Self:
        """With the request's own settings."""
        counts = {name for name in ("candidates", "contexts") if isinstance(getattr(request, name), int)}
        given = (NewStudy.model_fields.keys() & request.model_fields_set | {"name"}) - counts
        study = NewStudy.model_validate({name: getattr(request, name) for name in given})
        settings = kinds.settle(study)
        if (settings.dimension or settings.attributes) and not settings.embedding:
            kinds.check_candidates(settings, study.candidates, None)
        return cls(request, settings, {})

    def but(self, **changes: Any) -> "Prospect":
        """With some other settings."""
        settings = self.settings.model_copy(update=changes)
        return self._known.get(settings.model_dump_json()) or Prospect(self.request, settings, self._known)

    @property
    def is_steered(self) -> bool:
        """Focus leaves ballots even where there are too few different questions to choose from."""
        return self.settings.sampling == "focus" and self.outlook.least_even < 1

    @cached_property
    def dead_heat(self) -> ImaginedStudies:
        return self._imagine(World.dead_heat(self.outlook, self.goal.objective, self._studies))

    @cached_property
    def expected(self) -> int | None:
        """Annotators until the median dead heat is decided."""
        if self.outlook.is_searched:
            regret = partial(regret_in_a_dead_heat, self.outlook, self.goal.guarantee)
            return fewest(lambda count: regret(count) <= self.goal.margin)
        return _quantile(self.dead_heat.annotators_needed(0.5), 0.5)

    def typical(self, share: float = 0.5) -> int | None:
        """Annotators until that share of typical studies is decided."""
        return _quantile(self._needed, share)

    def is_decided_by(self, annotators: int) -> bool:
        """Whether so many people decide at least four typical studies in five."""
        return (self.typical(_SAFE) or math.inf) <= annotators

    def findings(self, annotators: int) -> Findings:
        return self._scattered(self._studies * _MORE_FOR_FINDINGS).findings(annotators)

    @cached_property
    def _needed(self) -> Floats:
        return self._scattered(self._studies).annotators_needed(_FOLLOWED_UNTIL)

    def effect_half_width(self, annotators: int, pointwise: bool = False) -> float | None:
        """That of the widest level, if candidates have levels."""
        promise = replace(self.goal.guarantee, kind="pointwise") if pointwise else self.goal.guarantee
        return effect_half_width(self.outlook, promise, annotators) if self.outlook.levels else None

    def _scattered(self, studies: int) -> ImaginedStudies:
        scatter = self.scatter / self.outlook.unit
        chosen, stated = self.goal.chosen(self.outlook), None if self.request.scatter is None else scatter
        return self._imagine(World.scattered(self.outlook, studies, chosen, stated, self.ties))

    def _imagine(self, world: World) -> ImaginedStudies:
        return ImaginedStudies(self.outlook, self.goal, world, self.is_steered)


def _contexts(request: PlanRequest) -> int:
    return request.contexts if isinstance(request.contexts, int) else len(request.contexts)


def _outlook(request: PlanRequest, settings: Settings) -> Outlook:
    rng = np.random.default_rng(0)  # so that the same request always gets the same plan
    needed, useful = OBJECTIVES[request.objective].needs, OBJECTIVES[request.objective].can_use
    candidates = request.candidates
    if settings.kind == "profiles" and "candidates" not in request.model_fields_set:
        candidates = math.prod(len(each.levels or ()) for each in settings.attributes or ())
    found = kinds.outlook(settings, candidates, _contexts(request), useful, rng)
    if found.is_searched and (request.top > 1 or request.objective != "welfare"):
        raise invalid(
            "Among so many possible profiles, a plan is for one winner by welfare. For anything else, say how"
            " many candidates you will list."
        )
    if len(found.moments) < needed:
        raise not_identifiable(
            "One plain answer per annotator cannot tell how much people disagree, which "
            f"`{request.objective}` needs. Raise `questions_per_ballot`."
        )
    return found


def _goal(request: PlanRequest, outlook: Outlook) -> Goal:
    query = RankingQuery(
        **{
            name: getattr(request, name)
            for name in ("objective", "risk_aversion", "offset", "confidence", "bounds")
        }
    )
    margin = request.margin
    if outlook.linear and "margin" not in request.model_fields_set:  # vectors may be of any length
        margin = float(f"{margin * outlook.reach.max() / outlook.unit:.1g}")
    # Any other panel is planned as a population, whose bounds are wider.
    is_plain = request.kind == "list" and request.objective == "welfare" and request.bounds != "worst_case"
    promise = replace(guarantee(query), panel=request.speaks_for == "panel" and is_plain)
    return Goal(objective_of(query, outlook.reach), promise, margin, request.top)


def _quantile(needed: Floats, share: float) -> int | None:
    found = np.sort(needed)[int(share * (len(needed) - 1))]
    return int(found) if np.isfinite(found) else None
