"""Who gets which ballot. The writer runs this under the study's lock, for all waiting requests at once."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np
from sqlalchemy import Connection

from hustings.designs.attention import mix_in
from hustings.designs.base import Design
from hustings.designs.history import History
from hustings.questions.paper import Paper
from hustings.runtime.cache import Cache
from hustings.runtime.tokens import tokens
from hustings.schemas import limits
from hustings.schemas.common import normal_id
from hustings.schemas.fields import Fields, merge_fields, missing_fields
from hustings.schemas.problem import Problem
from hustings.schemas.study import Settings
from hustings.stats.arrays import Floats
from hustings.store import annotators, ballots, studies
from hustings.store.annotators import AnnotatorRecord, Consent
from hustings.store.ballots import BallotRecord
from hustings.store.checks import CheckRecord
from hustings.store.studies import Counters, StudyRecord
from hustings.studies import histories, screening
from hustings.studies.places import Cap, Places, caps_on
from hustings.studies.welcome import consent_required

_rng = np.random.default_rng()
_ENDINGS = "annotator_done", "study_closed", "study_full", "quota_full"


class Entrant(NamedTuple):
    """What a request says about one annotator."""

    fields: Fields
    language: str | None  # the translation that suits them
    names_language: bool  # otherwise an open ballot keeps its own
    consent: Consent | None


@dataclass(slots=True)
class Take:
    """A request for the ballots of some annotators, all or nothing."""

    arrivals: dict[str, Entrant]
    design: Design
    cache: Cache
    focus: Floats | None
    client: str | None
    wait: float  # seconds until this client may bring another new annotator
    secret: str | None  # its digest
    is_trusted: bool  # the caller's key shows that they may speak for these annotators
    checks: Sequence[CheckRecord]
    is_batch: bool


class Issued(NamedTuple):
    person: AnnotatorRecord
    ballot: BallotRecord
    shows_answers: bool = False


def hand_out(
    connection: Connection, study: StudyRecord, counters: Counters, takes: list[Take]
) -> list[tuple[dict[str, Issued], bool] | Problem]:
    """For each request its ballots by annotator, and whether it brought anyone new."""
    desk = _Desk(connection, study, counters, takes)
    outcomes: list[tuple[dict[str, Issued], bool] | Problem] = []
    for take in takes:
        try:
            arrivals = counters.arrivals
            outcomes.append((desk.serve(take), counters.arrivals > arrivals))
        except Problem as problem:
            outcomes.append(problem)
    desk.save()
    return outcomes


class _Desk:
    def __init__(
        self, connection: Connection, study: StudyRecord, counters: Counters, takes: list[Take]
    ) -> None:
        self._connection, self._study, self._counters, self._now = connection, study, counters, time.time()
        known = annotators.find(connection, study, {name for take in takes for name in take.arrivals})
        self._stored = {each.number: each for each in known.values()}
        self._known = {name: replace(self._stored[each.number]) for name, each in known.items()}
        self._people = {each.number: each for each in self._known.values()}  # as they are by now
        self._histories, self._latest = histories.load(
            connection, takes[0].cache, study, takes[0].design, self._stored
        )
        excluded = [number for number, each in self._stored.items() if each.excluded]
        self._screened_out = screening.past_allowance(connection, study, excluded, {})
        self._joined: dict[str, AnnotatorRecord] = {}
        self._drawn: list[BallotRecord] = []
        self._tokens = tokens(16)
        self._reissued: dict[str, BallotRecord] = {}
        self._places = Places(connection, study, self._now)
        self._changes_the_past = False

    def serve(self, take: Take) -> dict[str, Issued]:
        """Everything is decided for everyone in the request before anything is changed."""
        plans, wanted = [], Counter[Cap]()
        for name, entrant in take.arrivals.items():
            person = self._person(name, take)
            latest = self._latest[person.number].paper if person.number in self._latest else None
            has_answered = bool(latest and (latest.number or latest.answers))
            if person.number in self._screened_out:
                url = exit_url(self._study.settings, person.id, screened_out=True)
                raise _done(person, screened_out=True, completion_url=url)
            try:
                self._check_due(person, latest)
                # Under the shared key the caller may be a stranger, whom a refusal would tell the fields.
                fields, is_blank = person.fields, not (has_answered or person.imported or person.invitation)
                if entrant.fields and (take.is_trusted or is_blank):
                    fields = merge_fields(person.id, fields, entrant.fields, refuse_conflicts=take.is_trusted)
                caps = self._new_caps(person, fields)
                if caps and (full := self._places.first_full(caps, wanted, self._counters.arrivals)):
                    raise full.refusal(tells_category=take.is_trusted or person.number < 0)
                self._check_entry(person, fields, entrant)
                paper = self._next_paper(person, latest, take)
            except Problem as problem:
                if latest and (latest.number or latest.complete) and problem.code in _ENDINGS:
                    problem.extra["completion_url"] = exit_url(self._study.settings, person.id)
                raise
            if caps and not person.excluded:
                wanted.update(caps)
            plans.append((name, person, paper, fields, has_answered))

        if wanted:
            self._places.give(wanted)
        issued = {}
        for name, person, paper, fields, has_answered in plans:
            self._changes_the_past |= fields != person.fields and (has_answered or person.imported)
            person.fields, person.consent = fields, person.consent or take.arrivals[name].consent
            issued[name] = self._issue(person, paper, take, take.arrivals[name])
        return issued

    def _person(self, name: str, take: Take) -> AnnotatorRecord:
        if name not in self._known:
            return self._joined.get(normal_id(name)) or AnnotatorRecord(
                name, client=take.client, excluded=self._is_shut_out(take.client)
            )
        person = self._people[self._known[name].number]
        if person.arrived_at is None and not take.is_trusted and self._is_shut_out(take.client):
            # Letting them in would count an excluded address, and excluding them would drop their imports.
            raise Problem(403, "invitation_required", f"Annotator {person.id!r} needs a personal link.")
        return person

    def _is_shut_out(self, client: str | None) -> bool:
        return self._study.shuts_out(client, self._now)

    def _needs_place(self, person: AnnotatorRecord) -> bool:
        return person.place_until <= self._now

    def _new_caps(self, person: AnnotatorRecord, fields: Fields) -> list[Cap]:
        """Those under which the annotator holds no place yet, and will with these fields."""
        caps = caps_on(self._study.settings, fields)
        if caps and not self._needs_place(person):
            held = caps_on(self._study.settings, person.fields)
            return [each for each in caps if each not in held]
        return caps

    def _check_due(self, person: AnnotatorRecord, latest: Paper | None) -> None:
        """Raise unless the study has a ballot for them. One that they have begun outlasts its closing."""
        if latest and latest.complete and latest.number + 1 >= most_ballots(self._study.settings):
            raise _done(person)
        if not (latest and latest.answers and not latest.complete):
            check_open(self._study)

    def _check_entry(self, person: AnnotatorRecord, fields: Fields, entrant: Entrant) -> None:
        """Raise unless they have given their consent, and the fields by which places are counted."""
        settings = self._study.settings
        lacks_consent = settings.consent and not (person.consent or entrant.consent)
        if not (lacks_consent or (settings.quotas and self._needs_place(person))):
            return
        missing = missing_fields(settings, fields)
        if lacks_consent:
            problem = consent_required(person.id)
        elif required := [name for name in missing if name in settings.quotas]:
            detail = f"Annotator {person.id!r} needs `fields` for the study's quotas: {', '.join(required)}."
            problem = Problem(422, "fields_required", detail)
        else:
            return
        problem.extra["missing_fields"] = missing
        raise problem

    def _next_paper(self, person: AnnotatorRecord, latest: Paper | None, take: Take) -> Paper | None:
        """A new paper for the annotator, or None if they have one open."""
        if latest and not latest.complete:
            return None
        if person.number < 0:
            check_newcomer(take.wait)
        history = self._histories[person.number] if latest else take.design.history()
        if paper := draw(self._study, take.design, history, take.focus, take.checks):
            return paper
        raise _done(person) if latest else too_few_candidates()

    def _issue(self, person: AnnotatorRecord, paper: Paper | None, take: Take, entrant: Entrant) -> Issued:
        if person.number < 0:
            person.number, self._joined[normal_id(person.id)] = self._counters.arrivals, person
            self._counters.arrivals += 1
        elif person.arrived_at is None:  # they were invited or imported, and now come themselves
            if not take.is_trusted:
                person.client = take.client
            if not person.excluded and self._is_shut_out(person.client):
                person.excluded = self._changes_the_past = True
        person.arrived_at = person.arrived_at or self._now
        if paper or self._needs_place(person):
            person.place_until = max(person.place_until, self._now + self._study.settings.hold_seconds)

        if paper:
            # Ids begin with the time so that new rows land together in the index.
            name = f"{int(self._now):x}{next(self._tokens)}"
            ballot = BallotRecord(
                name, person.number, self._now, self._study.wording, take.secret, False, paper
            )
            ballot.timed = not take.is_batch
            if entrant.language:
                ballot.switch_language(entrant.language, self._counters.position)
            self._latest[person.number] = ballot
            self._drawn.append(ballot)
            return Issued(person, ballot)
        ballot = self._latest[person.number]
        has_secret = take.secret is not None and take.secret == ballot.secret
        # Two callers now know the ballot's id, and one of them may be a stranger.
        if not (has_secret or ballot.reissued):
            ballot.reissued = True
            self._reissued[ballot.id] = ballot
        if entrant.names_language and entrant.language != ballot.language():
            ballot.switch_language(entrant.language, self._counters.position)
            self._reissued[ballot.id] = ballot
        return Issued(person, ballot, shows_answers=has_secret or take.is_trusted)

    def save(self) -> None:
        connection, study = self._connection, self._study
        annotators.add(connection, study.key, list(self._joined.values()), self._now)
        annotators.save(
            connection, study, [each for each in self._people.values() if each != self._stored[each.number]]
        )
        ballots.add(connection, study, self._drawn)
        ballots.save_reissues(connection, study, self._reissued.values())
        if self._changes_the_past:
            studies.change_past(connection, self._counters)


def most_ballots(settings: Settings) -> int:
    most = limits.QUESTIONS_PER_ANNOTATOR // settings.questions_per_ballot
    return min(settings.ballots_per_annotator or most, most)


def exit_url(settings: Settings, annotator: str, screened_out: bool = False) -> str | None:
    url = settings.screen_out_url if screened_out else settings.completion_url
    return url and url.replace("{annotator}", quote(annotator, safe=""))


def _done(person: AnnotatorRecord, **extra: Any) -> Problem:
    return Problem(409, "annotator_done", f"Annotator {person.id!r} has nothing left to answer.", **extra)


def too_few_candidates() -> Problem:
    return Problem(409, "too_few_candidates", "The study has no candidates left to compare.")


def check_newcomer(wait: float) -> None:
    """`wait` is how many seconds their address must wait before it may bring another."""
    if wait > 0:
        detail = "Too many new annotators have come from this address. Try again later."
        raise Problem(429, "too_many_annotators", detail, retry_after=math.ceil(wait))


def check_open(study: StudyRecord) -> None:
    if study.status != "open":
        raise Problem(409, "study_closed", "The study is closed.")


def draw(
    study: StudyRecord,
    design: Design,
    history: History,
    focus: Floats | None,
    checks: Sequence[CheckRecord],
) -> Paper | None:
    """The design's next paper, with any attention checks mixed in and the question of any audit last."""
    if design.catalog.withdrawn:  # unlike retiring, withdrawing may have left too few
        design.check_ready()
    paper = design.draw_after(_rng, history, focus)
    if paper and study.audit:
        pick = design.draw_pick(_rng, study.audit.number, study.audit.members)
        paper = Paper([*paper.questions, pick], paper.draw, paper.number, paper.is_final)
    if paper and checks:
        live = {each.number: each.content for each in checks if not each.retired}
        paper = mix_in(_rng, paper, history.checks, live, study.settings)
    return paper
