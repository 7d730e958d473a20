"""The client's methods for attention checks."""

from collections.abc import Iterable, Mapping
from typing import Any

from hustings.client.paging import PagingConnection
from hustings.client.paths import StudyOrId, study_path
from hustings.schemas.check import Check, Checks, NewCheck


class CheckRoutes(PagingConnection):
    def add_checks(self, study: StudyOrId, checks: Iterable[NewCheck | Mapping[str, Any]]) -> list[Check]:
        """Each is a `schemas.check.NewCheck`. Returns all that the study has."""
        body = {"checks": list(checks)}
        return self._call(Checks, "POST", study_path(study, "checks"), body, repeatable=True).checks

    def list_checks(self, study: StudyOrId) -> list[Check]:
        return self._get(Checks, study_path(study, "checks"), {}).checks

    def retire_check(self, study: StudyOrId, check: str, *, void: bool = False) -> None:
        """With `void`, its marks are dropped too, and those whom it screened out are brought back."""
        self._delete(study_path(study, "checks", check), void=void)
