"""What each level is worth, how much each attribute matters, and whether attributes interact."""

import math
from dataclasses import replace
from typing import cast

import numpy as np

from hustings.designs.base import MomentTally
from hustings.designs.linear.tally import LinearTally
from hustings.designs.profiles import ProfilesDesign
from hustings.designs.profiles.interactions import InteractionCheck
from hustings.results.figures import guarantee, listed, promise_of, rounded
from hustings.results.possible import level_advantages, profiles_design
from hustings.results.verdict import Measurement, Verdict
from hustings.results.view import View
from hustings.schemas.effects import Effect, Effects, EffectsQuery, Importance
from hustings.stats.appraisal import Welfare
from hustings.stats.arrays import Floats
from hustings.stats.bounds import Guarantee, Intervals


def effects(view: View, query: EffectsQuery) -> Effects:
    design, promise = profiles_design(view, "effects"), guarantee(query)
    with view.moments(design.estimators(2)) as tallies:
        first, scope = tallies[1], design.level_scope()
        verdict = Verdict(tallies, scope, Welfare(), promise)
        fields = view.preamble(query, first.annotators, first.answers, list(tallies.values()))
        levels = _levels(design, verdict.shown, verdict.pointwise())
        attributes = _importances(design, first, verdict.shown.values.estimate, promise)
        interactions = cast(InteractionCheck, cast(LinearTally, first).checks[0]).interactions
    return Effects(
        **fields,
        promise=promise_of(False, promise),
        levels=levels,
        attributes=attributes,
        interactions=interactions,
    )


def _levels(design: ProfilesDesign, measured: Measurement, usual: Intervals) -> list[Effect]:
    lines, spread = design.space.level_lines, measured.spread()
    columns = {name: listed(each) for name, each in vars(measured.values).items()}
    columns |= {"pointwise_lower": listed(usual.lower), "pointwise_upper": listed(usual.upper)}
    for name, field in ("spread", "estimate"), ("spread_lower", "lower"), ("spread_upper", "upper"):
        columns[name] = listed(getattr(spread[0], field)) if spread else [None] * len(lines)
    return [
        Effect(
            attribute=line["name"],
            level=line["value"],
            text=line["text"],
            **{name: column[place] for name, column in columns.items()},
        )
        for place, line in enumerate(lines)
    ]


def _importances(
    design: ProfilesDesign, tally: MomentTally, effects: Floats, promise: Guarantee
) -> list[Importance]:
    """The best and the worst level are picked by the answers, so the bounds cover every pair of levels."""
    levels, found = design.levels, []
    ranges = np.array([np.ptp(effects[span]) for span in levels.spans])
    shares = listed(rounded(ranges / (ranges.sum() or np.nan)))
    for own, span, estimate, share in zip(design.space.lines, levels.spans, ranges, shares, strict=True):
        each = promise.split(len(ranges) * len(own))
        if promise.kind == "pointwise":
            each = replace(promise, error=promise.error / math.comb(len(own), 2))
        leads = level_advantages(design, tally, span, each)
        lower, upper = np.fmin(max(-leads.min(), 0), estimate), np.fmax(leads.max(), estimate)
        estimate, lower, upper = listed(rounded(np.array([estimate, lower, upper])))
        found.append(
            Importance(attribute=own[0]["name"], estimate=estimate, lower=lower, upper=upper, share=share)
        )
    return found
