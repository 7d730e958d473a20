"""Creating, showing, changing and deleting studies."""

import hmac
import secrets
import time
from datetime import UTC, datetime
from functools import partial
from typing import Any

from pydantic import ValidationError
from sqlalchemy import Connection

from hustings.auth import keys
from hustings.auth.access import Caller, Visit
from hustings.auth.keys import Role
from hustings.designs import kinds
from hustings.runtime import embedding
from hustings.runtime.service import Service
from hustings.schemas import study as schemas
from hustings.schemas.common import PageQuery, explain, refuse_blank
from hustings.schemas.problem import invalid
from hustings.store import annotators, audits, ballots, roster, rows, studies, texts
from hustings.store.studies import StudyRecord
from hustings.studies import candidates, translating, wording

_PAGES = {Role.ANNOTATOR: "answer", Role.VIEWER: "dashboard"}


async def create_once(admin: Caller, new: schemas.NewStudy, request: bytes) -> StudyRecord:
    """The study's id follows from the `request`, so the same one again finds the study that it made."""
    name = hmac.digest(admin.key.encode(), request, "sha256")[:8].hex()
    find = partial(admin.service.read, partial(studies.find, study_id=name))
    try:
        return await find() or await create(admin, new, id=name)
    except rows.Repeated:  # the same request, sent twice at once, has just made it
        if study := await find():
            return study
        raise


async def create(admin: Caller, new: schemas.NewStudy, **columns: Any) -> StudyRecord:
    settings = kinds.settle(new)
    for name, categories in settings.annotator_fields.items():
        refuse_blank("annotator_fields", [name, *categories])
    if settings.embedding:
        embedding.check_model(settings.embedding, admin.service.config.embedding_models)
    additions = await candidates.prepare(admin.service, settings, new, None)

    def store(connection: Connection) -> StudyRecord:
        study = studies.create(connection, **new_row(admin, settings) | columns)
        texts.add(connection, study.key, texts.first_rows(settings))
        return candidates.store(connection, study, additions)

    return await admin.service.writer.run(store)


def new_row(admin: Caller, settings: schemas.Settings) -> dict[str, Any]:
    """The columns of a study with a new id and new keys."""
    return {
        "id": secrets.token_hex(8),
        "settings": settings.model_dump(mode="json"),
        "status": "open",
        "created_at": time.time(),
        "salt": secrets.token_hex(16),
        "key_digests": {role: keys.new_key_digest(role, admin.key) for role in _PAGES},
    }


def show(caller: Caller, study: StudyRecord) -> schemas.Study:
    shown = schemas.Study(
        **dict(study.settings),
        **{
            name: getattr(study, name)
            for name in ("id", "status", "candidate_count", "context_count", "languages")
        },
        created_at=datetime.fromtimestamp(study.created_at, UTC),
        annotators=study.annotators,
        answers=study.answers,
        uncounted_answers=study.uncounted,
        embedded=caller.service.embedded.get(study.key),
    )
    if caller.role != Role.ADMIN:
        shown.completion_url = shown.screen_out_url = None
    return shown


def link(base_url: str, study: StudyRecord, role: Role, key: str) -> str:
    """The key travels in the fragment, which browsers send to no server."""
    return f"{base_url}/{_PAGES[role]}/{study.id}#key={key}"


def show_keys(admin: Caller, study: StudyRecord, base_url: str) -> schemas.Keys:
    annotator, viewer = (keys.reveal(role, study.key_digests[role], admin.key) for role in _PAGES)
    return schemas.Keys(
        annotator_key=annotator,
        viewer_key=viewer,
        annotator_url=annotator and link(base_url, study, Role.ANNOTATOR, annotator),
        dashboard_url=viewer and link(base_url, study, Role.VIEWER, viewer),
    )


def show_created(admin: Caller, study: StudyRecord, base_url: str) -> schemas.CreatedStudy:
    return schemas.CreatedStudy(**dict(show(admin, study)), **dict(show_keys(admin, study, base_url)))


async def page(admin: Caller, query: PageQuery) -> schemas.StudyPage:
    found = await admin.service.read(
        lambda connection: studies.page(connection, query.after, query.limit + 1)
    )
    listed, following = query.cut(found, lambda study: study.key)
    return schemas.StudyPage(studies=[show(admin, study) for study in listed], next=following)


async def change(visit: Visit, changes: schemas.StudyChanges) -> StudyRecord:
    values = changes.model_dump(exclude_unset=True, exclude={"status"})

    def store(connection: Connection, study: StudyRecord) -> StudyRecord:
        try:
            settings = schemas.Settings.model_validate(study.settings.model_dump() | values)
        except ValidationError as error:
            raise invalid(f"{explain(error.errors())}.") from None
        kinds.check_settings(settings, study.context_count)
        translating.check_languages(settings, study.languages)
        if study.audit and study.audit.automatic and settings.committee_size != study.settings.committee_size:
            audits.end(connection, study.key)
        study = wording.correct(connection, study, texts.of_settings(settings))
        if changes.status == "closed" and study.status == "open":
            close(connection, study, study.position)
        elif changes.status == "open":
            _reopen(connection, study)
        redesign = any(getattr(settings, name) != getattr(study.settings, name) for name in kinds.BUILT_IN)
        return studies.change(connection, study, catalog=redesign, settings=settings.model_dump(mode="json"))

    study = await visit.service.writer.change(visit.study, store)
    visit.service.schedule_jobs(study)
    return study


def close(connection: Connection, study: StudyRecord, cutoff: int) -> None:
    """Close a locked study, whose results then stop at that position of its log."""
    uncounted = sum(
        each.paper.answered_after(cutoff) for each in ballots.answered_since(connection, study, cutoff)
    )
    # Tallies only go forward, so any that have passed the cutoff must be rebuilt.
    studies.change(
        connection, study, past=cutoff < study.position, status="closed", cutoff=cutoff, uncounted=uncounted
    )


def _reopen(connection: Connection, study: StudyRecord) -> None:
    """The answers and candidates that came while it was closed now count."""
    has_grown = study.at_closing is not None
    studies.change(
        connection, study, catalog=has_grown, status="open", cutoff=None, at_closing=None, uncounted=0
    )


async def rotate(visit: Visit, rotation: schemas.Rotation) -> StudyRecord:
    new = {role: keys.new_key_digest(role, visit.key) for role in rotation.keys if role != "personal"}

    def store(connection: Connection, study: StudyRecord) -> StudyRecord:
        if "personal" in rotation.keys:
            personal = {
                each: keys.new_invitation(each, visit.key) for each in roster.invited(connection, study)
            }
            annotators.set_invitations(connection, study, personal)
        return studies.change(connection, study, key_digests=study.key_digests | new)

    return await visit.service.writer.change(visit.study, store)


async def remove(service: Service, study: StudyRecord) -> None:
    def erase(connection: Connection, study: StudyRecord) -> None:
        studies.remove(connection, study.key)
        service.database.request_scrub(connection)

    await service.writer.change(study, erase)
