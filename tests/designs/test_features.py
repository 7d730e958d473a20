"""Features studies against simulated populations whose true net win rates are known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.features.coverage import ANYTIME, Scenario, follow
from benchmarks.worlds.features import World, ask, design_of, posted, tallied
from benchmarks.worlds.packing import catalog_of
from benchmarks.worlds.truth import win_rates
from hustings.designs.lists import ListDesign
from hustings.schemas.problem import Problem
from hustings.stats.bounds import Guarantee
from hustings.stats.objectives import risk_adjusted

FIXED, WORST_CASE = Guarantee("fixed", 0.05), Guarantee("worst_case", 0.05)


def covers(intervals, truth):
    return (intervals.lower <= truth + 1e-9) & (truth - 1e-9 <= intervals.upper)


def width(intervals):
    return np.mean(intervals.upper - intervals.lower)


def explained(tally, scope):
    return tally.ranking_details(scope)["fit"]["explained"]


def contexts_of(sizes, **flags):
    return catalog_of(np.repeat(np.arange(len(sizes)), sizes), **flags)


@pytest.fixture(scope="module")
def informative():
    rng = np.random.default_rng(0)
    world = World.draw(rng)
    features, utilities = world.candidates(rng, 2000)
    design = design_of(features)
    return world, design, world.ask(design, utilities, rng, 4000), win_rates(utilities)


def test_good_features_beat_a_list(informative):
    _, design, answers, rates = informative
    tally, as_list = tallied(design, answers), ListDesign(design.settings, design.catalog, None, b"")
    found = tally.moment(design.scope(), ANYTIME)
    assert covers(found, rates.mean(axis=0)).all()
    assert width(found) < width(tallied(as_list, answers).moment(design.scope(), ANYTIME)) / 3
    assert rates.mean(axis=0)[found.estimate.argmax()] > rates.mean(axis=0).max() - 0.03
    assert explained(tally, design.scope()) > 0.95


@pytest.mark.parametrize(("order", "correlation"), [(1, 0.99), (2, 0.9)])
def test_good_features_predict_unseen_candidates(informative, order, correlation):
    world, design, answers, _ = informative
    features, utilities = world.candidates(np.random.default_rng(1), 200)
    found = tallied(design, answers, order).moment(design.unseen(posted(features)), ANYTIME)
    truth = np.mean(win_rates(utilities) ** order, axis=0)
    assert np.corrcoef(found.estimate, truth)[0, 1] > correlation
    assert covers(found, truth).all()


@pytest.mark.parametrize(("count", "extent"), [(200, 0.05), (200, 30), (2, 1), (3, 1)])
@pytest.mark.parametrize("order", [1, 2])
def test_contexts_unlike_those_asked_about_are_covered(informative, order, count, extent):
    world, design, answers, _ = informative
    tally, rng, covered = tallied(design, answers, order), np.random.default_rng(2), []
    for _ in range(20):
        features, utilities = world.candidates(rng, count, extent)
        found = tally.moment(design.unseen(posted(features)), ANYTIME)
        covered.append(covers(found, np.mean(win_rates(utilities) ** order, axis=0)).all())
    assert np.mean(covered) >= 0.9


def test_worst_case_bounds_ignore_the_features(informative):
    world, design, answers, _ = informative
    features, _ = world.candidates(np.random.default_rng(3), 2000)
    found = [
        tallied(each, answers).moment(each.scope(), WORST_CASE) for each in (design, design_of(features))
    ]
    np.testing.assert_array_equal(found[0].upper, found[1].upper)
    unseen = tallied(design, answers).moment(design.unseen(posted(features[:4])), WORST_CASE)
    assert np.isnan(unseen.estimate).all()
    assert (unseen.lower.tolist(), unseen.upper.tolist()) == ([-0.75] * 4, [0.75] * 4)


@pytest.mark.parametrize("dimension", [4, 64])
@pytest.mark.parametrize("guarantee", [ANYTIME, FIXED])
def test_useless_features_do_no_harm(dimension, guarantee):
    rng = np.random.default_rng(4)
    utilities = np.sign(World.draw(rng).candidates(rng, 40)[1].round())  # about half the pairs are ties
    rates, design = win_rates(utilities), design_of(rng.standard_normal((40, dimension)))
    answers, scope = ask(design, utilities, rng, rng.integers(400, size=3000), 5), design.scope()
    first, second = tallied(design, answers), tallied(design, answers, 2)
    found = first.moment(scope, guarantee)
    as_list = tallied(ListDesign(design.settings, design.catalog, None, b""), answers)
    assert covers(found, rates.mean(axis=0)).all()
    assert width(found) < 1.1 * width(as_list.moment(scope, guarantee))
    assert explained(first, scope) < 0.2
    adjusted = risk_adjusted(*(each.moment(scope, guarantee.split(2)) for each in (first, second)), 1)
    assert covers(adjusted, rates.mean(axis=0) - rates.std(axis=0)).all()
    assert width(first.moment(design.unseen(posted(rng.standard_normal((40, dimension)))), guarantee)) > 1.5


def test_a_favourite_that_the_features_miss_wins_in_the_end():
    rng = np.random.default_rng(5)
    world = World.draw(rng)
    features, utilities = world.candidates(rng, 300)
    sleeper = utilities.mean(axis=0).argmin()
    utilities[:, sleeper] = 100
    design = design_of(features)
    tally = tallied(design, world.ask(design, utilities, rng, 4000))
    found = tally.moment(design.scope(), ANYTIME)
    assert found.estimate.argmax() == sleeper
    assert covers(found, win_rates(utilities).mean(axis=0)).all()
    # Having seen one, it allows for another among candidates that nobody has seen.
    assert width(tally.moment(design.unseen(posted(features)), ANYTIME)) > 1.5


@pytest.mark.parametrize("sizes", [(600,), (2,) * 600, (4,) * 300])
def test_explained_is_the_share_that_the_features_could_predict(sizes):
    rng = np.random.default_rng(6)
    world = World.draw(rng, hidden=1)
    features, utilities = world.candidates(rng, sum(sizes))
    design = design_of(features, contexts_of(sizes))
    truth, scores = (
        np.stack(np.split(each, len(sizes), axis=1))
        for each in (utilities, world.tastes @ (features / world.scales).T)
    )
    truth, scores = (
        np.ravel([win_rates(context).mean(axis=0) for context in each]) for each in (truth, scores)
    )
    best = np.corrcoef(truth, scores)[0, 1] ** 2
    assert explained(
        tallied(design, world.ask(design, utilities, rng, 3000)), design.scope("p0")
    ) == pytest.approx(best, abs=0.08)


@pytest.mark.parametrize(
    ("scenario", "widest"),
    [
        (Scenario((30,), 1000, hidden=1), 0.55),
        (Scenario((4,) * 100, 1000), 0.65),
        (Scenario((4,) * 100, 1000, hidden=3), 1.25),
        (Scenario((4,) * 300, 2000, disagreement=0), 1),
        (Scenario((30,), 6, questions=100), 1.95),
    ],
)
def test_bounds_hold_at_every_poll(scenario, widest):
    rng = np.random.default_rng(7)
    followed = [each for _ in range(12) for each in follow(scenario, rng, polls=6)]
    assert np.mean([wrong.any() for _, order, wrong, _ in followed if order]) <= 0.05
    assert np.mean([wrong.any() for _, order, wrong, _ in followed if not order]) <= 0.05
    assert np.mean([last for name, order, _, last in followed if (name, order) == ("asked", 1)]) < widest


@pytest.mark.parametrize("order", [1, 2])
def test_busy_annotators_count_once_in_contexts_of_every_size(order):
    """Half of the people give 4 answers. The other half give 40, and have other tastes and more ties."""
    rng, sizes, late = np.random.default_rng(8), (2, 3, 2, 5, 12, 2), [23]
    catalog = contexts_of(sizes, late=late)
    design = design_of(rng.standard_normal((26, 2)), catalog, questions_per_ballot=4)
    utilities = np.array([np.arange(26), -(np.arange(26) // 2)])
    people = rng.integers(2, size=3000)
    tally = tallied(design, ask(design, utilities, rng, people, np.where(people, 40, 4)), order)
    for context in catalog.context_ids:
        scope = design.scope(context)
        reference = scope.numbers[catalog.is_reference[scope.numbers]]
        rates = np.sign(utilities[:, scope.numbers, None] - utilities[:, None, reference]).mean(axis=2)
        found = tally.moment(scope, WORST_CASE)
        assert np.all(
            np.abs(found.estimate - np.mean(rates[people] ** order, axis=0)) < 3.5 * found.standard_error
        )


@pytest.mark.parametrize("busy", [0.25, 0.6])
def test_busy_annotators_count_once_in_the_prediction(busy):
    """Most candidates meet only busy annotators, whose tastes are the opposite of the others'."""
    rng = np.random.default_rng(15)
    features = rng.standard_normal((12_000, 2))
    design, utilities = design_of(features, contexts_of((4,) * 3000)), np.outer([1, -1], features[:, 0])
    people = (np.arange(600) < 600 * busy).astype(int)
    tally = tallied(design, ask(design, utilities, rng, people, np.where(people, 100, 5)))
    new = rng.standard_normal((200, 4, 2))
    estimates = np.ravel([tally.moment(design.unseen(posted(each)), ANYTIME).estimate for each in new])
    # Least squares gives estimates on which the truth has a slope of 1.
    truth = (1 - 2 * busy) * win_rates(new[:, :, 0]).ravel()
    assert truth @ estimates / (estimates @ estimates) == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_someone_who_answers_everything_is_known_exactly(order):
    rng, catalog = np.random.default_rng(9), contexts_of((6, 2, 4), late=[5], retired=[0])
    design, utilities = design_of(rng.standard_normal((12, 3)), catalog), rng.integers(4, size=(1, 12))
    tally = tallied(design, ask(design, utilities, rng, np.zeros(1, int), 100), order)
    assert tally.answers == 6 + 4 + 1 + 6
    for context, reference in ("p0", [1, 2, 3, 4]), ("p1", [6, 7]), ("p2", [8, 9, 10, 11]):
        scope = design.scope(context)
        rates = np.sign(utilities[0, scope.numbers, None] - utilities[0, reference]).mean(axis=1)
        np.testing.assert_allclose(tally.moment(scope, WORST_CASE).estimate, rates**order, atol=1e-12)


@pytest.mark.parametrize("order", [1, 2])
def test_returning_annotators_leave_the_same_tally(order):
    rng = np.random.default_rng(10)
    world = World.draw(rng)
    features, utilities = world.candidates(rng, 120)
    design = design_of(features, contexts_of((4,) * 30))
    answers = world.ask(design, utilities, rng, 300, questions=rng.integers(1, 12, 300))
    before = answers.select(
        (answers.rows["place"] < 2) & (answers.ballot == np.searchsorted(answers.owners, answers.number))
    )
    streamed = tallied(design, before, order)
    streamed.moment(design.scope("p3"), ANYTIME)
    streamed.add(before, design, -1)
    streamed.add(answers, design)
    one, other = (
        each.moment(design.scope("p3"), ANYTIME) for each in (streamed, tallied(design, answers, order))
    )
    np.testing.assert_allclose([*vars(one).values()], [*vars(other).values()], atol=1e-10)


def test_those_who_answer_once_leave_the_spread_open():
    rng = np.random.default_rng(11)
    design, utilities = design_of(rng.standard_normal((5, 2))), np.array([np.zeros(5), np.arange(5)])
    people = rng.integers(2, size=2000)
    tally = tallied(design, ask(design, utilities, rng, people, np.where(people, 1, 5)), 2)
    assert covers(tally.moment(design.scope(), ANYTIME), np.mean(win_rates(utilities) ** 2, axis=0)).all()
    assert "too little" in tally.warnings()[0]


@given(
    st.lists(st.integers(1, 6), min_size=1, max_size=6),
    st.sets(st.integers(0, 20), max_size=3),
    st.sets(st.integers(0, 20), max_size=3),
    st.integers(1, 7),
)
def test_ballots_ask_each_pair_of_a_context_once(sizes, late, retired, length):
    rng, catalog = np.random.default_rng(12), contexts_of(sizes, late=list(late), retired=list(retired))
    design, history = (
        design_of(rng.standard_normal((sum(sizes), 2)), catalog, questions_per_ballot=length),
        [],
    )
    while paper := design.draw(rng, history, None):
        history.append(paper)
    asked, is_reference = [each for paper in history for each in paper.questions], catalog.is_reference
    assert all(len(paper.shown) == length for paper in history[:-1])
    assert sorted(tuple(sorted(each.options)) for each in asked) == [
        (one, other)
        for one in catalog.active
        for other in catalog.active
        if one < other and catalog.context[one] == catalog.context[other] and is_reference[[one, other]].any()
    ]
    for each in asked:
        assert each.context == catalog.context[each.options[0]]
        assert each.reads == (tuple(np.flatnonzero(~is_reference[list(each.options)])) or None)


@given(
    st.lists(st.integers(1, 5), min_size=1, max_size=8), st.integers(1, 12), st.booleans(), st.integers(1, 3)
)
def test_tiny_studies_give_sound_intervals(sizes, annotators, ties, order):
    rng, sizes = np.random.default_rng(13), [2, *sizes]
    design = design_of(rng.integers(2, size=(sum(sizes), 3)).astype(float), contexts_of(sizes))
    utilities = rng.standard_normal((annotators, sum(sizes))) * (not ties)
    tally = tallied(
        design, ask(design, utilities, rng, np.arange(annotators), rng.integers(1, 9, annotators)), order
    )
    for scope in *map(design.scope, design.catalog.context_ids), design.unseen(posted(np.eye(3))):
        found = tally.moment(scope, ANYTIME)
        assert np.all((found.lower >= -1) & (found.lower <= found.upper) & (found.upper <= 1))
        assert not np.any((found.estimate < found.lower) | (found.estimate > found.upper))


def test_the_feature_map_stays_as_it_was_frozen():
    rng = np.random.default_rng(14)
    features = rng.standard_normal((60, 10))
    first = design_of(features[:30], contexts_of((30,)), dimension=3)
    later = design_of(features, contexts_of((30, 30)), first.freeze(), dimension=3)
    assert later.scope("p0").vectors.shape == (30, 3)
    np.testing.assert_allclose(later.scope("p0").vectors, first.scope().vectors, atol=1e-12)
    np.testing.assert_allclose(
        later.scope("p1").vectors, first.unseen(posted(features[30:])).vectors, atol=1e-12
    )


@pytest.mark.parametrize(("sizes", "length", "order"), [((5,), 1, 2), ((40,), 5, 3), ((4,) * 9, 4, 3)])
def test_an_order_that_is_never_asked_is_refused(sizes, length, order):
    design = design_of(np.ones((sum(sizes), 1)), contexts_of(sizes), questions_per_ballot=length)
    assert design.estimator(order - 1) == "k_wise"
    with pytest.raises(Problem, match="Ask more questions on a ballot"):
        design.estimator(order)
