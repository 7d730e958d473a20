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
from hustings.results.leaderboard_answers import has_responses, imported_answers, live_answers, with_lengths
from hustings.results.leaderboard_controls import CHECKED, Tallied, control_names, tallied
from hustings.results.leaderboard_fit import Fitted, Fitting
from hustings.results.leaderboard_lead import checked
from hustings.results.leaderboard_report import (
    NEEDS,
    TEXT_SHOWN,
    build_leaderboard,
    leader_to_check,
    models_for,
    warn,
)
from hustings.results.view import View
from hustings.results.weighting import Weighting, targets_of
from hustings.runtime.cache import Cached, array_bytes
from hustings.schemas.leaderboard import Leaderboard, LeaderboardQuery, Model
from hustings.schemas.problem import invalid, not_found, not_identifiable
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.disclosure import Cell
from hustings.stats.leaderboard.details import LENGTH, POSITION, Answers
from hustings.stats.leaderboard.lead import lopsided
from hustings.stats.leaderboard.tally import ANONYMOUS, RECORD, PairTally, Records, Tallies
from hustings.store import imports, texts
from hustings.store.imported import only_judged

_IMPORTED = Cached["_Imported"](("version",))
_FITTED = Cached[tuple[bytes, Fitted]](("revision",))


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
    if _is_judge(view, query.source):
        view, query = _of_judge(view), query.model_copy(update={"speaks_for": "population"})
    study, catalog, ask = view.study, view.design.catalog, question_type(view.study.settings.ask)
    imported = _Imported.of(view, query.source)
    asked = np.asarray(view.scope(query.context).numbers)
    numbers = np.union1d(asked, np.setdiff1d(catalog.imported, imported.hidden)).astype(np.int64)
    if query.source:
        numbers = np.intersect1d(numbers, imported.named)
    model = query.model or ask.leaderboard_model
    if not imported.tallies.read_by(model).answers and not _is_asked(view, model):
        raise not_identifiable(
            f"{model} needs {NEEDS[model]} of real candidates, and this study's ballots "
            "ask for none. Import some, or read its ranking."
        )
    query = query.model_copy(update={"top": query.top or study.settings.top})
    answers = _Answers.of(view, numbers, asked, model, query)
    counted, weighting = answers.counted, Weighting()
    if view.weighted and study.settings.targets:
        everyone = (
            _Answers.of(replace(view, group=()), numbers, asked, model, query) if view.group else answers
        )
        tally, weighting = _raked(view, counted.tally, everyone.counted.tally)
        counted = counted._replace(tally=tally)

    ids = {texts.subject(number): catalog.ids[number] for number in numbers.tolist()}
    with view.service.database.read() as connection:
        words = texts.load(connection, study.key, ids, study.wording, TEXT_SHOWN)
    starts = {ids[subject]: own.text for subject, own in words.items() if own.text}
    fit = partial(_fit_once, view, query)
    result = build_leaderboard(counted, list(ids.values()), starts, query, model, weighting.shortfall, fit)

    live = answers.live.choices.answers
    may_be_lopsided = imported.is_lopsided or (live and has_responses(view))
    if may_be_lopsided and (leader := leader_to_check(result)):
        warn(result, checked(view, numbers, leader, imported.tallies.choices.answers, query.source))
    shown = [LENGTH] * has_responses(view) + [POSITION] if live else []
    result.available_controls = list(dict.fromkeys(shown + imported.controls))
    result.available_models = models_for(
        *(
            one.answers + other.answers
            for one, other in zip(vars(answers.live).values(), vars(imported.tallies).values(), strict=True)
        )
    )
    if imported.automatic:
        return result

    shared = view.preamble(query, result.annotators, result.answers, weighting=weighting)
    # The design's own assumptions are about its readings, which a leaderboard does not use.
    assumes = [each for each in shared["assumes"] if each not in view.design.assumes()] + result.assumes
    if counted.all.read_by(model) is counted.all.choices:
        result.answers -= answers.surplus
        assumes += ask.leaderboard_assumes
    warnings = result.warnings + weighting.warnings(study.settings) + view.address_warnings()
    return result.model_copy(
        update={name: shared[name] for name in ("verified", "few_addresses")}
        | weighting.fields(study.settings)
        | {"assumes": assumes, "warnings": warnings}
    )


def _fit_once(view: View, query: LeaderboardQuery, fitting: Fitting) -> Fitted:
    """Another confidence, or a change to the study that leaves its answers alone, needs no new fit."""
    cache, digest = view.service.cache, fitting.digest()
    which = query.model_dump_json(exclude={"confidence", "bounds", "fresh", "format", "separator"})
    found = cache.get(_FITTED, view.study, (view.selection, which))
    if found is None or found[0] != digest:
        found = digest, fitting.run()
        cache.put(_FITTED, view.study, (view.selection, which), found, array_bytes(found))
    return found[1]


def _is_judge(view: View, source: str | None) -> bool:
    """Raises a `Problem` if the study has no such source."""
    if not source:
        return False
    with view.service.database.read() as connection:
        sources = imports.sources(connection, view.study)
    if source not in sources:
        raise not_found("source", source)
    return sources[source]


def _of_judge(view: View) -> View:
    """Its votes count even in a closed study, and so do the candidates and prompts that have come since."""
    if view.group:
        raise invalid("An automatic judge is in no group of annotators, so leave `where` out.")
    design = view.service.directory.load_design(view.study, as_closed=False)
    return replace(view, design=design, weighted=False)


class _Imported(NamedTuple):
    """What is kept of a view's imported answers: people's, or those of one source."""

    tallies: Tallies
    automatic: bool
    named: Ints  # the candidates that they are about
    hidden: Ints  # those that only a judge has named, unless this is a judge
    controls: list[str]
    is_lopsided: bool  # in length or side

    @classmethod
    def of(cls, view: View, source: str | None) -> "_Imported":
        study, cache = view.study, view.service.cache
        if found := cache.get(_IMPORTED, study, (view.selection, source)):
            return found
        automatic = _is_judge(view, source)
        with view.service.database.read() as connection:
            has_unasked = view.design.catalog.imported and not automatic
            hidden = only_judged(connection, study) if has_unasked else np.zeros(0, np.int64)
        answers = with_lengths(view, imported_answers(view, source))
        named = np.union1d(answers.records["left"], answers.records["right"]) if source else hidden[:0]
        is_lopsided = bool(lopsided(answers.sample(CHECKED / max(len(answers), 1))))
        found = cls(
            Tallies.of(answers.records), automatic, named, hidden, answers.details.controls(), is_lopsided
        )
        return cache.put(_IMPORTED, study, (view.selection, source), found, array_bytes(found))


class _Answers(NamedTuple):
    """Live and imported ones together, about some candidates, who are numbered by their places."""

    counted: Tallied
    live: Tallies  # by the catalog's numbers
    surplus: int

    @classmethod
    def of(cls, view: View, numbers: Ints, asked: Ints, model: Model, query: LeaderboardQuery) -> Self:
        """Ballots are about those of the `numbers` that are `asked`."""
        imported, controls = _Imported.of(view, query.source), control_names(query.control)
        live, surplus, empty = Tallies(), 0, partial(LiveTally, len(view.design.catalog))
        if not query.source:
            with view.tallies({"leaderboard": empty}, weighted=False) as found:
                live, surplus = found["leaderboard"].read(), int(found["leaderboard"].surplus[numbers].sum())
        if controls or imported.automatic:
            parts = [] if query.source else [live_answers(view, view.position or 0)]
            answers = with_lengths(view, Answers.joined([*parts, imported_answers(view, query.source)]))
            counted = tallied(answers.among(numbers), model, controls, imported.automatic)
        else:
            counted = Tallied(tallies := (imported.tallies + live).among(numbers), tallies.read_by(model))
        keeps_live = set(controls) <= {POSITION, *[LENGTH] * has_responses(view)}
        if guarantee(query).panel:
            own = live.read_by(model).among(asked) if keeps_live else PairTally()
            counted = counted._replace(tally=as_panel(view.design, counted.tally, own, asked))
        return cls(counted, live, surplus * keeps_live)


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
