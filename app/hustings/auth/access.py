"""Who is calling, and whether they may."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

from hustings.auth.keys import INVITATION_PREFIX, Role, digest, invitation_parts
from hustings.runtime.service import Service
from hustings.schemas.problem import Problem
from hustings.store import annotators, studies
from hustings.store.studies import StudyRecord


@dataclass(frozen=True)
class Caller:
    """Someone who has shown a key."""

    service: Service
    key: str
    role: Role


@dataclass(frozen=True)
class Visit(Caller):
    """A caller who has been admitted to a study."""

    study: StudyRecord
    invited: tuple[int, str] | None = None  # the number and id of the annotator whose personal key it is

    @property
    def is_trusted(self) -> bool:
        """The key shows that its holder may speak for an annotator, which a study's shared key does not."""
        return self.role == Role.ADMIN or self.invited is not None


def _configured_digest(service: Service) -> str | None:
    """Of the admin key in the service's settings, which overrules a stored one."""
    return digest(key.get_secret_value()) if (key := service.config.admin_key) else None


def _unknown_key() -> Problem:
    return Problem(
        401, "invalid_key", "This key does not open this. It may be mistyped, or have been replaced."
    )


async def admit_admin(service: Service, key: str) -> Caller:
    if digest(key) != (_configured_digest(service) or await service.read(studies.admin_digest)):
        raise _unknown_key()
    return Caller(service, key, Role.ADMIN)


async def admit(service: Service, key: str, study: StudyRecord, roles: Collection[Role]) -> Visit:
    shown = digest(key)
    if shown == (_configured_digest(service) or study.admin_digest):
        return Visit(service, key, Role.ADMIN, study)
    if key.startswith(INVITATION_PREFIX):
        visit = Visit(service, key, Role.ANNOTATOR, study, await _invited(service, study, key))
    elif role := next(
        (Role(name) for name, stored in study.key_digests.items() if stored["digest"] == shown), None
    ):
        visit = Visit(service, key, role, study)
    else:
        raise _unknown_key()
    if visit.role not in roles:
        raise Problem(403, "forbidden", f"The {visit.role} key may not do this.")
    if visit.role == Role.ANNOTATOR and study.settings.access == "invited" and not visit.invited:
        raise Problem(403, "invitation_required", "This study takes answers only through personal links.")
    return visit


async def _invited(service: Service, study: StudyRecord, key: str) -> tuple[int, str]:
    """A personal key names its annotator's number: `invited_<number>_<secret>`."""
    number = key.removeprefix(INVITATION_PREFIX).partition("_")[0]
    if not number.isdecimal() or len(number) >= 10:
        raise _unknown_key()
    found = await service.read(partial(annotators.invited, study=study, number=int(number)))
    if found and invitation_parts(found.invitation)["digest"] == digest(key):
        return int(number), found.id
    raise _unknown_key()
