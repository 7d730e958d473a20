"""The client's methods for taking ballots and answering them."""

from collections.abc import Iterable, Mapping
from typing import Any

from hustings.client.connection import Connection
from hustings.client.paths import StudyOrId, study_path
from hustings.schemas.ballot import Answer, Arrival, Ballot, BallotBatch, Receipt, ReceiptBatch

Answers = Iterable[Answer | Mapping[str, Any]]
Arrivals = Iterable[str | Arrival | Mapping[str, Any]]


class BallotRoutes(Connection):
    def take_ballot(self, study: StudyOrId, annotator: str | None = None, **request: Any) -> Ballot:
        """`schemas.ballot.BallotRequest`. Without `annotator`, the service makes one up."""
        body = {"annotator": annotator, **request}
        return self._call(
            Ballot, "POST", study_path(study, "ballots"), body, repeatable=annotator is not None
        )

    def answer_ballot(
        self,
        study: StudyOrId,
        ballot: Ballot | str,
        answers: Answers,
        *,
        revise: bool = False,
        secret: str | None = None,
    ) -> Receipt:
        """Store a ballot's first answers, or all of them. With `revise`, replace stored ones that differ.

        Under the study's shared key that takes the `secret`, which is by default the ballot's own.
        """
        path = study_path(study, "ballots", ballot if isinstance(ballot, str) else ballot.id, "answers")
        secret = secret or (None if isinstance(ballot, str) else ballot.secret)
        return self._call(
            Receipt,
            "PUT",
            path,
            {"answers": list(answers), "revise": revise, "secret": secret},
            repeatable=True,
        )

    def take_ballots(self, study: StudyOrId, annotators: Arrivals) -> list[Ballot]:
        """Up to 1,000, in order, all or nothing."""
        arrivals = list(annotators)
        named = all(isinstance(each, str) or dict(each).get("annotator") for each in arrivals)
        path = study_path(study, "ballots", "batch")
        return self._call(BallotBatch, "POST", path, {"annotators": arrivals}, repeatable=named).ballots

    def answer_ballots(
        self, study: StudyOrId, answers: Mapping[str, Answers], *, revise: bool = False
    ) -> list[Receipt]:
        """The answers to up to 1,000 ballots, by ballot id, all or nothing."""
        body = {
            "ballots": [
                {"id": ballot, "answers": list(given), "revise": revise} for ballot, given in answers.items()
            ]
        }
        return self._call(
            ReceiptBatch, "POST", study_path(study, "answers", "batch"), body, repeatable=True
        ).ballots
