"""The costs and `exclusive` labels of a result's candidates, as a constraint on choosing among them."""

from collections.abc import Callable, Sequence

import numpy as np

from hustings.designs.base import Scope
from hustings.designs.catalog import Catalog
from hustings.schemas.candidate import Candidate
from hustings.schemas.common import normal_id
from hustings.schemas.problem import invalid
from hustings.stats.budget import Constraint


def constraint_on(
    catalog: Catalog, scope: Scope, budget: float | None, unseen: Sequence[Candidate] | None = None
) -> Constraint:
    """For the candidates of the scope, which are `unseen` if they were posted."""
    if unseen is None and scope.numbers is None:  # possible profiles
        return Constraint(np.full(len(scope.ids), np.nan), np.full(len(scope.ids), -1), budget)
    if unseen is None:
        return Constraint(catalog.cost[scope.numbers], catalog.exclusive[scope.numbers], budget)
    numbers: dict[str, int] = {}
    labels = [
        numbers.setdefault(normal_id(each.exclusive), len(numbers)) if each.exclusive else -1
        for each in unseen
    ]
    return Constraint(np.array([each.cost for each in unseen], float), np.array(labels), budget)


def check_costs(constraint: Constraint, ids: Sequence[str], name: Callable[[str], str]) -> None:
    """Refuse a budget unless each of these candidates has a cost."""
    if len(unknown := np.flatnonzero(np.isnan(constraint.charges))):
        others = f", and nor have {len(unknown) - 1:,} more" if len(unknown) > 1 else ""
        raise invalid(
            f"A budget needs every cost. {name(ids[unknown[0]])} has none{others}. The set-up"
            " page shows the costs under Options, where Edit sets one."
        )


def why_not_allowed(
    constraint: Constraint, ids: Sequence[str], members: Sequence[int], name: Callable[[str], str]
) -> str | None:
    """A sentence, if these candidates could not be chosen together."""
    if clash := constraint.clash(members):
        return f"{name(ids[clash[0]])} and {name(ids[clash[1]])} share an exclusive label."
    if constraint.left(members) < 0:
        return f"They cost {constraint.total(members):,.15g}, and the budget is {constraint.budget:,.15g}."
    return None
