"""Drawing a list ballot, which is either even or aimed: see `rates`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from hustings.designs.dealing import NO_CONTEXT, Dealt, Hand, Options, deal_apart, identity
from hustings.designs.history import History
from hustings.designs.lists.aiming import Aim
from hustings.designs.lists.dealt import STARTING_DRAWS
from hustings.designs.lists.rates import newest_of, write_even
from hustings.designs.real_options import Asker
from hustings.questions.base import Question
from hustings.questions.paper import MOST_QUESTIONS, Paper

if TYPE_CHECKING:
    from hustings.designs.lists.design import ListDesign


@dataclass(frozen=True)
class ListDrawer:
    asker: Asker
    length: int  # of a ballot
    options: int  # in a question
    newest: int  # see `ListDesign.newest`
    apart: float  # see `Dealer.share_apart`

    @cached_property
    def _contexts(self) -> Sequence[int]:
        return range(len(self.asker.catalog.context_ids)) or NO_CONTEXT

    @cached_property
    def askable(self) -> int:
        """How many different questions can be shown."""
        catalog, pool = self.asker.catalog, len(self.asker.catalog.active)
        alike = sum(
            self.asker.all_alike(context, pool) for context in catalog.twins if context in self._contexts
        )
        return int(self.asker.dealer.questions(pool)) * len(self._contexts) - alike

    def draw(self, rng: np.random.Generator, aim: Aim | None, history: "ListHistory") -> Paper | None:
        """Up to `length` questions that the annotator has not seen."""
        if (unseen := self.askable - history.shown) <= 0:
            return None
        sheet = _Sheet(history)
        owes_a_deal = history.began_evenly and len(history.dealt.serials) < STARTING_DRAWS
        if aim is None or owes_a_deal or rng.random() < aim.even:
            draw = write_even(self.newest)
            for options, context in self._deal(rng, history):
                sheet.add(self.asker.question(options, context))
        else:
            draw = aim.rates
            for options in aim.draw(rng, self.options, self.length):
                sheet.add(self._aimed(rng, options, sheet))

        # Draws that are not shown leave room. How much depends on the draws, so what fills it is not one.
        while len(sheet.shown) < min(self.length, unseen):
            if (filler := self._filler(rng, history)).is_shown and sheet.is_new(filler):
                sheet.add(filler)
        return Paper(sheet.questions, draw, history.papers, unseen <= self.length, shown=sheet.shown)

    def _deal(self, rng: np.random.Generator, history: "ListHistory") -> list[Dealt]:
        active = self.asker.catalog.active
        if self.apart and not history.papers and rng.random() < self.apart:
            return deal_apart(rng, active, self._contexts, self.options, self.length)
        return self.asker.dealer.deal(rng, active, self._contexts, history.dealt, self.length)

    def _filler(self, rng: np.random.Generator, history: "ListHistory") -> Question:
        """All questions that are new to the annotator are equally likely."""
        active = self.asker.catalog.active
        if scarce := history.asked.draw_scarce(rng, active, self._contexts, self.options):
            return self.asker.question(*scarce, reads=())
        return replace(self.asker.around(rng, int(rng.choice(active)), active, self._contexts), reads=())

    def _aimed(self, rng: np.random.Generator, options: Options, sheet: "_Sheet") -> Question:
        """With its target, which comes first, at a random place, and in a context new to this paper."""
        place, (target, *others) = int(rng.integers(len(options))), options
        others.insert(place, target)
        taken = {each.context for each in sheet.questions if set(each.options) == set(options)}
        while (context := self._contexts[int(rng.integers(len(self._contexts)))]) in taken:
            if len(taken) == len(self._contexts):
                break
        return self.asker.question(tuple(others), context, (place,))

    def is_shown(self, question: Question) -> bool:
        """As the candidates read now, which a correction may have changed since it was asked."""
        return (
            not self.asker.catalog.twins or self.asker.question(question.options, question.context).is_shown
        )


class ListHistory(History):
    """An annotator's questions, of those that the list could still ask."""

    def __init__(
        self,
    ) -> None:
        super().__init__()
        self.asked, self.shown = Hand(), 0  # all of them, and how many the list would show
        self.dealt = Hand()  # those of even deals from the list as it is now
        self.began_evenly = False

    def add(self, paper: Paper, design: "ListDesign") -> None:
        drawer = design.drawer
        if not self.papers:
            self.began_evenly = paper.questions[0].reads is None
        # Dealing starts again whenever the list grows, so that each deal is even over one list.
        if not (is_current := not drawer.newest or newest_of(paper.draw) == drawer.newest):
            self.dealt = Hand()
        for serial, each in drawer.asker.still_askable(paper):
            if len(each.options) != drawer.options:
                continue
            if each.repeats < 0:
                self.asked.add(each.options, each.context, serial)
                self.shown += drawer.is_shown(each)
            if is_current and each.reads is None:
                self.dealt.add(each.options, each.context)
        super().add(paper, design)


class _Sheet:
    """A paper as it is being drawn."""

    def __init__(self, history: ListHistory) -> None:
        self._first_serial, self._earlier = history.papers * MOST_QUESTIONS, history.asked.serials
        self._serials: dict[Dealt, int] = {}
        self.questions: list[Question] = []
        self.shown: list[int] = []  # places

    def is_new(self, question: Question) -> bool:
        key = identity(question.options, question.context)
        return key not in self._earlier and key not in self._serials

    def add(self, question: Question) -> None:
        """One that the annotator has had is not shown again: their answer to it stands."""
        key, place = identity(question.options, question.context), len(self.questions)
        serial = self._first_serial + place
        if (first := self._serials.setdefault(key, self._earlier.get(key, serial))) != serial:
            question = replace(question, repeats=first)
        self.questions.append(question)
        if question.is_shown:
            self.shown.append(place)
