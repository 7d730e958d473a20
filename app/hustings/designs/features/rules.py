"""The settings of a features study."""

from hustings.designs.rules import Rules
from hustings.schemas.problem import invalid
from hustings.schemas.study import Settings


class FeaturesRules(Rules):
    own_settings = ("ask", "dimension", "embedding")
    own_fields = ("context",)

    def check(self, settings: Settings, contexts: int) -> None:
        for name in "close_when_decided", "committee_size":
            if getattr(settings, name) and contexts > 1:
                raise invalid(
                    f"`{name}` needs one set of candidates, but each context of this study has its own."
                )
