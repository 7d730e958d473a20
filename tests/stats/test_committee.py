from itertools import combinations
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hustings.stats.bounds import Intervals
from hustings.stats.budget import Constraint
from hustings.stats.committee_bounds import centred_bounds, top_choice_upper
from hustings.stats.population import search
from hustings.stats.population.committee import choose, serve, top_choice_welfare

seeds = st.integers(0, 2**32)


def value(utilities, members):
    return top_choice_welfare(utilities[:, list(members)])


def exactly(moment):
    return Intervals(moment, moment, moment, 0 * moment)


def tastes(rng, candidates, types=40):
    shared = rng.standard_normal((types, 3)) @ rng.standard_normal((3, candidates))
    return shared + rng.standard_normal((types, candidates))


def chosen(exhaustively, *arguments):
    """By trying every set, or else as on a long list."""
    with patch.object(search, "EXHAUSTIVE", search.EXHAUSTIVE * exhaustively):
        return choose(*arguments)


@given(
    seeds, st.integers(1, 5), st.integers(0, 2), st.booleans(), st.sampled_from([1e-9, 1, 1e9]), st.booleans()
)
def test_the_search_equals_brute_force(seed, size, kept, tied, scale, exhaustively):
    rng = np.random.default_rng(seed)
    utilities = tastes(rng, 12)
    utilities = scale * (np.sign(utilities.round()) if tied else utilities)
    keep = rng.permutation(12)[: min(kept, size)].tolist()
    best = max(value(utilities, each) for each in combinations(range(12), size) if set(keep) <= set(each))
    found = chosen(exhaustively, utilities, size, keep)
    assert found.exact
    assert len(set(found.members)) == size
    assert set(keep) <= set(found.members)
    assert value(utilities, found.members) == pytest.approx(best, abs=1e-4 * scale)


def test_the_exact_search_finds_what_no_swap_leads_to(monkeypatch):
    utilities = np.array([[1, 0, 0.9, 0], [1, 0, 0, 0.9], [0, 1, 0.9, 0], [0, 1, 0, 0.9], [0, 0, 0.3, 0.3]])
    assert sorted(chosen(False, utilities, 2).members) == [0, 1]
    monkeypatch.setattr(search, "EXACT_EFFORT", 0)
    assert sorted(chosen(False, utilities, 2).members) == [2, 3]


def allowed_sets(cents, labels, purse, size, members, start=0):
    """All that include `members`, in whole numbers and without `Constraint`."""
    named = [labels[each] for each in members if labels[each] >= 0]
    if (
        sum(cents[each] for each in members) <= purse
        and len(set(named)) == len(named)
        and len(members) <= size
    ):
        yield members
        for new in set(range(start, len(cents))) - set(members):
            yield from allowed_sets(cents, labels, purse, size, [*members, new], new + 1)


@given(seeds, st.integers(1, 20), st.sampled_from([1, 3, 20]), st.booleans(), st.booleans(), st.booleans())
def test_a_budgeted_committee_equals_brute_force(seed, count, size, keeps, tied, exhaustively):
    rng = np.random.default_rng(seed)
    utilities = np.sign(tastes(rng, count).round()) if tied else tastes(rng, count)
    cents, labels = (10 * rng.integers(9, size=count)).tolist(), rng.integers(-5, 3, count).clip(-1)
    purse, keep = max(cents[0], 10 * int(rng.integers(200 // count))), [0] * keeps
    sets = [set(each) for each in allowed_sets(cents, labels.tolist(), purse, size, keep) if each]
    found = chosen(
        exhaustively, utilities, size, keep, Constraint(np.divide(cents, 100), labels, purse / 100)
    )
    assert found.exact or not exhaustively
    assert set(found.members) in sets
    assert not any(set(found.members) < each for each in sets)
    if found.exact:
        best = max(value(utilities, each) for each in sets)
        assert value(utilities, found.members) == pytest.approx(best, abs=1e-4)


def test_where_the_proof_is_out_of_reach_a_budget_is_still_well_spent(monkeypatch):
    monkeypatch.setattr(search, "EXACT_EFFORT", 0)
    rng, shortfalls = np.random.default_rng(0), []
    for part in np.linspace(0.1, 0.5, 12):
        utilities, costs = tastes(rng, 20, 500), rng.lognormal(0, 0.7, 20)
        constraint = Constraint(costs, rng.integers(-8, 4, 20).clip(-1), part * costs.sum())
        best, found = (chosen(each, utilities, 20, [], constraint) for each in (True, False))
        assert best.exact
        assert not found.exact
        assert constraint.allows(found.members)
        shortfalls.append(1 - value(utilities, found.members) / value(utilities, best.members))
    assert min(shortfalls) > -1e-6
    assert np.mean(shortfalls) < 0.002


def test_a_search_that_gives_up_says_so_and_no_swap_improves_it():
    utilities = np.random.default_rng(0).standard_normal((500, 200))
    found = choose(utilities, 8, keep=[7])
    assert not found.exact
    assert found.members[0] == 7
    for leaving in found.members[1:]:
        others = [each for each in found.members if each != leaving]
        assert (
            max(value(utilities, [*others, new]) for new in range(200))
            <= value(utilities, found.members) + 1e-4
        )


def test_members_are_ordered_by_gain_and_share_the_types_that_tie():
    found = serve(np.array([[0, 1.0, 0], [0, 1, 1], [0, 1, 0], [3, 0, 0.5]]) - 1, keep=[2])
    assert found.order == [2, 0, 1]
    assert found.running_welfare == pytest.approx([-0.625, 0, 0.5])
    assert found.shares == pytest.approx([0.125, 0.25, 0.625])


@given(seeds, st.integers(2, 5), st.integers(1, 6), st.booleans())
def test_no_population_breaks_the_bounds_of_its_own_moments(seed, size, types, extreme):
    rng = np.random.default_rng(seed)
    reach, shares = rng.uniform(0, 3, size), rng.dirichlet(np.ones(types))
    utilities = reach * (rng.uniform(-1, 1, (types, size)).round(0 if extreme else 9))
    truth, first, squares = shares @ utilities.max(axis=1), shares @ utilities, shares @ utilities**2
    assert truth <= top_choice_upper(exactly(first), squares, reach) + 1e-9
    loose = Intervals.around(first + rng.uniform(-0.2, 0.2, size), np.full(size, 0.2), first).within(
        -reach, reach
    )
    assert truth <= top_choice_upper(loose, squares, reach) + 1e-9

    differences = utilities - utilities.mean(axis=1, keepdims=True)
    lower, upper = centred_bounds(
        exactly(first.mean(keepdims=True)), exactly(shares @ differences**2), np.abs(differences).max(axis=0)
    )
    assert lower - 1e-9 <= truth <= upper + 1e-9


def test_the_range_makes_the_upper_bound_tighter_than_scarfs():
    # Two members whom a tenth of the people love and the rest hate can serve a fifth of them at best.
    first, squares = np.full(2, -0.8), np.ones(2)
    levels = np.linspace(-3, 3, 601)[:, None]
    scarf = (
        levels + (first - levels + np.sqrt(0.36 + (first - levels) ** 2)).sum(1, keepdims=True) / 2
    ).min()
    assert top_choice_upper(exactly(first), squares, np.ones(2)) == pytest.approx(-0.6)
    assert scarf == pytest.approx(-0.2)
