"""Routes for taking and answering ballots."""

from fastapi import Request, Response

from hustings.api import scopes
from hustings.api.addresses import client_address
from hustings.api.responses import send_json
from hustings.api.routing import CurrentVisit, Router
from hustings.schemas.ballot import (
    AnswerBatch,
    Ballot,
    BallotBatch,
    BallotBatchRequest,
    BallotRequest,
    Receipt,
    ReceiptBatch,
    Submission,
)
from hustings.schemas.common import Id
from hustings.studies import answering, issuing, rendering
from hustings.studies.answering import BallotAnswers

router = Router("ballots")


@router.post("/ballots", scopes.ANNOTATOR, fast=True, response_model=Ballot)
async def take_ballot(visit: CurrentVisit, request: Request, body: BallotRequest | None = None) -> Response:
    """An annotator's open ballot, or their next.

    409 `annotator_done`, `study_full`, `quota_full` or `study_closed` means that there is none.
    403 `consent_required` and 422 `fields_required` say what to ask them first.
    """
    body = body or BallotRequest()
    if body.preview:
        ballot = await issuing.preview(visit, body)
    else:
        ballot = await issuing.take(visit, body, client_address(request))
    if body.render:
        await rendering.add_html(visit, ballot)
    return send_json(ballot)


@router.put("/ballots/{ballot}/answers", scopes.ANNOTATOR, fast=True, response_model=Receipt)
async def answer_ballot(visit: CurrentVisit, ballot: Id, body: Submission) -> Response:
    """Store a ballot's first answers, or all of them.

    Repeating is safe. Changing a stored answer is 409 `already_answered`, unless `revise` is given.
    """
    [receipt] = await answering.answer(visit, [BallotAnswers(ballot, body.answers, body.revise, body.secret)])
    return send_json(receipt)


@router.post("/ballots/batch", scopes.ADMIN_BALLOTS, response_model=BallotBatch)
async def take_ballots(visit: CurrentVisit, body: BallotBatchRequest) -> Response:
    """Ballots for many annotators, in order, all or nothing.

    Unlike single ballots, these say which candidate wrote each response.
    """
    return send_json({"ballots": await issuing.take_batch(visit, body.arrivals())})


@router.post("/answers/batch", scopes.ADMIN_BALLOTS, response_model=ReceiptBatch)
async def answer_ballots(visit: CurrentVisit, body: AnswerBatch) -> Response:
    """Answers to many ballots, all or nothing."""
    return send_json(
        {
            "ballots": await answering.answer(
                visit, [BallotAnswers(each.id, each.answers, each.revise) for each in body.ballots]
            )
        }
    )
