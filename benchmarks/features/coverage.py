"""How often a features study's `anytime` bounds are wrong at any poll, with good features and bad.

    python -m benchmarks.features.coverage [--studies 40] [--ask TYPE] [NAME ...]

A ranking is one context of one simulated study, or one posted context, followed over every poll. With
`--ask`, the scenarios are those that every type of question is put through.
"""

import argparse
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from benchmarks.worlds.features import World, design_of, posted, true_moments
from benchmarks.worlds.packing import catalog_of
from benchmarks.worlds.truth import outside, true_risk_adjusted
from hustings.stats.bounds import Guarantee
from hustings.stats.objectives import risk_adjusted

ANYTIME = Guarantee("anytime", 0.05)


@dataclass(frozen=True)
class Scenario:
    sizes: tuple  # of the contexts
    annotators: int = 4000
    questions: int = 5
    hidden: float = 0
    disagreement: float = 1
    dimension: int = 8
    quirk: str = ""
    ask: str = "pair"
    busy: int = 1


SCENARIOS = {
    "good": Scenario((2000,)),
    "fair": Scenario((2000,), hidden=0.2),
    "useless": Scenario((2000,), hidden=5),
    "heavy-tailed": Scenario((500,), quirk="heavy-tailed"),
    "sleeper": Scenario((200,), quirk="sleeper"),
    "forty": Scenario((40,), hidden=1),
    "overfitted": Scenario((20,), hidden=5, dimension=64),
    "six": Scenario((6,), dimension=2),
    "team": Scenario((200,), annotators=10, questions=400),
    "prompts": Scenario((4,) * 1000),
    "prompts-weak": Scenario((4,) * 1000, hidden=2),
    "prompts-unanimous": Scenario((4,) * 1000, disagreement=0),
    "prompts-reversed": Scenario((4,) * 1000, quirk="reversed"),
    "pairs": Scenario((2,) * 2000, hidden=0.5),
    "ragged": Scenario((2, 2, 3, 4, 6, 9) * 100 + (100,), hidden=0.5),
}


def scenarios_for(ask):
    """People score on five levels and break ties at random. A third answer three times as much."""
    scenario = partial(Scenario, annotators=600, quirk="levels", ask=ask, busy=3)
    return {
        "large": scenario((300,), hidden=0.2),
        "large-useless": scenario((40,), hidden=3),
        "prompts": scenario((4,) * 100, hidden=0.2),
        "ragged": scenario((2, 3, 4, 6, 9) * 10 + (40,), hidden=0.5),
    }


def candidates(scenario, world, rng, size, extent=1.0):
    features, utilities = world.candidates(rng, size, extent)
    if scenario.quirk == "levels":
        utilities = np.clip(np.round(0.8 + utilities) / 2, -1, 1)
    if scenario.quirk == "heavy-tailed":
        utilities += 0.15 * rng.standard_t(2, size)
    if scenario.quirk == "sleeper":  # everyone's favourite, though its features are middling
        utilities[:, np.argsort(utilities.mean(axis=0))[size // 2]] += 10
    if scenario.quirk == "reversed" and rng.random() < 0.1:
        utilities *= -1
    return features, utilities


def faults(intervals, truth):
    """Which intervals miss, whether the regret bound fails, and whether a wrong winner is decided."""
    missed = outside(intervals, truth)
    winner = np.argmax(intervals.estimate)
    bound = max(np.delete(intervals.upper, winner).max() - intervals.lower[winner], 0)
    beaten = truth.max() - truth[winner] > bound + 1e-9
    return np.r_[missed, beaten, beaten and bound == 0]


def follow(scenario, rng, polls=12):
    """Yields (what was ranked, order, faults at any poll, last mean width) for one simulated study.

    The order 0 stands for risk-adjusted welfare.
    """
    world = World.draw(rng, scenario.dimension, scenario.hidden, scenario.disagreement, people=100)
    contexts = [candidates(scenario, world, rng, size) for size in scenario.sizes]
    features, utilities = np.vstack([each[0] for each in contexts]), np.hstack([each[1] for each in contexts])
    catalog = catalog_of(np.repeat(np.arange(len(contexts)), scenario.sizes))
    design, how = design_of(features, catalog, ask=scenario.ask), {"hides_ties": scenario.quirk == "levels"}
    truth_of = partial(true_moments, settings=design.settings, **how)

    chosen = rng.permutation(len(contexts))[:8]
    rankings = [("asked", design.scope(f"p{each}"), truth_of(contexts[each][1])) for each in chosen]
    like = min(scenario.sizes[0], 200)
    plain = scenario if scenario.quirk == "levels" else replace(scenario, quirk="")
    unseen = {
        "posted": candidates(scenario, world, rng, like),
        "posted three": candidates(plain, world, rng, 3),
        "posted close": candidates(plain, world, rng, like, extent=0.1),
    }
    for name, (new_features, new_utilities) in unseen.items():
        rankings.append((name, design.unseen(posted(new_features)), truth_of(new_utilities)))

    tallies = {order: design.tally(order, "k_wise") for order in (1, 2)}
    wrong, widths, asked = defaultdict(bool), {}, 0
    for total in np.unique(np.geomspace(1, scenario.annotators, polls).round()).astype(int).tolist():
        answers = world.ask(
            design, utilities, rng, total - asked, scenario.questions, asked, scenario.busy, **how
        )
        asked = total
        for tally in tallies.values():
            tally.add(answers, design)
        for place, (_, scope, (first, second)) in enumerate(rankings):
            found = {order: tally.moment(scope, ANYTIME) for order, tally in tallies.items()}
            found[0] = risk_adjusted(*(each.moment(scope, ANYTIME.split(2)) for each in tallies.values()), 1)
            for order, truth in enumerate([true_risk_adjusted(first, second), first, second]):
                wrong[place, order] |= faults(found[order], truth)
                widths[place, order] = np.mean(found[order].upper - found[order].lower)
    for place, order in wrong:
        yield rankings[place][0], order, wrong[place, order], widths[place, order]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--studies", type=int, default=40)
    parser.add_argument("--ask")
    arguments = parser.parse_args()
    scenarios = scenarios_for(arguments.ask) if arguments.ask else SCENARIOS
    print(f"{'':32}{'welfare: wrong':^41}{'':7}{'second moment':^18}{'risk-adjusted':^18}")
    print(f"{'':32} intervals  rankings    regret   decided  width  rankings  width  rankings  width")
    for name in arguments.names or scenarios:
        rows, rng = defaultdict(list), np.random.default_rng(0)
        for _ in range(arguments.studies):
            for ranked, order, wrong, width in follow(scenarios[name], rng):
                rows[ranked, order].append([wrong[:-2].mean(), wrong[:-2].any(), *wrong[-2:], width])
        for ranked in dict.fromkeys(key[0] for key in rows):
            first, *others = (np.mean(rows[ranked, order], axis=0) for order in (1, 2, 0))
            rest = "".join(f"{each[1]:10.2%}{each[4]:7.2f}" for each in others)
            shares = "".join(f"{share:10.2%}" for share in first[:4])
            print(f"{name:18}{ranked:14}{shares}{first[4]:7.2f}{rest}", flush=True)


if __name__ == "__main__":
    main()
