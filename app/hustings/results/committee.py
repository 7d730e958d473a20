"""The best committee, or the value of a given one. The model chooses it; readings bound it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from hustings.designs.base import Scope
from hustings.designs.population import CHUNK, Tastes
from hustings.results.budget import check_costs, constraint_on, why_not_allowed
from hustings.results.committee_bounds import own_welfare, read_top_choice
from hustings.results.figures import guarantee, listed, promise_of, rounded
from hustings.results.population import Fitted, fitted, why_no_spread
from hustings.results.support import (
    FEWEST_FOR_COMMITTEE,
    FEWEST_FOR_SHARES,
    FEWEST_PER_CANDIDATE,
    TOO_FEW,
    known_candidates,
    left_out,
    too_few_annotators,
    too_few_candidates,
)
from hustings.results.view import View
from hustings.schemas import limits
from hustings.schemas.candidate import Candidate
from hustings.schemas.committee import Alternative, Committee, CommitteeQuery, Member
from hustings.schemas.problem import Problem, invalid, not_found
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.bounds import Guarantee, Intervals
from hustings.stats.budget import Constraint, best_set, contenders
from hustings.stats.population.committee import (
    ChosenMembers,
    choose,
    in_whole_people,
    is_gain_in_doubt,
    possible_steps,
    serve,
    top_choice_welfare,
)

DEFAULT_SIZE = 3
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
        return known_candidates(self.view, self.scope, self.fit)

    def too_few_answers(self, size: int, named: Sequence[int] = ()) -> str | None:
        """Why the model cannot yet judge committees of that size that have the `named` members."""
        purpose = "to judge committees"
        few = too_few_annotators(self.view, self.scope, self.fit, FEWEST_FOR_COMMITTEE, purpose)
        if few := few or too_few_candidates(self.known, size, purpose):
            return few
        if unknown := [self.scope.ids[place] for place in named if not self.known[place]]:
            return f"{TOO_FEW} about {unknown[0]!r}: that takes {FEWEST_PER_CANDIDATE} annotators."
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
        fewest = size if self.constraint.budget is None else 1
        if (count := self.constraint.among(allowed).seats) < fewest:
            raise self._too_few(count, size, least)
        best, audited = self._best(allowed, size, keep), self._under_audit()
        suitable = fewest <= len(audited) <= size and set(keep) <= set(audited) and eligible[audited].all()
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
            detail = f"No candidate {which} is within the `budget`."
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


def committee(view: View, query: CommitteeQuery, unseen: Sequence[Candidate] | None = None) -> Committee:
    scope, promise = view.scope(query.context, unseen), guarantee(query)
    given, keep = places_of(view, scope, query.members), places_of(view, scope, query.keep)
    constraint = constraint_on(view.design.catalog, scope, query.budget, unseen)
    size = len(given) or _size(view, query, constraint)
    _check_choice(scope, constraint, size, given, keep)

    pool = CandidatePool(
        view, scope, own_welfare(view, scope, promise, size), fit := fitted(view), constraint
    )
    fields = fit.preamble(view, query)
    doubt = why_no_spread(view, scope, fit, refuse=not given) if size > 1 else None
    doubt = doubt or pool.too_few_answers(size if query.budget is None else 1, given or keep)
    fields["too_few_answers"] = doubt is not None
    fields["warnings"] += [doubt] if doubt else left_out(pool.known)
    if doubt and not given:
        nothing = dict.fromkeys(["estimate", "search", "estimate_from", "model_estimate"])
        return Committee(**fields, **nothing, lower=-pool.scale, upper=pool.scale, members=[], audited=0)

    selection = Selection(given, "given") if given else pool.select(size, keep, query.min_welfare)
    members = selection.members
    if fault := why_not_allowed(constraint, scope.ids, given):
        fields["warnings"].append(f"These members would not be chosen together. {fault}")
    if not doubt:
        parts = serve(pool.utilities(members), [members.index(each) for each in keep])
        members = [members[each] for each in parts.order]
    read = read_top_choice(view, scope, members, pool.welfare, promise)
    fields["assumes"] += read.assumes
    fields["warnings"] += read.warnings

    shares, gains, model_estimate = [None] * len(members), [None] * len(members), None
    if not doubt:
        model_estimate = pool.number(read.possible(parts.running_welfare[-1]))
        running = possible_steps(parts.running_welfare, pool.welfare.estimate[members], model_estimate)
        gains = listed(rounded(np.diff(running, prepend=np.nan), pool.scale))
        if few := too_few_annotators(view, scope, fit, FEWEST_FOR_SHARES, "to say whom each member serves"):
            fields["warnings"].append(few)
        else:
            shares = listed(rounded(in_whole_people(parts.shares, fit.annotators)))
        fields["top_by_welfare"] = pool.alternative(top, promise) if (top := pool.top(size)) else None
        fields["challenger"] = selection.challenger and pool.alternative(selection.challenger, promise)
    estimate, source = read.estimate(model_estimate)
    return Committee(
        **fields,
        promise=promise_of(read.any_predicted),
        estimate=None if estimate is None else pool.number(estimate),
        lower=pool.number(read.lower),
        upper=pool.number(read.upper),
        members=list(map(pool.member, members, shares, gains, read.picked, read.predicted)),
        search=selection.search,
        estimate_from=source,
        model_estimate=model_estimate,
        audited=read.audited,
        cost=pool.cost(members),
    )


def _size(view: View, query: CommitteeQuery, constraint: Constraint) -> int:
    """How many to choose, or under a budget the most."""
    if query.budget is not None:
        return max(min(query.size or limits.COMMITTEE, constraint.seats), len(query.keep), 1)
    usual = view.study.settings.committee_size or min(DEFAULT_SIZE, constraint.seats)
    return query.size or max(usual, len(query.keep), 1)


def _check_choice(scope: Scope, constraint: Constraint, size: int, given: list[int], keep: list[int]) -> None:
    """Refuse what no answers could make possible."""
    if size > len(scope.ids):
        raise invalid(f"A committee of {size} needs that many candidates, and there are {len(scope.ids)}.")
    if given:
        check_costs(constraint.among(given), [scope.ids[each] for each in given])
        return
    check_costs(constraint, scope.ids)
    if fault := why_not_allowed(constraint, scope.ids, keep):
        raise invalid(f"The candidates in `keep` cannot be chosen. {fault}")
    if not constraint.seats:
        raise invalid(
            f"The `budget` buys nothing: the cheapest candidate costs {constraint.costs.min():,.15g}."
        )
    if size > constraint.seats:
        raise invalid(
            f"A committee of {size} is impossible: `exclusive` labels allow only {constraint.seats}."
        )


def places_of(view: View, scope: Scope, names: Sequence[str]) -> list[int]:
    places = {name: place for place, name in enumerate(scope.ids)} if names else {}
    catalog = view.design.catalog
    found = []
    for name in names:
        number = None if scope.numbers is None or name in places else catalog.number(name)
        if (place := places.get(name if number is None else catalog.ids[number])) is None:
            if number is None:
                raise not_found("candidate", name)
            cause = (
                "is retired, or only imported" if catalog.retired[number] else "belongs to another context"
            )
            raise invalid(f"The candidate {name!r} {cause}.")
        found.append(place)
    return found
