"""Which subgroups a viewer may have results for. `stats.disclosure` has the rule."""

from collections import Counter

import numpy as np

from hustings.results.view import View
from hustings.results.weighting import targets_of
from hustings.runtime.cache import Cached
from hustings.schemas import limits
from hustings.schemas.problem import Problem
from hustings.stats.disclosure import Cell, Crowd, Group, safe_groups
from hustings.stats.leaderboard.tally import ANONYMOUS, kinds_of_answer
from hustings.stats.raking import unrelated
from hustings.store import annotators

_IMPORTED_CELLS = Cached[list[Counter[Cell]]](("version",))
_SAFE = Cached["_SafeGroups"](("version", "position"))
_LAST_SOLVED = Cached[tuple[Crowd, set[Group] | None]](("version",))


def may_be_shown(view: View, group: Group) -> bool:
    """Whether the group's results can stand beside all others that a viewer may have."""
    cache, study = view.service.cache, view.study
    for everyone in _crowds(view):
        if (found := cache.get(_SAFE, study, key := (len(group), everyone.tag))) is None:
            safe = _safe_groups(everyone, len(group))
            found = cache.put(_SAFE, study, key, _SafeGroups(safe), 200 * len(safe or ()))
        if group not in found:
            return False
    return True


def _crowds(view: View) -> list[View]:
    """All annotators, and those who met the view's tag, who may be few if its prompts came late."""
    tagged = [View(view.service, view.study, view.design, tag=view.tag)] if view.tag else []
    return [view.everyone(), *tagged]


def _safe_groups(everyone: View, depth: int) -> set[Group] | None:
    cache, study, fields = (
        everyone.service.cache,
        everyone.study,
        len(everyone.study.settings.annotator_fields),
    )
    with everyone.census() as census:
        live, opinions = census.cells(fields), census.cells(fields, with_opinions_only=True)
    # Counts rest on everyone who answered, and rankings on those who did not only skip. Models add imported
    # answers, which subtracting a ranking would leave alone.
    imported = [each for each in _imported_cells(everyone) if each]
    populations = [live, opinions, *imported, *(opinions + each for each in imported)]
    crowd = Crowd.of(populations, limits.SMALLEST_GROUP, depth, _weights(everyone, populations))
    solved = cache.get(_LAST_SOLVED, study, key := (depth, everyone.tag))
    if solved is None or solved[0] != crowd:
        size = 200 * (len(crowd.groups) + sum(map(len, crowd.populations)))
        solved = cache.put(_LAST_SOLVED, study, key, (crowd, safe_groups(crowd)), size)
    return solved[1]


def _weights(everyone: View, populations: list[Counter[Cell]]) -> dict[Cell, float] | None:
    """Each result has weights of its own, such as by answers. These stand for all that fields can give."""
    if not (targets := targets_of(everyone.study.settings)):
        return None
    cells = list(set().union(*populations))
    return dict(zip(cells, unrelated(targets).of(cells).tolist(), strict=True))


class _SafeGroups:
    def __init__(self, groups: set[Group] | None) -> None:
        self._groups = groups

    def __contains__(self, group: Group) -> bool:
        return self._groups is None or group in self._groups


def is_known_to_be_safe(view: View) -> bool:
    """Without any work."""
    keys = ((len(view.group), tag) for tag in {None, view.tag})
    return all(view.group in (view.service.cache.get(_SAFE, view.study, key) or ()) for key in keys)


def check(view: View) -> None:
    if view.group and not may_be_shown(view, view.group):
        raise too_small()


def too_small() -> Problem:
    return Problem(
        403,
        "group_too_small",
        f"Fewer than {limits.SMALLEST_GROUP} people in this group have answered, or as few would be left by"
        " subtracting it from other results. That is too few to be anonymous.",
    )


def _imported_cells(everyone: View) -> list[Counter[Cell]]:
    """The people behind each kind of imported answer, since a leaderboard's model reads just one."""
    cache, study = everyone.service.cache, everyone.study
    if (found := cache.get(_IMPORTED_CELLS, study, everyone.tag)) is None:
        records, blank = everyone.imported(), (None,) * len(study.settings.annotator_fields)
        with everyone.service.database.read() as connection:
            fields = annotators.imported_members(connection, study, ())
        found = []
        for rows in kinds_of_answer(records):
            numbers = records["annotator"][rows]
            named = np.unique(numbers[numbers != ANONYMOUS]).tolist()
            cells = Counter(tuple(fields.get(each) or blank) for each in named)
            found.append(cells + Counter({blank: int(np.count_nonzero(numbers == ANONYMOUS))}))
        cache.put(_IMPORTED_CELLS, study, everyone.tag, found, 200 * sum(map(len, found)))
    return found
