"""Simulated annotators for `Study.play`, from a table of their scores."""

from tests.support.driving import by_scores


def people(scores, prefix="a", ids=None, first=0):
    """An annotator for each row, numbered from `first`. By default the ids are those of `options`."""
    ids = ids or [f"c{place}" for place in range(len(scores[0]))]
    return {
        f"{prefix}{number}": by_scores(dict(zip(ids, row, strict=True)))
        for number, row in enumerate(scores, first)
    }
