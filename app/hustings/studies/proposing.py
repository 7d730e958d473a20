"""Taking in annotators' proposals, within the limits for each person and address."""

import math
import secrets
import time
from dataclasses import dataclass

from sqlalchemy import Connection

from hustings.auth.access import Visit
from hustings.presentation.words import counted
from hustings.schemas import limits
from hustings.schemas.common import normal_id, refuse_blank
from hustings.schemas.problem import Problem, invalid
from hustings.schemas.proposal import NewProposal, ProposalReceipt
from hustings.store import annotators, proposals
from hustings.store.annotators import AnnotatorRecord, Consent
from hustings.store.studies import Counters, StudyRecord
from hustings.studies import desk, welcome

_HOUR = 3_600


@dataclass(slots=True)
class _Offer:
    author: str
    text: str
    language: str | None
    consent: Consent | None
    client: str | None
    per_hour: int  # the most from one client
    wait: float  # seconds until this client may bring another new annotator


async def propose(visit: Visit, new: NewProposal, address: str) -> ProposalReceipt:
    service, study = visit.service, visit.study
    if (author := welcome.annotator_of(visit, new.annotator)) is None:
        raise invalid("`annotator` is needed: the id under which the author takes ballots.")
    refuse_blank("annotator", [author])
    client, language = welcome.client_of(visit, address), welcome.choose_language(study, new.language)
    consent = await welcome.consent(visit, new.consent, language)
    wait = service.newcomers.wait(client) if client else 0
    offer = _Offer(author, new.text, language, consent, client, service.config.proposals_per_hour, wait)
    try:
        receipt, joined = await service.writer.together(study, _receive, offer, 1)
    except Problem as problem:
        if problem.code == "consent_required":
            problem.extra["consent"] = await welcome.terms(visit, language)
        raise
    if client and joined:
        service.newcomers.charge(client)
    return receipt


def _receive(
    connection: Connection, study: StudyRecord, counters: Counters, offers: list[_Offer]
) -> list[tuple[ProposalReceipt, bool] | Problem]:
    """For each its receipt, and whether its author is new to the study."""
    outcomes: list[tuple[ProposalReceipt, bool] | Problem] = []
    for offer in offers:
        try:
            arrivals = counters.arrivals
            outcomes.append((_store(connection, study, counters, offer), counters.arrivals > arrivals))
        except Problem as problem:
            outcomes.append(problem)
    return outcomes


def _store(connection: Connection, study: StudyRecord, counters: Counters, offer: _Offer) -> ProposalReceipt:
    """Whatever is refused is refused before anything is written."""
    settings, now = study.settings, time.time()
    if not settings.proposals:
        raise Problem(403, "proposals_off", "The study takes no proposals. Its setting `proposals` is false.")
    desk.check_open(study)
    author = annotators.find(connection, study, [offer.author]).get(offer.author)
    earlier = proposals.by_authors(connection, study, [author.number]) if author else []
    remaining = max(settings.proposals_per_annotator - len(earlier), 0)
    # Only one that is pending counts as sent again. With a published one, this would tell who wrote it.
    for each in earlier:
        if each.status == "pending" and normal_id(each.submitted) == normal_id(offer.text):
            return ProposalReceipt(id=each.id, status="pending", remaining=remaining)
    if not remaining:
        detail = f"Each person may make {counted(settings.proposals_per_annotator, 'proposal')}."
        raise Problem(409, "no_proposals_left", detail)
    _check_limits(connection, study, offer, now)

    if author is None:
        desk.check_newcomer(offer.wait)
        author = AnnotatorRecord(
            offer.author, client=offer.client, excluded=study.shuts_out(offer.client, now)
        )
    if settings.consent and not author.consent:
        if not offer.consent:
            raise welcome.consent_required(author.id)
        author.consent = offer.consent
    if author.number < 0:
        author.number, counters.arrivals = counters.arrivals, counters.arrivals + 1
        annotators.add(connection, study.key, [author], now)
    else:
        annotators.save(connection, study, [author])

    name = secrets.token_hex(6)
    origin = {
        "annotator": author.number,
        "client": offer.client,
        "language": offer.language,
        "created_at": now,
    }
    proposals.add(
        connection, study, id=name, status="pending", submitted=offer.text, text=offer.text, **origin
    )
    return ProposalReceipt(id=name, status="pending", remaining=remaining - 1)


def _check_limits(connection: Connection, study: StudyRecord, offer: _Offer, now: float) -> None:
    """They are counted in the database, and so hold across replicas and restarts."""
    lately = proposals.times_from(connection, study, offer.client, now - _HOUR) if offer.client else []
    if len(lately) >= offer.per_hour:
        detail = f"This address has sent {offer.per_hour} proposals within an hour. Try again later."
        raise Problem(
            429, "too_many_proposals", detail, retry_after=math.ceil(lately[-offer.per_hour] + _HOUR - now)
        )
    if proposals.counts(connection, study)["pending"] >= limits.PENDING_PROPOSALS:
        detail = f"{limits.PENDING_PROPOSALS:,} proposals are waiting to be read. Try again later."
        raise Problem(409, "queue_full", detail)
