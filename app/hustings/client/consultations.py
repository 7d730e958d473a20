"""The client's methods for proposals, translations and consent."""

from collections.abc import Iterator, Mapping
from typing import Any

from hustings.client.paging import PagingConnection
from hustings.client.paths import StudyOrId, study_path
from hustings.schemas.annotator import ConsentPage, ConsentRecord
from hustings.schemas.proposal import Proposal, ProposalPage, ProposalReceipt
from hustings.schemas.study import Study
from hustings.schemas.translation import Translatable, TranslationPage


class ConsultationRoutes(PagingConnection):
    def propose(self, study: StudyOrId, annotator: str | None, text: str, **rest: Any) -> ProposalReceipt:
        """`schemas.proposal.NewProposal`. Under a personal link's key, `annotator` may be None."""
        body = {"annotator": annotator, "text": text, **rest}
        return self._call(ProposalReceipt, "POST", study_path(study, "proposals"), body, repeatable=True)

    def list_proposals(self, study: StudyOrId, **query: Any) -> Iterator[Proposal]:
        """`schemas.proposal.ProposalPageQuery`, such as `status="pending"`."""
        pages = self._pages(ProposalPage, study_path(study, "proposals"), **query)
        return (proposal for page in pages for proposal in page.proposals)

    def moderate_proposal(self, study: StudyOrId, proposal: str, **moderation: Any) -> Proposal:
        """`schemas.proposal.Moderation`, such as `status="approved"`."""
        return self._call(
            Proposal, "PATCH", study_path(study, "proposals", proposal), moderation, repeatable=True
        )

    def list_translations(self, study: StudyOrId) -> Iterator[Translatable]:
        """Every text that annotators are shown, once, with the translations that it has."""
        seen = set[str]()
        for page in self._pages(TranslationPage, study_path(study, "translations")):
            yield from (each for each in page.texts if each.original not in seen)
            seen.update(each.original for each in page.texts)

    def translate(
        self, study: StudyOrId, translations: Mapping[str, Mapping[str, str | None] | None]
    ) -> Study:
        """By language and original, such as `{"es": {"Yes": "Sí"}}`. None removes one, or a language."""
        body = {"translations": translations}
        return self._call(Study, "PATCH", study_path(study, "translations"), body, repeatable=True)

    def list_consents(self, study: StudyOrId) -> Iterator[ConsentRecord]:
        pages = self._pages(ConsentPage, study_path(study, "consents"))
        return (record for page in pages for record in page.consents)
