"""A study's fitted population: one fit, from a capped sample, for every result about one state of the log."""

from dataclasses import dataclass, field
from threading import Lock

import numpy as np

from hustings.designs.answers import Answers
from hustings.designs.base import Json
from hustings.designs.population import evidence_of
from hustings.schemas.problem import Problem
from hustings.schemas.results import ResultQuery
from hustings.stats.arrays import Ints
from hustings.stats.leaderboard_tally import ANONYMOUS, RECORD, Records
from hustings.stats.population import Population, fit_population
from hustings.studies.cache import array_bytes
from hustings.studies.view import View

MOST_ANSWERS = 100_000
MOST_NUMBERS = 6_000_000  # in the sample's question vectors
FEWEST_ANNOTATORS = 200  # a sample of busy annotators is cut short rather than left with fewer


@dataclass(frozen=True)
class Fitted:
    population: Population | None  # None without answers
    annotators: int  # the counts include imported comparisons and answers outside the sample
    answers: int
    share: float  # of the annotators who are in the sample
    repeated: bool  # somebody in it gave two answers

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


def fitted(view: View) -> Fitted:
    """The fit at the study's position. The same log gives the same fit."""
    study, memo = view.study, view.service.memo
    key = "population", study.key, study.revision, study.edition, view.group
    latest: _Latest = memo.get(key) or memo.put(key, _Latest())
    with latest.lock:
        if latest.fitted is None or latest.position != study.position:
            latest.fitted, latest.position = _fit(view), study.position
            memo.put(key, latest, array_bytes(latest.fitted))
        return latest.fitted


def why_no_spread(view: View, fit: Fitted, *, refuse: bool) -> str | None:
    """Why the answers so far do not show how people differ. With `refuse`, raises if they never will."""
    if fit.repeated:
        return None
    try:
        if view.design.estimator(2) == "graded" or fit.population is None:
            return None
    except Problem:
        if refuse:
            raise
    return "Nobody has given two answers, and one each cannot tell how people differ. Ask each for more."


def _fit(view: View) -> Fitted:
    with view.moments({1: view.design.estimator(1)}) as tallies:
        annotators, answers = tallies[1].annotators, tallies[1].answers
    imported = np.zeros(0, RECORD)
    named = imported["annotator"] != ANONYMOUS
    annotators += len(np.unique(imported["annotator"][named])) + int(np.count_nonzero(~named))
    answers += len(imported)

    width = view.design.question_vectors(Answers.gather([], [], []))
    most = min(
        MOST_ANSWERS, MOST_NUMBERS // width.shape[1] if isinstance(width, np.ndarray) else MOST_ANSWERS
    )
    share = min(1, max(most / max(answers, 1), FEWEST_ANNOTATORS / max(annotators, 1)))
    each = max(40, int(2 * most / max(share * annotators, 1)))
    sample, imported = view.sample(share), _sampled(imported, share)
    sample = sample.select(_turns(sample.annotator) < each)
    evidence = evidence_of(view.design, sample, imported)
    population = fit_population(evidence, np.random.default_rng(0)) if len(evidence.grades) else None
    repeated = len(np.unique(evidence.annotators)) < len(evidence.annotators)
    return Fitted(population, annotators, answers, share, repeated)


def _turns(annotators: Ints) -> Ints:
    """How many earlier entries each has of the same annotator, in sorted `annotators`."""
    return np.arange(len(annotators)) - np.searchsorted(annotators, annotators)


def _sampled(imported: Records, share: float) -> Records:
    return imported
