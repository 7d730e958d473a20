"""The client's methods for the results of a profiles study."""

from collections.abc import Iterable, Mapping
from typing import Any

from hustings.client.connection import Connection
from hustings.client.paths import StudyOrId, study_path
from hustings.schemas.candidate import Candidate
from hustings.schemas.effects import Effects, Shares


class ProfileRoutes(Connection):
    def get_effects(self, study: StudyOrId, **query: Any) -> Effects:
        """`schemas.effects.EffectsQuery`."""
        return self._get(Effects, study_path(study, "effects"), query)

    def get_shares(self, study: StudyOrId, **query: Any) -> Shares:
        """Model-based shares of choice among the listed candidates."""
        return self._get(Shares, study_path(study, "shares"), query)

    def share_unseen(
        self, study: StudyOrId, candidates: Iterable[Candidate | Mapping[str, Any]], **query: Any
    ) -> Shares:
        """The same among these, each an `id` and its `levels`."""
        body = {"candidates": list(candidates)}
        return self._call(Shares, "POST", study_path(study, "shares"), body, query, repeatable=True)
