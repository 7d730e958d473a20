"""Profiles studies of simulated annotators against their known truth.

python -m benchmarks.profiles.effects [coverage] [regression] [choosing] [shares] [plan] [interactions]
[--studies N]
"""

import argparse

import numpy as np
from scipy import special

from benchmarks.worlds.profiles import Shoppers, design_for, regression
from benchmarks.worlds.truth import misses, outside
from hustings.results.possible import verdict_on
from hustings.results.verdict import Measurement
from hustings.schemas.plan import PlanRequest
from hustings.stats.appraisal import Welfare
from hustings.stats.bounds import Guarantee
from hustings.stats.leaderboard.tally import RECORD
from hustings.stats.levels import best_sums, choice_shares
from hustings.stats.population.fit import fit_population
from hustings.stats.top import TopRule
from hustings.studies.prospects import Prospect

ANYTIME, POINTWISE = Guarantee("anytime", 0.05), Guarantee("pointwise", 0.05)
PARTS = "coverage", "regression", "choosing", "shares", "plan", "interactions"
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


def coverage(counts, noise, answers, studies, polls=POLLS):
    found = {name: [] for name in ("missed", "width", "spread missed", "spread width", "pointwise", "bias")}
    for people, rng in worlds(counts, studies, noise):
        scope, truth = people.design.level_scope(), people.effects.mean(axis=0)
        missed = spread_missed = False
        for tallies in people.polls(rng, polls, answers, (1, 2)):
            measured = Measurement(tallies, scope, Welfare(), ANYTIME)
            values, (spread, _) = measured.values, measured.spread()
            missed |= misses(values, truth)
            spread_missed |= misses(spread, people.effects.std(axis=0))
        alone = tallies[1].moment(scope, POINTWISE)
        widths = [np.mean(each.upper - each.lower) / 2 for each in (values, spread)]
        bias = (values.estimate - truth) @ truth / (truth @ truth)  # as a part of the true effects
        row = missed, widths[0], spread_missed, widths[1], outside(alone, truth).mean(), bias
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
        covered = 1 - outside(own, truth).mean(), np.mean(np.abs(usual - truth) < 1.96 * errors)
        found.append([gaps.mean(), np.mean(own.upper - own.estimate), 1.96 * errors.mean(), *covered])
    names = "gap in errors", "width", "regression's width", "covered", "regression covered"
    return dict(zip(names, np.mean(found, axis=0), strict=True))


def choosing(counts, studies, top=1, polls=POLLS[3:], noise=0.5):
    found = []
    for people, rng in worlds(counts, studies, noise):
        design, truth, missed, exceeded = people.design, people.effects.mean(axis=0), False, False
        levels = design.levels
        best, values = best_sums([truth[span] for span in levels.spans], top + 1)
        scope = design.unlisted(best) if design.is_searched else design.every_profile
        for tallies in people.polls(rng, polls):
            verdict = verdict_on(design, tallies, scope, lambda reach: Welfare(), ANYTIME)
            contest, profiles = verdict.contest(TopRule(top)), verdict.shown.scope.levels
            true, chosen = levels.indicators(profiles) @ truth, profiles[contest.chosen].tolist()
            rival = next(
                value for each, value in zip(best, values, strict=True) if each.tolist() not in chosen
            )
            regret = max(rival - true[contest.chosen].min(), 0)
            missed |= misses(verdict.shown.values, true)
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


def shares(counts, studies, offered=4):
    """The mean and the largest error in the shares of random profiles, for 300 annotators."""
    errors = []
    for people, rng in worlds(counts, studies, every=1):
        design, readings = people.design, people.ask(rng, rng.integers(60, size=300), 12)
        has = design.levels.indicators(np.unique(design.levels.draw(rng, offered)[:, 0], axis=0)).T
        truth = special.softmax(people.worths @ has / people.noise, axis=1).mean(axis=0)
        fit = fit_population(design.evidence(readings, np.empty(0, RECORD)), rng)
        errors += np.abs(choice_shares(design.model_worths(fit) @ has, fit.noise, rng) - truth).tolist()
    return {"mean error": np.mean(errors), "largest": np.max(errors)}


def planned(counts, studies, annotators):
    """The plan's figures for the scatter that these populations have, beside the studies' own."""
    found = []
    for people, rng in worlds(counts, studies, every=1):
        design, [tallies] = people.design, people.polls(rng, [annotators])
        scope = design.unlisted(design.levels.draw(rng, 1)[0]) if design.is_searched else design.every_profile
        regret = verdict_on(design, tallies, scope, lambda reach: Welfare(), ANYTIME).contest().regret
        effects, truth = tallies[1].moment(design.level_scope(), ANYTIME), people.effects.mean(axis=0)
        widths = (effects.upper - effects.estimate)[design.levels.sizes == max(counts)]
        found.append([np.sum(truth**2 / design.levels.sizes), regret, widths.mean()])
    variance, regret, width = np.median(found, axis=0)
    request = PlanRequest(
        kind="profiles", attributes=design.settings.attributes, annotators=annotators, scatter=variance**0.5
    )
    prospect = Prospect.of(request)
    return {
        "regret bound": regret,
        "planned": prospect.findings(annotators).regret_bound,
        "effect's width": width,
        "as planned": prospect.effect_half_width(annotators),
    }


def show(title, figures):
    print(f"{title:44}", "  ".join(f"{name} {each:.3f}" for name, each in figures.items()), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS)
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
        for counts in SMALL, (3,) * 9:  # where the best are close, luck picks the winner
            show(f"{counts}, very noisy", choosing(counts, studies, polls=(100, 300, 1_000, 3_000), noise=3))
        for top in 1, 10:
            show(f"a billion, top {top}", choosing((10,) * 9, studies // 4, top, (100, 300, 1_000, 3_000)))
    if "shares" in parts:
        for counts in SMALL, TWELVE:
            show(str(counts), shares(counts, studies // 10))
    if "plan" in parts:
        for counts, annotators in (SMALL, 300), ((4,) * 5, 300), ((3,) * 9, 300), ((10,) * 9, 3_000):
            show(str(counts), planned(counts, studies // 4, annotators))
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
