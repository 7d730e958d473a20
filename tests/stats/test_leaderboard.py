import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, special, stats

from benchmarks.leaderboards.coverage import CROWDS, Crowd, measure
from benchmarks.lists.speaking_for import bradley_terry
from hustings.stats.bounds import Guarantee
from hustings.stats.leaderboard.scores import LARGEST_COMPONENT, TooLarge, fit_leaderboard
from hustings.stats.leaderboard.tally import ANONYMOUS, ZERO, PairTally


def tally_of(rows):
    annotator, left, right, value = np.array(rows, float).reshape(-1, 4).T
    return PairTally.of(annotator.astype(int), left.astype(int), right.astype(int), value)


def design(left, right, size):
    return np.eye(size)[left] - np.eye(size)[right]


def answers(size, values=(-1, 0, 1)):
    pair = st.permutations(range(size)).map(lambda order: order[:2])
    row = st.tuples(st.integers(ANONYMOUS, 3), pair, st.sampled_from(values))
    return st.lists(row.map(lambda row: (row[0], *row[1], row[2])), max_size=25)


@settings(derandomize=True, max_examples=50)
@given(answers(4), answers(4))
def test_tallies_add_and_subtract(some, others):
    def same(one, other):
        return np.array_equal(one.keys, other.keys) and np.array_equal(one.sums, other.sums)

    pooled = tally_of(some + others)
    assert same(tally_of(some) + tally_of(others), pooled)
    assert same(pooled - tally_of(others), tally_of(some))


@pytest.mark.parametrize(("model", "link"), [("bradley_terry", stats.logistic), ("thurstone", stats.norm)])
def test_scores_and_errors_match_a_plain_regression(model, link):
    crowd = Crowd(6, 400, 15, taste=1, model=model, ties=0.2)
    annotator, left, right, value = crowd.answer(np.random.default_rng(0))
    rows, won = design(left, right, 6)[:, 1:], (value + 1) / 2

    def gradients(free):
        gap = rows @ free
        return (link.pdf(gap) * (won - link.cdf(gap)) / (link.cdf(gap) * link.sf(gap)))[:, None] * rows

    free = optimize.root(lambda free: gradients(free).sum(axis=0), np.zeros(5), tol=1e-12).x
    bread = np.linalg.inv(optimize.approx_fprime(free, lambda free: gradients(free).sum(axis=0)))
    influence = np.eye(400)[annotator].T @ gradients(free) @ bread
    centre = (np.eye(6) - 1 / 6)[:, 1:]

    scores = fit_leaderboard(PairTally.of(annotator, left, right, value), 6, model)
    assert scores.estimate == pytest.approx(centre @ free, abs=1e-9)
    assert scores.errors.variance == pytest.approx(((influence @ centre.T) ** 2).sum(axis=0), rel=0.01)


def test_differences_are_fitted_by_least_squares_and_ratings_by_their_means():
    rng = np.random.default_rng(0)
    annotator, left, right, value = Crowd(6, 50, 4, model="paired_linear").answer(rng)
    scores = fit_leaderboard(PairTally.of(annotator, left, right, value), 6, "paired_linear")
    assert scores.estimate == pytest.approx(np.linalg.lstsq(design(left, right, 6), value)[0])

    scores = fit_leaderboard(PairTally.of(annotator, left, np.full(200, ZERO), value + 70), 7, "cardinal")
    means = np.bincount(left, value) / np.bincount(left)
    assert scores.estimate == pytest.approx([*(means - means.mean()), np.nan], nan_ok=True)
    assert scores.noise == pytest.approx(((value - means[left]) ** 2).sum() / 194)


def test_many_components_are_each_scored_as_if_alone():
    rng = np.random.default_rng(0)
    groups = [Crowd(2 + group % 5, 6, 4).answer(rng) for group in range(80)]
    place = rng.permutation(80 * 6).reshape(80, 6)
    rows = [
        np.column_stack([a, at[left], at[right], y])
        for at, (a, left, right, y) in zip(place, groups, strict=True)
    ]
    together = fit_leaderboard(tally_of(np.vstack(rows)), place.size, "bradley_terry")
    assert len(together.parts) > 1
    for at, group in zip(place, groups, strict=True):
        alone = fit_leaderboard(PairTally.of(*group), 6, "bradley_terry")
        assert together.estimate[at] == pytest.approx(alone.estimate, abs=1e-7, nan_ok=True)
        assert together.errors.variance[at] == pytest.approx(alone.errors.variance, rel=1e-5, nan_ok=True)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(answers(6), st.sampled_from(["bradley_terry", "thurstone", "paired_linear", "cardinal"]))
def test_any_answers_give_finite_centred_scores_with_room_around_them(rows, model):
    if model == "cardinal":
        rows = [(annotator, left, ZERO, value) for annotator, left, _, value in rows]
    scores = fit_leaderboard(tally_of(rows), 6, model)
    scored = np.bincount(scores.component)[scores.component] > 1
    assert np.isnan(scores.estimate[~scored]).all()
    assert np.bincount(scores.component, np.where(scored, scores.estimate, 0)) == pytest.approx(0, abs=1e-8)
    for bounds in ("anytime", "fixed"):
        found = scores.intervals(Guarantee(bounds, 0.05))
        assert np.isfinite(found.upper[scored]).all()
        assert (found.upper - found.estimate > found.standard_error)[scored].all()
        assert (found.standard_error[scored] > 1e-3).all()


@pytest.mark.parametrize("model", ["bradley_terry", "thurstone"])
def test_a_long_lopsided_chain_with_one_upset_converges(model):
    size = 60
    chain = [(ANONYMOUS, place, place + 1, 1) for place in range(size - 1)] * 2000
    scores = fit_leaderboard(tally_of([*chain, (ANONYMOUS, size - 1, 0, 1)]), size, model)
    gaps = -np.diff(scores.estimate)
    assert gaps == pytest.approx(gaps[0]) and gaps[0] > 0 and not scores.unbounded.any()
    if model == "bradley_terry":
        assert special.expit(gaps[0]) == pytest.approx(1999 / 2000)


def test_an_undefeated_candidate_stands_above_one_with_a_single_loss():
    field = [(ANONYMOUS, place, place + 1, value) for place in range(2, 31) for value in (1, -1) * 10]
    records = [(ANONYMOUS, 0, place, 1) for place in range(2, 32)]
    records += [(ANONYMOUS, 1, place, 1 if place > 2 else -1) for place in range(2, 32)]
    scores = fit_leaderboard(tally_of(field + records), 32, "bradley_terry")
    assert np.argsort(-scores.estimate)[:2].tolist() == [0, 1]
    assert np.flatnonzero(scores.unbounded).tolist() == [0]


def test_a_component_past_the_limit_is_refused():
    left = np.arange(LARGEST_COMPONENT)
    with pytest.raises(TooLarge, match="50,001 candidates"):
        fit_leaderboard(PairTally.of(left, left, left + 1, np.ones(len(left))), len(left) + 1, "thurstone")


@pytest.mark.parametrize(
    ("name", "bounds", "runs", "widest"),
    [
        ("1,000 people, 5 answers each", "fixed", 150, 3.5),
        ("1,000 people, 5 answers each", "anytime", 40, 5),
        ("5 people, 200 answers each", "fixed", 100, 9),
        ("20 people, 200 answers each", "anytime", 40, 7),
        ("20 stubborn people, one pair", "fixed", 100, 3),
        ("95% ties", "fixed", 100, 7),
        ("3 people link two groups", "fixed", 100, 5),
        ("differences, 4 people", "fixed", 100, 5),
        ("ratings, 100 people", "fixed", 100, 4),
    ],
)
def test_intervals_cover_together_and_are_not_too_wide(name, bounds, runs, widest):
    missed, radius = measure(CROWDS[name], bounds, runs, np.random.default_rng(0))
    assert missed * runs <= stats.binom.ppf(0.995, runs, 0.05)
    assert radius < widest


def one_member_barely_answers(rng):
    """Four give 400 answers each. A fifth, who sees it the other way round, gives three."""
    tastes = np.linspace(-0.7, 0.7, 8) * np.c_[[1, 1, 1, 1, -1]] + 0.5 * rng.normal(size=(5, 8))
    wins, member = special.expit(tastes[:, :, None] - tastes[:, None]), np.repeat(range(5), [400] * 4 + [3])
    left = rng.integers(8, size=len(member))
    right = (left + rng.integers(1, 8, len(left))) % 8
    choices = np.sign(wins[member, left, right] - rng.random(len(member)))
    return PairTally.of(member, left, right, choices).as_panel(), wins


def one_answer_is_missing(rng):
    """Five members largely agree, and have answered every pair but for one."""
    tastes = np.linspace(-2, 2, 8) + rng.normal(size=(5, 8))
    wins = tastes[:, :, None] > tastes[:, None]
    asked = np.argwhere(np.triu(np.ones_like(wins), 1))
    member, left, right = np.delete(asked, rng.integers(28), axis=0).T
    tally = PairTally.of(member, left, right, 2.0 * wins[member, left, right] - 1)
    return tally.as_panel((tally.annotator == 0) / 28), wins


@pytest.mark.parametrize(("panel", "most"), [(one_member_barely_answers, 1.8), (one_answer_is_missing, 1.3)])
def test_a_panel_s_bounds_allow_for_what_a_member_has_not_been_asked(panel, most):
    rng, covered, widths = np.random.default_rng(0), [], []
    for _ in range(100):
        tally, wins = panel(rng)
        found = fit_leaderboard(tally, 8, "bradley_terry").intervals(Guarantee("fixed", 0.05, panel=True))
        truth = bradley_terry(wins.mean(axis=0))
        covered.append(np.all((found.lower <= truth) & (truth <= found.upper)))
        widths.append(found.upper - found.estimate)
    assert np.mean(covered) >= 0.95 and np.median(widths) < most
