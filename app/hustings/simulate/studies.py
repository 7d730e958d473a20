"""A study to simulate, and a population that suits it."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import Any

import numpy as np

from hustings.designs.directions.space import space_of
from hustings.designs.kinds import rules_of
from hustings.designs.profiles import ProfilesDesign
from hustings.questions.base import question_type
from hustings.schemas.candidate import Candidate, ListedCandidate
from hustings.schemas.problem import invalid
from hustings.schemas.study import Kind, NewStudy, Settings
from hustings.simulate.people import People, Shape, UtilityTable, draw_people
from hustings.simulate.populations import (
    DirectionPopulation,
    OptionsPopulation,
    Population,
    ProfilePopulation,
)
from hustings.stats.arrays import Floats
from hustings.store.texts import Words

TASTES = 6  # the dimension of what people care about, where candidates have no vectors
TOPICS = 8


def made_up_study(
    kind: Kind, candidates: int | Sequence[Candidate], dimension: int, seed: int, settings: Mapping[str, Any]
) -> NewStudy:
    """A study of these candidates, or this many. Vectors, where needed, are random."""
    if kind == "profiles":  # all possible profiles are its candidates
        made_up = [{"name": name, "levels": [f"{name}{n + 1}" for n in range(3)]} for name in ascii_uppercase]
        settings, candidates = {"attributes": made_up[:dimension], **settings}, []
    if isinstance(candidates, int):
        candidates = [Candidate(id=f"option-{number + 1}") for number in range(candidates)]
    if kind != "list":
        vectors = np.random.default_rng(seed).standard_normal((len(candidates), dimension)) / np.sqrt(
            dimension
        )
        candidates = [
            each.model_copy(update={"features": each.features or vector})
            for each, vector in zip(candidates, vectors.tolist(), strict=True)
        ]
    return NewStudy.model_validate(
        {"name": "Simulated annotators", "kind": kind, "candidates": candidates, **settings}
    )


def check_suits(settings: Settings, source: Shape | UtilityTable, noise: float) -> None:
    if noise and settings.response_model:
        raise invalid("The study declares a response model, which sets the noise.")
    if noise and not 1e-3 <= noise <= 1e3:
        raise invalid("The noise must be 0, or from 0.001 to 1,000.")
    if isinstance(source, UtilityTable) and not rules_of(settings).shows_candidates:
        raise invalid("A table of utilities cannot answer made-up questions: use a list or features study.")


def populate(
    settings: Settings,
    candidates: Sequence[ListedCandidate],
    contexts: Sequence[str],
    source: Shape | UtilityTable,
    noise: float,
    seed: int,
) -> Population:
    """The same arguments give the same population, and a later candidate changes no earlier one's tastes."""
    people_rng, tastes_rng = np.random.default_rng(seed).spawn(2)
    ids = [each.id for each in candidates]
    check_suits(settings, source, noise)
    # In a list with contexts, what is shown is each candidate's responses, which the service does not list.
    has_responses = rules_of(settings).needs_responses and contexts
    firsts = range(len(ids)) if has_responses else _firsts_that_read_alike(candidates)
    if isinstance(source, UtilityTable):
        people = _columns(source, ids, rescale=not question_type(settings.ask).relative)
        return OptionsPopulation(settings, people, ids, np.eye(len(ids))[:, None], firsts, noise)
    if rules_of(settings).needs_responses:
        topics = {name: number % TOPICS for number, name in enumerate(contexts)}
        draws = tastes_rng.standard_normal((len(ids), 1 + TOPICS, TASTES))
        vectors = draws[:, :1] + draws[:, 1:] / 2 if topics else draws[:, :1]
        people = draw_people(source, TASTES, people_rng)
        return OptionsPopulation(settings, people, ids, vectors, firsts, noise, topics)

    features = np.array([each.features for each in candidates], float)
    if settings.kind == "profiles":
        design = ProfilesDesign.without_candidates(settings)
        people = draw_people(source, design.levels.dimension, people_rng)
        return ProfilePopulation(design, people, ids, features.astype(np.int64), noise)
    people = draw_people(source, features.shape[1], people_rng)
    if not rules_of(settings).shows_candidates:
        return DirectionPopulation(settings, people, ids, _placed(settings, features), noise)
    reference = features[[not each.late for each in candidates]]
    vectors = (features - reference.mean(axis=0)) / (np.sqrt(reference.var(axis=0).mean()) or 1)
    return OptionsPopulation(settings, people, ids, vectors[:, None], firsts, noise)


def _firsts_that_read_alike(candidates: Sequence[ListedCandidate]) -> list[int]:
    firsts: dict[tuple[str | None, int], int] = {}
    contents = ((each.context, Words(each.text, each.image_url).digest(each.id)) for each in candidates)
    return [firsts.setdefault(content, place) for place, content in enumerate(contents)]


def _columns(table: UtilityTable, ids: Sequence[str], rescale: bool) -> People:
    """With `rescale`, the table's lowest utility becomes -1 and its highest 1."""
    places = {candidate.id: place for place, candidate in enumerate(table.candidates)}
    if missing := [name for name in ids if name not in places]:
        raise invalid(f"The table has no utilities for the study's candidate {missing[0]!r}.")
    scores = table.people.types
    if rescale:
        scores = (2 * scores - scores.max() - scores.min()) / (np.ptp(scores) or 1)
    return People(scores[:, [places[name] for name in ids]], table.people.camps)


def _placed(settings: Settings, features: Floats) -> Floats:
    space = space_of(settings)
    return space.place(features) - (space.place(np.array(settings.baseline)) if settings.baseline else 0)
