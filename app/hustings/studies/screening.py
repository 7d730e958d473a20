"""Screening out those who fail more attention checks than the study's `max_failed_checks`."""

from collections import ChainMap, defaultdict
from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import Connection

from hustings.questions.paper import Paper, is_past_allowance
from hustings.store import annotators, ballots, roster, studies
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
    if not (complete := {each.id: each for each in filled if each.paper.complete}):
        return set()
    failing = {
        each.annotator
        for each in complete.values()
        if study.cutoff is None
        and not before[each.id].paper.complete
        and not all(each.paper.marks(study.settings, study.void_checks).values())
    }
    people = annotators.by_number(connection, study, {each.annotator for each in complete.values()})
    excluded = {number for number, row in people.items() if row.excluded}
    screened = past_allowance(connection, study, failing | excluded, ChainMap(complete, before))
    if newly := screened - excluded:
        annotators.change(connection, study, newly, excluded=True)
        studies.change_past(connection, counters)
    return screened


def past_allowance(
    connection: Connection, study: StudyRecord, people: Collection[int], unsaved: Mapping[str, BallotRecord]
) -> set[int]:
    """Those of the annotators who have failed too many checks, with what this commit has yet to save."""
    if study.settings.max_failed_checks is None:
        return set()
    papers = defaultdict[int, list[Paper]](list)
    for each in ballots.with_checks(connection, study, people):
        papers[each.annotator].append(unsaved.get(each.id, each).paper)
    return {
        who for who, theirs in papers.items() if is_past_allowance(theirs, study.settings, study.void_checks)
    }


def bring_back(connection: Connection, before: StudyRecord, study: StudyRecord) -> None:
    """Those who were screened out `before` a check was made void, and have not failed too many without it."""
    screened = past_allowance(connection, before, roster.excluded(connection, before), {})
    cleared = annotators.by_number(
        connection, study, screened - past_allowance(connection, study, screened, {})
    )
    back = [number for number, row in cleared.items() if not study.shuts_out(row.client, row.arrived_at)]
    annotators.change(connection, study, back, excluded=False)
