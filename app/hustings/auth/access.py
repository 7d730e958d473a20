"""Who is calling, and whether they may."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

from hustings.auth.keys import INVITATION_PREFIX, Role, digest, invitation_parts
from hustings.runtime.service import Service
from hustings.schemas.problem import Problem
from hustings.store import annotators, studies
from hustings.store.studies import StudyRecord

_STUDY_ROLES = Role.ANNOTATOR, Role.VIEWER


@dataclass(slots=True)
class Caller:
    """Someone who has shown a key."""

    service: Service
    key: str
    role: Role


@dataclass(slots=True)
class Visit(Caller):
    """A caller who has been admitted to a study."""

    study: StudyRecord
    invited: tuple[int, str] | None = None  # the number and id of the annotator whose personal key it is

    @property
    def is_trusted(self) -> bool:
        """The key shows that its holder may speak for an annotator, which a study's shared key does not."""
        return self.role == Role.ADMIN or self.invited is not None


def _unknown_key() -> Problem:
    return Problem(
        401, "invalid_key", "This key does not open this. It may be mistyped, or have been replaced."
    )


async def admit_admin(service: Service, key: str) -> Caller:
    if digest(key) != (service.admin_digest or await service.read(studies.admin_digest)):
        raise _unknown_key()
    return Caller(service, key, Role.ADMIN)


async def admit(service: Service, key: str, study: StudyRecord, roles: Collection[Role]) -> Visit:
    shown = digest(key)
    if shown == (service.admin_digest or study.admin_digest):
        return Visit(service, key, Role.ADMIN, study)
    if key.startswith(INVITATION_PREFIX):
        visit = Visit(service, key, Role.ANNOTATOR, study, await _invited(service, study, key))
    else:
        visit = Visit(service, key, _role_of(shown, study), study)
    if visit.role not in roles:
        raise Problem(403, "forbidden", f"The {visit.role} key may not do this.")
    if visit.role == Role.ANNOTATOR and study.settings.access == "invited" and not visit.invited:
        raise Problem(403, "invitation_required", "This study takes answers only through personal links.")
    return visit


def _role_of(shown: str, study: StudyRecord) -> Role:
    """Of the study's key that has this digest."""
    for role in _STUDY_ROLES:
        if study.key_digests[role]["digest"] == shown:
            return role
    raise _unknown_key()


async def _invited(service: Service, study: StudyRecord, key: str) -> tuple[int, str]:
    """A personal key names its annotator's number: `invited_<number>_<secret>`."""
    number = key.removeprefix(INVITATION_PREFIX).partition("_")[0]
    if not number.isdecimal() or len(number) >= 10:
        raise _unknown_key()
    found = await service.read(partial(annotators.invited, study=study, number=int(number)))
    if found and invitation_parts(found.invitation)["digest"] == digest(key):
        return int(number), found.id
    raise _unknown_key()
