"""The candidates that a committee is chosen from, and the choice among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from hustings.designs.base import Scope
from hustings.designs.population import CHUNK, Tastes
from hustings.results.about import namer
from hustings.results.committee_bounds import read_top_choice
from hustings.results.figures import listed, promise_of, rounded
from hustings.results.population import Fitted
from hustings.results.possible import levels_at
from hustings.results.support import (
    FEWEST_FOR_COMMITTEE,
    FEWEST_PER_CANDIDATE,
    TOO_FEW,
    known_candidates,
    too_few_annotators,
    too_few_candidates,
)
from hustings.results.view import View
from hustings.schemas.committee import Alternative, Member
from hustings.schemas.problem import Problem
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.bounds import Guarantee, Intervals
from hustings.stats.budget import Constraint, best_set, contenders
from hustings.stats.population.committee import (
    ChosenMembers,
    choose,
    is_gain_in_doubt,
    top_choice_welfare,
)

SMALLEST_GAIN = 0.01
"""As a part of the largest possible utility. A real gain is also above the members' standard error."""

Search = Literal["exact", "greedy_swaps", "top_by_welfare", "under_audit", "given"]


@dataclass(frozen=True)
class Selection:
    """Candidates are named by their places in the scope."""

    members: list[int]
    search: Search
    challenger: list[int] | None = None


@dataclass(frozen=True)
class CandidatePool:
    """The candidates to choose from, with what the readings and the model say of them."""

    view: View
    scope: Scope
    welfare: Intervals
    fit: Fitted
    constraint: Constraint

    @cached_property
    def scale(self) -> float:
        return float(self.scope.reach.max(initial=0))

    @cached_property
    def known(self) -> Bools:
        return known_candidates(self.scope, self.fit)

    def too_few_answers(self, size: int, named: Sequence[int] = ()) -> str | None:
        """Why the model cannot yet judge committees of that size that have the `named` members."""
        purpose = "to judge committees"
        few = too_few_annotators(self.view, self.scope, self.fit, FEWEST_FOR_COMMITTEE, purpose)
        if few := few or too_few_candidates(self.known, size, purpose):
            return few
        if unknown := [self.scope.ids[place] for place in named if not self.known[place]]:
            name = namer(self.view)(unknown[0])
            return f"{TOO_FEW} about {name}: that takes {FEWEST_PER_CANDIDATE} annotators."
        return None

    @cached_property
    def _tastes(self) -> Tastes:
        assert self.fit.population is not None
        return Tastes(self.view.design, self.scope, self.fit.population)

    def utilities(self, places: Sequence[int] | Ints) -> Floats:
        """[T, places] in the model, with means moved toward the readings as far as those know more."""
        utilities = self._tastes.utilities(columns := np.asarray(places))
        trust = 1 - self.fit.share**2 if self._tastes.knows_candidates else 1
        utilities += trust * np.nan_to_num(self.welfare.estimate[columns] - utilities.mean(axis=0))
        return np.clip(utilities, -self.scope.reach[columns], self.scope.reach[columns])

    @cached_property
    def means(self) -> Floats:
        """Each candidate's welfare from readings, or from the model where it has none."""
        means = self.welfare.estimate.copy()
        if len(unread := np.flatnonzero(np.isnan(means))):
            means[unread] = np.concatenate([chunk.mean(axis=0) for chunk in self._tastes.chunks(unread)])
        return means

    @cached_property
    def _merits(self) -> Floats:
        """How far each candidate's welfare is above the least possible, or NaN if it is not `known`."""
        return np.where(self.known, np.maximum(self.means + self.scale, 0) + 1e-6 * (self.scale or 1), np.nan)

    def top(self, count: int) -> list[int]:
        return best_set(self._merits, self.constraint, count)

    def select(self, size: int, keep: Sequence[int] = (), least: float | None = None) -> Selection:
        """The model's best, if it clearly beats the committee under audit and the top by welfare."""
        eligible = self.known & (self.means >= (-np.inf if least is None else least))
        eligible &= self.constraint.can_join(keep)
        eligible[list(keep)] = True
        allowed = np.flatnonzero(eligible)
        if (count := self.constraint.among(allowed).seats) < (size if self.constraint.budget is None else 1):
            raise self._too_few(count, size, least)
        best, audited = self._best(allowed, size, keep), self._under_audit()
        has_room = len(audited) < size and (not audited or self.constraint.can_join(audited)[allowed].any())
        suitable = (
            not has_room and len(audited) <= size and set(keep) <= set(audited) <= set(allowed.tolist())
        )
        if suitable and self.constraint.allows(audited) and set(audited) != set(best.members):
            errors = self.welfare.standard_error[audited + best.members]
            real = max(SMALLEST_GAIN * self.scale, float(np.median(np.nan_to_num(errors))))
            if self.value(best.members) - self.value(audited) <= real:
                return Selection(audited, "under_audit", best.members)
        if set(audited) != set(best.members) and (top := self._safer_top(best.members, eligible, keep)):
            return Selection(top, "top_by_welfare", best.members)
        return Selection(best.members, "exact" if best.exact else "greedy_swaps")

    def _safer_top(self, best: list[int], eligible: Bools, keep: Sequence[int]) -> list[int] | None:
        """The top by welfare of a plain list, if the answers show too little structure to prefer `best`."""
        if self.constraint.budget is not None or self.scope.vectors is not None:
            return None
        merits = np.where(eligible & self.constraint.can_join(keep), self._merits, np.nan)
        top = [*keep, *best_set(merits, self.constraint, len(best) - len(keep))]
        if set(top) == set(best):
            return None
        errors, gain = self.welfare.standard_error[top + best], self.value(best) - self.value(top)
        asked = self._tastes.population.support.by_candidate[self.scope.numbers][top + best] / self.fit.share
        return top if is_gain_in_doubt(gain, errors, asked, int(eligible.sum())) else None

    def _too_few(self, count: int, size: int, least: float | None) -> Problem:
        if self.constraint.budget is not None:
            which = "that enough people were asked about" if least is None else f"with a welfare of {least:g}"
            detail = f"No candidate {which} is within the budget."
        else:
            which = "" if least is None else f" reach a welfare of {least:g} and"
            detail = f"Only {count} candidates{which} can be chosen together, too few for {size} seats."
        return Problem(409, "too_few_candidates", detail)

    def _best(self, allowed: Ints, size: int, keep: Sequence[int]) -> ChosenMembers:
        pool = allowed
        if size == 1:  # the best single candidate needs no model
            return ChosenMembers(list(keep) or [int(allowed[self.means[allowed].argmax()])], True)
        if len(allowed) > CHUNK:
            few = Tastes(self.view.design, self.scope, self._tastes.population.first(CHUNK // 4))
            leading = allowed[np.argsort(-self.means[allowed], kind="stable")[: CHUNK // 2]]
            good_value = allowed[contenders(self._merits[allowed], self.constraint.among(allowed), size)]
            parts = leading, good_value[:: 1 + 2 * len(good_value) // CHUNK], few.favourites(allowed), keep
            pool = np.unique(np.concatenate(parts).astype(int))
        kept = np.searchsorted(pool, keep).tolist()
        choice = choose(self.utilities(pool), size, kept, self.constraint.among(pool))
        return ChosenMembers(pool[choice.members].tolist(), choice.exact and len(pool) == len(allowed))

    def _under_audit(self) -> list[int]:
        if self.view.study.audit is None or self.scope.numbers is None:
            return []
        return np.flatnonzero(np.isin(self.scope.numbers, self.view.study.audit.members)).tolist()

    def value(self, places: Sequence[int] | Ints) -> float:
        return top_choice_welfare(self.utilities(places))

    def alternative(self, places: list[int], promise: Guarantee) -> Alternative:
        read = read_top_choice(self.view, self.scope, places, self.welfare, promise)
        estimate = self.number(read.possible(self.value(places)))
        members = [self.scope.ids[each] for each in places]
        return Alternative(members=members, estimate=estimate, cost=self.cost(places))

    def cost(self, places: list[int]) -> float | None:
        return None if np.isnan(total := self.constraint.total(places)) else total

    def member(
        self, place: int, share: float | None, gain: float | None, picked: float | None, predicted: bool
    ) -> Member:
        own = self.welfare
        welfare, lower, upper = listed(np.array([own.estimate[place], own.lower[place], own.upper[place]]))
        return Member(
            id=self.scope.ids[place],
            levels=levels_at(self.view.design, self.scope, place),
            share=share,
            gain=gain,
            welfare=welfare,
            welfare_lower=lower,
            welfare_upper=upper,
            welfare_promise=promise_of(predicted),
            picked=picked,
            cost=self.cost([place]),
        )

    def number(self, value: float) -> float:
        return float(rounded(np.array(value), self.scale))
