"""All that a study shows annotators, as its organiser wrote it."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from sqlalchemy import Connection

from hustings.designs.kinds import rules_of
from hustings.schemas.study import Settings
from hustings.schemas.translation import Part
from hustings.store import catalog, checks, texts
from hustings.store.studies import StudyRecord

_FIRST_CHECK = 2**52  # attention checks are listed after every stored text, as if these were their subjects


class Original(NamedTuple):
    subject: int  # see `store.texts`. All the settings' texts have that of the question.
    part: Part
    text: str


def own_texts(settings: Settings) -> list[tuple[Part, str]]:
    """Those in the study's settings."""
    found: list[tuple[Part, str | None]] = [
        ("name", settings.name),
        ("introduction", settings.introduction),
        ("consent", settings.consent),
        ("instructions", settings.instructions),
        ("question", settings.question),
    ]
    if settings.ask == "rating":
        found += [("rating", each) for each in settings.ratings]
    for field, categories in settings.annotator_fields.items():
        found += [("field", field), *(("category", each) for each in categories)]
    for attribute in settings.attributes or ():
        found += [("attribute", attribute.name), ("unit", attribute.unit)]
        found += [("level", each) for each in attribute.levels or () if isinstance(each, str)]
    return [(part, text) for part, text in found if text]


def originals(connection: Connection, study: StudyRecord, after: int = -1) -> Iterator[Original]:
    """All that a new ballot can show, in the order of their subjects from `after` on."""
    if after < texts.QUESTION:
        yield from (Original(texts.QUESTION, *each) for each in own_texts(study.settings))
    live = catalog.candidate_ids(connection, study, live=True)
    shows_responses = study.context_count and rules_of(study.settings).needs_responses
    stored = texts.every(connection, study.key, after=max(after, texts.QUESTION))
    for subject, wordings in groupby(stored, attrgetter("subject")):
        (candidate, context), (*_, latest) = texts.split(subject), wordings
        text = latest.text
        part: Part = "context" if candidate < 0 else "candidate" if context < 0 else "response"
        if part == "candidate" and not (text or latest.image_url):
            text = live.get(candidate)  # it is shown by its id
        if text and (candidate < 0 or candidate in live) and not (part == "candidate" and shows_responses):
            yield Original(subject, part, text)
    for number, retired, check in checks.load(connection, study):
        if not retired and _FIRST_CHECK + number > after:
            yield from (Original(_FIRST_CHECK + number, "check", text) for text in check.texts())
