"""What `hustings simulate` prints of a result."""

from hustings.cli.printing import labels
from hustings.schemas.results import Interval

__all__ = ["INTERVAL", "Labels", "cells", "labels"]

INTERVAL = "estimate", "lower", "upper"
Labels = dict[str, str]


def cells(interval: Interval) -> tuple[float | None, ...]:
    return interval.estimate, interval.lower, interval.upper
