"""Keeping a blind ballot blind while it is answered.

Someone who could name an option by its candidate's own id would learn from the stored answer, or from a
refusal, which option that is. So everyone but the admin must use the ids that the ballot shows.
A ballot with an attention check is blind too, since the check's options are no candidates.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from hustings.auth.access import Visit
from hustings.auth.keys import Role
from hustings.designs.base import Design
from hustings.formats.ballots import Display, Places, blind_prefix, option_places, shown_questions, subjects
from hustings.questions.base import Question, question_type
from hustings.questions.pick import Pick
from hustings.schemas.ballot import Answer
from hustings.store import ballots
from hustings.store.texts import Wording
from hustings.studies import checks


async def refuse_hidden_ids(visit: Visit, design: Design, ballot_id: str, answers: Sequence[Answer]) -> None:
    """They are refused in the same words as ids that no candidate has."""
    service, study = visit.service, visit.study
    if not (design.blinds or study.check_count) or visit.role == Role.ADMIN:
        return
    fields = *question_type(study.settings.ask).option_fields, *Pick.option_fields
    named = _flat([getattr(each, name) for each in answers for name in fields])
    if all(each.startswith(blind_prefix(ballot_id)) for each in named):
        return
    ballot = (await service.read(lambda connection: ballots.find(connection, study, [ballot_id]))).get(
        ballot_id
    )
    if ballot is None or (visit.invited and visit.invited[0] != ballot.annotator):
        return  # answering it is refused anyway
    if not (design.blinds or ballot.timed):
        return  # a batch showed it under the candidates' own ids
    script = await service.directory.script(
        study, subjects(design, shown_questions(ballot.paper)), Wording(ballot.wording)
    )
    display = Display.of(design, script, ballot, await checks.of_study(service, study), blind=True)
    has_secret = ballot.secret is not None

    def places(question: Question) -> Places:
        # A ballot without a secret may be from a batch, or from the first release. Those show an audit's
        # members under their own ids, and front ends send back what they were shown.
        if question.audit >= 0 and not has_secret:
            return option_places(design, ballot_id, question)
        return Places.of(question, display.ids(question))

    ballot.paper.replies([each.given() for each in answers], design.settings, places)


def _flat(names: list[Any]) -> Iterator[str]:
    for each in names:
        if isinstance(each, list):
            yield from _flat(each)
        elif each is not None:
            yield each
