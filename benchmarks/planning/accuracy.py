"""A plan's counts against the annotators that simulated studies needed before they were decided.

    python -m benchmarks.planning.accuracy [--studies 61] [--ask TYPE] [--typical [FOLDER ...]]

In a dead heat the annotators are those that a plan assumes, with no preference in common. Studies are polled
whenever they have grown by 3%, from a third of the planned count on.

`--typical` checks the typical case instead: lists as in `typical.py`, and then the other kinds.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.planning import typical as typical_plans
from benchmarks.worlds import features as feature_worlds
from benchmarks.worlds.directions import ask, design_for, linear, unit
from benchmarks.worlds.packing import catalog_of
from hustings.designs.kinds import DESIGNS
from hustings.results.objectives import objective_of
from hustings.results.verdict import Verdict
from hustings.schemas.plan import PlanRequest
from hustings.schemas.ranking import RankingQuery
from hustings.schemas.study import Settings
from hustings.stats.bounds import Guarantee
from hustings.studies.plan import plan

DIRECTIONS = {"kind": "directions", "dimension": 8}
CASES = [
    DIRECTIONS | {"margin": 0.1},
    DIRECTIONS | {"margin": 0.2, "questions_per_ballot": 1, "candidates": 3},
    DIRECTIONS | {"margin": 0.1, "dimension": 3, "questions_per_ballot": 2, "bounds": "fixed"},
    DIRECTIONS | {"margin": 0.2, "objective": "risk_adjusted"},
    DIRECTIONS | {"margin": 0.1, "objective": "nash", "questions_per_ballot": 2},
    DIRECTIONS | {"margin": 0.3, "objective": "risk_adjusted", "questions_per_ballot": 1, "scale": "graded"},
    {"kind": "list", "margin": 0.25},
    {"kind": "list", "margin": 0.15, "candidates": 3},
    {"kind": "list", "margin": 0.2, "candidates": 5, "contexts": 10},
    {"kind": "list", "margin": 0.3, "candidates": 8, "objective": "risk_adjusted"},
    {"kind": "list", "margin": 0.25, "candidates": 8, "objective": "nash"},
    {"kind": "features", "margin": 0.4, "candidates": 12, "contexts": 2},
]


OTHER_KINDS = [
    DIRECTIONS | {"margin": 0.1, "scatter": 0.1},
    DIRECTIONS | {"margin": 0.2, "scatter": 0.1, "objective": "risk_adjusted"},
    {"kind": "features", "margin": 0.2, "candidates": 12, "contexts": 2, "scatter": 0.22, "ties": 0.0},
]


def cases_for(ask):
    shapes = [
        {"kind": "list", "margin": 0.25},
        {"kind": "list", "margin": 0.15, "candidates": 4},
        {"kind": "list", "margin": 0.2, "candidates": 5, "contexts": 10},
        {"kind": "list", "margin": 0.3, "candidates": 8, "objective": "risk_adjusted"},
        {"kind": "list", "margin": 0.25, "candidates": 8, "objective": "nash"},
        {"kind": "features", "margin": 0.4, "candidates": 12, "contexts": 2},
        {"kind": "features", "margin": 0.5, "candidates": 12, "contexts": 3, "objective": "risk_adjusted"},
    ]
    return [each | {"ask": ask} for each in shapes]


def directions(request, rng):
    """A design, and a function that gives the answers of so many new annotators."""
    settings = request.model_dump(include={"questions_per_ballot", "scale"})
    design = design_for(unit(rng.standard_normal((request.candidates, request.dimension))), **settings)

    # The mean taste is that of the people who share one.
    shared = request.scatter * rng.standard_normal(request.dimension) if request.scatter else None

    def answers(count):
        types = unit(rng.standard_normal((count, request.dimension)))
        if shared is not None:
            types[rng.random(count) < np.linalg.norm(shared)] = shared / np.linalg.norm(shared)
        return ask(design, rng, [request.questions_per_ballot] * count, linear(types), 0.32)

    return design, answers


def real_options(request, rng):
    size = request.candidates
    context = np.arange(size) % request.contexts if request.kind == "features" else np.full(size, -1)
    catalog = catalog_of(context, prompts=request.contexts)
    settings = Settings(**request.model_dump(include=set(Settings.model_fields)))
    design = DESIGNS[request.kind](settings, catalog, rng.standard_normal((size, 4)), b"")

    # For a small `scatter`, this is the quality that gives about that scatter of win rates.
    quality = request.scatter * rng.uniform(-2, 2, size) if request.scatter else 0

    def answers(count):
        scores = 2 * rng.random((count, size)) - 1 + quality
        return feature_worlds.ask(design, scores, rng, np.arange(count), request.questions_per_ballot)

    return design, answers


def needed(request, start, rng):
    """The annotators at the first poll that finds the regret bound within the margin."""
    design, answers = (directions if request.kind == "directions" else real_options)(request, rng)
    scope = design.scope("p0" if request.kind == "features" else None)
    objective = objective_of(RankingQuery(objective=request.objective), scope.reach)
    orders = (
        (1,)
        if request.objective == "welfare"
        else (1, 2, 3)[: 2 + (request.objective == "nash" and scope.linear)]
    )
    tallies = {order: design.tally(order, design.estimator(order)) for order in orders}
    count, step = 0, start
    while True:
        batch = answers(step)
        for tally in tallies.values():
            tally.add(batch, design)
        count += step
        verdict = Verdict(tallies, scope, objective, Guarantee(request.bounds, 0.05))
        if verdict.contest().regret <= request.margin:
            return count
        step = max(int(0.03 * count), 1)


def compare(case, studies, seed=0):
    """The plan, and what each simulated study needed."""
    request, rng = PlanRequest(**case), np.random.default_rng(seed)
    planned = plan(request)
    start = planned.typical_lower // 2 if request.scatter else planned.expected // 3
    return planned, np.array([needed(request, start, rng) for _ in range(studies)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=61)
    parser.add_argument("--ask")
    parser.add_argument("--typical", nargs="*", type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    if arguments.typical is not None:
        typical_plans.report(arguments.typical, arguments.studies)
        for case in OTHER_KINDS:
            planned, counts = compare(case, arguments.studies)
            median = np.median(counts)
            print(f"{planned.typical:,}, {median:,.0f}: {planned.typical / median:.2f}  {case}")
        return
    print("expected  median needed  ratio  most needed  worst case")
    for case in cases_for(arguments.ask) if arguments.ask else CASES:
        planned, counts = compare(case, arguments.studies)
        median = np.median(counts)
        figures = (
            f"{planned.expected:8,}  {median:13,.0f}  {planned.expected / median:5.2f}  {counts.max():11,}"
        )
        print(f"{figures}  {planned.worst_case:10,}  {case}", flush=True)


if __name__ == "__main__":
    main()
