"""A study's fitted population: one fit, from a capped sample, for every result about one state of the log."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from threading import Lock

import numpy as np

from hustings.designs.base import Scope
from hustings.designs.population import comparable, most_answers
from hustings.questions.base import Json
from hustings.questions.readings import Readings
from hustings.results.view import View
from hustings.runtime.cache import Cached, array_bytes
from hustings.schemas.problem import Problem
from hustings.schemas.results import ResultQuery
from hustings.stats.arrays import Ints
from hustings.stats.leaderboard.tally import Records
from hustings.stats.population.evidence import Evidence, Support
from hustings.stats.population.fit import FittedPopulation, fit_population
from hustings.store import log

FEWEST_ANNOTATORS = 200  # a sample of busy annotators is cut short rather than left with fewer
ANSWERS_EACH = 40  # that anyone in the sample keeps, beyond twice the average


@dataclass(frozen=True)
class Basis:
    """What a fit rests on."""

    annotators: int  # the counts include imported comparisons and answers outside the sample
    answers: int
    share: float  # of the annotators who are in the sample
    support: Support | None  # None without answers


@dataclass(frozen=True)
class Fitted(Basis):
    population: FittedPopulation | None  # None without answers

    def preamble(self, view: View, query: ResultQuery) -> Json:
        fields = view.preamble(query, self.annotators, self.answers)
        fields["assumes"].append(
            "Figures from the model take tastes to be a mixture of normal groups, and have no bounds."
        )
        return fields


@dataclass
class _Latest:
    position: int = -1
    fitted: Fitted | None = None
    lock: Lock = field(default_factory=Lock)


_LATEST = Cached[_Latest](("revision", "edition"))


def fit_name(view: View) -> Hashable:
    """Tells apart the views of one study and log whose fits differ."""
    return view.selection, (view.guarded, view.study.version) if view.weighting().weights else None


def fitted(view: View) -> Fitted:
    """The fit at the study's position. The same log gives the same fit."""
    study, cache, name = view.study, view.service.cache, fit_name(view)
    latest = cache.get(_LATEST, study, name) or cache.put(_LATEST, study, name, _Latest())
    with latest.lock:
        if latest.fitted is None or latest.position != study.counted:
            latest.fitted, latest.position = _fit(view), study.counted
            cache.put(_LATEST, study, name, latest, array_bytes(latest.fitted))
        return latest.fitted


def why_no_spread(view: View, scope: Scope, fit: Basis, *, refuse: bool) -> str | None:
    """Why the answers so far do not show how people differ. With `refuse`, raises if they never will."""
    if (fit.support and fit.support.repeating) or view.design.one_answer_tells_all(scope):
        return None
    try:
        view.design.estimator(2)
        if fit.support is None:
            return None
    except Problem:
        if refuse:
            raise
    return "Nobody has given two answers, and one each cannot tell how people differ. Ask each for more."


def _fit(view: View) -> Fitted:
    basis, evidence = sampled(view, most_answers(view.design))
    population = fit_population(evidence, np.random.default_rng(0)) if basis.support else None
    return Fitted(**vars(basis), population=population)


def sampled(view: View, most: int) -> tuple[Basis, Evidence]:
    """About `most` of the answers, live and imported, by whole annotators where it can."""
    with view.moments({1: view.design.estimator(1)}) as tallies:
        annotators, answers = tallies[1].annotators, tallies[1].answers
    imported = comparable(view.design, view.imported())
    people, person = np.unique(imported["annotator"], return_inverse=True)
    if len(people):
        with view.service.database.read() as connection:
            both = log.respondents(
                connection, view.study.key, people[people >= 0].tolist(), view.study.counted
            )
        annotators, answers = annotators + len(people) - both, answers + len(imported)

    share = min(1, max(most / max(answers, 1), FEWEST_ANNOTATORS / max(annotators, 1)))
    each = int(2 * most / max(share * annotators, 1)) + ANSWERS_EACH
    rng, sample = np.random.default_rng(0), view.sample(share)
    imported = imported[(rng.random(len(people)) < share)[person] & (_turns(person) < each)]
    turn = sample.question - sample.question[np.searchsorted(sample.annotator, sample.annotator)]
    evidence = _evidence(view, sample.select(turn < each), imported)
    return Basis(annotators, answers, share, evidence.support() if len(evidence.grades) else None), evidence


def _evidence(view: View, sample: Readings, imported: Records) -> Evidence:
    """With each annotator's weight, and without those who have none."""
    weights, others = view.weights(sample)[sample.annotator], view.imported_weights(imported["annotator"])
    evidence = view.design.evidence(sample.select(weights > 0), imported[others > 0])
    return evidence.weighted(np.r_[imported["annotator"], sample.number], np.r_[others, weights])


def _turns(annotators: Ints) -> Ints:
    """How many entries of the same annotator come before each, in sorted `annotators`."""
    return np.arange(len(annotators)) - np.searchsorted(annotators, annotators)
