"""Profiles studies of simulated annotators against their known truth.

python -m benchmarks.profiles [coverage] [regression] [choosing] [interactions] [--studies N]
"""

import argparse

import numpy as np

from benchmarks.profiles_world import Shoppers, design_for, regression
from hustings.results.possible import verdict_on
from hustings.results.verdict import Measurement
from hustings.stats.appraisal import Welfare
from hustings.stats.bounds import Guarantee
from hustings.stats.levels import best_sums
from hustings.stats.top import TopRule

ANYTIME, POINTWISE = Guarantee("anytime", 0.05), Guarantee("pointwise", 0.05)
POLLS = 3, 6, 12, 25, 50, 75, 100, 150, 200, 250, 300
SMALL, TWELVE = (4, 4, 3), (2, 3, 4, 5) * 3
BUSY = np.where(np.arange(60) >= 54, 200, 12)  # the smallest camp
CASES = {
    "4 x 4 x 3": (SMALL, 0.5, 12),
    "the same, no noise": (SMALL, 0, 12),
    "the same, very noisy": (SMALL, 2, 12),
    "the same, a camp answers 200 each": (SMALL, 0.5, BUSY),
    "12 attributes": (TWELVE, 0.5, 12),
    "the same, very noisy, a camp answers 200": (TWELVE, 2, BUSY),
    "2 x 2": ((2, 2), 0.5, 12),
    "20 x 2 x 3": ((20, 2, 3), 0.5, 12),
    "the same, 2 questions": ((20, 2, 3), 0.5, 2),
}


def worlds(counts, studies, noise=0.5, bonus=0, every=5):
    """A new population only `every` few studies, since its truth takes long to work out."""
    design, rng = design_for(counts), np.random.default_rng([*counts, studies])
    for study in range(studies):
        if study % every == 0:
            people = Shoppers.in_camps(design, rng, noise, bonus)
        yield people, rng


def misses(found, truth):
    return (truth < found.lower - 1e-9) | (found.upper + 1e-9 < truth)


def coverage(counts, noise, answers, studies, polls=POLLS):
    found = {name: [] for name in ("missed", "width", "spread missed", "spread width", "pointwise", "bias")}
    for people, rng in worlds(counts, studies, noise):
        scope, truth = people.design.level_scope(), people.effects.mean(axis=0)
        missed = spread_missed = False
        for tallies in people.polls(rng, polls, answers, (1, 2)):
            measured = Measurement(tallies, scope, Welfare(), ANYTIME)
            values, (spread, _) = measured.values, measured.spread()
            missed |= misses(values, truth).any()
            spread_missed |= misses(spread, people.effects.std(axis=0)).any()
        alone = tallies[1].moment(scope, POINTWISE)
        widths = [np.mean(each.upper - each.lower) / 2 for each in (values, spread)]
        bias = (values.estimate - truth) @ truth / (truth @ truth)  # as a part of the true effects
        row = missed, widths[0], spread_missed, widths[1], misses(alone, truth).mean(), bias
        for column, each in zip(found.values(), row, strict=True):
            column.append(each)
    return {name: np.mean(each) for name, each in found.items()} | {
        "bias error": np.std(found["bias"]) / np.sqrt(studies)
    }


def beside_regression(counts, studies):
    found = []
    for people, rng in worlds(counts, studies):
        design, truth = people.design, people.effects.mean(axis=0)
        readings, tally = people.ask(rng, rng.integers(60, size=300), 12), design.tally(1, "k_wise")
        tally.add(readings, design)
        own, (usual, errors) = tally.moment(design.level_scope(), POINTWISE), regression(design, readings)
        gaps = np.abs(own.estimate - usual) / errors
        covered = 1 - misses(own, truth).mean(), np.mean(np.abs(usual - truth) < 1.96 * errors)
        found.append([gaps.mean(), np.mean(own.upper - own.estimate), 1.96 * errors.mean(), *covered])
    names = "gap in errors", "width", "regression's width", "covered", "regression covered"
    return dict(zip(names, np.mean(found, axis=0), strict=True))


def choosing(counts, studies, top=1, polls=POLLS[3:]):
    found = []
    for people, rng in worlds(counts, studies):
        design, truth, missed, exceeded = people.design, people.effects.mean(axis=0), False, False
        levels = design.levels
        best, values = best_sums([truth[span] for span in levels.spans], top + 1)
        scope = design.unlisted(best) if design.is_searched else design.every_profile
        for tallies in people.polls(rng, polls):
            verdict = verdict_on(design, tallies, scope, Welfare(), ANYTIME)
            contest, profiles = verdict.contest(TopRule(top)), verdict.shown.scope.levels
            true, chosen = levels.indicators(profiles) @ truth, profiles[contest.chosen].tolist()
            rival = next(
                value for each, value in zip(best, values, strict=True) if each.tolist() not in chosen
            )
            regret = max(rival - true[contest.chosen].min(), 0)
            missed |= misses(verdict.shown.values, true).any()
            exceeded |= regret > contest.regret + 1e-9
        found.append([regret, contest.regret, exceeded, missed])
    names = "true regret", "regret bound", "ever exceeded", "a range ever missed"
    return dict(zip(names, np.mean(found, axis=0), strict=True))


def alarms(counts, studies, noise=0.5, bonus=0, answers=12, polls=POLLS):
    """The share of studies in which any poll reports an interaction."""
    return np.mean(
        [
            any(tallies[1].refuted() for tallies in people.polls(rng, polls, answers))
            for people, rng in worlds(counts, studies, noise, bonus, every=1)
        ]
    )


def show(title, figures):
    print(f"{title:44}", "  ".join(f"{name} {each:.3f}" for name, each in figures.items()), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["coverage", "regression", "choosing", "interactions"])
    parser.add_argument("--studies", type=int, default=100)
    parts, studies = vars(parser.parse_args()).values()
    if "coverage" in parts:
        for title, case in CASES.items():
            show(title, coverage(*case, studies))
    if "regression" in parts:
        for counts in SMALL, TWELVE, (20, 2, 3):
            show(str(counts), beside_regression(counts, studies))
    if "choosing" in parts:
        show("4 x 4 x 3", choosing(SMALL, studies))
        for top in 1, 10:
            show(f"a billion, top {top}", choosing((10,) * 9, studies // 4, top, (100, 300, 1_000, 3_000)))
    if "interactions" in parts:
        for counts, noise, answers in (SMALL, 0.5, 12), (SMALL, 0, BUSY), ((2, 2), 0, 12), ((20, 20), 0, 12):
            polls = 10, 30, 100, 300, 1_000
            show(
                f"none in {counts}, noise {noise}",
                {"alarms": alarms(counts, 2 * studies, noise, 0, answers, polls)},
            )
        show("none in 12 attributes", {"alarms": alarms(TWELVE, studies, polls=polls)})
        for bonus in 0.5, 1, 1.5:
            sizes = {"300": POLLS[6::2], "1,000": (300, 600, 1_000)}
            show(
                f"a bonus of {bonus}",
                {n: alarms(SMALL, studies, bonus=bonus, polls=p) for n, p in sizes.items()},
            )


if __name__ == "__main__":
    main()
