"""Which subgroups and tags a viewer may have results for.

`stats.disclosure` has the rule for groups, and `stats.tag_disclosure` the one for tags.
"""

from collections import Counter
from collections.abc import Collection
from itertools import islice

import numpy as np

from hustings.results.tag_census import tag_census
from hustings.results.view import View
from hustings.results.weighting import targets_of
from hustings.runtime.cache import Cached
from hustings.schemas.limits import SMALLEST_GROUP
from hustings.schemas.problem import Problem
from hustings.stats.disclosure import MOST_GROUPS, Cell, Crowd, Group, large_groups, safe_groups
from hustings.stats.leaderboard.tally import ANONYMOUS, kinds_of_answer
from hustings.stats.raking import unrelated
from hustings.stats.tag_disclosure import Selection, TaggedAnswers, safe_selections
from hustings.store import annotators


class _Allowed:
    """Some groups, or some pairs of a group and a tag. With None, all are."""

    def __init__(self, members: Collection[Group | Selection] | None) -> None:
        self._members = members
        self.size = 200 * len(members or ())

    def __contains__(self, each: Group | Selection) -> bool:
        return self._members is None or each in self._members


# All but the first are by the most fields in a group. Solving is slow, so the last solution is kept for as
# long as new answers leave the problem as it was.
_IMPORTED_CELLS = Cached[list[Counter[Cell]]](("version",))
_GROUPS = Cached[_Allowed](("version", "position"))
_TAGS = Cached[_Allowed](("version", "position"))
_SOLVED_GROUPS = Cached[tuple[Crowd, set[Group] | None]](("version",))
_SOLVED_TAGS = Cached[tuple[TaggedAnswers, set[Selection] | None]](("version",))


def may_be_shown(view: View, group: Group) -> bool:
    """Whether the group's results, with the view's tag, can stand beside all else that a viewer may have."""
    everyone = view.everyone()
    if group and group not in _allowed_groups(everyone, len(group)):
        return False
    return view.tag is None or (group, view.tag) in _allowed_tags(everyone, len(group))


def is_known_to_be_safe(view: View) -> bool:
    """From the cache alone, so that it may be asked on the event loop."""
    kind, wanted = (_GROUPS, view.group) if view.tag is None else (_TAGS, view.selection)
    return wanted in (view.service.cache.get(kind, view.study, len(view.group)) or ())


def check(view: View) -> None:
    if not may_be_shown(view, view.group):
        raise too_small(view.tag)


def too_small(tag: str | None = None) -> Problem:
    who = "in this group have answered" if tag is None else f"have given the answers selected by {tag!r}"
    return Problem(
        403,
        "group_too_small",
        f"Fewer than {SMALLEST_GROUP} people {who}, or as few would be left by subtracting this result from"
        " others. That is too few to be anonymous.",
    )


def _allowed_groups(everyone: View, depth: int) -> _Allowed:
    cache, study = everyone.service.cache, everyone.study
    if (found := cache.get(_GROUPS, study, depth)) is not None:
        return found
    populations = _populations(everyone)
    crowd = Crowd.of(populations, SMALLEST_GROUP, depth, _weights(everyone, set().union(*populations)))
    solved = cache.get(_SOLVED_GROUPS, study, depth)
    if solved is None or solved[0] != crowd:
        size = 200 * (len(crowd.groups) + sum(map(len, crowd.populations)))
        solved = cache.put(_SOLVED_GROUPS, study, depth, (crowd, safe_groups(crowd)), size)
    found = _Allowed(solved[1])
    return cache.put(_GROUPS, study, depth, found, found.size)


def _allowed_tags(everyone: View, depth: int) -> _Allowed:
    """Groups come first, so that tags never cost a viewer a group. Then larger tags go before smaller."""
    cache, study = everyone.service.cache, everyone.study
    if (found := cache.get(_TAGS, study, depth)) is not None:
        return found
    fields = len(study.settings.annotator_fields)
    allowed = _allowed_groups(everyone, fields)
    large = islice(large_groups(_populations(everyone), SMALLEST_GROUP, fields), MOST_GROUPS)
    groups: list[Group] = [(), *(each for each in large if each in allowed)]
    populations, sizes = tag_census(everyone)
    tags = sorted(sizes, key=lambda each: (-sizes[each], each))
    wanted = ((group, tag) for group in groups if len(group) <= depth for tag in tags)
    weights = _weights(everyone, {cell for each in populations for cell, _ in each})
    answers = TaggedAnswers(populations, groups, [*islice(wanted, MOST_GROUPS)], SMALLEST_GROUP, weights)
    solved = cache.get(_SOLVED_TAGS, study, depth)
    if solved is None or solved[0] != answers:
        size = 200 * len(answers.wanted) + 600 * sum(map(len, populations))
        solved = cache.put(_SOLVED_TAGS, study, depth, (answers, safe_selections(answers)), size)
    # A tag that nobody has answered about says nothing of anyone.
    unanswered = {((), tag) for tag in everyone.design.catalog.tags if tag not in sizes}
    found = _Allowed(None if solved[1] is None else solved[1] | unanswered)
    return cache.put(_TAGS, study, depth, found, found.size)


def _populations(everyone: View) -> list[Counter[Cell]]:
    """The people behind each kind of result, by their categories."""
    fields = len(everyone.study.settings.annotator_fields)
    with everyone.census() as census:
        live, opinions = census.cells(fields), census.cells(fields, with_opinions_only=True)
    # Counts rest on everyone who answered, and rankings on those who did not only skip. Models add imported
    # answers, which subtracting a ranking would leave alone.
    imported = [each for each in _imported_cells(everyone) if each]
    return [live, opinions, *imported, *(opinions + each for each in imported)]


def _weights(everyone: View, cells: Collection[Cell]) -> dict[Cell, float] | None:
    """Each result has weights of its own, such as by answers. These stand for all that fields can give."""
    if not (targets := targets_of(everyone.study.settings)):
        return None
    cells = list(cells)
    return dict(zip(cells, unrelated(targets).of(cells).tolist(), strict=True))


def _imported_cells(everyone: View) -> list[Counter[Cell]]:
    """The people behind each kind of imported answer, since a leaderboard's model reads just one."""
    cache, study = everyone.service.cache, everyone.study
    if (found := cache.get(_IMPORTED_CELLS, study)) is None:
        records, blank = everyone.imported(), (None,) * len(study.settings.annotator_fields)
        with everyone.service.database.read() as connection:
            fields = annotators.imported_members(connection, study, ())
        found = []
        for rows in kinds_of_answer(records):
            numbers = records["annotator"][rows]
            named = np.unique(numbers[numbers != ANONYMOUS]).tolist()
            cells = Counter(tuple(fields.get(each) or blank) for each in named)
            found.append(cells + Counter({blank: int(np.count_nonzero(numbers == ANONYMOUS))}))
        cache.put(_IMPORTED_CELLS, study, None, found, 200 * sum(map(len, found)))
    return found
