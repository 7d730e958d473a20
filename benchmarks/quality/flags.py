"""How many careless annotators are flagged, and how many careful ones.

    python -m benchmarks.quality.flags [--studies 100]

Of 300 simulated annotators with 20 pairs and 3 attention checks each, 15 always choose left and 15 answer at
random. A tenth of the rest have the opposite taste of the others. The random ones take as long as anyone,
or a third as long, which is still enough to read. Ballots are drawn, marked and judged by the service's own
code.
"""

import argparse
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.worlds.packing import catalog_of
from hustings.designs.attention import mix_in
from hustings.designs.conduct import Conduct, Texts
from hustings.designs.lists import ListDesign
from hustings.questions.paper import AnswerEvent
from hustings.questions.readings import Readings
from hustings.schemas.check import NewCheck
from hustings.schemas.study import Settings

ROLES = np.repeat(["one-sided", "random", "minority", "majority"], [15, 15, 27, 243])
SETTINGS = Settings(name="Flags", kind="list", questions_per_ballot=20, checks_per_ballot=10)
SIDES = {"choice": "left"}, {"choice": "right"}


@dataclass(frozen=True)
class World:
    """Scores are standard normal, and each person's differ from them by a standard deviation of 0.5."""

    candidates: int
    noise: float  # the scale of the logistic noise in a careful answer
    prompts: int = 0  # to which a model's responses differ in quality by a standard deviation of 1
    checks: int = 3


WORLDS = {
    "8 options": World(8, 0.3),
    "8 options, noisy answers": World(8, 0.7),
    "8 models, 200 prompts": World(8, 0.3, 200),
    "40 options": World(40, 0.3),
    "8 models, 200 prompts, 6 checks": World(8, 0.3, 200, 6),
}
SLIPS = 0, 0.01, 0.03, 0.05
SPEEDS = 1, 3


def design_of(world):
    return ListDesign(SETTINGS, catalog_of([-1] * world.candidates, prompts=world.prompts), None, b"")


def answered_papers(world, rng):
    """One for each of the `ROLES`, with its checks yet to be answered."""
    count, prompts, design = world.candidates, world.prompts, design_of(world)
    checks = dict.fromkeys(range(world.checks), NewCheck(id="check", options=["Sense", "Nonsense"], best=0))
    quality = rng.normal(size=(count, 1)) + (rng.normal(size=(count, prompts)) if prompts else 0)
    for role in ROLES:
        paper = mix_in(rng, design.draw(rng, [], None), [], checks, SETTINGS)
        scores = (-quality if role == "minority" else quality) + rng.normal(0, 0.5, (count, 1))
        margins = np.array([np.subtract(*scores[each.options, each.context]) for each in paper.questions])
        is_right = margins * (role != "random") < rng.logistic(0, world.noise, len(margins))
        replies = (SIDES[each and role != "one-sided"] for each in is_right.tolist())
        yield replace(
            paper, answers=[AnswerEvent(place, each, 1, 0, 60) for place, each in enumerate(replies)]
        )


def with_checks_answered(paper, role, slips, rng):
    wrong = rng.random(len(paper.checks)) < (0.5 if role == "random" else slips)
    sides = (
        0 if role == "one-sided" else each.best ^ slip
        for each, slip in zip(paper.checks, wrong.tolist(), strict=True)
    )
    more = (
        AnswerEvent(place, SIDES[side], 1, 0, 60) for place, side in enumerate(sides, len(paper.questions))
    )
    return replace(paper, answers=[*paper.answers, *more])


def observed(readings, speed, rng):
    """Careful people take about 4 seconds over a few words, and guessers are `speed` times as quick."""
    usual = 4 * rng.lognormal(0, 0.4, len(ROLES)) / np.where(ROLES == "random", speed, 1)
    rows = readings.rows.copy()
    rows["seconds"] = usual[readings.number] * rng.lognormal(0, 0.5, len(rows))
    rows["position"] = 1 + np.arange(len(rows))  # each answer arrives by itself
    conduct, texts = (
        Conduct(),
        Texts(lambda candidates, _: candidates, lambda subjects: 20.0 * (subjects >= 0)),
    )
    conduct.observe(replace(readings, rows=rows), np.ones(len(ROLES), bool), texts, len(rows))
    return conduct


def flagged_shares(world, slips, rng):
    """[slips, speeds, 4] of the one-sided, the random, all the careful and their minority, in one study."""
    papers, shares = list(answered_papers(world, rng)), []
    readings = Readings.gather(range(len(ROLES)), [each.readings(SETTINGS) for each in papers])
    for rate in slips:
        whole = [with_checks_answered(*each, rate, rng) for each in zip(papers, ROLES, strict=True)]
        for speed in SPEEDS:
            conduct = observed(readings, speed, rng)
            conduct.mark(enumerate(whole), SETTINGS, void=(), after=0, until=1)
            flagged = np.isin(np.arange(len(ROLES)), conduct.flagged())
            groups = ["one-sided"], ["random"], ["minority", "majority"], ["minority"]
            shares.append([flagged[np.isin(ROLES, each)].mean() for each in groups])
    return np.reshape(shares, (len(slips), len(SPEEDS), -1))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=100)
    seeds = range(parser.parse_args().studies)
    print(
        "| study | slips | one-sided | slow random | quick random | careful | minority | over 2% of careful |"
    )
    for name, world in WORLDS.items():
        found = np.array([flagged_shares(world, SLIPS, np.random.default_rng(each)) for each in seeds])
        for rate, shares in zip(SLIPS, found.swapaxes(0, 1), strict=True):
            (one_sided, _, careful, minority), random = shares.mean(axis=(0, 1)), shares[..., 1].mean(axis=0)
            cells = one_sided, *random, careful, minority, np.mean(shares[..., 2] > 0.02)
            print(f"| {name} | {rate:.0%} | {' | '.join(f'{each:.1%}' for each in cells)} |", flush=True)


if __name__ == "__main__":
    main()
