"""What a route can say about itself: who may call it, with how large a body, and how it shares the service.

Every route names one of these in its decorator. `guard.py` enforces it.
"""

from dataclasses import dataclass, replace
from typing import Final

from hustings.auth.keys import Role
from hustings.schemas import limits


@dataclass(frozen=True)
class RouteScope:
    roles: tuple[Role, ...] = ()
    """Whose keys open it, besides the admin's."""
    body_limit: int = 0
    """Bytes."""
    takes_turns: bool = False
    """It reads or writes much JSON on the event loop, so callers take turns: see `bodies.in_turn`."""
    read_only: bool = False
    """It stores nothing, so it is cancelled if its caller disconnects."""
    serves_ballots: bool = False
    """Its work runs on the threads that each pool reserves for ballots."""
    cached_study: bool = False
    """The study need not be read afresh, because the writer checks its version."""


ANYONE: Final = None
"""No key is asked for."""

ANNOTATOR = RouteScope((Role.ANNOTATOR,), limits.PUBLIC_BODY, serves_ballots=True, cached_study=True)

VIEWER = RouteScope((Role.VIEWER,), read_only=True)
"""For a small reply or a report. Reports take their turns when they have to be computed."""
VIEWER_BULK = replace(VIEWER, body_limit=limits.VIEWER_BODY, takes_turns=True)
"""For a page of a list, or a posted body."""

ADMIN = RouteScope(body_limit=limits.ADMIN_BODY, takes_turns=True)
ADMIN_READ_ONLY = replace(ADMIN, read_only=True)
ADMIN_BALLOTS = replace(ADMIN, serves_ballots=True)
ADMIN_UPLOAD = RouteScope(body_limit=limits.UPLOAD)
"""For a file, which the endpoint streams to disk itself."""
ADMIN_OPTION_FILE = RouteScope(body_limit=limits.ADDED_FILE)
"""Likewise, but its texts are then held in memory."""
ADMIN_RESTORE = RouteScope(body_limit=2**62)
"""For an export, which is as large as its study: only the disk limits it."""
