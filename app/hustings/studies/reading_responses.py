"""Showing the admin what each of a list's candidates has responded to a context."""

from sqlalchemy import Connection

from hustings.designs.kinds import rules_of
from hustings.schemas.problem import invalid, not_found
from hustings.schemas.responses import ListedResponse, ResponsePage, ResponseQuery
from hustings.store import catalog, roster, texts
from hustings.store.studies import StudyRecord


def page(connection: Connection, study: StudyRecord, query: ResponseQuery) -> ResponsePage:
    if not rules_of(study.settings).needs_responses:
        raise invalid("Only list studies have responses. In others, list the candidates of a `context`.")
    if (context := catalog.context_numbers(connection, study, [query.context]).get(query.context)) is None:
        raise not_found("context", query.context)
    rows, following = roster.live_page(connection, study, query)
    names = {texts.subject(row.number, context): row.id for row in rows}
    words = texts.load(connection, study.key, names, study.wording)
    found = [ListedResponse(candidate=name, **words[subject]._asdict()) for subject, name in names.items()]
    return ResponsePage(responses=found, next=following)
