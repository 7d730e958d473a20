"""How far a study has come, as its organiser counts: without excluded people and retired candidates."""

import time
from collections.abc import Sequence

from sqlalchemy import Connection

from hustings.runtime.cache import Cache, Cached
from hustings.schemas.annotator import AnnotatorQuery
from hustings.schemas.progress import QuotaProgress, StudyProgress
from hustings.store import annotators, log, proposals, roster, studies
from hustings.store.studies import Counters, StudyRecord

_LEFT_OUT = Cached[tuple[Counters, dict[int, int]]](("version",))  # with the counters of its own snapshot


def measure(connection: Connection, study: StudyRecord, cache: Cache) -> StudyProgress:
    if (counters := studies.counters(connection, study.key)) is None:
        raise studies.Stale
    settings, now = study.settings, time.time()
    excluded = roster.excluded(connection, study)
    left_out = _answers_of(connection, study, cache, excluded, counters) if excluded else {}
    taken = annotators.places_taken(connection, study, now, None)[None]
    quotas = _quotas(connection, study, now)
    is_full = (settings.max_annotators is not None and taken >= settings.max_annotators) or any(
        sum(each.field == field and each.taken >= each.places for each in quotas) == len(categories)
        for field, categories in settings.annotator_fields.items()
    )
    candidates, retired = roster.count_candidates(connection, study)
    return StudyProgress(
        state="full" if is_full and study.status == "open" else study.status,
        annotators=counters.annotators - len(left_out),
        answers=counters.answers - sum(left_out.values()),
        uncounted_answers=counters.uncounted,
        excluded=len(excluded),
        invited=roster.count(connection, study, AnnotatorQuery(invited=True)),
        waiting=roster.count(connection, study, AnnotatorQuery(invited=True, answered=False, excluded=False)),
        places=settings.max_annotators,
        taken=taken,
        quotas=quotas,
        candidates=candidates,
        retired=retired,
        contexts=study.context_count,
        pending_proposals=proposals.counts(connection, study)["pending"],
    )


def _answers_of(
    connection: Connection, study: StudyRecord, cache: Cache, excluded: Sequence[int], now: Counters
) -> dict[int, int]:
    """By annotator. Only those who have answered since the last poll are read again."""
    then, known = cache.get(_LEFT_OUT, study) or (None, {})
    if then and then.version == now.version and 0 <= now.position - then.position < len(excluded):
        unread = log.answered_since(connection, study.key, then.position).intersection(excluded)
    else:
        known, unread = {}, set(excluded)
    known = known | log.count_answers(connection, study.key, unread)
    cache.put(_LEFT_OUT, study, None, (now, known), 100 * len(known))
    return known


def _quotas(connection: Connection, study: StudyRecord, now: float) -> list[QuotaProgress]:
    found = []
    for field, places in study.settings.quotas.items():
        taken = annotators.places_taken(connection, study, now, field)
        found += [
            QuotaProgress(field=field, category=category, taken=taken[category], places=most)
            for category, most in places.items()
        ]
    return found
