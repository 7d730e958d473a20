"""Making keys and telling whose they are. Only digests are stored."""

import hmac
import secrets
from enum import StrEnum

from hustings.runtime.tokens import digest as digest
from hustings.store import studies
from hustings.store.database import Database

INVITATION_PREFIX = "invited_"


class Role(StrEnum):
    ADMIN = "admin"
    VIEWER = "viewer"
    ANNOTATOR = "annotator"


def new_key(prefix: str) -> str:
    return prefix + secrets.token_hex(20)


def new_key_digest(role: str, admin_key: str) -> dict[str, str]:
    """What is stored of a new study key."""
    salt = secrets.token_hex(20)
    return {"salt": salt, "digest": digest(_derive(role, salt, admin_key))}


def reveal(role: str, stored: dict[str, str], admin_key: str) -> str | None:
    """A study's key is derived from the admin's, so the admin can see it again though it is not stored."""
    key = _derive(role, stored["salt"], admin_key)
    return key if digest(key) == stored["digest"] else None


def new_invitation(number: int, admin_key: str) -> str:
    """What is stored of the personal key of the annotator with that number: `SALT:DIGEST`."""
    return "{salt}:{digest}".format(**new_key_digest(f"{INVITATION_PREFIX}{number}", admin_key))


def invitation_parts(stored: str) -> dict[str, str]:
    """One from the first release has no salt, since its key was not derived."""
    salt, _, rest = stored.rpartition(":")
    return {"salt": salt, "digest": rest}


def reveal_invitation(number: int, stored: str, admin_key: str) -> str | None:
    return reveal(f"{INVITATION_PREFIX}{number}", invitation_parts(stored), admin_key)


def _derive(role: str, salt: str, admin_key: str) -> str:
    return f"{role}_{hmac.digest(salt.encode(), admin_key.encode(), 'sha256')[:20].hex()}"


def make_admin_key(database: Database, replace: bool = False) -> str | None:
    """A key that nobody can see again, or None if there is one already and it is not to be replaced."""
    with database.change_schema() as connection:  # so that of replicas which start together, one makes it
        if studies.admin_digest(connection) and not replace:
            return None
        key = new_key("admin_")
        studies.set_admin_digest(connection, digest(key))
        return key
