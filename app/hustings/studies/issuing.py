"""Handing out ballots."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from sqlalchemy import Connection

from hustings.auth.access import Visit
from hustings.auth.keys import Role, digest
from hustings.designs.base import Design
from hustings.formats.ballots import Display, count_withdrawn, shown_questions, subjects
from hustings.questions.base import Json
from hustings.runtime.service import Service
from hustings.schemas import limits
from hustings.schemas.ballot import Arrival, BallotRequest
from hustings.schemas.common import normal_id, refuse_blank
from hustings.schemas.fields import check_fields, missing_fields
from hustings.schemas.problem import Problem, invalid
from hustings.store import studies, texts
from hustings.store.annotators import AnnotatorRecord
from hustings.store.ballots import BallotRecord
from hustings.store.studies import Stale, StudyRecord
from hustings.store.texts import Wording
from hustings.studies import audits, checks, desk, steering, welcome
from hustings.studies.desk import Entrant, Issued, Take


async def take(visit: Visit, request: BallotRequest, address: str) -> Json:
    """One annotator's open ballot, or their next."""
    if visit.invited:
        request.annotator = welcome.annotator_of(visit, request.annotator)
    secret = request.secret
    if not visit.is_trusted:
        secret = secret or next(visit.service.secrets)
    client, proof = welcome.client_of(visit, address), secret and digest(secret)
    try:
        design, [issued] = await _issue(visit, [request], client, proof, is_batch=False)
    except Problem as refusal:
        raise await welcome.explained(refusal, visit, request.language) from None
    [shown] = await _show(visit.service, visit.study, design, [issued], blind=True)
    if secret and issued.ballot.secret == proof:
        shown["secret"] = secret
    return shown


async def take_batch(visit: Visit, arrivals: Sequence[Arrival]) -> list[Json]:
    settings = visit.study.settings
    if len(arrivals) * settings.questions_per_ballot * (settings.dimension or 1) > limits.BATCH_NUMBERS:
        raise invalid(
            f"This batch would hold over {limits.BATCH_NUMBERS:,} numbers. Ask for fewer ballots at once."
        )
    with suppress(Problem):  # batches come faster than background work, so they wait for an audit that is due
        await visit.service.steer_ballots(visit.study, lambda: audits.follow_best(visit.service, visit.study))
    design, issued = await _issue(visit, arrivals, None, None, is_batch=True)
    return await _show(visit.service, visit.study, design, issued, blind=False)


async def preview(visit: Visit, request: BallotRequest) -> Json:
    if visit.role != Role.ADMIN:
        raise Problem(403, "forbidden", "Only the admin may preview a ballot.")
    return await draw_preview(
        replace(visit, study=await visit.service.directory.fresh(visit.study.id)), request
    )


async def draw_preview(visit: Visit, request: BallotRequest) -> Json:
    """Of the study as the visit has it, which may be a staged one."""
    study = visit.study
    design = await visit.service.directory.design(study)
    design.check_ready()
    written = await checks.of_study(visit.service, study)
    if (paper := desk.draw(study, design, design.history(), None, written)) is None:
        raise desk.too_few_candidates()
    language = welcome.choose_language(study, request.language)
    ballot = BallotRecord("preview", 0, 0, study.wording, None, False, paper, [(0, language)])
    [shown] = await _show(
        visit.service, study, design, [Issued(AnnotatorRecord("preview"), ballot)], blind=True
    )
    if study.settings.consent:
        shown["consent"] = await welcome.terms(visit, language)
    return shown


async def _issue(
    visit: Visit, arrivals: Sequence[Arrival], client: str | None, secret: str | None, is_batch: bool
) -> tuple[Design, list[Issued]]:
    service, study = visit.service, visit.study
    spellings: dict[str, str] = {}
    names: list[str] = []
    entrants: dict[str, Entrant] = {}
    for each in arrivals:
        name = each.annotator or next(service.secrets)[:20]
        names.append(spellings.setdefault(normal_id(name), name))
        fields, language = (
            check_fields(study.settings, each.fields),
            welcome.choose_language(study, each.language),
        )
        consent = await welcome.consent(visit, each.consent, language) if each.consent else None
        entrants[names[-1]] = Entrant(fields, language, bool(each.language), consent)
    refuse_blank("annotator", spellings)
    design = await service.directory.design(study)
    if not study.started:
        await service.tasks.share(("start", study.key), lambda: _start(visit))
        raise Stale
    focus = await steering.focus(service, study, design, renew=len(names) > 1)
    wait = service.newcomers.wait(client) if client else 0
    written = await checks.of_study(service, study)
    request = Take(
        entrants, design, service.cache, focus, client, wait, secret, visit.is_trusted, written, is_batch
    )
    issued, joined = await service.writer.together(study, desk.hand_out, request, len(names))
    if client and joined:
        service.newcomers.charge(client)
    return design, [issued[name] for name in names]


async def _start(visit: Visit) -> None:
    """Before the first ballot, fix whatever the design freezes. Candidates that come after are late."""
    service = visit.service
    study = await service.directory.fresh(visit.study.id)
    if study.started:
        return
    desk.check_open(study)
    design = await service.directory.design(study)
    design.check_ready()
    data = await service.tally_pool.run(design.freeze)

    def start(connection: Connection, locked: StudyRecord) -> None:
        if locked.edition == study.edition:
            studies.start(connection, locked, data)

    await service.writer.change(study, start)


async def _show(
    service: Service, study: StudyRecord, design: Design, issued: list[Issued], blind: bool
) -> list[Json]:
    settings, written = study.settings, await checks.of_study(service, study)
    passages = (
        (texts.INTRODUCTION, texts.INSTRUCTIONS) if settings.introduction or settings.instructions else ()
    )
    wordings: list[Wording] = []
    needed: dict[Wording, set[int]] = {}
    for _, ballot, _ in issued:
        wordings.append(wording := Wording(ballot.wording, ballot.language()))
        needed.setdefault(wording, {*passages}).update(subjects(design, shown_questions(ballot.paper)))
    scripts = {}
    for wording, some in needed.items():
        scripts[wording] = await service.directory.script(study, some, wording)

    def show() -> list[Json]:
        shown = []
        for each, wording in zip(issued, wordings, strict=True):
            display = Display.of(design, scripts[wording], each.ballot, written, blind)
            shown.append(_ballot(study, each, display, wording))
            if each.ballot.paper.checks and not blind:
                shown[-1]["checks"] = display.solutions(each.ballot.paper, written)
        return shown

    return show() if len(issued) == 1 else await service.tally_pool.run(show)


def _ballot(study: StudyRecord, issued: Issued, display: Display, wording: Wording) -> Json:
    """A `schemas.ballot.Ballot`, as plain data since every annotator waits for it."""
    settings, script, person, paper = study.settings, display.script, issued.person, issued.ballot.paper
    answers = display.answers(paper) if issued.shows_answers else [{}] * paper.progress
    shown: Json = {
        "id": issued.ballot.id,
        "annotator": person.id,
        **welcome.heading(study, script, wording.language),
        "question": display.title,
        "scale": settings.scale,
        "questions": [display.question(paper, place) for place in paper.shown],
        "answers": answers,
        "progress": {
            "answered": len(answers),
            "ballot": paper.number + 1,
            "ballots": settings.ballots_per_annotator,
        },
        **paper.question(paper.shown[0]).ballot_fields(settings),
    }
    if "ratings" in shown:
        shown["ratings"] = list(map(script.say, shown["ratings"]))
    if settings.markup != "plain":
        shown["markup"] = settings.markup
    if settings.reasons:
        shown["max_reason_length"] = limits.REASON_LENGTH
    if settings.scale == "difference":
        shown["max_difference"] = settings.max_difference
    if settings.instructions and (instructions := script.text(texts.INSTRUCTIONS)):
        shown["instructions"] = instructions
    if withdrawn := count_withdrawn(display.design, paper):
        shown["withdrawn"] = withdrawn
    if (settings.introduction or settings.annotator_fields) and not (paper.number or paper.answers):
        shown |= welcome.for_newcomer(study, script, missing_fields(settings, person.fields))
    return shown
