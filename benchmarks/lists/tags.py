"""Results by tag, and lists that gain prompts while they run: their bias, coverage and width.

    python -m benchmarks.lists.tags [--studies 200] [CASE ...]

Six models respond to 60 prompts. Each has its strong topics, and the late prompts favour other models than
the early ones, so a result that weighted prompts by how often they were asked would be off. Truth is always
over the prompts and models that the study has at the poll.
"""

import argparse
from dataclasses import dataclass, field

import numpy as np

from benchmarks.worlds.lists import ListStudy, Scorers, follow_moments
from benchmarks.worlds.scores import PEOPLE, camps
from benchmarks.worlds.truth import PROMISE

MODELS, PROMPTS, EARLY = 6, 60, 30
TAGS = {
    "all": None,
    "a third": np.arange(0, PROMPTS, 3),
    "only late": np.arange(45, PROMPTS),
}


@dataclass(frozen=True)
class Case:
    steps: list  # each is how many prompts and models join, and then how many annotators arrive
    returning: float = 0  # the share of the population, its first camp first, that answers at every step
    settings: dict = field(default_factory=dict)


_STEADY = [(0, 0, 60)] * 8
_GROWING = [
    (0, 0, 100),
    (0, 0, 100),
    (15, 0, 20),
    (0, 0, 60),
    (0, 1, 60),
    (15, 0, 60),
    (0, 0, 100),
    (0, 0, 100),
]
_TEAM = [(0, 0, 60), (0, 0, 0), (15, 0, 0), (0, 1, 0), (15, 0, 0), (0, 0, 0), (0, 0, 0)]
CASES = {
    "steady, busy camp": Case(_STEADY, 0.4),
    "growing": Case(_GROWING),
    "growing, busy camp": Case(_GROWING, 0.4),
    "growing, focus": Case(_GROWING, 0, {"sampling": "focus"}),
    "growing, orders": Case(_GROWING, 0, {"ask": "rank", "questions_per_ballot": 4}),
    "growing, ratings": Case(_GROWING, 0, {"ask": "rating"}),
    "the same 60 people": Case(_TEAM, 1),
    "only a camp comes back": Case(_TEAM, 0.4),
}


def world(rng):
    """Scores [people, models, prompts]."""
    topic, period = np.arange(PROMPTS) % 3, np.searchsorted([EARLY, 45], np.arange(PROMPTS), side="right")
    strengths = rng.normal(size=(2, MODELS, 3))
    return camps(rng, MODELS, contexts=PROMPTS) + strengths[0][:, topic] + strengths[1][:, period]


def polls(case, scores, tagged, rng):
    """Runs one study, and yields it after each step at which it has any of the `tagged` prompts."""
    prompts, models, _ = np.sum(case.steps, axis=0)
    waiting, settings = list(range(MODELS - models, MODELS)), {"questions_per_ballot": 10} | case.settings
    study = ListStudy(Scorers(scores), rng, (1, 2), list(waiting), PROMPTS - prompts, tagged, **settings)
    for step, (prompts, models, arriving) in enumerate(case.steps):
        if prompts or models:
            del waiting[:models]
            study.change(waiting, prompts)
        if step:
            study.steer(study.standing(PROMISE) if "sampling" in case.settings else None)
        keen = [each for each, person in enumerate(study.people) if person < case.returning * PEOPLE]
        study.ask(keen + study.arrive(arriving))
        if study.design.stages.wanted[-1]:
            yield study


def measure(case, tag, studies):
    """By order: the share that missed, the largest bias and its noise, the error and the half-width."""
    scores = world(np.random.default_rng(0))
    runs = (
        follow_moments(polls(case, scores, TAGS[tag], np.random.default_rng(seed)))[:3]
        for seed in range(studies)
    )
    wrong, errors, widths = map(np.array, zip(*runs, strict=True))
    return (
        wrong.mean(axis=0),
        np.abs(errors.mean(axis=0)).max(axis=1),
        errors.std(axis=0).max(axis=1) / np.sqrt(studies),
        np.sqrt((errors**2).mean(axis=(0, 2))),
        widths.mean(axis=(0, 2)),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CASE")
    parser.add_argument("--studies", type=int, default=200)
    arguments = parser.parse_args()
    print("| case | tag | order | missed | largest bias | error | half-width |\n" + "|---" * 7 + "|")
    for name in arguments.names or CASES:
        for tag in TAGS:
            found = zip(*measure(CASES[name], tag, arguments.studies), strict=True)
            for order, (wrong, bias, noise, error, width) in enumerate(found, start=1):
                figures = f"{wrong:.1%} | {bias:.3f} ± {noise:.3f} | {error:.3f} | {width:.2f}"
                print(f"| {name} | {tag} | {order} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
