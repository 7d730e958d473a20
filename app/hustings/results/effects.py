"""What each level is worth, how much each attribute matters, and whether attributes interact."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from hustings.designs.base import MomentTally
from hustings.designs.directions import DirectionsDesign
from hustings.designs.linear.tally import LinearTally
from hustings.designs.profiles import ProfilesDesign
from hustings.designs.profiles.interactions import InteractionCheck
from hustings.questions.base import Json
from hustings.results.figures import guarantee, listed, promise_of, rounded
from hustings.results.possible import level_advantages
from hustings.results.verdict import Measurement, Verdict
from hustings.results.view import View
from hustings.schemas.effects import Effect, Effects, EffectsQuery, Importance
from hustings.schemas.problem import invalid
from hustings.stats.appraisal import Welfare
from hustings.stats.arrays import Floats
from hustings.stats.bounds import Guarantee, Intervals


def effects(view: View, query: EffectsQuery) -> Effects:
    if isinstance(view.design, ProfilesDesign):
        return _of_levels(view, view.design, query)
    if isinstance(view.design, DirectionsDesign) and view.study.settings.attributes:
        return _of_ranges(view, view.design, query)
    raise invalid("Only a study with attributes has effects, and this one has none.")


def _of_levels(view: View, design: ProfilesDesign, query: EffectsQuery) -> Effects:
    promise = guarantee(query)
    with view.moments(design.estimators(2)) as tallies:
        first, scope = tallies[1], design.level_scope()
        verdict = Verdict(tallies, scope, Welfare(), promise)
        fields = view.preamble(query, first.annotators, first.answers, list(tallies.values()))
        levels = _levels(design.space.level_lines, verdict.shown, verdict.pointwise())
        attributes = _importances(design, first, verdict.shown.values.estimate, promise)
        interactions = cast(InteractionCheck, cast(LinearTally, first).checks[0]).interactions
    return Effects(
        **fields,
        promise=promise_of(False, promise),
        levels=levels,
        attributes=attributes,
        interactions=interactions,
    )


def _of_ranges(view: View, design: DirectionsDesign, query: EffectsQuery) -> Effects:
    """The levels of a range are its two ends. One bound on the attribute's weight serves for both."""
    settings, promise = view.study.settings, guarantee(query)
    attributes = settings.attributes or []
    lows, highs = (
        [each.line(getattr(each, end), settings.language) for each in attributes] for end in ("min", "max")
    )
    with view.moments(design.estimators(2)) as tallies:
        verdict = Verdict(tallies, design.attribute_scope(), Welfare(), promise)
        fields = view.preamble(query, tallies[1].annotators, tallies[1].answers, list(tallies.values()))
        weights, tops = verdict.shown.values, _levels(highs, verdict.shown, verdict.pointwise())
        refuted = any(each.refuted() for each in tallies.values())
    gaps = 2 * np.abs(weights.estimate)
    least, most = np.maximum(weights.lower, -weights.upper).clip(0), np.maximum(weights.upper, -weights.lower)
    columns = (listed(rounded(each)) for each in (gaps, 2 * least, 2 * most, gaps / (gaps.sum() or np.nan)))
    return Effects(
        **fields,
        promise=promise_of(False, promise),
        refuted=refuted,
        levels=[end for low, top in zip(lows, tops, strict=True) for end in (_opposite(top, low), top)],
        attributes=[
            Importance(attribute=each.name, estimate=estimate, lower=lower, upper=upper, share=share)
            for each, estimate, lower, upper, share in zip(attributes, *columns, strict=True)
        ],
        interactions=[],
    )


def _opposite(effect: Effect, line: Json) -> Effect:
    """That of the other end of the same range."""
    sources = {"estimate": "estimate", "lower": "upper", "upper": "lower"}
    sources |= {"pointwise_lower": "pointwise_upper", "pointwise_upper": "pointwise_lower"}
    negated = {name: (value := getattr(effect, source)) and -value for name, source in sources.items()}
    return effect.model_copy(update=negated | {"level": line["value"], "text": line["text"]})


def _levels(lines: Sequence[Json], measured: Measurement, usual: Intervals) -> list[Effect]:
    spread = measured.spread()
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
