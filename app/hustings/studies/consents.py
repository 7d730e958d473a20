"""Who has agreed to a study's `consent`, when, and in which words."""

from datetime import UTC, datetime
from functools import cache

from sqlalchemy import Connection

from hustings.schemas.annotator import ConsentPage, ConsentRecord
from hustings.schemas.common import PageQuery
from hustings.store import annotators, texts, translations
from hustings.store.annotators import Consent
from hustings.store.studies import StudyRecord
from hustings.store.texts import Script


def page(connection: Connection, study: StudyRecord, query: PageQuery) -> ConsentPage:
    @cache
    def words(wording: int, language: str | None) -> str:
        original = texts.load(connection, study.key, [texts.CONSENT], wording)
        script = Script(original, translations.load(connection, study.key, wording, language))
        return script.text(texts.CONSENT) or ""

    def record(annotator: str, consent: Consent) -> ConsentRecord:
        return ConsentRecord(
            annotator=annotator,
            at=datetime.fromtimestamp(consent.at, UTC),
            language=consent.language or study.settings.language,
            text=words(consent.wording, consent.language),
        )

    rows, following = annotators.consent_page(connection, study, query)
    return ConsentPage(consents=[record(row.id, Consent(*row.consent)) for row in rows], next=following)
