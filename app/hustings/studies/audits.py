"""Starting and ending audits, by hand or to follow the best committee."""

import numpy as np
from sqlalchemy import Connection

from hustings.auth.access import Visit
from hustings.results.budget import constraint_on
from hustings.results.committee import places_of
from hustings.results.committee_bounds import own_welfare
from hustings.results.committee_pool import CandidatePool
from hustings.results.population import fitted, why_no_spread
from hustings.results.view import View
from hustings.runtime.cache import Cached
from hustings.runtime.service import BackgroundJob, Service
from hustings.schemas import committee as schemas
from hustings.schemas.problem import not_found
from hustings.stats.bounds import Guarantee
from hustings.store import audits, studies
from hustings.store.studies import AuditRecord, Stale, StudyRecord

FIRST_LOOK = 250
"""The answers that an automatic audit waits for."""
GROWTH = 1.5
"""It looks for a better committee each time that the answers have grown by this factor."""

_ANSWERS_AT_LAST_LOOK = Cached[int](("version",))


async def start(visit: Visit, new: schemas.NewAudit) -> schemas.Audit:
    view = await View.whole(visit.service, visit.study)
    view.design.check_auditable()
    catalog = view.design.catalog
    members = list(map(catalog.number, new.members))
    first = members[0]
    scope = view.scope(catalog.context_ids[catalog.context[first]] if catalog.context[first] >= 0 else None)
    places_of(view, scope, new.members)

    def begin(connection: Connection, study: StudyRecord) -> StudyRecord:
        if study.edition != visit.study.edition:
            raise Stale
        audits.start(connection, study.key, members, automatic=False)
        return studies.change(connection, study)

    study = await visit.service.writer.change(visit.study, begin)
    assert study.audit is not None
    return _shown(view, study.audit, active=True)


async def end(visit: Visit, number: int) -> None:
    """Ending an audit that is over changes nothing. Its picks keep counting."""

    def finish(connection: Connection, study: StudyRecord) -> StudyRecord:
        if study.audit and study.audit.number == number:
            audits.end(connection, study.key)
            return studies.change(connection, study)
        if all(audit.number != number for audit in audits.history(connection, study.key)):
            raise not_found("audit", str(number))
        return study

    visit.service.schedule_jobs(await visit.service.writer.change(visit.study, finish))


async def history(visit: Visit) -> schemas.Audits:
    def read(connection: Connection) -> list[AuditRecord]:
        studies.check_unchanged(connection, visit.study, "version")
        return audits.history(connection, visit.study.key)

    view, found = await View.whole(visit.service, visit.study), await visit.service.read(read)
    return schemas.Audits(
        audits=[_shown(view, audit, audit == visit.study.audit) for audit in reversed(found)]
    )


def _shown(view: View, audit: AuditRecord, active: bool) -> schemas.Audit:
    members = [view.design.catalog.ids[number] for number in audit.members]
    return schemas.Audit(id=audit.number, members=members, automatic=audit.automatic, active=active)


async def follow_best(service: Service, study: StudyRecord) -> None:
    """Audit the best committee of `committee_size`, unless an audit that was started by hand is running."""
    if keep_auditing.wanted(study.settings):
        await service.tasks.share(("audit look", study.key), lambda: _look(service, study))


async def _look(service: Service, study: StudyRecord) -> None:
    size = study.settings.committee_size
    due = max(FIRST_LOOK, GROWTH * (service.cache.get(_ANSWERS_AT_LAST_LOOK, study) or 0))
    if (
        not size
        or study.status != "open"
        or study.answers < due
        or (study.audit and not study.audit.automatic)
    ):
        return
    view = await View.of(service, study)
    view.design.check_auditable()
    members = await service.slow_pool.run(_best, view, size)

    def replace(connection: Connection, locked: StudyRecord) -> StudyRecord:
        if locked.version != study.version:
            raise Stale
        audits.start(connection, study.key, members, automatic=True)
        return studies.change(connection, locked)

    looked = study
    if members and (study.audit is None or set(members) != set(study.audit.members)):
        looked = await service.writer.change(study, replace)
    service.cache.put(_ANSWERS_AT_LAST_LOOK, looked, None, study.answers)


def _best(view: View, size: int) -> list[int]:
    scope = view.scope(None)
    if scope.numbers is None:
        return []
    constraint = constraint_on(view.design.catalog, scope, budget=None)
    fit = fitted(view)
    if fit.population is None or why_no_spread(view, scope, fit, refuse=False):
        return []
    welfare = own_welfare(view, scope, Guarantee("fixed", 0.05), size)
    pool = CandidatePool(view, scope, welfare, fit, constraint)
    if pool.too_few_answers(size) or constraint.among(np.flatnonzero(pool.known)).seats < size:
        return []
    return list(scope.numbers[pool.select(size).members].tolist())


keep_auditing = BackgroundJob(lambda settings: (settings.committee_size or 0) > 1, follow_best)
