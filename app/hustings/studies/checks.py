"""Adding, listing, retiring and voiding attention checks."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection

from hustings.auth.access import Visit
from hustings.designs.attention import fitted
from hustings.questions.base import question_type
from hustings.results.conduct import conduct_of
from hustings.results.view import View
from hustings.runtime.cache import Cached
from hustings.runtime.service import Service
from hustings.schemas import limits
from hustings.schemas.check import Check, Checks, NewCheck
from hustings.schemas.common import normal_id, refuse_blank, refuse_repeats
from hustings.schemas.problem import Problem, invalid, not_found
from hustings.store import catalog, checks, studies
from hustings.store.checks import CheckRecord
from hustings.store.studies import StudyRecord
from hustings.studies import screening

_CHECKS = Cached[list[CheckRecord]](("version",), "texts")


async def of_study(service: Service, study: StudyRecord) -> Sequence[CheckRecord]:
    """By number, with the retired ones."""
    if not study.check_count:
        return ()
    if (found := service.cache.get(_CHECKS, study)) is None:
        found = await service.read(lambda connection: checks.load(connection, study))
        size = 2_000 * len(found) + 2 * _length(each.content for each in found)
        service.cache.put(_CHECKS, study, None, found, size)
    return found


async def add(visit: Visit, new: Sequence[NewCheck]) -> Checks:
    """All or nothing. One that the study has already, in the same words, is left as it is."""
    refuse_blank("checks", (each.id for each in new))
    refuse_repeats("check", (each.id for each in new))

    def store(connection: Connection, study: StudyRecord) -> StudyRecord:
        known = {normal_id(each.content.id): each.content for each in checks.load(connection, study)}
        most = question_type(study.settings.ask).size(study.settings)
        asked = len(catalog.asked(connection, study, most))  # a name that only an import brought is not
        for given in new:
            each = fitted(given, study.settings, asked, study.context_count)
            if known.setdefault(normal_id(each.id), each) != each:
                detail = f"There is another check {each.id!r}. Retire it, and add this one under a new id."
                raise Problem(409, "check_exists", detail)
        if len(known) > limits.CHECKS or _length(known.values()) > limits.CHECKS_LENGTH:
            raise invalid(
                f"A study has at most {limits.CHECKS:,} checks, of {limits.CHECKS_LENGTH:,} characters"
                " in all."
            )
        numbered = [CheckRecord(number, False, each) for number, each in enumerate(known.values())]
        checks.add(connection, study, numbered[study.check_count :])
        return studies.change(connection, study, check_count=len(known))

    return await listed(visit.service, await visit.service.writer.change(visit.study, store))


async def retire(visit: Visit, name: str, void: bool) -> None:
    """With `void`, it is as if nobody had been given it."""

    def store(connection: Connection, study: StudyRecord) -> None:
        numbers = {normal_id(each.content.id): each.number for each in checks.load(connection, study)}
        if (number := numbers.get(normal_id(name))) is None:
            raise not_found("check", name)
        checks.retire(connection, study, number)
        if void and number not in study.void_checks:
            changed = studies.change(connection, study, past=True, void_checks=[*study.void_checks, number])
            screening.bring_back(connection, study, changed)
        else:
            studies.change(connection, study)

    await visit.service.writer.change(visit.study, store)


async def listed(service: Service, study: StudyRecord) -> Checks:
    view, found = await View.of(service, study), await of_study(service, study)

    def show() -> Checks:
        with conduct_of(view) as conduct:
            return Checks(
                checks=[
                    Check(
                        **dict(content),
                        retired=retired,
                        void=number in study.void_checks,
                        passed=conduct.by_check[number, True],
                        failed=conduct.by_check[number, False],
                    )
                    for number, retired, content in found
                ]
            )

    return await service.tally_pool.run(show) if found else Checks(checks=[])


def _length(some: Iterable[NewCheck]) -> int:
    return sum(len(each.model_dump_json(exclude_none=True)) for each in some)
