"""The rule for tags, against a search through every handful of people."""

from itertools import combinations

import numpy as np
import pytest

from hustings.stats.tag_disclosure import TaggedAnswers, merged, safe_selections

SMALLEST, TAGS = 3, "xyz"
GROUPS = [(), ((0, "young"),), ((0, "old"),)]
WEIGHTS = {("young",): 0.5, ("old",): 2.0, (None,): 1.0}


def random_answers(rng):
    """Each is a person, their categories and the answer's tags."""
    cells = list(WEIGHTS)
    people = [cells[each] for each in rng.choice(3, rng.integers(4, 16), p=[0.55, 0.4, 0.05])]
    chances = rng.uniform(0.05, 0.7, len(TAGS))
    return [
        (person, cell, frozenset(np.array(list(TAGS))[rng.random(len(TAGS)) < chances].tolist()))
        for person, cell in enumerate(people)
        for _ in range(rng.integers(1, 4))
    ]


def results(answers, selections, weights):
    """[answers, results] what each answer counts for in each result."""
    plain = np.array(
        [
            [
                all(cell[at] == each for at, each in group) and tag in {None, *tags}
                for group, tag in selections
            ]
            for _, cell, tags in answers
        ],
        float,
    )
    return np.hstack([plain, plain * [[weights[cell]] for _, cell, _ in answers]]) if weights else plain


def isolating(table, owners, few):
    """How many independent combinations of the results rest on nobody but those few."""
    return np.linalg.matrix_rank(table) - np.linalg.matrix_rank(table[~np.isin(owners, few)])


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
def test_the_admitted_tags_isolate_nobody_whom_the_groups_did_not(weights):
    rng, admitted, leaky = np.random.default_rng(0), 0, 0
    untagged, wanted = [(group, None) for group in GROUPS], [(group, tag) for group in GROUPS for tag in TAGS]
    for _ in range(60):
        answers = random_answers(rng)
        population = merged(({(cell, tags): frozenset([who])} for who, cell, tags in answers), SMALLEST)
        safe = safe_selections(TaggedAnswers([population], GROUPS, wanted, SMALLEST, weights))
        safe = wanted if safe is None else safe
        owners = [who for who, _, _ in answers]
        handfuls = list(combinations(set(owners), SMALLEST - 1))
        for used in [None, weights] if weights else [None]:
            before, after, unguarded = (
                results(answers, [*untagged, *more], used) for more in ([], safe, wanted)
            )
            assert all(isolating(after, owners, few) == isolating(before, owners, few) for few in handfuls)
        leaky += any(isolating(unguarded, owners, few) > isolating(before, owners, few) for few in handfuls)
        admitted += sum(results(answers, [each], None).any() for each in safe)
    assert leaky > 30 and admitted > 60  # the search does find leaks, and the rule does not refuse everything


def test_many_small_slices_together_are_enough():
    """Eight overlapping tags cut 300 people's answers into slices of which most have under ten people."""
    rng, names = np.random.default_rng(0), np.array(list("abcdefgh"))
    answers = (
        {((), frozenset(names[rng.random(8) < 0.3].tolist())): frozenset([person])}
        for person in np.repeat(range(300), 3).tolist()
    )
    population, wanted = merged(answers, 10), [((), each) for each in names.tolist()]
    assert np.mean([each is not None for each in population.values()]) > 0.5
    assert safe_selections(TaggedAnswers([population], [()], wanted, 10)) == set(wanted)
