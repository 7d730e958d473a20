"""How often a list study's 95% anytime bounds are ever wrong when they are polled all the time.

python -m benchmarks.lists.coverage [--studies 500] [--ask TYPE] [CASE ...]

With `--ask`, the cases are those that every type of question is put through.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from benchmarks.worlds.lists import ListStudy, Scorers, verdicts
from benchmarks.worlds.scores import PEOPLE, camps, minority
from benchmarks.worlds.truth import PROMISE, misses, true_risk_adjusted
from hustings.results.verdict import Verdict
from hustings.stats.appraisal import RiskAdjusted


@dataclass(frozen=True)
class Case:
    table: Callable = lambda rng: verdicts(camps(rng), rng)
    annotators: int = 1_000
    ballots: int = 1  # from everyone
    busy: int = 1  # and from the first camp
    changes: bool = False  # a third of the way in, candidates are `added` and one is retired
    settings: dict = field(default_factory=dict)
    added: int = 3


def asking(questions, **settings):
    return {"questions_per_ballot": questions, **settings}


CASES = {
    "one question": Case(settings=asking(1)),
    "two questions": Case(settings=asking(2)),
    "five questions": Case(),
    "ties": Case(lambda rng: verdicts(np.clip(camps(rng).round(), -1, 1), rng)),
    "noise": Case(lambda rng: verdicts(camps(rng), rng, noise=2)),
    "minority": Case(lambda rng: verdicts(minority(rng), rng)),
    "small team": Case(lambda rng: verdicts(camps(rng, 25), rng), 20, ballots=10, settings=asking(20)),
    "busy faction": Case(annotators=300, busy=10),
    "contexts": Case(lambda rng: verdicts(camps(rng, 4, contexts=8), rng), 300, busy=10),
    "focus": Case(settings=asking(5, sampling="focus")),
    "focus, busy faction": Case(annotators=300, busy=10, settings=asking(5, sampling="focus")),
    "late and retired": Case(annotators=300, busy=5, changes=True),
}


def levels(rng, size=20, contexts=1, alike=0, **how):
    """Two camps who score on three levels. In each context, `alike` candidates give one response."""
    scores, twins = np.clip(camps(rng, size, contexts=contexts).round(), -1, 1), {}
    for context in range(contexts if alike else 0):
        first, *_ = same = sorted(rng.choice(size, alike, replace=False).tolist())
        scores[:, same, context] = scores[:, [first], context]
        twins[context if contexts > 1 else -1] = dict.fromkeys(same, first)
    return Scorers(scores, how, twins)


def cases_for(ask):
    """All have many ties. Where people may come back, one camp answers five times as much as the other."""

    def case(size, changes=False, sampling="uniform", questions=5, hides_ties=True, **crowd):
        settings = asking(questions, ask=ask, sampling=sampling)
        crowd = partial(levels, size=size, hides_ties=hides_ties and ask != "pair", **crowd)
        return Case(crowd, 300, busy=5, changes=changes, settings=settings, added=1)

    forty = case(40)
    return {
        "20, ties expressed": case(20, hides_ties=False),
        "20": case(20),
        "60": case(60),
        "40, one ballot each": replace(forty, busy=1, settings=forty.settings | {"ballots_per_annotator": 1}),
        "4": case(4),
        "6, noise": case(6, noise=0.5),
        "4 in 8 contexts": case(4, contexts=8),
        "focus on 20": case(20, sampling="focus"),
        "focus on 4": case(4, sampling="focus"),
        "20, late and retired": case(20, changes=True),
        "5, late and retired": case(5, changes=True),
        "focus on 7, late and retired": case(7, changes=True, sampling="focus"),
        "6, 3 identical": case(6, alike=3),
        "4 in 8 contexts, 3 identical": case(4, contexts=8, alike=3),
    }


def polls(case, rng):
    """Runs one study, and yields it whenever it has grown by about a tenth."""
    identifies_spread = case.settings.get("questions_per_ballot") != 1
    absent = list(range(case.added)) if case.changes else []
    study = ListStudy(case.table(rng), rng, (1, 2) if identifies_spread else (1,), absent, **case.settings)
    while len(study.people) < case.annotators:
        if absent and len(study.people) > case.annotators / 3:
            study.change(retired=[3])
            absent = []
        study.ask(study.arrive(min(len(study.people) // 10 + 1, case.annotators - len(study.people))))
        yield study
    for done in range(1, max(case.ballots, case.busy)):
        study.ask(
            [
                number
                for number, person in enumerate(study.people)
                if done < case.ballots or person < 0.4 * PEOPLE
            ]
        )
        yield study


def run(case, seed):
    """Whether welfare, risk-adjusted welfare and the regret bound were ever wrong, and welfare's last errors,
    its half-widths, the way that the first camp leans, and risk-adjusted welfare's mean half-width."""
    wrong, adjusted = np.zeros(3, bool), np.nan
    for study in polls(case, np.random.default_rng(seed)):
        utilities, standing = study.truth(), study.standing(PROMISE)
        welfare, values = utilities.mean(axis=0), standing.values
        wrong[0] |= misses(values, welfare)
        if 2 in study.tallies:
            verdict = Verdict(study.tallies, study.scope, RiskAdjusted(1), PROMISE).contest()
            truth = true_risk_adjusted(welfare, study.true_moment(2))
            wrong[1] |= misses(verdict.values, truth)
            adjusted = np.mean(verdict.values.upper - verdict.values.lower) / 2
            wrong[2] |= (
                verdict.leader is not None and truth.max() - truth[verdict.leader] > verdict.regret + 1e-9
            )
        wrong[2] |= welfare.max() - welfare[standing.leader] > standing.regret + 1e-9
        study.steer(standing)
    return (
        wrong,
        values.estimate - welfare,
        (values.upper - values.lower) / 2,
        np.sign(utilities[: PEOPLE // 5].mean(axis=0) - welfare),
        adjusted,
    )


def measure(case, studies):
    """The shares of studies with a wrong bound; the mean half-width, alone and in root mean square errors;
    the mean error toward the first camp; and risk-adjusted welfare's mean half-width."""
    wrong, errors, widths, toward, adjusted = map(
        np.array, zip(*(run(case, seed) for seed in range(studies)), strict=True)
    )
    return (
        wrong.mean(axis=0),
        widths.mean(),
        widths.mean() / np.sqrt(np.nanmean(errors**2)),
        np.nanmean(errors * toward),
        adjusted.mean(),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CASE")
    parser.add_argument("--studies", type=int, default=500)
    parser.add_argument("--ask")
    arguments = parser.parse_args()
    cases = cases_for(arguments.ask) if arguments.ask else CASES
    print(
        "| case | welfare | risk-adjusted | regret | half-width | in standard errors | bias | risk-adjusted |"
    )
    print("|---" * 8 + "|")
    for name in arguments.names or cases:
        wrong, width, ratio, bias, adjusted = measure(cases[name], arguments.studies)
        shares = " | ".join(f"{each:.1%}" for each in wrong)
        print(f"| {name} | {shares} | {width:.2f} | {ratio:.1f} | {bias:+.3f} | {adjusted:.2f} |", flush=True)


if __name__ == "__main__":
    main()
