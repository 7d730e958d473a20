"""Which tags' results can be reported, beside the groups', without exposing a handful of people.

A group selects people, and a tag selects some of each person's answers. Everything minus a tag is the answers
outside it, which may all be one person's. The test is that of `disclosure`, made on slices of the answers:
deal the people into hands, and admit a result only if what it adds to the earlier ones shows in every hand.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hustings.stats.arrays import Bools, Floats
from hustings.stats.disclosure import Cell, Group, eliminate, weight_differences

Slice = tuple[Cell, frozenset[str]]
"""The answers that people with these categories gave about prompts with exactly these tags."""
Population = Mapping[Slice, frozenset[int] | None]
"""The people behind each slice, or None where they are enough to be anonymous."""
Selection = tuple[Group, str | None]
"""A result's group and tag."""

_NEGLIGIBLE = 1e-10  # an eigenvalue that is this small beside the largest


@dataclass(frozen=True)
class TaggedAnswers:
    """All that decides which tags are safe. It stays the same while large slices grow."""

    populations: list[Population]  # one for each kind of result
    shown: list[Group]  # whose results without a tag a reader has already
    wanted: list[Selection]  # in the order in which they are admitted
    smallest: int
    weights: Mapping[Cell, float] | None = None  # if each result has a weighted one beside it


def merged(populations: Iterable[Population], smallest: int) -> Population:
    """Of results that read all these answers together."""
    found: dict[Slice, frozenset[int] | None] = {}
    for population in populations:
        for part, people in population.items():
            known = found.get(part, frozenset())
            is_large = people is None or known is None or len(people := people | known) >= smallest
            found[part] = None if is_large else people
    return found


def safe_selections(answers: TaggedAnswers) -> set[Selection] | None:
    """Those of the `wanted` that may be reported, or None if any result may."""
    if all(people is None for each in answers.populations for people in each.values()):
        return None
    if not answers.wanted:
        return set()
    # Weights may be withheld from the reader, so the results must be safe both with them and without.
    # Each array has a row and a column for every result, and a selection has one result or two.
    grams = {
        results: np.array([_grams(each, answers, weights) for each in answers.populations])
        for results, weights in ((1, None), (2, answers.weights))
        if results == 1 or weights
    }
    safe = set()
    for place, selection in enumerate(answers.wanted):
        later = {count: each[..., place * count :, place * count :] for count, each in grams.items()}
        if all(eliminate(each[..., :count, :count].copy(), count) for count, each in later.items()):
            safe.add(selection)
            for count, each in later.items():
                eliminate(each, count)
    return safe


def _grams(population: Population, answers: TaggedAnswers, weights: Mapping[Cell, float] | None) -> Floats:
    """[1 + smallest, R, R] what the wanted results add to the shown ones, in all and in each hand."""
    slices = sorted(population, key=lambda each: (repr(each[0]), sorted(each[1])))
    selections = [*((group, None) for group in answers.shown), *answers.wanted]
    inside = _membership(slices, selections)
    held = _deal([population[each] for each in slices], inside, answers.smallest)
    results, shown = inside.astype(float), len(answers.shown)
    if weights:
        differences = weight_differences(np.array([weights[cell] for cell, _ in slices]))
        results = np.stack([results, results * differences[:, None]], axis=2).reshape(len(slices), -1)
        shown *= 2

    def added(rows: Floats) -> Floats:
        known, wanted = rows[:, :shown], rows[:, shown:]
        inverse = np.linalg.pinv(known.T @ known, _NEGLIGIBLE, hermitian=True)
        residuals = wanted - known @ (inverse @ (known.T @ wanted))
        return np.asarray(residuals.T @ residuals)

    return np.array([added(results), *(added(results[each]) for each in held)])


def _membership(slices: Sequence[Slice], selections: Sequence[Selection]) -> Bools:
    """[slices, selections] which results read each slice."""
    cells = np.array([cell for cell, _ in slices], object)
    has_tag = {
        tag: np.array([tag is None or tag in tags for _, tags in slices])
        for tag in {tag for _, tag in selections}
    }
    inside = np.column_stack([has_tag[tag] for _, tag in selections])
    for column, (group, _) in enumerate(selections):
        for place, category in group:
            inside[:, column] &= cells[:, place] == category
    return inside


def _deal(people: Sequence[frozenset[int] | None], inside: Bools, smallest: int) -> Bools:
    """[smallest, slices] which slices each hand holds. A large slice is in all of them.

    Someone goes to the hand that most lacks answers like theirs, inside each result and outside it. A team of
    fewer than `smallest` has a hand for each member, with copies to make up the number, so that
    every result must rest on them all.
    """
    slices_of: dict[int, list[int]] = {}
    for row, members in enumerate(people):
        for person in members or ():
            slices_of.setdefault(person, []).append(row)
    is_large = np.array([each is None for each in people])
    hands = smallest if is_large.any() else min(smallest, len(slices_of))
    held = np.tile(is_large, (hands, 1))
    if slices_of:
        sides = np.hstack([inside, ~inside])
        persons = sorted(slices_of.values())
        traits = np.array([sides[rows].any(axis=0) for rows in persons])
        rarity, loads = 1 / np.maximum(traits.sum(axis=0), 1), np.zeros((hands, sides.shape[1]))
        for person in np.argsort(-(traits * rarity).max(axis=1), kind="stable"):
            hand = np.argmin(loads @ (traits[person] * rarity))
            held[hand, persons[person]] = True
            loads[hand] += traits[person]
    return held[np.arange(smallest) % hands]
