"""Designs and readings for simulated annotators, made without a server."""

from dataclasses import replace

import numpy as np

from hustings.designs.catalog import Catalog
from hustings.designs.lists import ListDesign
from hustings.questions.base import question_type
from hustings.questions.paper import AnswerEvent
from hustings.questions.readings import FOR_LEFT, FOR_RIGHT, ROW, STANDING, Readings
from hustings.schemas.study import Settings
from hustings.simulate.answering import Manner


def by_sign(margin):
    """The reply to a pair."""
    return {"choice": "left" if margin > 0 else "right" if margin < 0 else "tie"}


def manner_of(settings, **how):
    return Manner(question_type(settings.ask), settings, **how)


def by_scores(question, scores, manner, rng):
    """The reply of someone with these [N] scores, who sees only one of the options that read alike."""
    visible = list(question.visible)
    reply = manner.reply(scores[[question.options[each] for each in visible]], rng)
    return question.restate(reply, visible)


def answered(paper, reply_to, position=1, most=None):
    """The paper with `reply_to(question)` as the answer to each of its questions, or to the first `most`."""
    events = [
        AnswerEvent(each, reply_to(paper.questions[each]), position, 0, 0) for each in paper.shown[:most]
    ]
    return replace(paper, answers=events)


def readings_of(papers, owners, settings):
    """From answered papers, sorted by their owners."""
    return Readings.gather(
        owners, [each.readings(settings) for each in papers], [each.draw for each in papers]
    )


def blank_rows(places, kind):
    """One row for each question at those places of a first ballot, to be filled in. Faster than papers."""
    rows = np.zeros(np.shape(places), ROW)
    rows["kind"], rows["place"], rows["origin"] = kind, places, places
    for name in "left", "right", "context", "audit":
        rows[name] = -1
    rows["first"] = rows["shown"] = True
    rows["value"], rows["reads"], rows["position"], rows["until"] = np.nan, FOR_LEFT | FOR_RIGHT, 1, STANDING
    return rows


def catalog_of(context, late=(), retired=(), prompts=0):
    """Candidates named by their numbers. `context` holds each one's, or -1 throughout.

    In a list, every candidate responds to each of so many `prompts`.
    """
    context = np.asarray(context, np.int64)
    numbers = np.arange(len(context))
    contexts = [f"p{each}" for each in range(prompts or context.max(initial=-1) + 1)]
    flags = np.isin(numbers, late) * (numbers + 1), np.isin(numbers, retired)
    return Catalog([str(each) for each in numbers], context, *flags, contexts)


def list_design(candidates, prompts=0, **settings):
    settings = Settings(name="Simulated", kind="list", **settings)
    return ListDesign(settings, catalog_of([-1] * candidates, prompts=prompts), None, b"")
