"""Screening out those who fail more attention checks than the study's `max_failed_checks`."""

from collections import ChainMap
from collections.abc import Sequence

from sqlalchemy import Connection

from hustings.questions.paper import is_past_allowance
from hustings.store import annotators, ballots, studies
from hustings.store.ballots import BallotRecord
from hustings.store.studies import Counters, StudyRecord


def screen(
    connection: Connection,
    study: StudyRecord,
    counters: Counters,
    before: dict[str, BallotRecord],
    filled: Sequence[BallotRecord],
) -> set[int]:
    """Exclude whoever has just gone past the allowance. Returns all of their owners who are screened out.

    It takes a new failure, so that someone whom the admin has brought back stays. A closed study excludes
    nobody, since its results are final.
    """
    settings = study.settings
    if not (complete := {each.id: each for each in filled if each.paper.complete}):
        return set()
    failing = {
        each.annotator
        for each in complete.values()
        if study.cutoff is None and not before[each.id].paper.complete and not all(each.paper.marks(settings))
    }
    people = annotators.by_number(connection, study, {each.annotator for each in complete.values()})
    excluded = {number for number, row in people.items() if row.excluded}
    latest = ChainMap(complete, before)  # what this commit has yet to save
    screened = {
        number
        for number, theirs in ballots.of_annotators(connection, study, failing | excluded).items()
        if is_past_allowance([latest.get(each.id, each).paper for each in theirs], settings)
    }
    if newly := screened - excluded:
        annotators.change(connection, study, newly, excluded=True)
        studies.change_past(connection, counters)
    return screened
