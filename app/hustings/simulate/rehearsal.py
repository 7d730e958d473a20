"""A whole simulation: a population for a study, its answers, and the results beside the truth."""

from contextlib import suppress

import numpy as np

from hustings.client import Client, Problem
from hustings.client.connection import Progress, unwatched
from hustings.designs.kinds import rules_of
from hustings.schemas.problem import invalid
from hustings.schemas.study import Study
from hustings.simulate.checking import Check, check, check_effects, named_in_results
from hustings.simulate.people import Shape, UtilityTable
from hustings.simulate.playing import play
from hustings.simulate.populations import ProfilePopulation
from hustings.simulate.studies import populate


def rehearse(
    client: Client,
    study: Study,
    source: Shape | UtilityTable,
    annotators: int,
    *,
    noise: float = 0,
    seed: int = 0,
    ballots: int | None = None,
    size: int = 3,
    audit: bool = False,
    context: str | None = None,
    progress: Progress = unwatched,
) -> Check:
    """With `audit`, the second half of the annotators audit the committee that the first half chose.

    Where candidates belong to contexts, one context is checked: by default the first that has any.
    """
    needs_vectors = not (rules_of(study).needs_responses or isinstance(source, UtilityTable))
    candidates = list(client.list_candidates(study, features=needs_vectors or None))
    active = [each for each in candidates if not each.retired]
    context = context or next((each.context for each in active), None)
    checked = [each for each in active if each.context == context]
    if not checked and study.kind != "profiles":
        raise invalid(
            "The study has no candidates" + (f" of its own in context {context!r}." if context else ".")
        )
    _refuse_imported(client, study, context)
    contexts = [each.id for each in client.list_contexts(study)]
    population = populate(study, candidates, contexts, source, noise, seed)

    played = 0
    if audit and 1 < size < len(checked) and annotators > 1:
        played = play(client, study, population, annotators // 2, seed, ballots, progress)
        _start_audit(client, study, size, context)
    play(client, study, population, annotators - played, seed, ballots, lambda done: progress(played + done))
    # In a features study, a late candidate is measured against those that its context started with.
    opponents = [each.id for each in checked if study.kind == "list" or not each.late]
    ids = [each.id for each in checked]
    if not isinstance(population, ProfilePopulation):
        return check(client, study, population.truth(ids, opponents), size, context)
    truth = population.truth(ids or _contenders(client, study, population, size))
    return check(client, study, truth, size).model_copy(
        update={"effects": check_effects(client, study, population)}
    )


def _contenders(client: Client, study: Study, population: ProfilePopulation, size: int) -> list[str]:
    """All possible profiles. Of very many, those that results name, and the true favourites."""
    design, levels = population.design, population.design.levels
    if not design.is_searched:
        return list(design.every_profile.ids)
    tastes = [population.effects.mean(axis=0), *population.effects]
    favourites = np.array([[each[span].argmax() for span in levels.spans] for each in tastes])
    return list(dict.fromkeys([*map(design.space.name, favourites), *named_in_results(client, study, size)]))


def _refuse_imported(client: Client, study: Study, context: str | None) -> None:
    """Imported answers show only on the leaderboard."""
    if client.get_study(study).answers or not rules_of(study).shows_candidates:
        return
    if client.get_leaderboard(study, context=context, fresh=True).answers:
        raise Problem(409, "study_has_answers", "The study has imported answers. Simulate on a new study.")


def _start_audit(client: Client, study: Study, size: int, context: str | None) -> None:
    """If no committee can be had, the check at the end says why."""
    with suppress(Problem):
        committee = client.get_committee(study, size=size, context=context, fresh=True)
        client.start_audit(study, [member.id for member in committee.members])
