"""Drawing a list ballot, which is either even or aimed: see `rates`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hustings.designs.dealing import NO_CONTEXT, Dealt, Options, deal_apart, identity
from hustings.designs.lists.aiming import Aim
from hustings.designs.lists.dealt import STARTING_DRAWS
from hustings.designs.lists.rates import newest_of, write_even
from hustings.designs.real_options import Asker
from hustings.questions.base import Question
from hustings.questions.paper import MOST_QUESTIONS, Paper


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

    def draw(self, rng: np.random.Generator, aim: Aim | None, history: Sequence[Paper]) -> Paper | None:
        """Up to `length` questions that the annotator has not seen."""
        earlier = [
            (serial, each)
            for serial, each in self.asker.earlier(history)
            if len(each.options) == self.options
        ]
        originals = [(serial, each) for serial, each in earlier if each.repeats < 0]
        unseen = self.askable - sum(self._is_shown(each) for _, each in originals)
        if unseen <= 0:
            return None
        sheet = _Sheet(
            len(history), {identity(each.options, each.context): serial for serial, each in originals}
        )

        # Dealing starts again whenever the list grows, so that each deal is even over one list.
        since = len(history)
        while since and (not self.newest or newest_of(history[since - 1].draw) == self.newest):
            since -= 1
        dealt = [
            (each.options, each.context)
            for serial, each in earlier
            if each.reads is None and serial >= since * MOST_QUESTIONS
        ]
        owes_a_deal = history and history[0].questions[0].reads is None and len(dealt) < STARTING_DRAWS
        if aim is None or owes_a_deal or rng.random() < aim.even:
            draw = write_even(self.newest)
            for options, context in self._deal(rng, dealt, is_first=not history):
                sheet.add(self.asker.question(options, context))
        else:
            draw = aim.rates
            for options in aim.draw(rng, self.options, self.length):
                sheet.add(self._aimed(rng, options, sheet))

        # Draws that are not shown leave room. How much depends on the draws, so what fills it is not one.
        active = self.asker.catalog.active
        while sheet.shown < min(self.length, unseen):
            filler = replace(
                self.asker.around(rng, int(rng.choice(active)), active, self._contexts), reads=()
            )
            if filler.is_shown and sheet.is_new(filler):
                sheet.add(filler)
        return Paper(sheet.questions, draw, len(history), unseen <= self.length)

    def _deal(self, rng: np.random.Generator, dealt: Sequence[Dealt], is_first: bool) -> list[Dealt]:
        active = self.asker.catalog.active
        if self.apart and is_first and rng.random() < self.apart:
            return deal_apart(rng, active, self._contexts, self.options, self.length)
        return self.asker.dealer.deal(rng, active, self._contexts, dealt, self.length)

    def _aimed(self, rng: np.random.Generator, options: Options, sheet: "_Sheet") -> Question:
        """With its target, which comes first, at a random place, and in a context new to this paper."""
        place, (target, *others) = int(rng.integers(len(options))), options
        others.insert(place, target)
        taken = {each.context for each in sheet.questions if set(each.options) == set(options)}
        while (context := self._contexts[int(rng.integers(len(self._contexts)))]) in taken:
            if len(taken) == len(self._contexts):
                break
        return self.asker.question(tuple(others), context, (place,))

    def _is_shown(self, question: Question) -> bool:
        """As the candidates read now, which a correction may have changed since it was asked."""
        return (
            not self.asker.catalog.twins or self.asker.question(question.options, question.context).is_shown
        )


class _Sheet:
    """A paper as it is being drawn."""

    def __init__(self, number: int, serials: dict[Dealt, int]) -> None:
        self._first_serial, self._serials = number * MOST_QUESTIONS, serials
        self.questions: list[Question] = []
        self.shown = 0

    def is_new(self, question: Question) -> bool:
        return identity(question.options, question.context) not in self._serials

    def add(self, question: Question) -> None:
        """One that the annotator has had is not shown again: their answer to it stands."""
        serial = self._first_serial + len(self.questions)
        first = self._serials.setdefault(identity(question.options, question.context), serial)
        if first != serial and question.options:
            question = replace(question, repeats=first)
        self.questions.append(question)
        self.shown += question.is_shown
