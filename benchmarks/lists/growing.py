"""A list that gains candidates while it runs: the bias, coverage and width of its results.

    python -m benchmarks.lists.growing [--studies 200] [--folder FOLDER] [CASE ...]

The folder has a `utilities.csv` of at least 40 candidates, for the case `ten late`. Truth is always against
all the candidates that are live at the poll.
"""

import argparse
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from benchmarks.worlds.lists import ListStudy, Scorers, follow_moments
from benchmarks.worlds.scores import PEOPLE, camps, read_population
from benchmarks.worlds.truth import PROMISE


@dataclass(frozen=True)
class Case:
    seeds: int
    stages: list  # each is how many candidates join, and then how many annotators arrive
    returning: float = 0  # the share of the population, its first camp first, that answers again
    settings: dict = field(default_factory=lambda: {"questions_per_ballot": 10})

    @property
    def size(self):
        return self.seeds + sum(added for added, _ in self.stages)


_SLOWLY = [(0, 40)] + [(3, 40)] * 19 + [(0, 50)] * 4
CASES = {
    "ten late": Case(30, [(0, 600), (10, 20)] + [(0, 20)] * 9, settings={"questions_per_ballot": 15}),
    "3 to 60": Case(3, _SLOWLY, 0.4),
    "3 to 60, focus": Case(3, _SLOWLY, 0.4, {"questions_per_ballot": 10, "sampling": "focus"}),
    "3 to 60, orders": Case(3, _SLOWLY, 0.4, {"questions_per_ballot": 4, "ask": "rank"}),
    "3 to 60, best-worst": Case(3, _SLOWLY, 0.4, {"questions_per_ballot": 5, "ask": "best_worst"}),
    "the same 100 people": Case(8, [(0, 100), (2, 0), (0, 0), (2, 0), (0, 0), (0, 0)], 1),
    "only a camp comes back": Case(8, [(0, 300), (2, 0), (0, 0), (0, 0)], 0.4),
}


def polls(case, scores, rng):
    """Runs one study, and yields it after each stage. Those who return do so at every fourth, in turn."""
    waiting = list(range(case.seeds, case.size))
    study = ListStudy(Scorers(scores), rng, (1, 2), list(waiting), **case.settings)
    for stage, (added, arriving) in enumerate(case.stages):
        if added:
            del waiting[:added]
            study.change(retired=waiting)
        if stage:
            study.steer(study.standing(PROMISE) if "sampling" in case.settings else None)
        keen = [each for each, person in enumerate(study.people) if person < case.returning * PEOPLE]
        study.ask((keen[stage % 4 :: 4] if arriving else keen) + study.arrive(arriving))
        yield study


def run(case, scores, seed):
    *found, study = follow_moments(polls(case, scores, np.random.default_rng(seed)))
    return *found, study.truth()


def measure(case, studies, scores=None):
    """By order: the share of studies that missed, the mean error toward the first camp with its standard
    error, and the mean half-widths of the first candidates and of the last ten."""
    scores = camps(np.random.default_rng(0), case.size) if scores is None else scores[:, : case.size, None]
    wrong, errors, widths, truth = map(
        np.array, zip(*(run(case, scores, seed) for seed in range(studies)), strict=True)
    )
    camp = [
        (truth[0, : PEOPLE // 3] ** order).mean(axis=0) - (truth[0] ** order).mean(axis=0) for order in (1, 2)
    ]
    toward = np.nanmean(errors * np.sign(camp), axis=2)
    late = min(case.size - case.seeds, 10)
    return (
        wrong.mean(axis=0),
        toward.mean(axis=0),
        toward.std(axis=0) / np.sqrt(studies),
        widths[..., : case.seeds].mean(axis=(0, 2)),
        widths[..., -late:].mean(axis=(0, 2)),
        np.nanmean(errors, axis=(0, 2)),
        widths[:, 0, -late:].max(),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CASE")
    parser.add_argument("--studies", type=int, default=200)
    parser.add_argument("--folder", type=Path)
    arguments = parser.parse_args()
    print(
        "| case | order | missed | error toward a camp | mean error | half-width: first, last |\n"
        + "|---" * 6
        + "|"
    )
    for name in arguments.names or CASES:
        scores = read_population(arguments.folder) if arguments.folder and name == "ten late" else None
        *found, widest = measure(CASES[name], arguments.studies, scores)
        for order, (wrong, bias, error, first, last, mean) in enumerate(zip(*found, strict=True), start=1):
            most = f" (at most {widest:.2f})" if order == 1 else ""
            errors = f"{wrong:.1%} | {bias:+.4f} ± {error:.4f} | {mean:+.4f}"
            print(f"| {name} | {order} | {errors} | {first:.2f}, {last:.2f}{most} |", flush=True)


if __name__ == "__main__":
    main()
