"""Choose the committee with the highest top-choice welfare in a sample of types."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hustings.stats.arrays import Floats, Ints
from hustings.stats.budget import Constraint
from hustings.stats.population import search

LEAST_GAIN = 0.25
"""In standard errors of the members' welfare. In simulation, smaller gains in the model were seldom real."""


@dataclass(frozen=True)
class ChosenMembers:
    members: list[int]
    exact: bool  # no committee is better; otherwise no single swap makes it better


@dataclass(frozen=True)
class Contributions:
    """How a committee serves the types. The other fields follow `order`."""

    order: list[int]
    running_welfare: Floats  # the top-choice welfare of each member and those before it
    shares: Floats  # of the types whose best member it is, with ties shared


def top_choice_welfare(utilities: Floats) -> float:
    """Of a committee whose members' utilities are [T, k]."""
    return float(utilities.max(axis=1).mean())


def choose(
    utilities: Floats, size: int, keep: Sequence[int] = (), constraint: Constraint | None = None
) -> ChosenMembers:
    """The best `size` columns of `utilities` [T, C] that include `keep`, which the `constraint` must allow.

    Under a constraint there may be fewer, but then no other can join. Among a few, every set is tried. Among
    more, greedy choice and swaps find a good committee. Branch and bound then proves it best, or finds the
    best, unless that takes too long.
    """
    seats = _seats(utilities, size, keep, constraint)
    if len(seats.open_to) <= search.EXHAUSTIVE:
        return ChosenMembers(seats.filled(search.exhaustive(seats, seats.open_to)), True)
    proof = search.BranchAndBound(seats, start := search.improved(seats, seats.best_filled(seats.keep)))
    exact, members = proof.run(), seats.filled(proof.best)
    return ChosenMembers(members if exact or members == start else search.improved(seats, members), exact)


def is_gain_in_doubt(gain: float, errors: Floats, asked: Ints | Floats, candidates: int) -> bool:
    """Whether the model's best of a list, which beats the top by welfare by `gain`, may well be no better.

    The best of very many committees is partly the one whose errors flatter it most. `errors` are the standard
    errors of both committees' members' welfare. Those know nothing of imported answers, so they are capped by
    how many people were `asked` about each member.
    """
    error = np.median(np.fmin(errors, 1 / np.sqrt(asked)))
    return candidates > search.EXHAUSTIVE and bool(gain < LEAST_GAIN * error)


def _seats(utilities: Floats, size: int, keep: Sequence[int], constraint: Constraint | None) -> search.Seats:
    # Less each type's worst utility, welfare is monotone and submodular from the empty committee on.
    lifted = utilities - utilities.min(axis=1, keepdims=True)
    table = np.ascontiguousarray(lifted.T / (lifted.max() or 1), np.float32)
    return search.Seats(table, constraint or Constraint.none(len(table)), size, list(keep))


def serve(utilities: Floats, keep: Sequence[int] = ()) -> Contributions:
    """For members with `utilities` [T, k]: `keep` first, then each time the one that adds most."""
    table = utilities.T
    order = _seats(utilities, len(table), keep, None).filled(list(keep))
    best = np.maximum.accumulate(table[order])
    favoured = table[order] == best[-1]
    return Contributions(order, best.mean(axis=1), (favoured / favoured.sum(0)).mean(1))


def possible_steps(running_welfare: Floats, own_welfare: Floats, total: float) -> Floats:
    """The model's `running_welfare`, moved to agree with the members' `own_welfare` and to end at `total`.

    It starts at the first member's welfare, never falls, and is never below that of a member so far. An
    unknown welfare is NaN, and `total` is at least all the others.
    """
    steps = np.fmax(running_welfare, own_welfare)
    if not np.isnan(own_welfare[0]):
        steps[0] = own_welfare[0]
    steps[-1] = total
    return np.minimum(np.maximum.accumulate(steps), total)


def in_whole_people(shares: Floats, people: int) -> Floats:
    """Shares that add up to 1, rounded by largest remainder to those that so many people can have."""
    counts, remainders = np.divmod(shares * people, 1)
    counts[np.argsort(-remainders.round(9), kind="stable")[: people - int(counts.sum())]] += 1
    return np.asarray(counts / people)
