"""What drawing a ballot must know of an annotator's earlier ones.

It is brought up to date a paper at a time, and drawing only looks things up in it. So a ballot costs the same
however many came before.
"""

from typing import Any

from hustings.questions.check import PlacedCheck
from hustings.questions.paper import Paper


class History:
    """Of one annotator. A design that must know more has a subclass, which holds until the catalog changes.

    Like a tally it is plain state, and keeps no part of its design.
    """

    def __init__(self) -> None:
        self.papers = self.questions = 0
        self.checks: list[PlacedCheck] = []

    def add(self, paper: Paper, design: Any) -> None:
        """Their next paper. Its answers play no part."""
        self.papers += 1
        self.questions += len(paper.questions)
        self.checks += paper.checks
