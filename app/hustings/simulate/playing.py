"""Playing simulated annotators against a running service."""

import hashlib

import numpy as np

from hustings.client import Client, Problem
from hustings.client.connection import Progress, unwatched
from hustings.schemas import limits
from hustings.schemas.ballot import Ballot
from hustings.schemas.study import Study
from hustings.simulate.populations import Json, Population

LABEL = " (simulated annotators)"
BATCH = 250
LOYALTY = 0.7  # the chance that an annotator's field shows their camp, and is not drawn at random

_ENDINGS = "annotator_done", "study_closed", "study_full", "quota_full"


def play(
    client: Client,
    study: Study,
    population: Population,
    annotators: int,
    seed: int = 0,
    ballots: int | None = None,
    progress: Progress = unwatched,
) -> int:
    """Have this many more annotators answer, or until the study is full or closes. Returns how many did.

    Each gives `ballots`, by default what the study asks for, or one. `progress` is told the count so far.
    The study's name gains `LABEL`, so that nobody takes its results for real ones.
    """
    prefix = _prefix(population)
    first = _last_number(client, study, prefix)
    if "simulated" not in study.name.lower():
        client.change_study(study, name=study.name[: limits.NAME_LENGTH - len(LABEL)] + LABEL)
    if study.max_annotators:
        annotators = min(annotators, max(study.max_annotators - client.get_study(study).annotators, 1))
    rng = np.random.default_rng([seed, first])
    size = min(BATCH, limits.BATCH_NUMBERS // (study.questions_per_ballot * (study.dimension or 1)))
    played = 0
    while played < annotators:
        people = rng.integers(len(population.people.types), size=min(size, annotators - played)).tolist()
        arrivals = [
            {"annotator": f"{prefix}{number}", "fields": _fields(population, person, rng), "consent": True}
            for number, person in enumerate(people, first + played + 1)
        ]
        for given in range(ballots or study.ballots_per_annotator or 1):
            try:
                issued = client.take_ballots(study, arrivals)
            except Problem as problem:
                if problem.code not in _ENDINGS or not (played or given):
                    raise
                if not given:
                    return played
                break
            answers = {
                ballot.id: _answers(population, person, ballot, rng)
                for person, ballot in zip(people, issued, strict=True)
            }
            client.answer_ballots(study, answers)
        progress(played := played + len(people))
    return played


def _answers(population: Population, person: int, ballot: Ballot, rng: np.random.Generator) -> list[Json]:
    """Simulated annotators pass every attention check."""
    passing = {each.question: each.answer.given() for each in ballot.checks or ()}
    return [
        passing.get(place) or population.answer(person, question, rng)
        for place, question in enumerate(ballot.questions)
    ]


def _prefix(population: Population) -> str:
    """Names say that an annotator is simulated, and tell populations apart."""
    people = population.people.types
    mark = hashlib.sha256(f"{population.noise} {people[:, :2].round(6).tolist()}".encode())
    return f"simulated-{mark.hexdigest()[:6]}-"


def _last_number(client: Client, study: Study, prefix: str) -> int:
    """Answers from anyone else would be spoiled by simulated ones, and would spoil the truth."""
    last = 0
    for annotator in client.list_annotators(study):
        if annotator.id.startswith(prefix) and (number := annotator.id.removeprefix(prefix)).isdecimal():
            last = max(last, int(number))
        elif annotator.answers and not annotator.excluded:
            raise Problem(
                409,
                "study_has_answers",
                f"The study has answers from {annotator.id!r}, who is not of this simulated population."
                " Simulate on a new study.",
            )
    return last


def _fields(population: Population, person: int, rng: np.random.Generator) -> Json:
    camp = population.people.camps[person]
    return {
        name: categories[camp % len(categories) if rng.random() < LOYALTY else rng.integers(len(categories))]
        for name, categories in population.settings.annotator_fields.items()
    }
