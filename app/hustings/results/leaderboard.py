"""A study's leaderboard, from its live answers and its imported comparisons."""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from hustings.designs.base import Design, Tally
from hustings.questions.base import question_type
from hustings.questions.readings import Readings
from hustings.results.figures import guarantee
from hustings.results.leaderboard_report import NEEDS, TEXT_SHOWN, build_leaderboard
from hustings.results.view import View
from hustings.results.weighting import Weighting, targets_of
from hustings.runtime.cache import Cached, array_bytes
from hustings.schemas.leaderboard import Leaderboard, LeaderboardQuery, Model
from hustings.schemas.problem import not_identifiable
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.disclosure import Cell
from hustings.stats.leaderboard.tally import ANONYMOUS, RECORD, PairTally, Records, Tallies
from hustings.store import texts

_IMPORTED = Cached[Tallies](("version",))


class LiveTally(Tally):
    """The comparisons and ratings in live answers. Audits are left out: people choose one side of those."""

    def __init__(self, candidates: int) -> None:
        self._settled = Tallies()
        self._waiting: dict[int, list[Records]] = {1: [], -1: []}
        self.surplus = np.zeros(candidates)  # comparisons beyond one for each answer, by their left side

    def _add(self, readings: Readings, design: Design, sign: int) -> None:
        readings = readings.for_models()
        readings = readings.select(~readings.showing(design.catalog.retired))
        self._waiting[sign].append(readings.records())
        is_surplus = (np.diff(readings.question, prepend=-1) == 0) | ~readings.rows["shown"]
        np.add.at(self.surplus, readings.rows["left"][is_surplus], sign)

    def read(self) -> Tallies:
        """Changes are merged here, all at once, since a merge takes as long for one answer as for many."""
        added, removed = (
            Tallies.of(np.concatenate([np.empty(0, RECORD), *each])) for each in self._waiting.values()
        )
        self._settled = self._settled + added - removed  # in this order, or a revision would cancel out
        self._waiting = {1: [], -1: []}
        return self._settled


def leaderboard(view: View, query: LeaderboardQuery) -> Leaderboard:
    study, catalog, ask = view.study, view.design.catalog, question_type(view.study.settings.ask)
    asked = np.asarray(view.scope(query.context).numbers)
    numbers = np.union1d(asked, catalog.imported).astype(np.int64)
    model = query.model or ask.leaderboard_model
    if not _is_asked(view, model) and not _imported(view).read_by(model).answers:
        raise not_identifiable(
            f"{model} needs {NEEDS[model]} of real candidates, and this study's ballots "
            "ask for none. Import some, or read its ranking."
        )
    query = query.model_copy(update={"top": query.top or study.settings.top})
    answers = _Answers.of(view, numbers, asked, model, guarantee(query).panel)
    tally, weighting = answers.tally, Weighting()
    if view.weighted and study.settings.targets:
        everyone = answers
        if view.group:
            everyone = _Answers.of(replace(view, group=()), numbers, asked, model, guarantee(query).panel)
        tally, weighting = _raked(view, tally, everyone.tally)

    ids = {texts.subject(number): catalog.ids[number] for number in numbers.tolist()}
    with view.service.database.read() as connection:
        words = texts.load(connection, study.key, ids, study.wording, TEXT_SHOWN)
    starts = {ids[subject]: own.text for subject, own in words.items() if own.text}
    result = build_leaderboard(
        answers.all, tally, list(ids.values()), starts, query, model, weighting.shortfall
    )

    shared = view.preamble(query, result.annotators, result.answers, weighting=weighting)
    # The design's own assumptions are about its readings, which a leaderboard does not use.
    assumes = [each for each in shared["assumes"] if each not in view.design.assumes()] + result.assumes
    if answers.all.read_by(model) is answers.all.choices:
        result.answers -= answers.surplus
        assumes += ask.leaderboard_assumes
    warnings = result.warnings + weighting.warnings(study.settings) + view.address_warnings()
    return result.model_copy(
        update={name: shared[name] for name in ("verified", "few_addresses")}
        | weighting.fields(study.settings)
        | {"assumes": assumes, "warnings": warnings}
    )


class _Answers(NamedTuple):
    """Live and imported ones together, about some candidates, who are numbered by their places."""

    all: Tallies
    tally: PairTally  # that the model reads
    surplus: int

    @classmethod
    def of(cls, view: View, numbers: Ints, asked: Ints, model: Model, panel: bool) -> Self:
        """Ballots are about those of the `numbers` that are `asked`."""
        empty = partial(LiveTally, len(view.design.catalog))
        with view.tallies({"leaderboard": empty}, weighted=False) as found:
            live, surplus = found["leaderboard"].read(), int(found["leaderboard"].surplus[numbers].sum())
        tallies = (_imported(view) + live).among(numbers)
        tally = tallies.read_by(model)
        if panel:
            tally = as_panel(view.design, tally, live.read_by(model).among(asked), asked)
        return cls(tallies, tally, surplus)


def as_panel(design: Design, tally: PairTally, live: PairTally, asked: Ints) -> PairTally:
    """With a bound on how each member's answers depend on each other. The `live` ones are on ballots.

    Comparisons from one question, or from neighbours in a chain, may err together. But nobody is asked a
    question twice, so the more of them a member has answered, the less is left to chance.
    """
    settings, catalog = design.settings, design.catalog
    ask, size, place = question_type(settings.ask), len(asked), tally.annotator - ANONYMOUS
    options = min(ask.size(settings), size)
    contexts = max(len(catalog.context_ids), 1) if settings.kind == "list" else 1

    def by_member(values: Floats | Bools) -> Floats:
        return np.asarray(
            np.bincount(live.annotator - ANONYMOUS, values, place.max(initial=0) + 1)[place], float
        )

    given, overlap = by_member(live.counts), max(options - 1, 1) + np.zeros(len(place))
    if ask.chained and contexts == 1:  # a chain meets all candidates alike, but for its last lap
        overlap += np.minimum(size / np.maximum(given, 1), 1)
    if options > 2:
        return tally.as_panel(np.where(given > 0, overlap, 1))
    cells = max(math.comb(size, options), 1)
    unasked = 1.0 - (by_member(live.counts == contexts) == cells)
    if settings.sampling == "uniform" and not catalog.late[asked].any():
        unasked = np.maximum(1 - given / (cells * contexts), 0)
    overlap *= np.where(given == tally.per_annotator(tally.counts), unasked, 1)
    return tally.as_panel(np.where(given > 0, overlap, 1))


def _raked(view: View, tally: PairTally, everyone: PairTally) -> tuple[PairTally, Weighting]:
    """A leaderboard has people that a ranking has not, and weighs answers, so it rakes those by itself."""
    numbers, person = np.unique(everyone.annotator, return_inverse=True)
    cells, weight, people = view.cells(numbers), defaultdict[Cell, float](float), Counter[Cell]()
    heads = np.where(numbers == ANONYMOUS, everyone.anonymous_answers, 1)
    for cell, own, count in zip(cells, np.bincount(person, everyone.sums[0]), heads.tolist(), strict=True):
        weight[cell] += own
        people[cell] += count
    targets = targets_of(view.study.settings)
    weighting = Weighting.of(weight, weight, people, targets, view.group, view.guarded)
    if weighting.weights:
        tally = tally.weighted(weighting.weights.of(cells)[np.searchsorted(numbers, tally.annotator)])
    return tally, weighting


def _is_asked(view: View, model: Model) -> bool:
    """Whether the study's own ballots give what the model scores."""
    if model == "cardinal":
        return bool(question_type(view.study.settings.ask).leaderboard_model == model)
    return view.design.compares_candidates and (
        model != "paired_linear" or view.study.settings.scale == "difference"
    )


def _imported(view: View) -> Tallies:
    if (tallies := view.service.cache.get(_IMPORTED, view.study, view.group)) is None:
        tallies = Tallies.of(view.imported())
        view.service.cache.put(_IMPORTED, view.study, view.group, tallies, array_bytes(tallies))
    return tallies
