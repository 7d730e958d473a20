"""Annotators' earlier ballots, as the writer needs them. Of a long history it reads only what is new.

A ballot's questions never change, and its id is never used again. So a history that was kept in memory is
right as long as its last ballot is still in the database, whichever replicas have served the annotator since.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection

from hustings.designs.base import Design
from hustings.designs.history import History
from hustings.runtime.cache import Cache, Cached
from hustings.store import ballots
from hustings.store.ballots import BallotRecord
from hustings.store.studies import StudyRecord

_WORTH_KEEPING = 100  # questions
_BYTES_PER_QUESTION = 600  # at most, roughly


@dataclass(slots=True)
class _Kept:
    history: History
    last_ballot: str  # its id


_KEPT = Cached[_Kept](("edition",), "histories")  # by annotator. Only the writer's thread touches them.


def load(
    connection: Connection, cache: Cache, study: StudyRecord, design: Design, annotators: Collection[int]
) -> tuple[dict[int, History], dict[int, BallotRecord]]:
    """The histories, and the latest ballots, of those of these annotators who have had any."""
    kept = cache.get_many(_KEPT, study, annotators)
    by_start = defaultdict[int, list[int]](list)
    for who, each in kept.items():
        by_start[each.history.papers - 1].append(who)

    histories, latest = dict[int, History](), dict[int, BallotRecord]()
    for start, some in by_start.items():
        for who, theirs in ballots.of_annotators(connection, study, some, start).items():
            if theirs and theirs[0].id == kept[who].last_ballot:
                histories[who], latest[who] = kept[who].history, theirs[-1]
                kept[who].last_ballot = ""  # so that a failure halfway leaves nothing to be trusted
                for ballot in theirs[1:]:
                    histories[who].add(ballot.paper, design)
    for who, theirs in ballots.of_annotators(connection, study, set(annotators) - latest.keys()).items():
        if theirs:
            histories[who], latest[who] = design.history(each.paper for each in theirs), theirs[-1]

    for who, history in histories.items():
        if history.questions >= _WORTH_KEEPING:
            cache.put(
                _KEPT, study, who, _Kept(history, latest[who].id), _BYTES_PER_QUESTION * history.questions
            )
    return histories, latest
