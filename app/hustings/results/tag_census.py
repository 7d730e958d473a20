"""Who has answered about the prompts of each tag, as far as the privacy rule needs to know."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from hustings.designs.base import Design, Tally
from hustings.designs.catalog import Catalog
from hustings.questions.readings import SEPARATOR, SKIPPED, Readings, cell_of
from hustings.results.view import View
from hustings.runtime.cache import Cached
from hustings.schemas.limits import SMALLEST_GROUP
from hustings.stats.arrays import Ints
from hustings.stats.leaderboard.details import TAGS
from hustings.stats.leaderboard.tally import ANONYMOUS, kinds_of_answer
from hustings.stats.tag_disclosure import Population, Slice, merged
from hustings.store import imported, studies

TagSet = frozenset[str]


class Tagged(NamedTuple):
    populations: list[Population]
    sizes: Counter[str]  # by tag, how much it has been answered. It only puts the tags in order.


_IMPORTED = Cached[Tagged](("version",))
_TAG_SETS = Cached[tuple[tuple[TagSet, ...], Ints]](("version",))


class TagCensus(Tally):
    """Counts the people behind each slice of the answers, and names a few of them."""

    def __init__(self, tag_sets: Sequence[TagSet], by_context: Ints) -> None:
        self._tag_sets, self._by_context = tag_sets, by_context
        # Both are by the fields as stored, the place among the tag sets, and whether skips are left out.
        self._counts = Counter[tuple[str, int, bool]]()
        self._named = defaultdict[tuple[str, int, bool], set[int]](set)

    def _add(self, readings: Readings, design: Design, sign: int) -> None:
        fields = dict(zip(readings.owners.tolist(), readings.people, strict=True))
        size = len(self._tag_sets)
        pairs = readings.number * size + self._by_context[readings.rows["context"]]
        for opinions_only in False, True:
            counted = readings.is_answer & ~(opinions_only & (readings.rows["choice"] == SKIPPED))
            for pair in np.unique(pairs[counted]).tolist():
                person, tags = divmod(pair, size)
                key = fields[person].partition(SEPARATOR)[2], tags, opinions_only
                self._counts[key] += sign
                if sign < 0:
                    self._named[key].discard(person)
                elif len(self._named[key]) < SMALLEST_GROUP:
                    self._named[key].add(person)

    def read(self, fields: int) -> Tagged:
        """The populations of all who answered, and of those who did not only skip."""
        parts: tuple[list[Population], list[Population]] = [], []
        sizes = Counter[str]()
        for key, count in (+self._counts).items():
            stored, tags, opinions_only = key
            people = None if count >= SMALLEST_GROUP else frozenset(self._named[key])
            parts[opinions_only].append({(cell_of(stored, fields), self._tag_sets[tags]): people})
            sizes.update(dict.fromkeys(self._tag_sets[tags], count))
        return Tagged([merged(each, SMALLEST_GROUP) for each in parts], sizes)


def tag_census(everyone: View) -> Tagged:
    """With a population for each kind of result, as in `privacy`."""
    tag_sets, by_context = _tag_sets(everyone)
    name = TagCensus, tag_sets, by_context.tobytes()  # other tags on the prompts need another tally
    with everyone.tallies({name: partial(TagCensus, tag_sets, by_context)}, weighted=False) as tallies:
        (live, opinions), sizes = tallies[name].read(len(everyone.study.settings.annotator_fields))
    brought = _imported(everyone)
    together = (merged([opinions, each], SMALLEST_GROUP) for each in brought.populations)
    distinct: list[Population] = []
    for each in live, opinions, *brought.populations, *together:
        if each and each not in distinct:
            distinct.append(each)
    return Tagged(distinct, sizes + brought.sizes)


def _tag_sets(everyone: View) -> tuple[tuple[TagSet, ...], Ints]:
    """The distinct sets of tags, and each context's place among them. The last is for no context."""
    cache, study = everyone.service.cache, everyone.study
    if (found := cache.get(_TAG_SETS, study)) is None:
        places: dict[TagSet, int] = {}
        by_context = np.array(
            [places.setdefault(each, len(places)) for each in _tags(everyone.design.catalog)]
        )
        size = by_context.nbytes + 300 * len(places)
        found = cache.put(_TAG_SETS, study, None, (tuple(places), by_context), size)
    return found


def _tags(catalog: Catalog) -> list[TagSet]:
    found = [set[str]() for _ in range(len(catalog.context_ids) + 1)]
    for tag, contexts in catalog.tags.items():
        for context in contexts:
            found[context].add(tag)
    return list(map(frozenset, found))


def _imported(everyone: View) -> Tagged:
    """A population for each kind of imported answer. An answer has its row's tags and its prompt's."""
    cache, study, catalog = everyone.service.cache, everyone.study, everyone.design.catalog
    if (found := cache.get(_IMPORTED, study)) is not None:
        return found
    with everyone.service.database.read() as connection:
        studies.check_unchanged(connection, study, "revision", "edition")
        answers = imported.counted(connection, study, catalog, everyone.selection)
    found = Tagged([], Counter())
    if len(answers):
        tag_sets, by_context = _tag_sets(everyone)
        labels, numbers = answers.details.label(TAGS), answers.records["annotator"].astype(np.int64)
        own_tags = [*(frozenset(each.split("\n")) for each in labels.names), frozenset[str]()]
        # Each answer without an annotator counts as a person.
        people = np.where(numbers == ANONYMOUS, -1 - np.arange(len(numbers)), numbers)
        contexts = by_context[imported.context_numbers(answers.details, catalog)]
        table = np.column_stack([people, labels.codes, contexts])
        for rows in (np.unique(table[each], axis=0) for each in kinds_of_answer(answers.records)):
            members = defaultdict[Slice, set[int]](set)
            for cell, (person, own, context) in zip(everyone.cells(rows[:, 0]), rows.tolist(), strict=True):
                members[cell, own_tags[own] | tag_sets[context]].add(person)
            for (_, tags), some in members.items():
                found.sizes.update(dict.fromkeys(tags, len(some)))
            population = {part: frozenset(some) for part, some in members.items()}
            found.populations.append(merged([population], SMALLEST_GROUP))
    return cache.put(_IMPORTED, study, None, found, 600 * sum(map(len, found.populations)))
