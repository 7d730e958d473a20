"""Pages of a study's candidates and contexts."""

from sqlalchemy import Connection

from hustings.auth.access import Visit
from hustings.designs.kinds import rules_of
from hustings.runtime.cache import Cached
from hustings.schemas.candidate import (
    CandidatePage,
    CandidatePageQuery,
    ContextPage,
    ListedCandidate,
    ListedContext,
    ListedTag,
    TagList,
)
from hustings.schemas.common import PageQuery, normal_id
from hustings.schemas.problem import not_found
from hustings.store import catalog, imported, texts
from hustings.store.studies import StudyRecord

_TAGS = Cached[TagList](("version",))


def candidate_page(connection: Connection, study: StudyRecord, query: CandidatePageQuery) -> CandidatePage:
    context = None
    if query.context is not None:
        context = catalog.context_numbers(connection, study, [query.context]).get(query.context)
        if context is None:
            raise not_found("context", query.context)
    rules = rules_of(study.settings)
    with_features = query.features or "levels" in rules.own_fields
    rows, following = catalog.candidate_page(connection, study, query, context, with_features)
    words = texts.load(connection, study.key, [texts.subject(row.number) for row in rows], study.wording)
    page = []
    for row in rows:
        features = catalog.unpack_features(row.features) if with_features else None
        page.append(
            ListedCandidate(
                **row._asdict() | {"features": features if query.features else None},
                levels=rules.levels(study.settings, features) if features and not row.withdrawn else None,
                **words[texts.subject(row.number)]._asdict(),
            )
        )
    return CandidatePage(candidates=page, next=following)


def context_page(connection: Connection, study: StudyRecord, query: PageQuery) -> ContextPage:
    rows, following = catalog.context_page(connection, study, query)
    subjects = {texts.subject(context=row.number): row for row in rows}
    words = texts.load(connection, study.key, subjects, study.wording)
    page = [
        ListedContext(id=row.id, tags=row.tags or [], late=row.joined > 0, **words[subject]._asdict())
        for subject, row in subjects.items()
    ]
    return ContextPage(contexts=page, next=following)


async def tag_list(visit: Visit) -> TagList:
    service, study = visit.service, visit.study
    if found := service.cache.get(_TAGS, study):
        return found
    listed = (await service.directory.design(study, for_results=True)).catalog
    tagged = await service.read(lambda connection: imported.tags(connection, study))
    for name, contexts in listed.tags.items():
        tagged.setdefault(name, set()).update(normal_id(listed.context_ids[each]) for each in contexts)
    sizes = sorted((-len(contexts), name) for name, contexts in tagged.items())
    found = TagList(tags=[ListedTag(name=name, contexts=-size) for size, name in sizes])
    return service.cache.put(_TAGS, study, None, found, 300 * len(sizes))
