"""Taking in answers. A ballot, once issued, stays answerable whatever has closed, filled or retired since."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from sqlalchemy import Connection

from hustings.auth.access import Visit
from hustings.auth.keys import digest
from hustings.designs.base import Design
from hustings.formats.ballots import count_withdrawn, option_places
from hustings.questions.base import Json
from hustings.schemas.ballot import Answer
from hustings.schemas.common import refuse_repeats
from hustings.schemas.problem import Problem, not_found
from hustings.store import annotators, ballots
from hustings.store.annotators import FOR_GOOD
from hustings.store.ballots import BallotRecord
from hustings.store.studies import Counters, StudyRecord
from hustings.studies.blinding import refuse_hidden_ids
from hustings.studies.desk import exit_url, most_ballots
from hustings.studies.places import Cap, Places, caps_on
from hustings.studies.screening import screen


class BallotAnswers(NamedTuple):
    ballot: str
    answers: Sequence[Answer]
    revise: bool
    secret: str | None = None


@dataclass(slots=True)
class _Delivery:
    """Answers to some ballots, all or nothing."""

    parts: Sequence[BallotAnswers]
    design: Design
    visit: Visit


async def answer(visit: Visit, parts: Sequence[BallotAnswers]) -> list[Json]:
    """Store answers by ballot id. Returns a `schemas.ballot.Receipt` for each, once all are on disk."""
    service, study = visit.service, visit.study
    if len(parts) > 1:
        refuse_repeats("ballot", (each.ballot for each in parts))
    design = await service.directory.design(study)
    for part in parts:
        await refuse_hidden_ids(visit, design, part.ballot, part.answers)
    receipts = await service.writer.together(study, _record, _Delivery(parts, design, visit), len(parts))
    service.schedule_jobs(study)
    return receipts


def _record(
    connection: Connection, study: StudyRecord, counters: Counters, deliveries: list[_Delivery]
) -> list[list[Json] | Problem]:
    stored = ballots.find(
        connection, study, {each.ballot for delivery in deliveries for each in delivery.parts}
    )
    now, changed, places = time.time(), dict[str, BallotRecord](), dict[int, float]()
    settings, ids = study.settings, dict[int, str]()
    screens = settings.max_failed_checks is not None and study.check_count
    if "{annotator}" in (settings.completion_url or "") + (settings.screen_out_url or ""):
        found = annotators.by_number(connection, study, {each.annotator for each in stored.values()})
        ids = {number: row.id for number, row in found.items()}

    outcomes: list[list[Json] | Problem] = []
    for delivery in deliveries:
        try:
            filled = _fill(delivery, stored, counters.position, now)
            _check_room(connection, study, stored, filled, places, now)
        except Problem as problem:
            outcomes.append(problem)
            continue
        ignored = [_ignored(delivery, stored[each.ballot], each) for each in delivery.parts]
        screened = screen(connection, study, counters, stored, filled) if screens else ()
        for ballot in filled:
            if ballot is not (before := stored[ballot.id]):
                paper, earlier = ballot.paper, before.paper.answered
                added = paper.answered - earlier
                counters.position += 1
                counters.annotators += added > 0 and not (paper.number or earlier)
                counters.answers += added
                counters.uncounted += 0 if study.cutoff is None else added
                stored[ballot.id] = changed[ballot.id] = ballot
                if not before.paper.has_opinion and places.get(ballot.annotator) != FOR_GOOD:
                    waiting = 0 if paper.complete else now + settings.hold_seconds
                    places[ballot.annotator] = FOR_GOOD if paper.has_opinion else waiting
        outcomes.append(
            [
                _receipt(
                    study,
                    delivery.design,
                    each,
                    ids.get(each.annotator, ""),
                    count,
                    each.annotator in screened,
                )
                for each, count in zip(filled, ignored, strict=True)
            ]
        )
    ballots.save_answers(connection, study, changed.values())
    annotators.hold_places(connection, study, places)
    return outcomes


def _fill(
    delivery: _Delivery, stored: dict[str, BallotRecord], position: int, now: float
) -> list[BallotRecord]:
    """The ballots with their answers. Each one that gains any takes the log's next position."""
    filled, invited = [], delivery.visit.invited
    for part in delivery.parts:
        ballot = stored.get(part.ballot)
        if ballot is None or (invited and invited[0] != ballot.annotator):
            raise not_found("ballot", part.ballot)
        try:
            filled.append(_with_answers(delivery, ballot, part, position + 1, now))
        except Problem as problem:
            raise Problem(problem.status, problem.code, f"Ballot {part.ballot}: {problem.detail}") from None
        position += filled[-1] is not ballot
    return filled


def _with_answers(
    delivery: _Delivery, ballot: BallotRecord, part: BallotAnswers, position: int, now: float
) -> BallotRecord:
    """Anyone with the shared key and an annotator's id can have their open ballot reissued.

    From then on its stored answers are compared only for a caller who proves to be the annotator, since a
    refusal would tell what they are. And answers without the secret may be someone else's than its holder's,
    so the secret then stops working.
    """
    design, paper, given = delivery.design, ballot.paper, [each.given() for each in part.answers]
    has_secret = _has_secret(ballot, part)
    if part.revise and not (has_secret or delivery.visit.is_trusted):
        raise Problem(403, "secret_required", "Revising takes the `secret` that came with the ballot.")
    if _ignored(delivery, ballot, part):
        given[: paper.progress] = [{}] * min(paper.progress, len(given))
    replies = paper.replies(given, design.settings, partial(option_places, design, ballot.id))
    if (after := paper.with_replies(replies, position, now, ballot.touched_at, part.revise)) is paper:
        return ballot
    secret = None if ballot.reissued and not has_secret else ballot.secret
    return BallotRecord(
        ballot.id,
        ballot.annotator,
        ballot.issued_at,
        ballot.wording,
        secret,
        ballot.reissued,
        after,
        ballot.languages,
        ballot.timed,
    )


def _has_secret(ballot: BallotRecord, part: BallotAnswers) -> bool:
    return part.secret is not None and digest(part.secret) == ballot.secret


def _ignored(delivery: _Delivery, ballot: BallotRecord, part: BallotAnswers) -> int:
    """How many of the answers are to questions whose stored answers the caller may not learn."""
    if not ballot.reissued or delivery.visit.is_trusted or _has_secret(ballot, part):
        return 0
    return sum(bool(each.given()) for each in part.answers[: ballot.paper.progress])


def _check_room(
    connection: Connection,
    study: StudyRecord,
    stored: dict[str, BallotRecord],
    filled: list[BallotRecord],
    places: dict[int, float],
    now: float,
) -> None:
    """Whoever skipped a whole ballot gave their place up, so revising it to an opinion takes a free one."""
    if study.settings.max_annotators is None and not study.settings.quotas:
        return
    returning = [
        each.annotator
        for each in filled
        if (before := stored[each.id].paper).complete and not before.has_opinion and each.paper.has_opinion
    ]
    if returning:
        annotators.hold_places(connection, study, places)  # those of this commit so far
        held, wanted = Places(connection, study, now, but=returning), Counter[Cap]()
        for person in annotators.by_number(connection, study, returning).values():
            if full := held.first_full(caps := caps_on(study.settings, person.fields), wanted):
                raise full.refusal(tells_category=False)
            wanted.update(caps)


def _receipt(
    study: StudyRecord, design: Design, ballot: BallotRecord, annotator: str, ignored: int, screened_out: bool
) -> Json:
    settings, paper = study.settings, ballot.paper
    answered, is_closed = paper.progress, study.cutoff is not None
    complete = answered == len(paper.shown)
    is_last = is_closed or paper.is_final or paper.number + 1 >= most_ballots(settings)
    done = screened_out or (complete and is_last)
    finished = done or (complete and settings.ballots_per_annotator is None)
    return {
        "id": ballot.id,
        "answered": answered,
        "complete": complete,
        "done": done,
        "ignored": ignored,
        "counted": not (is_closed and answered and paper.answers[-1].position > study.counted),
        "screened_out": screened_out,
        "completion_url": exit_url(settings, annotator, screened_out) if finished else None,
        "withdrawn": count_withdrawn(design, paper),
    }
