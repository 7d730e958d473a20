"""A study's leaderboard, from its live answers and its imported comparisons."""

import numpy as np

from hustings.designs.base import Design, Tally
from hustings.questions.base import question_type
from hustings.questions.readings import Readings
from hustings.results.leaderboard_report import NEEDS, TEXT_SHOWN, build_leaderboard
from hustings.results.view import View
from hustings.runtime.cache import Cached, array_bytes
from hustings.schemas.leaderboard import Leaderboard, LeaderboardQuery, Model
from hustings.schemas.problem import not_identifiable
from hustings.stats.leaderboard.tally import RECORD, Records, Tallies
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
    numbers = np.union1d(np.asarray(view.scope(query.context).numbers), catalog.imported).astype(np.int64)
    tallies, model = _imported(view), query.model or ask.leaderboard_model
    if not _is_asked(view, model) and not tallies.read_by(model).answers:
        raise not_identifiable(
            f"{model} needs {NEEDS[model]} of real candidates, and this study's ballots "
            "ask for none. Import some, or read its ranking."
        )
    with view.tallies({"leaderboard": lambda: LiveTally(len(catalog))}, weighted=False) as found:
        live, surplus = found["leaderboard"].read(), int(found["leaderboard"].surplus[numbers].sum())
    ids = {texts.subject(number): catalog.ids[number] for number in numbers.tolist()}
    with view.service.database.read() as connection:
        words = texts.load(connection, study.key, ids, study.wording, TEXT_SHOWN)
    starts = {ids[subject]: text for subject, (text, _) in words.items() if text}
    query = query.model_copy(update={"top": query.top or study.settings.top})
    result = build_leaderboard((tallies + live).among(numbers), list(ids.values()), starts, query, model)

    shared = view.preamble(query, result.annotators, result.answers)
    # The design's own assumptions are about its readings, which a leaderboard does not use.
    assumes = [each for each in shared["assumes"] if each not in view.design.assumes()] + result.assumes
    if live.read_by(model) is live.choices:
        result.answers -= surplus
        assumes += ask.leaderboard_assumes
    return result.model_copy(
        update={name: shared[name] for name in ("speaks_for", "verified", "few_addresses")}
        | {"assumes": assumes, "warnings": result.warnings + view.address_warnings()}
    )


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
