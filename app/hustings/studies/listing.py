"""Pages of a study's candidates and contexts."""

from sqlalchemy import Connection, select

from hustings.schemas.candidate import (
    CandidatePage,
    CandidatePageQuery,
    ContextPage,
    ListedCandidate,
    ListedContext,
)
from hustings.schemas.common import PageQuery
from hustings.schemas.problem import not_found
from hustings.store import catalog
from hustings.store.studies import Study
from hustings.store.tables import candidates, contexts


def candidate_page(connection: Connection, study: Study, query: CandidatePageQuery) -> CandidatePage:
    shown = [
        *candidates.c["number", "id", "text", "image_url", "late", "retired"],
        contexts.c.id.label("context"),
    ]
    listed = select(*shown, *([candidates.c.features.label("packed")] if query.features else []))
    listed = listed.outerjoin(
        contexts, (contexts.c.study == study.key) & (contexts.c.number == candidates.c.context)
    )
    if query.context is not None:
        if not (numbers := catalog.numbers(connection, study, contexts, [query.context])):
            raise not_found("context", query.context)
        listed = listed.where(candidates.c.context == numbers[query.context])
    rows, following = catalog.page(connection, study, candidates, listed, query)
    page = [
        ListedCandidate(
            **row._asdict(), features=catalog.unpack_features(row.packed) if query.features else None
        )
        for row in rows
    ]
    return CandidatePage(candidates=page, next=following)


def context_page(connection: Connection, study: Study, query: PageQuery) -> ContextPage:
    rows, following = catalog.page(connection, study, contexts, select(contexts), query)
    return ContextPage(contexts=[ListedContext(id=row.id, text=row.text) for row in rows], next=following)
