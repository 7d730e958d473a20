"""Which segment each annotator is in."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hustings.designs.population import comparable
from hustings.results.camps import fitted_camps
from hustings.results.segments import has_segments
from hustings.results.view import View
from hustings.schemas import limits
from hustings.schemas.segments import Membership, MembershipPage, MembersQuery
from hustings.stats.arrays import Floats, Ints
from hustings.stats.population.camps import Camps
from hustings.store import annotators, log, studies


def members(view: View, query: MembersQuery, position: int) -> MembershipPage:
    """By the segments at that position of the log."""
    view = replace(view, study=replace(view.study, position=position, cutoff=None))
    camps = fitted_camps(view, query).camps
    if camps is None or not has_segments(camps, query):
        return MembershipPage(position=position, annotators=[])

    with view.service.database.read() as connection:
        rows, following = annotators.page(connection, view.study, query, view.group)
    chances = _chances(view, camps, np.array([row.number for row in rows], np.int64))
    found = [
        Membership(id=row.id, segment=int(own.argmax()), chance=round(float(own.max()), 4))
        for row in rows
        if (own := chances.get(row.number)) is not None
    ]
    return MembershipPage(position=position, annotators=found, next=following)


def every_member(view: View, query: MembersQuery, position: int) -> Iterator[Membership]:
    after: int | None = -1
    while after is not None:
        page = members(view, query.model_copy(update={"after": after, "limit": limits.PAGE}), position)
        yield from page.annotators
        after = page.next


def _chances(view: View, camps: Camps, numbers: Ints) -> dict[int, Floats]:
    """[K] for each of those who have answered. Those outside the fit's sample are placed by their answers."""
    is_wanted = np.isin(camps.labels, numbers)
    found = dict(zip(camps.labels[is_wanted].tolist(), camps.chances[is_wanted], strict=True))
    others = numbers[~np.isin(numbers, camps.labels)]
    if not len(others):
        return found
    with view.service.database.read() as connection:
        studies.check_unchanged(connection, view.study, "revision", "edition")
        readings = log.of_annotators(connection, view.study.key, others.tolist(), view.study.counted)
    readings, imported = view.design.wanted(readings), view.imported()
    imported = imported[np.isin(imported["annotator"], others)]
    # Whoever only skipped is as likely to be in each camp as anyone.
    found |= dict.fromkeys(np.union1d(readings.number, imported["annotator"]).tolist(), camps.shares)
    evidence = view.design.evidence(readings, comparable(view.design, imported))
    if len(evidence.grades):
        labels, chances = camps.place(evidence)
        found |= dict(zip(labels.tolist(), chances, strict=True))
    return found
