"""Whether another rule would flag more slow guessers fairly, and the most that any rule could.

    python -m benchmarks.quality.flag_rules [--studies 100]

The studies are those of `benchmarks.quality.flags` with three checks, of which careful people fail 3%. Here a
tenth of the careful also have a taste of their own, unrelated to anyone else's. The rules differ in how they
order the people who failed equally many checks. The rivals are told how far tastes spread and how noisy
answers are, which the service cannot know.
"""

import argparse
from collections import defaultdict
from unittest.mock import patch

import numpy as np
from scipy import special, stats

from benchmarks.quality.flags import WORLDS, design_of
from hustings.stats import carelessness

ROLES = np.repeat(["random", "minority", "unique", "majority"], [15, 27, 27, 216])
PEOPLE, CHECKS, SLIPS = len(ROLES), 3, 0.03
REDRAWS = 8  # of the checks' marks, for each study


def log_bayes_factor(answers, mean, covariance):
    """Of each person's answers (1 or -1) under normal log odds, against coin flips. By Laplace's method."""
    odds = mean
    for _ in range(7):
        fit = special.expit(answers * odds)
        curvature = fit * (1 - fit)
        system = np.eye(answers.shape[1]) + curvature[:, :, None] * covariance
        pull = np.linalg.solve(system, (curvature * (odds - mean) + answers * (1 - fit))[..., None])[..., 0]
        odds = mean + np.einsum("pij,pj->pi", covariance, pull)
    gain = special.log_expit(answers * odds) + np.log(2) - pull * (odds - mean) / 2
    return gain.sum(axis=1) - np.linalg.slogdet(system)[1] / 2


class Study:
    """Arrays are by person and question."""

    def __init__(self, world, questions, rng):
        self.world, self.person = world, np.arange(PEOPLE)[:, None]
        self.left, self.right, self.prompt = questions.transpose(2, 0, 1)
        tastes = rng.normal(size=(PEOPLE + 1, world.candidates, 1))
        if world.prompts:
            tastes = tastes + rng.normal(size=(PEOPLE + 1, world.candidates, world.prompts))
        role = ROLES[:, None, None]
        scores = np.where(role == "unique", tastes[1:], np.where(role == "minority", -tastes[0], tastes[0]))
        margins = self.margins(scores + rng.normal(0, 0.5, (PEOPLE, world.candidates, 1)))
        margins[ROLES == "random"] = 0
        self.answers = np.where(margins > rng.logistic(0, world.noise, margins.shape), 1.0, -1.0)

    def margins(self, scores):
        """From scores by person, candidate and prompt."""
        return scores[self.person, self.left, self.prompt] - scores[self.person, self.right, self.prompt]

    def consistency(self):
        question = np.tile(np.arange(self.answers.size), 2)
        sides, outcome = np.append(self.left, self.right), np.append(self.answers, -self.answers)
        return carelessness.consistency(question // self.answers.shape[1], question, sides, outcome, PEOPLE)

    def others_odds(self):
        """Rough log odds of each answer, from everyone else's net wins by candidate and then by response."""

        def others(values):
            shape = PEOPLE, self.world.candidates, max(self.world.prompts, 1)
            wins, meetings = np.zeros((2, *shape))
            for side, sign in (self.left, 1), (self.right, -1):
                np.add.at(wins, (self.person, side, self.prompt), sign * values)
                np.add.at(meetings, (self.person, side, self.prompt), 1)
            return wins.sum(axis=0) - wins, meetings.sum(axis=0) - meetings

        wins, meetings = others(self.answers)
        rates = wins.sum(axis=2, keepdims=True) / meetings.sum(axis=2, keepdims=True)
        odds = self.margins(np.broadcast_to(2.5 * rates, wins.shape))
        if self.world.prompts:
            wins, meetings = others(self.answers - np.tanh(odds / 2))
            odds += self.margins(2 * wins / (meetings + 5))
        return 2 * odds

    def tastes(self):
        """The evidence for any taste of one's own; and for that, the others' or the opposite of theirs."""
        sides = np.eye(self.world.candidates)[self.left] - np.eye(self.world.candidates)[self.right]
        candidates = sides @ sides.transpose(0, 2, 1) / self.world.noise**2
        responses = candidates * (self.prompt[:, :, None] == self.prompt[:, None]) * bool(self.world.prompts)
        own = log_bayes_factor(self.answers, 0 * self.answers, 1.25 * candidates + responses)
        odds, spread = self.others_odds(), 0.25 * candidates + 0.3 * responses
        shared = (log_bayes_factor(self.answers, sign * odds, spread) for sign in (1, -1))
        return own, special.logsumexp([own, *shared], axis=0)


def flagged_shares(rules, rng):
    """By rule: of the random, the majority, the minority and the unique, and whether over 2% of all three."""
    failed = rng.binomial(CHECKS, np.where(ROLES == "random", 0.5, SLIPS))
    marks, pace = (np.full(PEOPLE, CHECKS), failed, np.full(PEOPLE, 0.5)), rng.normal(size=PEOPLE)
    for name, (sign, chance) in rules.items():
        with patch.object(carelessness, "FAILING_CHANCE", chance):
            flagged = carelessness.fails_checks(*marks, (sign, pace), np.ones(PEOPLE, bool))
        shares = [flagged[each == ROLES].mean() for each in ("random", "majority", "minority", "unique")]
        yield name, [*shares, flagged[ROLES != "random"].mean() > 0.02]


def ceiling(own):
    """The share of guessers that the likelihood ratio flags, if it may flag 2% of those with unique tastes.

    By the lemma of Neyman and Pearson no rule does better, up to the error of Laplace's method.
    """
    careful, guesser = stats.binom(CHECKS, SLIPS), stats.binom(CHECKS, 0.5)
    threshold = np.quantile(own[:, ROLES == "unique"], (0.02 - careful.sf(1)) / careful.pmf(1))
    return guesser.sf(1) + guesser.pmf(1) * np.mean(own[:, ROLES == "random"] <= threshold)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=100)
    studies, usual = parser.parse_args().studies, carelessness.FAILING_CHANCE
    print("| study | rule | slow random | majority | minority | unique | over 2% of careful |")
    for name, world in ((name, each) for name, each in WORLDS.items() if each.checks == CHECKS):
        rng, design, found, owns = np.random.default_rng(0), design_of(world), defaultdict(list), []
        papers = (design.draw(rng, [], None).questions for _ in ROLES)
        questions = np.array([[(*each.options, max(each.context, 0)) for each in own] for own in papers])
        for _ in range(studies):
            study = Study(world, questions, rng)
            consistency, (own, mixed) = study.consistency(), study.tastes()
            rules = {
                "the service's": (consistency, usual),
                "the same, flagging 1.75% of careful people": (consistency, 0.0175),
                "a fitted taste of their own": (own, usual),
                "that, the others' taste or its opposite": (mixed, usual),
                "the same, flagging 0.5% of careful people": (mixed, 0.005),
            }
            owns.append(own)
            for _ in range(REDRAWS):
                for rule, shares in flagged_shares(rules, rng):
                    found[rule].append(shares)
        for rule, shares in found.items():
            print(f"| {name} | {rule} | {' | '.join(f'{each:.1%}' for each in np.mean(shares, axis=0))} |")
        print(f"| {name} | the ceiling | {ceiling(np.array(owns)):.1%} | | | 2.0% | |", flush=True)


if __name__ == "__main__":
    main()
