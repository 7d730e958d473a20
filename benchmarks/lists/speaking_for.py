"""Coverage and width of results for a panel, and of results weighted to a population. All is simulated.

python -m benchmarks.lists.speaking_for [panel|targets] [STUDIES] [PART OF A ROW'S NAME]
"""

import sys
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from benchmarks.worlds import directions as directions_world
from benchmarks.worlds.features import ask, design_of
from benchmarks.worlds.packing import list_design
from benchmarks.worlds.scores import random_pairs
from benchmarks.worlds.truth import PROMISE, misses, win_rates
from hustings.results.leaderboard import as_panel
from hustings.results.weighting import Weighting, Widened
from hustings.stats.bounds import Guarantee
from hustings.stats.leaderboard.scores import fit_leaderboard
from hustings.stats.leaderboard.tally import PairTally, Tallies

SIZE = 8  # candidates
POLLS = (0.05, 0.1, 0.2, 0.4, 0.7, 1)


@dataclass
class Answered:
    """One study's answers. `truth(shares)` is for its people counted by those shares."""

    design: object
    readings: object
    truth: object
    order: int = 1
    is_leaderboard: bool = False

    def read(self, kept, guarantee, weighting=None, cells=()):
        readings, weighting = self.readings.select(kept), weighting or Weighting()
        weights = weighting.weights and weighting.weights.of(cells)
        if self.is_leaderboard:
            tally = Tallies.of(readings.for_models().records()).choices
            if guarantee.panel:
                tally = as_panel(self.design, tally, tally, np.arange(SIZE))
            if weighting.weights:
                tally = tally.weighted(weights[tally.annotator])
            return fit_leaderboard(tally, SIZE, "bradley_terry", weighting.shortfall).intervals(guarantee)
        if weighting.weights:
            readings = replace(readings, weights=weights[readings.owners])
        tally = self.design.tally(self.order, "k_wise")
        tally.add(readings, self.design)
        tally.shortfall = weighting.shortfall
        return Widened(tally, self.order).moment(self.design.scope(), guarantee)


def bradley_terry(wins):
    """The scores that endless answers would give, from each candidate's [N, N] chances against the others."""
    first, second = np.triu_indices(len(wins), 1)
    margins = 2 * wins[first, second] - 1
    tally = PairTally.of(np.zeros_like(first), first, second, margins)
    return fit_leaderboard(tally, len(wins), "bradley_terry").estimate


def real_options(kind, order=1, is_leaderboard=False, **settings):
    """People who answer by their `tastes` [types, SIZE] without fail, and so never change their minds."""

    def answer(rng, tastes, people, answers):
        given = {"questions_per_ballot": min(answers, 20), "ballots_per_annotator": None, **settings}
        if kind == "list":
            design = list_design(SIZE, **given)
        else:
            design = design_of(tastes.mean(axis=0)[:, None] + rng.normal(size=(SIZE, 3)), **given)

        def truth(shares):
            if is_leaderboard:
                return bradley_terry(np.tensordot(shares, tastes[:, :, None] > tastes[:, None], 1))
            return shares @ win_rates(tastes) ** order

        return Answered(design, ask(design, tastes, rng, people, answers), truth, order, is_leaderboard)

    return answer


def directions(order):
    def answer(rng, tastes, people, answers):
        types, vectors = (
            directions_world.unit(tastes[:, :4]),
            directions_world.unit(rng.normal(size=(SIZE, 4))),
        )
        design = directions_world.design_for(
            vectors, questions_per_ballot=min(answers, 20), ballots_per_annotator=None
        )
        ballots = -(-answers // 20)  # each
        answering = directions_world.linear(types[np.repeat(people, ballots)])
        readings = directions_world.ask(design, rng, [answers // ballots] * ballots * len(people), answering)
        readings = replace(readings, owners=readings.owners // ballots)
        return Answered(design, readings, lambda shares: shares @ (types @ vectors.T) ** order, order)

    return answer


def half_width(found):
    return np.median(found.upper - found.lower) / 2


# Panels


def panel_study(answer, members, answers, bounds="anytime"):
    """Whether it covered at every poll, and its last half-widths for the panel and for a population."""

    def run(rng):
        tastes = np.linspace(-1, 1, SIZE) + rng.normal(size=(members, SIZE))
        study = answer(rng, tastes, np.arange(members), answers)
        readings, truth = study.readings, study.truth(np.full(members, 1 / members))
        turn = readings.question - readings.question[np.searchsorted(readings.annotator, readings.annotator)]
        polls = POLLS if bounds == "anytime" else [1]
        found = [study.read(turn < max(each * answers, 3), Guarantee(bounds, 0.05, True)) for each in polls]
        plain = study.read(turn >= 0, Guarantee(bounds, 0.05))
        return not any(misses(each, truth) for each in found), half_width(found[-1]), half_width(plain)

    return run


def rated_file(bounds, answers=(400,) * 5):
    """Raters of models, as in an imported file: each has a taste, and answers by the model's odds."""

    def run(rng):
        tastes = np.linspace(-0.7, 0.7, SIZE) + 0.5 * rng.normal(size=(len(answers), SIZE))
        wins, rater = (
            special.expit(tastes[:, :, None] - tastes[:, None]),
            np.repeat(range(len(answers)), answers),
        )
        left, right = random_pairs(rng, SIZE, len(rater))
        rows = rater, left, right, np.sign(wins[rater, left, right] - rng.random(len(rater)))
        turn = np.concatenate([np.arange(each) / each for each in answers])

        def read(share, panel):
            tally = PairTally.of(*(each[turn < share] for each in rows))
            scores = fit_leaderboard(tally.as_panel() if panel else tally, SIZE, "bradley_terry")
            return scores.intervals(Guarantee(bounds, 0.05, panel))

        found, truth = (
            [read(each, True) for each in (POLLS if bounds == "anytime" else [1])],
            bradley_terry(wins.mean(axis=0)),
        )
        if bounds == "pointwise":
            covered = np.mean(np.abs(found[0].estimate - truth) <= found[0].upper - found[0].estimate)
        else:
            covered = not any(misses(each, truth) for each in found)
        return covered, half_width(found[-1]), half_width(read(1, False))

    return run


PANELS = {
    "leaderboard of a file, 5 x 400": rated_file("anytime"),
    "the same, `fixed`": rated_file("fixed"),
    "the same, `pointwise`": rated_file("pointwise"),
    "the same, `fixed`, one rater gave 1,600 of them": rated_file("fixed", (1_600, 100, 100, 100, 100)),
    "leaderboard of pairs, 20 x 20 of the 28": panel_study(real_options("list", 1, True), 20, 20),
    "leaderboard of pairs, 100 x 5, `fixed`": panel_study(real_options("list", 1, True), 100, 5, "fixed"),
    "leaderboard of orders, 10 x 20, `fixed`": panel_study(
        real_options("list", 1, True, ask="rank"), 10, 20, "fixed"
    ),
    "list, 5 x 20 of the 28": panel_study(real_options("list"), 5, 20),
    "list, 100 x 5, `fixed`": panel_study(real_options("list"), 100, 5, "fixed"),
    "features, 5 x 20 of the 28": panel_study(real_options("features"), 5, 20),
    "features, 100 x 5, `fixed`": panel_study(real_options("features"), 100, 5, "fixed"),
    "features, order 2, 20 x 20": panel_study(real_options("features", 2), 20, 20),
    "directions, 5 x 400": panel_study(directions(1), 5, 400),
    "directions, 100 x 5, `fixed`": panel_study(directions(1), 100, 5, "fixed"),
    "directions, order 2, 5 x 400": panel_study(directions(2), 5, 400),
    "directions, order 3, 5 x 400": panel_study(directions(3), 5, 400),
}


# Targets

TYPES = 40  # of each age and district
AGES, DISTRICTS = ("young", "old"), ("north", "south")


def weighted_study(answer, fields=1, old=0.15, silent=0.0, people=600):
    """The town is half old and half northern, and both shape opinion. The sample has a share of `old` people,
    and with two `fields` 30% of southerners. That share of the old is `silent` about their age.

    Gives whether it covered at every poll and its last half-width, and then the same without weights.
    """
    targets = dict(list(enumerate(dict.fromkeys(names, 0.5) for names in (AGES, DISTRICTS)))[:fields])

    def run(rng):
        by_age, by_district = np.linspace(-1.5, 1.5, SIZE), rng.normal(size=SIZE)
        centres = [age * by_age + district * by_district for age in (1, -1) for district in (1, -1)]
        tastes = np.repeat(centres, TYPES, axis=0) + rng.normal(size=(4 * TYPES, SIZE))
        age, district = rng.random((2, people)) < [[old], [0.3 if fields > 1 else 0.5]]
        cells = [
            (None if one and rng.random() < silent else AGES[one], DISTRICTS[other])
            for one, other in zip(age.tolist(), district.tolist(), strict=True)
        ]
        study = answer(rng, tastes, (2 * age + district) * TYPES + rng.integers(TYPES, size=people), 10)
        truth, weighted, plain = study.truth(np.full(len(tastes), 1 / len(tastes))), [], []
        for count in (round(each * people) for each in POLLS):
            counts, kept = Counter(cells[:count]), study.readings.number < count
            weighting = Weighting.of(counts, counts, counts, targets, (), guarded=False)
            weighted.append(study.read(kept, PROMISE, weighting, cells))
            plain.append(study.read(kept, PROMISE))
        return [
            x
            for each in (weighted, plain)
            for x in (not any(misses(one, truth) for one in each), half_width(each[-1]))
        ]

    return run


LEADERBOARD = real_options("list", 1, True)
TARGETS = {
    "list": weighted_study(real_options("list")),
    "list, two fields": weighted_study(real_options("list"), fields=2),
    "list, order 2, two fields": weighted_study(real_options("list", 2), fields=2),
    "list, no old people": weighted_study(real_options("list"), old=0),
    "list, a fifth of the old give no age": weighted_study(real_options("list"), silent=0.2),
    "features, two fields": weighted_study(real_options("features"), fields=2),
    "directions, two fields": weighted_study(directions(1), fields=2),
    "directions, order 2, two fields": weighted_study(directions(2), fields=2),
    "directions, order 3, two fields": weighted_study(directions(3), fields=2),
    "leaderboard, two fields": weighted_study(LEADERBOARD, fields=2),
    "leaderboard, no old people": weighted_study(LEADERBOARD, old=0),
    "leaderboard, a fifth of the old give no age": weighted_study(LEADERBOARD, silent=0.2),
}


def measure(run, studies):
    """The mean of each figure."""
    rng = np.random.default_rng(0)
    return np.mean([run(rng) for _ in range(studies)], axis=0)


if __name__ == "__main__":
    table, studies, part = [*sys.argv[1:], *["panel", "200", ""][len(sys.argv) - 1 :]]
    rows, heads, cells = {
        "panel": (PANELS, "covered | half-width | for a population", "{:.1%} | {:.2f} | {:.2f}"),
        "targets": (
            TARGETS,
            "covered | half-width | unweighted: covered | half-width",
            "{:.1%} | {:.2f} | {:.1%} | {:.2f}",
        ),
    }[table]
    print(f"| study | {heads} |\n|---|---|{'---|' * heads.count('|')}")
    for name, run in rows.items():
        if part in name:
            print(f"| {name} | {cells.format(*measure(run, int(studies)))} |", flush=True)
