"""What someone is told and asked before their first ballot: in which language, and with what consent."""

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from hustings.auth.access import Visit
from hustings.auth.keys import Role, digest
from hustings.questions.base import Json
from hustings.schemas.common import normal_id
from hustings.schemas.problem import Problem, invalid
from hustings.store import texts
from hustings.store.annotators import Consent
from hustings.store.studies import StudyRecord
from hustings.store.texts import Script, Wording

_SUBJECTS = {texts.INTRODUCTION, texts.CONSENT}


def annotator_of(visit: Visit, named: str | None) -> str | None:
    """Whom a request speaks for."""
    if not visit.invited:
        return named
    if normal_id(named or visit.invited[1]) != normal_id(visit.invited[1]):
        raise Problem(403, "forbidden", "This personal link belongs to another annotator.")
    return visit.invited[1]


def client_of(visit: Visit, address: str) -> str | None:
    """A salted hash of the address. The admin speaks for people who are elsewhere."""
    return None if visit.role == Role.ADMIN else digest(visit.study.salt + address)[:16]


def choose_language(study: StudyRecord, wanted: str | Sequence[str] | None) -> str | None:
    """The translation that best suits someone who wants these languages in this order, or None for none.

    Each is tried as it is, then without its last parts (`pt` for `pt-BR`), then as any kind of that language.
    """
    if not (study.languages and wanted):
        return None
    offered: dict[str, str | None] = {study.settings.language or "": None}
    offered |= {each: each for each in study.languages}
    for tag in [wanted] if isinstance(wanted, str) else wanted:
        parts = tag.split("-")
        shorter = ["-".join(parts[:length]) for length in range(len(parts), 0, -1)]
        kindred = [each for each in offered if each.partition("-")[0] == parts[0]]
        for each in *shorter, *kindred:
            if each in offered:
                return offered[each]
    return None


async def _script(visit: Visit, language: str | None) -> Script:
    return await visit.service.directory.script(
        visit.study, _SUBJECTS, Wording(visit.study.wording, language)
    )


def _consent_id(text: str) -> str:
    return digest(text)[:16]


async def consent(visit: Visit, given: str | Literal[True] | None, language: str | None) -> Consent | None:
    """The record of an agreement, if it is to the words that the study shows in that language just now."""
    if given is None or visit.study.settings.consent is None:
        return None
    if given is True:
        if visit.role != Role.ADMIN:
            raise invalid("`consent` must be the `id` of the words that were agreed to.")
    elif given != _consent_id((await _script(visit, language)).text(texts.CONSENT) or ""):
        return None
    return Consent(visit.study.wording, language, time.time())


def consent_required(annotator: str) -> Problem:
    detail = (
        f"Annotator {annotator!r} has yet to agree to the study's `consent`. Show them its `text`, and if"
        " they agree ask again with its `id` as `consent`. The admin may give `true` instead."
    )
    return Problem(403, "consent_required", detail)


def heading(study: StudyRecord, script: Script, language: str | None) -> Json:
    """The fields of a `schemas.ballot.Welcome` that go with every ballot."""
    settings = study.settings
    shown: Json = {"name": script.say(settings.name)}
    if settings.language:
        shown["language"] = language or settings.language
    if study.languages:
        shown["languages"] = [settings.language, *study.languages]
    if settings.proposals and study.status == "open":
        shown["proposals"] = True
    return shown


def for_newcomer(study: StudyRecord, script: Script, missing: Mapping[str, Sequence[str]]) -> Json:
    """Those that come before the first answer. `missing` are the fields that are not known, by name."""
    settings = study.settings
    shown: Json = {}
    if settings.introduction and (introduction := script.text(texts.INTRODUCTION)):
        shown["introduction"] = introduction
    if settings.annotator_fields:
        shown["missing_fields"] = missing
    if required := [name for name in missing if name in settings.quotas]:
        shown["required_fields"] = required
    if labels := _labels(script, (each for name in missing for each in (name, *missing[name]))):
        shown["labels"] = labels
    return shown


def _labels(script: Script, originals: Iterable[str]) -> dict[str, str]:
    return {each: script.translations[each] for each in originals if each in script.translations}


async def terms(visit: Visit, language: str | None) -> Json:
    """The `schemas.ballot.Terms` of a study that has a `consent`."""
    text = (await _script(visit, language)).text(texts.CONSENT) or ""
    return {"id": _consent_id(text), "text": text}


async def explained(refusal: Problem, visit: Visit, wanted: str | Sequence[str] | None) -> Problem:
    """The refusal, with what a front end needs to draw it or to ask for what is lacking."""
    asks = refusal.code in ("consent_required", "fields_required")
    settings = visit.study.settings
    if not (asks or (refusal.status == 409 and (settings.language or settings.proposals))):
        return refusal
    script = await _script(visit, language := choose_language(visit.study, wanted))
    extra = refusal.extra | heading(
        visit.study, script, language
    )  # a copy, since callers may share a refusal
    if asks:
        extra |= for_newcomer(visit.study, script, extra.get("missing_fields", {}))
    if refusal.code == "consent_required":
        extra["consent"] = await terms(visit, language)
    return Problem(refusal.status, refusal.code, refusal.detail, **extra)
