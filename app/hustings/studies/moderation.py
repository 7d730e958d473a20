"""The admin's queue of proposals: listing, editing, approving and rejecting them."""

from contextlib import nullcontext
from datetime import UTC, datetime

from sqlalchemy import Connection

from hustings.auth.access import Visit
from hustings.schemas import limits
from hustings.schemas.candidate import Additions, Candidate, CandidateWording
from hustings.schemas.problem import Problem, invalid, not_found
from hustings.schemas.proposal import Moderation, Proposal, ProposalPage, ProposalPageQuery, Resemblance
from hustings.stats.resemblance import nearest
from hustings.store import catalog, proposals, texts
from hustings.store.rows import AnyRow
from hustings.store.studies import Stale, StudyRecord
from hustings.studies import candidates, withdrawal, wording


async def page(visit: Visit, query: ProposalPageQuery) -> ProposalPage:
    study = visit.study

    def read(connection: Connection) -> ProposalPage:
        rows, following = proposals.page(connection, study, query)
        listed = [_show(study, row) for row in rows]
        if pending := [each for each in listed if each.status == "pending"]:
            _hint_at_duplicates(connection, study, pending)
        return ProposalPage(proposals=listed, counts=proposals.counts(connection, study), next=following)

    return await visit.service.read(read, slow=True)


def _show(study: StudyRecord, row: AnyRow) -> Proposal:
    return Proposal(
        **{name: getattr(row, name) for name in ("id", "status", "text", "submitted", "excluded", "client")},
        annotator=row.author,
        language=row.language or study.settings.language,
        created_at=datetime.fromtimestamp(row.created_at, UTC),
        candidate=row.candidate_id,
    )


def _hint_at_duplicates(connection: Connection, study: StudyRecord, pending: list[Proposal]) -> None:
    """Among the pending proposals and the live candidates, or as many of the latest as a list can hold."""
    live = sorted(catalog.candidate_ids(connection, study, live=True).items())[-limits.LIST_CANDIDATES :]
    ids = {texts.subject(number): name for number, name in live}
    words = texts.load(connection, study.key, ids, study.wording, most=limits.PROPOSAL_LENGTH)
    known = [("candidate", name, words[subject].text or name) for subject, name in ids.items()]
    known += [("proposal", *each) for each in proposals.pending_texts(connection, study).items()]
    places = {name: place for place, (kind, name, _) in enumerate(known) if kind == "proposal"}
    found = nearest([text for _, _, text in known], [places[each.id] for each in pending])
    for proposal, near in zip(pending, found, strict=True):
        proposal.similar = [
            Resemblance(
                **dict(zip(("kind", "id", "text"), known[place], strict=True)), similarity=round(alike, 2)
            )
            for place, alike in near
        ]


async def moderate(visit: Visit, name: str, changes: Moderation) -> Proposal:
    service = visit.service
    seen = await service.read(lambda connection: _find(connection, visit.study, name))
    status, text = changes.status or seen.status, changes.text or seen.text
    terms = changes.model_dump(exclude_unset=True, include=set(catalog.TERMS))
    if terms and status != "approved":
        raise invalid("`cost` and `exclusive` are a candidate's, so they go with the status `approved`.")
    _check_move(seen, status)
    new = None
    if status == "approved" and seen.candidate is None:
        # Its id says nothing of its words or its author, since it outlasts both.
        new = Additions(candidates=[Candidate(id=f"proposal-{name}", text=text, **terms)])
        new = await candidates.prepare(service, visit.study.settings, new, visit.study)

    def store(connection: Connection, study: StudyRecord) -> Proposal:
        if _find(connection, study, name) != seen:  # another moderator was quicker
            raise Stale
        proposals.change(connection, study, seen.number, status=status, text=text)
        if new:
            proposals.change(connection, study, seen.number, candidate=study.next_candidate)
            candidates.store(connection, study, new)
        elif status == "approved":
            correction = CandidateWording(**terms, **({"text": text} if changes.text else {}))
            wording.reword_candidate(connection, study, seen.candidate_id, correction)
        elif seen.status == "approved":
            withdrawal.withdraw(connection, study, seen.candidate)
        return _show(study, _find(connection, study, name))

    async with candidates.pacing(visit) if new else nullcontext():
        return await service.writer.change(visit.study, store)


def _find(connection: Connection, study: StudyRecord, name: str) -> AnyRow:
    if (row := proposals.find(connection, study, name)) is None:
        raise not_found("proposal", name)
    return row


def _check_move(proposal: AnyRow, status: str) -> None:
    if proposal.candidate is None or status in (proposal.status, "rejected"):
        return
    if proposal.status == "approved":
        detail = "The proposal is on the ballots, and cannot be pending again. Rejecting it withdraws it."
        raise Problem(409, "already_approved", detail)
    raise Problem(409, "withdrawn", "The proposal was withdrawn for good. Add its text as a new candidate.")
