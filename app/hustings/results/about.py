"""What the presentation of a result needs to know of its study: options' texts, and whether it is full."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import partial

from hustings.designs.base import Design, Tally
from hustings.designs.quality import count_choices
from hustings.presentation.about import TEXT_SHOWN, About, Lookup, Option
from hustings.presentation.words import quoted
from hustings.questions.readings import CHOICES, ReadingKind, Readings
from hustings.results.view import View
from hustings.schemas.candidate import Candidate
from hustings.schemas.results import ResultQuery
from hustings.store import texts


def about(view: View, query: ResultQuery, posted: Sequence[Candidate] | None = None) -> About:
    """For a result about the study's own candidates, or else about those that were `posted`."""
    study, catalog = view.study, view.design.catalog
    return About(
        study.settings,
        dict(query),
        _lookup(view, posted),
        study.status,
        places_left(view),
        is_indifferent=partial(_is_indifferent, view),
        has_exclusive=bool(catalog.labels) if posted is None else any(each.exclusive for each in posted),
    )


def namer(view: View, posted: Sequence[Candidate] | None = None) -> Callable[[str], str]:
    """From a candidate's id to what people know it by, for a sentence: its text if it has one, in quotes."""
    lookup = _lookup(view, posted)
    return lambda name: quoted(lookup([name]).get(name, Option(name)).name)


def _lookup(view: View, posted: Sequence[Candidate] | None) -> Lookup:
    catalog = view.design.catalog
    known = {each.id: Option(each.id, each.text, each.cost) for each in posted or ()}

    def lookup(ids: Collection[str]) -> dict[str, Option]:
        numbers = (catalog.numbers.get(each) for each in ids if each not in known)
        if posted is None and (new := [each for each in numbers if each is not None]):
            known.update(_options(view, new))
        return known

    return lookup


def _options(view: View, numbers: Sequence[int]) -> dict[str, Option]:
    catalog = view.design.catalog
    subjects = {texts.subject(number): number for number in numbers}
    found = view.starts_of_texts(subjects, TEXT_SHOWN)
    starts = {subjects[subject]: words.text for subject, words in found.items()}
    options = (Option(catalog.ids[each], text, catalog.costs.get(each)) for each, text in starts.items())
    return {each.id: each for each in options}


class _Preferences(Tally):
    """Counts the answers that prefer something."""

    count = 0

    def _add(self, readings: Readings, design: Design, sign: int) -> None:
        counts = count_choices(readings.rows[readings.is_answer & ~readings.are(ReadingKind.PICK)])
        level = sum(counts[CHOICES.index(each)] for each in ("tie", "both_bad", "skip"))
        self.count += sign * int(counts.sum() - level)

    def follow(self, design: Design) -> bool:
        return True


def _is_indifferent(view: View) -> bool:
    with view.tallies({"preferences": _Preferences}, weighted=False) as tallies:
        return bool(tallies["preferences"].count == 0)


def places_left(view: View) -> int | None:
    """How many more people of the view's group the study takes, if it has a limit.

    A place that an open ballot merely holds is still counted, since its answers are yet to come.
    """
    settings = view.study.settings
    if view.study.status != "open" or (settings.max_annotators is None and not settings.quotas):
        return None
    with view.everyone().census() as census:
        cells = census.cells(len(settings.annotator_fields), with_opinions_only=True)
    rooms = [] if settings.max_annotators is None else [settings.max_annotators - cells.total()]
    for place, (field, categories) in enumerate(settings.annotator_fields.items()):
        quotas, taken = settings.quotas.get(field, {}), Counter[str | None]()
        wanted = [category for where, category in view.group if where == place] or categories
        if all(each in quotas for each in wanted):
            for cell, count in cells.items():
                taken[cell[place]] += count
            rooms.append(sum(max(quotas[each] - taken[each], 0) for each in wanted))
    return max(min(rooms), 0) if rooms else None
