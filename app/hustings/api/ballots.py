"""Routes for taking and answering ballots."""

from fastapi import Request, Response

from hustings.api.routing import Admin, Annotator, client_address, new_router, plain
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
from hustings.studies import answering, issuing

router = new_router("ballots")


@router.post("/ballots", response_model=Ballot)
async def take_ballot(visit: Annotator, request: Request, body: BallotRequest | None = None) -> Response:
    """An annotator's open ballot, or their next.

    409 `annotator_done`, `study_full` or `study_closed` means that there is none.
    """
    body = body or BallotRequest()
    if body.preview:
        return plain(await issuing.preview(visit))
    return plain(await issuing.take(visit, body, client_address(request)))


@router.put("/ballots/{ballot}/answers", response_model=Receipt)
async def answer_ballot(visit: Annotator, ballot: Id, body: Submission) -> Response:
    """Store a ballot's first answers, or all of them.

    Repeating is safe. Changing a stored answer is 409 `already_answered`.
    """
    [receipt] = await answering.answer(visit, [(ballot, body.answers)])
    return plain(receipt)


@router.post("/ballots/batch", response_model=BallotBatch)
async def take_ballots(visit: Admin, body: BallotBatchRequest) -> Response:
    """Ballots for many annotators, in order, all or nothing.

    Unlike single ballots, these say which candidate wrote each response.
    """
    return plain({"ballots": await issuing.take_batch(visit, body.arrivals())})


@router.post("/answers/batch", response_model=ReceiptBatch)
async def answer_ballots(visit: Admin, body: AnswerBatch) -> Response:
    """Answers to many ballots, all or nothing."""
    return plain(
        {"ballots": await answering.answer(visit, [(each.id, each.answers) for each in body.ballots])}
    )
