"""The best committee, or the value of a given one. The model chooses it; readings bound it."""

from collections.abc import Callable, Sequence

import numpy as np

from hustings.designs.base import Scope
from hustings.results.about import namer
from hustings.results.budget import check_costs, constraint_on, why_not_allowed
from hustings.results.committee_bounds import own_welfare, read_top_choice
from hustings.results.committee_pool import CandidatePool, Selection
from hustings.results.figures import guarantee, listed, promise_of, rounded
from hustings.results.population import fitted, why_no_spread
from hustings.results.possible import for_committees, scope_of
from hustings.results.support import (
    FEWEST_FOR_SHARES,
    left_out,
    too_few_annotators,
)
from hustings.results.view import View
from hustings.schemas import limits
from hustings.schemas.candidate import Candidate
from hustings.schemas.committee import Committee, CommitteeQuery
from hustings.schemas.problem import invalid, not_found
from hustings.stats.budget import Constraint
from hustings.stats.population.committee import (
    in_whole_people,
    possible_steps,
    serve,
)

DEFAULT_SIZE = 3


def committee(view: View, query: CommitteeQuery, unseen: Sequence[Candidate] | None = None) -> Committee:
    scope, promise = scope_of(view, query.context, query.among, unseen), guarantee(query)
    if scope.picked_from:
        scope = for_committees(view, scope, [*query.members, *query.keep])
    given, keep = places_of(view, scope, query.members), places_of(view, scope, query.keep)
    constraint = constraint_on(view.design.catalog, scope, query.budget, unseen)
    size = len(given) or _size(view, query, constraint)
    _check_choice(scope, constraint, size, given, keep, name := namer(view, unseen))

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
    if fault := why_not_allowed(constraint, scope.ids, given, name):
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
        search="greedy_swaps" if scope.picked_from and selection.search == "exact" else selection.search,
        refuted=read.refuted,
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


def _check_choice(
    scope: Scope,
    constraint: Constraint,
    size: int,
    given: list[int],
    keep: list[int],
    name: Callable[[str], str],
) -> None:
    """Refuse what no answers could make possible."""
    if size > len(scope.ids):
        raise invalid(f"A committee of {size} needs that many candidates, and there are {len(scope.ids)}.")
    if given:
        check_costs(constraint.among(given), [scope.ids[each] for each in given], name)
        return
    check_costs(constraint, scope.ids, name)
    if fault := why_not_allowed(constraint, scope.ids, keep, name):
        raise invalid(f"The candidates in `keep` cannot be chosen. {fault}")
    if not constraint.seats:
        raise invalid(
            f"The budget buys nothing: the cheapest candidate costs {constraint.costs.min():,.15g}."
        )
    if size > constraint.seats:
        raise invalid(f"A committee of {size} is impossible: exclusive labels allow only {constraint.seats}.")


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
