"""A study's answers one by one, live and imported, for what sums over pairs cannot tell."""

from dataclasses import replace

import numpy as np

from hustings.results.view import View
from hustings.runtime.cache import Cached, array_bytes
from hustings.schemas.common import normal_id
from hustings.stats.leaderboard.details import (
    CONTEXT,
    LEFT_LENGTH,
    RIGHT_LENGTH,
    SIDE,
    WORDING,
    Answers,
    Details,
    Labels,
)
from hustings.store import imported, shown, studies
from hustings.store.shown import Lengths

_LENGTHS = Cached[Lengths](("revision", "edition"))


def has_responses(view: View) -> bool:
    """Whether a candidate shows another text in each context, and so has more than one length."""
    return bool(view.design.rules.needs_responses and view.design.catalog.context_ids)


def live_answers(view: View, until: int, share: float = 1) -> Answers:
    """The comparisons and ratings, up to that position of the log, on about that share of the ballots."""
    catalog, parts = view.design.catalog, []
    with view.service.database.read() as connection:
        studies.check_unchanged(connection, view.study, "revision", "edition")
        for readings, wordings in shown.readings(connection, view.study.key, view.group, until, share):
            readings = readings.for_models()
            readings = view.design.wanted(readings.select(~readings.showing(catalog.retired)))
            parts.append((readings.records(), readings.rows[["context", "shown"]], wordings[readings.ballot]))
    if not parts:
        return Answers.joined([])
    records, rows, wordings = map(np.concatenate, zip(*parts, strict=True))
    contexts = Labels(list(map(normal_id, catalog.context_ids)), rows["context"])
    numbers = {SIDE: rows["shown"].astype(float), WORDING: wordings.astype(float)}
    return Answers(records, Details(len(records), {CONTEXT: contexts}, numbers))


def imported_answers(view: View, source: str | None = None) -> Answers:
    """People's, or else those of that source."""
    with view.service.database.read() as connection:
        studies.check_unchanged(connection, view.study, "revision", "edition")
        return imported.counted(connection, view.study, view.design.catalog, view.selection, source)


def with_lengths(view: View, answers: Answers) -> Answers:
    """Where an answer does not bring its own: those of the study's responses, as they then read."""
    if not (len(answers) and has_responses(view)):
        return answers
    study, cache, details = view.study, view.service.cache, answers.details
    if (lengths := cache.get(_LENGTHS, study, study.wording)) is None:
        with view.service.database.read() as connection:
            lengths = Lengths.load(connection, study.key)
        cache.put(_LENGTHS, study, study.wording, lengths, array_bytes(lengths))
    contexts = imported.context_numbers(details, view.design.catalog)
    wordings = details.number(WORDING).astype(np.int64)
    lacks = np.isnan(details.number(LEFT_LENGTH) + details.number(RIGHT_LENGTH))
    found = {
        name: np.where(lacks, lengths.of(answers.records[side], contexts, wordings), details.number(name))
        for name, side in ((LEFT_LENGTH, "left"), (RIGHT_LENGTH, "right"))
    }
    return replace(answers, details=details.having(found))
