"""Controlled leaderboards, the warning of an explained lead, and judges, against simulated annotators.

Run `python -m benchmarks.leaderboards.controls [--runs 400]`. The figures are in docs/method/leaderboards.md.
"""

import argparse
import time
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from benchmarks.worlds.scores import random_pairs
from benchmarks.worlds.truth import misses
from hustings.results.leaderboard_controls import explained, tallied
from hustings.stats.bounds import Guarantee
from hustings.stats.leaderboard.agreement import Votes, concord
from hustings.stats.leaderboard.details import (
    CONTEXT,
    LEFT_LENGTH,
    RIGHT_LENGTH,
    SIDE,
    Answers,
    Details,
    Labels,
)
from hustings.stats.leaderboard.scores import fit_leaderboard
from hustings.stats.leaderboard.tally import ANONYMOUS, RECORD, Tallies

FIXED, ANYTIME, POINTWISE = (Guarantee(kind, 0.05) for kind in ("fixed", "anytime", "pointwise"))
LOOKS = 10


@dataclass(frozen=True)
class Evaluation:
    """Models answer prompts, and simulated annotators compare the responses."""

    scores: tuple[float, ...] = (0.7, 0.5, 0.3, 0.1, -0.1, -0.3, -0.5, -0.7)
    verbosity: tuple[float, ...] = (0, 0, 1.6, 0, 0, 0, 0, 0)  # in doublings: the third is 3 times as long
    prompts: int = 200
    annotators: int = 300
    answers: int = 3000
    liking: float = 0  # log odds for twice the length
    side: float = 0  # log odds for being shown first
    tastes: float = 0  # the deviation between annotators of each score, and of the liking
    luck: float = 0  # the deviation of a response's quality from its model's
    left_share: float = 0.5  # how often the third model is shown first
    judge: bool = False

    def draw(self, rng):
        size, count = len(self.scores), self.answers
        lengths = np.rint(600 * 2 ** (self.verbosity + rng.normal(0, 0.6, (self.prompts, size))))
        quality = self.scores + rng.normal(0, self.luck, (self.prompts, size))
        tastes = rng.normal(0, self.tastes, (self.annotators, size + 1))
        who, prompt = rng.integers(self.annotators, size=count), rng.integers(self.prompts, size=count)
        left, right = random_pairs(rng, size, count)
        swap = (right == 2) & (rng.random(count) < 2 * self.left_share - 1)
        left, right = np.where(swap, right, left), np.where(swap, left, right)
        gap = quality[prompt, left] - quality[prompt, right] + tastes[who, left] - tastes[who, right]
        gap += (self.liking + tastes[who, size]) * np.log2(lengths[prompt, left] / lengths[prompt, right])
        records = np.empty(count, RECORD)
        records["annotator"] = ANONYMOUS if self.judge else who
        records["left"], records["right"], records["value"] = left, right, np.nan
        records["choice"] = np.where(rng.random(count) < special.expit(gap + self.side), 1, -1)
        numbers = {LEFT_LENGTH: lengths[prompt, left], RIGHT_LENGTH: lengths[prompt, right]}
        contexts = Labels([f"p{each}" for each in range(self.prompts)], prompt)
        return Answers(records, Details(count, {CONTEXT: contexts}, numbers).having({SIDE: 1.0}))

    def fit(self, answers, controls=("length", "position")):
        tally = tallied(answers, "bradley_terry", controls, self.judge).tally
        return fit_leaderboard(tally, len(self.scores), "bradley_terry")

    def truth(self):
        """The scores and then the two coefficients. Where people or responses differ, by a vast sample."""
        if not (self.tastes or self.luck):
            return np.array([*self.scores, self.liking, self.side])
        vast = replace(self, prompts=200_000, annotators=200_000, answers=1_000_000, judge=False)
        fit = vast.fit(vast.draw(np.random.default_rng(0)))
        return np.append(fit.estimate, fit.controls.intervals(FIXED).estimate)

    def warning(self, answers):
        ids = list(map(str, range(len(self.scores))))
        plain = fit_leaderboard(Tallies.of(answers.records).choices, len(ids), "bradley_terry")
        return explained(answers.sample, len(answers), ids, int(np.nanargmax(plain.estimate)))


def looks(answers):
    return (answers.take(slice(int(end))) for end in np.geomspace(len(answers) / 20, len(answers), LOOKS))


def coverage(study, runs, polled=True):
    """How often `fixed` scores, `fixed` coefficients and polled `anytime` scores miss, and the radius."""
    rng, truth, size, found = np.random.default_rng(1), study.truth(), len(study.scores), []
    for _ in range(runs):
        fit = study.fit(answers := study.draw(rng))
        scores = fit.intervals(FIXED)
        missed = [misses(scores, truth[:size]), misses(fit.controls.intervals(FIXED), truth[size:])]
        polls = (study.fit(each).intervals(ANYTIME) for each in looks(answers) if polled)
        missed.append(any(misses(each, truth[:size]) for each in polls))
        found.append((missed, scores.estimate - truth[:size], scores.upper - scores.estimate))
    missed, errors, radii = map(np.array, zip(*found, strict=True))
    return *missed.mean(axis=0), float(np.median(radii / np.sqrt(np.square(errors).mean(axis=0))))


def warned(study, runs):
    """How often the warning appears at any of the looks, and at the last."""
    rng = np.random.default_rng(2)
    found = np.array([[bool(study.warning(each)) for each in looks(study.draw(rng))] for _ in range(runs)])
    return found.any(axis=1).mean(), found[:, -1].mean()


def agreement_coverage(annotators, runs):
    """How often a pointwise interval misses, and its radius. People differ in care, and prompts in ease."""
    rng, study, found = np.random.default_rng(3), Evaluation(annotators=annotators, answers=1000), []
    for _ in range(runs):
        people = study.draw(rng)
        records, prompt = people.records, people.details.label(CONTEXT).codes
        records["choice"] = np.sign(records["right"] - records["left"])
        judge = Answers(records.copy(), people.details)
        care, ease = rng.uniform(0.6, 0.9, annotators), rng.uniform(-0.1, 0.1, study.prompts)
        records["choice"][rng.random(len(records)) > care[records["annotator"]] + ease[prompt]] *= -1
        votes = Votes.of(Answers.joined([people, judge]))
        share = concord(votes.take(slice(1000)), votes.take(slice(1000, None)), POINTWISE).agreement
        found.append((not share.lower <= 0.75 <= share.upper, (share.upper - share.lower) / 2))
    return np.mean(found, axis=0)


def plain_regression(answers, size):
    """Scores and coefficients by iteratively reweighted least squares, with one score held at 0."""
    records, eye, lengths = answers.records, np.eye(size), answers.details.numbers
    ratio = np.log2(lengths[LEFT_LENGTH] / lengths[RIGHT_LENGTH])
    design = np.column_stack([(eye[records["left"]] - eye[records["right"]])[:, 1:], ratio, lengths[SIDE]])
    weights = np.zeros(size + 1)
    for _ in range(25):
        chance = special.expit(design @ weights)
        curvature = design.T @ (design * (chance * (1 - chance))[:, None])
        weights += np.linalg.solve(curvature, design.T @ ((records["choice"] + 1) / 2 - chance))
    scores = np.append(0, weights[:-2])
    return np.append(scores - scores.mean(), weights[-2:])


LIKED = Evaluation(liking=0.6, side=0.2)
COVERED = {
    "300 people, 3,000 answers": LIKED,
    "the same, of differing tastes": replace(LIKED, tastes=0.5),
    "10 people of differing tastes": replace(LIKED, tastes=0.5, annotators=10),
    "a judge, 200 prompts": replace(LIKED, judge=True, luck=1, answers=10_000),
    "a judge, 20 prompts": replace(LIKED, judge=True, luck=1, prompts=20),
}
_LONGER_BETTER = tuple(2 * each for each in Evaluation.scores)
_CLOSE = (0.05, 0.05, 0.05, 0, 0, 0, -0.05, -0.1)
WARNED = {
    "no liking; one model is three times as long": Evaluation(),
    "no liking; better models write longer": Evaluation(verbosity=_LONGER_BETTER),
    "no liking; a close race, uneven responses, differing tastes": Evaluation(_CLOSE, luck=1, tastes=0.5),
    "the same with 20 prompts": Evaluation(_CLOSE, luck=1, tastes=0.5, prompts=20),
    "no liking; a close race, one model mostly first": Evaluation(_CLOSE, left_share=0.9),
    "a liking for length puts the third model first": Evaluation(liking=0.6, luck=0.5, tastes=0.3),
    "a liking for the first side does": Evaluation(verbosity=(0,) * 8, side=0.8, left_share=0.95),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    runs = parser.parse_args().runs
    print(
        "| annotators | `fixed` missed | coefficients missed | `anytime` missed | radius |\n"
        + "|---" * 5
        + "|"
    )
    for name, study in COVERED.items():
        print("| {} | {:.1%} | {:.1%} | {:.1%} | {:.1f} |".format(name, *coverage(study, runs)), flush=True)
    print("\n| truth | warned at any look | at the last |\n" + "|---" * 3 + "|")
    for name, study in WARNED.items():
        print("| {} | {:.1%} | {:.1%} |".format(name, *warned(study, runs)), flush=True)
    for people in 10, 100:
        missed, radius = agreement_coverage(people, runs)
        print(f"Agreement with {people} people: missed {missed:.1%}, radius {radius:.3f}")

    rng, gaps = np.random.default_rng(4), []
    for answers in (LIKED.draw(rng) for _ in range(50)):
        fit = LIKED.fit(answers)
        ours = np.append(fit.estimate, fit.controls.intervals(FIXED).estimate)
        gaps.append(np.abs(ours - plain_regression(answers, 8)).max())
    print(f"Largest difference from a plain logistic regression in 50 studies: {max(gaps):.0e}")
    answers, seconds = replace(LIKED, answers=1_000_000, annotators=50_000).draw(rng), []
    for controls in (), ("length", "position"):
        begun = time.process_time()
        LIKED.fit(answers, controls)
        seconds.append(time.process_time() - begun)
    print(
        f"A million answers take {seconds[1] / seconds[0]:.0f} times as long with both controls as without."
    )


if __name__ == "__main__":
    main()
