"""Keeping a study's `Conduct` current. Like a tally it reads only those who have answered since."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Lock

import numpy as np
from sqlalchemy import Connection

from hustings.designs.conduct import Conduct, Texts
from hustings.results.view import View
from hustings.runtime.cache import Cached
from hustings.stats.arrays import Floats, Ints
from hustings.store import ballots, conduct, studies, texts


@dataclass
class _Kept:
    conduct: Conduct = field(default_factory=Conduct)
    position: int = 0
    lock: Lock = field(default_factory=Lock)


_KEPT = Cached[_Kept](("revision",), "tallies")


@contextmanager
def conduct_of(view: View) -> Iterator[Conduct]:
    """Of everyone, whatever the view's group: excluding some must not change the flags of the rest.

    Read it inside the block, and keep no part of it.
    """
    cache, study = view.service.cache, view.study
    kept = cache.get(_KEPT, study) or cache.put(_KEPT, study, None, _Kept())
    with kept.lock:
        if kept.position < study.counted:
            # An update that fails half way leaves nothing behind.
            found, after, kept.conduct, kept.position = kept.conduct, kept.position, Conduct(), 0
            with view.service.database.read() as connection:
                studies.check_unchanged(connection, study, "revision")
                _update(connection, view, found, after)
            kept.conduct, kept.position = found, study.counted
            cache.put(_KEPT, study, None, kept, found.people.nbytes)
        yield kept.conduct


def _update(connection: Connection, view: View, found: Conduct, after: int) -> None:
    study, responses = view.study, view.design.rules.needs_responses

    def subjects(candidates: Ints, contexts: Ints) -> Ints:
        return np.asarray(texts.subject(candidates, np.where(responses | (candidates < 0), contexts, -1)))  # type: ignore[arg-type]

    def lengths(wanted: Ints) -> Floats:
        known = conduct.text_lengths(connection, study.key, set(wanted.tolist()) - {texts.QUESTION})
        return np.array([known.get(each, 0) for each in wanted.tolist()], float)

    for readings, timed in conduct.answered_since(connection, study, after):
        found.observe(readings, timed, Texts(subjects, lengths), study.counted)
        checked = ballots.with_checks(connection, study, set(readings.owners.tolist()))
        papers = ((each.annotator, each.paper) for each in checked)
        found.mark(papers, study.settings, study.void_checks, after, study.counted)
