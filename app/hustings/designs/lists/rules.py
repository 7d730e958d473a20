"""The settings of a list study."""

from hustings.designs.rules import Rules
from hustings.schemas import limits
from hustings.schemas.problem import invalid
from hustings.schemas.study import Settings


class ListRules(Rules):
    own_settings = ("ask", "sampling", "proposals")
    own_fields = ("responses",)
    most_candidates = limits.LIST_CANDIDATES
    needs_features = False

    def check(self, settings: Settings, contexts: int) -> None:
        if settings.committee_size and contexts:
            raise invalid("`committee_size` starts audits, and a list study with contexts cannot be audited.")
