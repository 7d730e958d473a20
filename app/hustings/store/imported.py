"""Imported answers as results read them: those of a group, a tag or a source."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from sqlalchemy import Connection, select

from hustings.designs.catalog import Catalog
from hustings.schemas.common import normal_id
from hustings.stats.arrays import Ints
from hustings.stats.leaderboard.details import CONTEXT, SIDE, TAGS, WORDING, Answers, Details, Labels
from hustings.stats.leaderboard.tally import ANONYMOUS, ZERO
from hustings.store import annotators, imports
from hustings.store.log import Group
from hustings.store.rows import AnyRow
from hustings.store.studies import StudyRecord
from hustings.store.tables import comparisons
from hustings.store.tables import imports as import_rows


def counted(
    connection: Connection,
    study: StudyRecord,
    catalog: Catalog,
    selection: tuple[Group, str | None],
    source: str | None = None,
) -> Answers:
    """People's answers that count in a result about a group and a tag, or else those of the `source`.

    One without an annotator is in no subgroup. One has a tag if its row did, or if its context has.
    """
    query = select(import_rows).filter_by(study=study.key).where(import_rows.c.position <= study.counted)
    query = query.filter_by(source=source) if source else query.filter_by(automatic=False)
    answers = Answers.joined(
        [
            _completed(each, row)
            for row in connection.execute(query.order_by(import_rows.c.number)).all()
            for each in imports.stored(connection, study, row.number)
        ]
    )
    if not len(answers):
        return answers
    group, tag = selection
    people = [*annotators.imported_members(connection, study, group), *([] if group else [ANONYMOUS])]
    answers = imports.as_ties(answers).take(np.isin(answers.records["annotator"], people))
    if (catalog.context >= 0).any():  # each candidate responds to one context, whatever a row says
        own = np.append(catalog.context, -1)[np.minimum(answers.records["left"], len(catalog))]
        labels = Labels(list(map(normal_id, catalog.context_ids)), own)
        answers = replace(answers, details=answers.details.labelled(CONTEXT, labels))
    if tag is None:
        return answers
    by_context = np.append(catalog.tagged(tag), False)[context_numbers(answers.details, catalog)]
    return answers.take(by_context | answers.details.tagged(tag))


def _completed(answers: Answers, source: AnyRow) -> Answers:
    """With what their import's row says of them all. An answer's own side goes first."""
    own = answers.details.numbers.get(SIDE)
    side = float(source.sided) if own is None else np.nan_to_num(own, nan=source.sided)
    return replace(answers, details=answers.details.having({SIDE: side, WORDING: float(source.wording)}))


def context_numbers(details: Details, catalog: Catalog) -> Ints:
    """Each answer's context in the catalog, or -1 while the study has no prompt of that name."""
    named = details.label(CONTEXT)
    return np.asarray(named.each([catalog.context_numbers.get(name, -1) for name in named.names], -1))


def tags(connection: Connection, study: StudyRecord, automatic: bool = False) -> dict[str, set[str]]:
    """Each tag that people's imports brought, with its contexts. With `automatic`, judges' too."""
    chosen = select(import_rows.c.number).filter_by(
        study=study.key, **{} if automatic else {"automatic": False}
    )
    conditions = comparisons.c.import_number.in_(chosen), comparisons.c.details.is_not(None)
    found = defaultdict[str, set[str]](set)
    for _, answers in imports.detailed_chunks(connection, study, *conditions):
        lists, contexts = answers.details.label(TAGS), answers.details.label(CONTEXT)
        for own, context in set(zip(lists.codes.tolist(), contexts.codes.tolist(), strict=True)):
            for tag in lists.names[own].split("\n") if own >= 0 else ():
                found[tag].update([contexts.names[context]] if context >= 0 else [])
    return dict(found)


def only_judged(connection: Connection, study: StudyRecord) -> Ints:
    """The candidates that an automatic judge names, and no import of people's answers does."""

    def named(automatic: bool) -> Ints:
        chosen = select(import_rows.c.number).filter_by(study=study.key, automatic=automatic)
        chosen = chosen.where(import_rows.c.position <= study.counted)
        is_named = np.zeros(ZERO + 1, bool)
        for _, records in imports.chunks(connection, study, comparisons.c.import_number.in_(chosen)):
            is_named[records["left"]] = is_named[records["right"]] = True
        return np.flatnonzero(is_named)

    return np.setdiff1d(judged, named(False)) if len(judged := named(True)) else judged
