"""The client has one method for each route, named by its operation id. Each subject's are in a module.

Keyword arguments are the route's fields or parameters, and each docstring names the schema that lists them.
Whatever a schema describes may be given as that model or as a dictionary.
"""

import time
from collections.abc import Callable, Iterator
from typing import ParamSpec

from hustings.client.ballots import BallotRoutes
from hustings.client.checks import CheckRoutes
from hustings.client.connection import Document
from hustings.client.consultations import ConsultationRoutes
from hustings.client.files import FileRoutes
from hustings.client.organising import OrganisingRoutes
from hustings.client.profiles import ProfileRoutes
from hustings.client.results import ResultRoutes
from hustings.client.segments import SegmentRoutes
from hustings.client.studies import StudyRoutes
from hustings.schemas.common import Output

Arguments = ParamSpec("Arguments")


class Client(
    StudyRoutes,
    BallotRoutes,
    ResultRoutes,
    SegmentRoutes,
    ProfileRoutes,
    OrganisingRoutes,
    CheckRoutes,
    ConsultationRoutes,
    FileRoutes,
):
    """A Hustings service. Every failure is a `Problem`, with a `code` and a `detail`."""

    def watch(
        self,
        every: float,
        get: Callable[Arguments, Document],
        *args: Arguments.args,
        **query: Arguments.kwargs,
    ) -> Iterator[Document]:
        """Poll every so many seconds, and yield each new result: `watch(2, client.get_ranking, study)`."""
        last = None
        while True:
            if (result := get(*args, **query)) != last:
                yield (last := result)
            time.sleep(every)

    def health(self) -> None:
        """Raises unless the process is up."""
        self._get(Output, "/healthz")

    def readiness(self) -> None:
        """Raises unless its database answers too."""
        self._get(Output, "/readyz")

    def metrics(self) -> str:
        """In Prometheus's text format."""
        return self._send(self._request("GET", "/metrics"), repeatable=True).text
