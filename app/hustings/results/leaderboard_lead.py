"""Whether length or side explains a study's lead. It is looked at anew as the log grows by a twentieth."""

from collections.abc import Hashable

from hustings.designs.checkpoints import checkpoint
from hustings.questions.base import Json
from hustings.results.leaderboard_answers import has_responses, imported_answers, live_answers, with_lengths
from hustings.results.leaderboard_controls import explained
from hustings.results.view import View
from hustings.runtime.cache import Cached
from hustings.schemas.leaderboard import ExplainedLead
from hustings.stats.arrays import Ints
from hustings.stats.leaderboard.details import Answers

_CHECKED = Cached[tuple[int, ExplainedLead | None]](("revision", "edition"))


def lead_fields(view: View, leader: str | None, fields: Json) -> Json:
    """A ranking's `fields` with its `explained_lead`, which is then among the warnings too.

    It rests on a sample of the live answers, so it costs no more as they grow.
    """
    if leader is None or not has_responses(view):
        return fields
    found = checked(view, view.design.catalog.active, leader)
    return (
        fields | {"explained_lead": found, "warnings": [found.warning, *fields["warnings"]]}
        if found
        else fields
    )


def checked(
    view: View, numbers: Ints, leader: str, imported: int | None = None, source: str | None = None
) -> ExplainedLead | None:
    """Among these candidates. A leaderboard has so many `imported` answers, perhaps only a `source`'s."""
    study, cache, ids = view.study, view.service.cache, [view.design.catalog.ids[each] for each in numbers]
    until = 0 if source else checkpoint(study.counted)
    detail: Hashable = view.selection, source, leader, imported

    def answers(share: float) -> Answers:
        parts = [live_answers(view, until, share)] if until else []
        if imported:
            parts.append(imported_answers(view, source).sample(share))
        return with_lengths(view, Answers.joined(parts)).among(numbers)

    if (found := cache.get(_CHECKED, study, detail)) is None or found[0] != until:
        total = (imported or 0) + (_answers_by(view, until) if until else 0)
        result = explained(answers, total, ids, ids.index(leader), exact=imported is not None)
        found = cache.put(_CHECKED, study, detail, (until, result), 1000)
    return found[1]


def _answers_by(view: View, position: int) -> int:
    """About how many the view has by then, from a sample that does not depend on when it is asked."""
    share = min(1, 500 / position)
    return round(len(live_answers(view, position, share)) / share)
