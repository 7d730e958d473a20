"""A plan's typical case against simulated studies of lists that are drawn at random from a population.

Run it with `python -m benchmarks.planning.accuracy --typical [FOLDER ...]`. Each folder has a
`utilities.csv`, as for `benchmarks.lists.deciding`. Studies run on the service's own list design, and are
polled whenever they have grown by a twentieth. The plan is made twice: told the population's scatter and
ties, and with its defaults.
"""

from dataclasses import dataclass

import numpy as np

from benchmarks.worlds.lists import ListStudy, Scorers
from benchmarks.worlds.scores import rankings, read_population
from benchmarks.worlds.truth import PROMISE, true_nash
from hustings.results.objectives import objective_of
from hustings.results.verdict import Verdict
from hustings.schemas.plan import PlanRequest
from hustings.schemas.ranking import RankingQuery
from hustings.stats.bounds import Intervals
from hustings.stats.top import TopRule
from hustings.studies.plan import plan

USUAL = {"kind": "list", "candidates": 12, "questions_per_ballot": 10, "margin": 0.1, "annotators": 150}
CASES = [
    {},
    {"sampling": "focus"},
    {"candidates": 5, "questions_per_ballot": 5},
    {"candidates": 25, "annotators": 300},
    {"candidates": 25, "annotators": 300, "sampling": "focus"},
    {"top": 3},
    {"ask": "rank", "questions_per_ballot": 3},
    {"ask": "rank", "questions_per_ballot": 3, "sampling": "focus"},
    {"ask": "best_worst", "questions_per_ballot": 5},
    {"ask": "rating", "questions_per_ballot": 5, "ratings": ["No", "Pass", "Yes"]},
    {"objective": "risk_adjusted", "margin": 0.2},
    {"objective": "nash", "margin": 0.15},
]
FIGURES = (
    "typical",
    "chance_decided",
    "regret_bound",
    "chance_best",
    "expected_regret",
    "ruled_out",
    "half_width",
)
_STUDY = {"ask", "ratings", "questions_per_ballot", "sampling", "margin", "top", "ballots_per_annotator"}


@dataclass(frozen=True)
class PageUsers(Scorers):
    """In an order, the answering page lets only the last places tie. They break other ties at random."""

    def reply(self, person, question, settings, rng):
        scores = self.scores[person : person + 1]
        if settings.ask == "rank":
            last = scores[0, list(question.options)].min()
            scores = scores + (scores > last) * rng.uniform(0, 1e-9, scores.shape)
        return Scorers(scores).reply(0, question, settings, rng)


def true_values(study, objective):
    """[N] under that objective."""
    if (logarithm := getattr(objective, "logarithm", None)) is not None:
        return true_nash(study.truth(), logarithm.offset)
    moments = (study.true_moment(order) for order in range(1, objective.needs + 1))
    return objective.appraise([Intervals(each, each, each, 0 * each) for each in moments]).values.estimate


def run(scores, request, rng):
    """The annotators that one study needed, and the rest of `FIGURES` at the request's `annotators`."""
    crowd = PageUsers(scores[:, rng.choice(scores.shape[1], request.candidates, replace=False), None])
    orders = (1,) if request.objective == "welfare" else (1, 2)
    study = ListStudy(crowd, rng, orders, **request.model_dump(include=_STUDY))
    objective = objective_of(RankingQuery(objective=request.objective), study.scope.reach)
    needed, shown, budget = None, None, request.annotators
    while needed is None or shown is None:
        step = max(10, len(study.people) // 20)
        study.ask(study.arrive(step if shown else min(step, budget - len(study.people))))
        contest = Verdict(study.tallies, study.scope, objective, PROMISE).contest(TopRule(request.top))
        if needed is None and contest.regret <= request.margin:
            needed = len(study.people)
        if len(study.people) == budget:
            truth, values = true_values(study, objective), contest.values
            regret = max(truth[contest.rivals].max() - truth[contest.chosen].min(), 0)
            out = values.upper < np.sort(values.lower)[-request.top]
            out |= contest.advantage < 0
            half_width = np.median(values.upper - values.lower) / 2
            shown = needed is not None, contest.regret, regret < 1e-12, regret, out.sum(), half_width
        if request.sampling == "focus":
            study.steer(contest)
    return needed, *shown


def simulated(scores, case, studies, seed=0):
    """`FIGURES` by name, and the annotators that each study needed."""
    request, rng = PlanRequest(**USUAL | case), np.random.default_rng(seed)
    found = np.array([run(scores, request, rng) for _ in range(studies)])
    is_mean = [name.startswith(("chance", "expected")) for name in FIGURES]
    return dict(zip(FIGURES, np.where(is_mean, found.mean(0), np.median(found, 0)), strict=True)), found[:, 0]


def traits(scores, case):
    """The `scatter` and `ties` of a population, on the scale of that case's type of question."""
    settings = PlanRequest(**USUAL | case).model_dump(include=_STUDY)
    welfare = ListStudy(Scorers(scores[..., None]), None, (1,), **settings).truth().mean(axis=0)
    others = ~np.eye(scores.shape[1], dtype=bool)
    ties = (scores[:, :, None] == scores[:, None])[:, others].mean()
    return {"scatter": float(welfare.std(ddof=1)), "ties": float(ties)}


def planned(case):
    """`FIGURES` by name, and the range of the annotators needed."""
    found = plan(PlanRequest(**USUAL | case))
    return {"typical": found.typical} | vars(found.learning), (found.typical_lower, found.typical_upper)


def report(folders, studies):
    rng = np.random.default_rng(2)
    populations = {each.name: read_population(each) for each in folders}
    populations = populations or {"simulated": rankings(rng, rng.normal(0, 0.4, 100))}
    print("Each cell has the plan's figure and the simulated one. The last two are for a plan's defaults.")
    print(f"| population | case | {' | '.join(FIGURES)} | ratio | default's ratio | in its range |")
    for case in CASES:
        default, (lower, upper) = planned(case)
        for name, scores in populations.items():
            (told, _), (found, counts) = (
                planned(case | traits(scores, case)),
                simulated(scores, case, studies),
            )
            cells = " | ".join(f"{told[each]:.4g}, {float(f'{found[each]:.3g}'):g}" for each in FIGURES)
            ratios = " | ".join(f"{each['typical'] / found['typical']:.2f}" for each in (told, default))
            within = np.mean((lower <= counts) & (counts <= upper))
            print(f"| {name} | {case} | {cells} | {ratios} | {within:.0%} |", flush=True)
