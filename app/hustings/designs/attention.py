"""Which attention checks go with a study, and mixing them into a paper that its design has drawn."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from hustings.designs.kinds import rules_of
from hustings.questions.base import Ask, question_type
from hustings.questions.check import PlacedCheck
from hustings.questions.paper import Paper
from hustings.schemas.candidate import Candidate
from hustings.schemas.check import CheckOption, NewCheck
from hustings.schemas.conversation import transcript
from hustings.schemas.problem import invalid
from hustings.schemas.study import Settings


def fitted(check: NewCheck, settings: Settings, candidates: int, contexts: int) -> NewCheck:
    """With any levels spelled as the study spells them.

    Raises a `Problem` unless it has a right answer, and can pass for one of the study's questions.
    """
    rules = rules_of(settings)
    has_profiles = "levels" in rules.own_fields
    if not (rules.shows_candidates or has_profiles):
        raise invalid(
            f"A {settings.kind} study takes no attention checks. Its questions are random vectors, so a"
            " written one would stand out."
        )
    if any((each.levels is not None) != has_profiles for each in check.options):
        raise invalid(
            f"The options of the check {check.id!r} need `levels` in a profiles study, and only there."
        )
    if has_profiles:
        vectors = (
            rules.features(settings, Candidate(id=check.id, levels=each.levels)) for each in check.options
        )
        options = [CheckOption(levels=rules.levels(settings, each or ())) for each in vectors]
        check = check.model_copy(update={"options": options})
    if fault := _fault_of_form(check, settings, candidates, contexts) or _fault_of_answer(check, settings):
        raise invalid(f"The check {check.id!r} {fault}.")
    return check


def _fault_of_form(check: NewCheck, settings: Settings, candidates: int, contexts: int) -> str | None:
    ask = question_type(settings.ask)
    most = ask.size(settings)
    size = max(min(most, candidates), ask.fewest_options)
    if not size <= len(check.options) <= most:
        return f"needs as many `options` as the study's questions have, which is {size}"
    looks = {
        (transcript(each.text or "").strip(), each.image_url, str(each.levels)) for each in check.options
    }
    if len(looks) < len(check.options):
        return "has two options that are the same"
    if contexts and check.prompt is None:
        return "needs a `prompt`, since the study's other questions have one"
    if check.prompt is not None and not contexts:
        return "may not have a `prompt`, since the study has no contexts and it would stand out"
    return None


def _fault_of_answer(check: NewCheck, settings: Settings) -> str | None:
    named = [each for each in (check.best, check.worst) if each is not None]
    if question_type(settings.ask).relative:
        if check.ratings or not named:
            return "needs `best` or `worst`, or both, and no `ratings`"
        if max(named) >= len(check.options) or check.best == check.worst:
            return f"needs different places from 0 to {len(check.options) - 1} as its `best` and `worst`"
    elif named or not set() < set(check.ratings or ()) < set(range(len(settings.ratings))):
        return f"needs only `ratings`: some of those from 0 to {len(settings.ratings) - 1}, but not all"
    return None


def mix_in(
    rng: np.random.Generator,
    paper: Paper,
    earlier: Sequence[PlacedCheck],
    checks: Mapping[int, NewCheck],
    settings: Settings,
) -> Paper:
    """With some of the `checks`, which are by number. None of the `earlier` ones comes again."""
    unseen = sorted(checks.keys() - {each.question.attention for each in earlier})
    asked = [each for each in map(paper.question, paper.shown) if each.audit < 0]  # an audit's stays last
    if not (unseen and asked):
        return paper
    numbers = rng.permutation(unseen)[: settings.checks_per_ballot].tolist()
    turns = np.sort(rng.choice(len(asked) + len(numbers), len(numbers), replace=False)).tolist()
    ask, placed = question_type(settings.ask), list[PlacedCheck]()
    size = max(len(asked[0].options), ask.fewest_options)  # the study may have few candidates left
    for number, turn in zip(numbers, turns, strict=True):
        leads = Counter(each.lead for each in (*earlier, *placed))
        placed.append(_shuffled(rng, checks[number], number, turn, ask, size, leads))
    return paper.with_checks(placed)


def _shuffled(
    rng: np.random.Generator,
    check: NewCheck,
    number: int,
    turn: int,
    ask: type[Ask],
    size: int,
    leads: Counter[int],
) -> PlacedCheck:
    """With its answer at a place where the annotator has had one least often, so that no habit passes all."""
    named = [each for each in (check.best, check.worst) if each is not None]
    others = [each for each in rng.permutation(len(check.options)).tolist() if each not in named]
    order = rng.permutation([*named, *others][:size])
    rotations = (
        PlacedCheck.of(check, ask(tuple(np.roll(order, step).tolist()), attention=number), turn)
        for step in range(len(order))
    )
    fewest = min(leads[place] for place in range(len(order)))
    balanced = [each for each in rotations if leads[each.lead] == fewest]
    return balanced[rng.integers(len(balanced))]
