"""Listing and changing a study's translations."""

from collections.abc import Mapping
from itertools import chain, groupby, islice
from operator import attrgetter

from sqlalchemy import Connection

from hustings.auth.access import Visit
from hustings.formats.originals import Original, originals
from hustings.formats.tables import quote
from hustings.schemas import limits
from hustings.schemas.common import normal_id
from hustings.schemas.problem import invalid
from hustings.schemas.study import Settings
from hustings.schemas.translation import (
    Translatable,
    TranslationChanges,
    TranslationPage,
    TranslationPageQuery,
)
from hustings.store import studies, texts, translations
from hustings.store.studies import StudyRecord

_Changes = Mapping[str, str | None]  # by original


async def page(visit: Visit, query: TranslationPageQuery) -> TranslationPage:
    study = visit.study

    def read(connection: Connection) -> TranslationPage:
        by_subject = groupby(originals(connection, study, query.after), attrgetter("subject"))
        found = [list(group) for _, group in islice(by_subject, query.limit + 1)]
        listed, following = query.cut(found, lambda group: group[0].subject)
        known = {
            each: translations.load(connection, study.key, study.wording, each) for each in study.languages
        }
        shown: dict[str, Translatable] = {}
        for _, part, text in chain.from_iterable(listed):
            done = {language: each[text] for language, each in known.items() if text in each}
            shown.setdefault(text, Translatable(part=part, original=text, translations=done))
        return TranslationPage(
            language=study.settings.language,
            languages=study.languages,
            texts=list(shown.values()),
            next=following,
        )

    return await visit.service.read(read, slow=True)


async def change(visit: Visit, changes: TranslationChanges) -> StudyRecord:
    """All or nothing. Ballots that were issued keep the translations of their time."""
    given = changes.translations
    named = {normal_id(original) for each in given.values() for original in each or ()}

    def read(connection: Connection) -> list[Original]:
        """Those that are named, or have been translated before."""
        known = (translations.load(connection, visit.study.key, visit.study.wording, each) for each in given)
        wanted = named.union(map(normal_id, chain.from_iterable(known)))
        return [each for each in originals(connection, visit.study) if normal_id(each.text) in wanted]

    shown = await visit.service.read(read, slow=True)
    resolved = {language: each and _as_shown(each, shown) for language, each in given.items()}

    def store(connection: Connection, study: StudyRecord) -> StudyRecord:
        if study.revision != visit.study.revision:  # an original may have been erased since it was read
            raise studies.Stale
        offered, wording, new = set(study.languages), study.wording + 1, []
        for language, wanted in resolved.items():
            before = translations.load(connection, study.key, study.wording, language)
            wanted = dict.fromkeys(before) if wanted is None else wanted
            after = {original: text for original, text in {**before, **wanted}.items() if text}
            _check(language, after, shown)
            offered = offered | {language} if after else offered - {language}
            new += [
                translations.row(language, original, text, wording)
                for original, text in wanted.items()
                if text != before.get(original)
            ]
        check_languages(study.settings, sorted(offered))
        if not new:
            return study
        translations.add(connection, study.key, new)
        return studies.change(connection, study, wording=wording, languages=sorted(offered))

    return await visit.service.writer.change(visit.study, store)


def _as_shown(given: _Changes, shown: list[Original]) -> _Changes:
    """By each original as the study spells it. A spreadsheet may have changed its spaces and line ends."""
    spellings: dict[str, list[str]] = {}
    for each in shown:
        spellings.setdefault(normal_id(each.text), []).append(each.text)
    found: dict[str, str | None] = {}
    for original, translation in given.items():
        text = (translation or "").strip() or None
        if text and normal_id(original) not in spellings:
            raise invalid(
                f"The study shows no text {quote(original)}. It may have been corrected or retired."
            )
        found |= dict.fromkeys(spellings.get(normal_id(original), [original]), text)
    return found


def _check(language: str, translated: Mapping[str, str], shown: list[Original]) -> None:
    if sum(map(len, chain(translated, translated.values()))) > limits.TRANSLATED_LENGTH:
        raise invalid(
            f"The translations into one language, with their originals, hold at most"
            f" {limits.TRANSLATED_LENGTH:,} characters."
        )
    # A row that has slipped in a spreadsheet gives two options the same words.
    seen: dict[tuple[str, int], str] = {}
    for _, part, text in shown:
        if part in ("candidate", "rating") and text in translated:
            first = seen.setdefault((part, texts.Words(translated[text]).digest()), text)
            if normal_id(first) != normal_id(text):
                raise invalid(f"{quote(first)} and {quote(text)} would read the same in {language}.")


def check_languages(settings: Settings, languages: list[str]) -> None:
    """`languages` are those of its translations."""
    if languages and not settings.language:
        raise invalid(
            "A study with translations needs the setting `language`: that of its own words, such as en."
        )
    if settings.language in languages:
        raise invalid(
            f"The study's own `language` is {settings.language}, so it has no translation into that."
        )
    if len(languages) > limits.LANGUAGES:
        raise invalid(f"A study is translated into at most {limits.LANGUAGES} languages.")
