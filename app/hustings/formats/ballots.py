"""A ballot's questions and answers as people see them: with ids, and in the ballot's own wording."""

from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from hustings.designs.base import Design
from hustings.questions.base import Json, Question
from hustings.questions.paper import Paper
from hustings.schemas.common import normal_id
from hustings.store import texts
from hustings.store.ballots import BallotRecord
from hustings.store.checks import CheckRecord
from hustings.store.texts import Script, Words

_CHECKS = -(2**20)  # below this, subjects that no stored text has stand for the words of attention checks
_PER_CHECK = 16
_FIRST_CANDIDATE = texts.subject(0)


def subjects(design: Design, questions: list[Question]) -> set[int]:
    """All the stored texts that it takes to show these questions, none of which is a check."""
    needed = {texts.QUESTION}
    for question in questions:
        first = _first_subject(design, question)
        for each in question.options:
            needed.add(first + each)
        if question.context >= 0:
            needed.add(texts.subject(context=question.context))
    return needed


def shown_questions(paper: Paper) -> list[Question]:
    """Those of the design, without checks."""
    count = len(paper.questions)
    return [paper.questions[place] for place in paper.shown if place < count]


def count_withdrawn(design: Design, paper: Paper) -> int:
    """How many of the options that it shows have been withdrawn."""
    if not (withdrawn := design.catalog.withdrawn):
        return 0
    return sum(each.options[place] in withdrawn for each in shown_questions(paper) for place in each.visible)


def _first_subject(design: Design, question: Question) -> int:
    """Of candidate 0, and the others follow. Where all respond to every context, it is the response."""
    if question.attention >= 0:
        return _CHECKS - _PER_CHECK * (question.attention + 1) + 1
    if question.context >= 0 and design.rules.needs_responses:
        return texts.subject(0, question.context)
    return _FIRST_CANDIDATE


def _prompt_subject(design: Design, question: Question) -> int | None:
    if question.attention >= 0:
        return _first_subject(design, question) - 1 if design.catalog.context_ids else None
    return texts.subject(context=question.context) if question.context >= 0 else None


class Places(dict[str, int]):
    """Options' places by their ids, however those are spelled. The exact spelling goes first."""

    def __missing__(self, name: str) -> int:
        for known, place in self.items():
            if normal_id(known) == normal_id(name):
                return place
        raise KeyError(name)

    @classmethod
    def of(cls, question: Question, *ids: Sequence[str]) -> Self:
        """Of the options that are shown. Each of the `ids` names all of the question's options in order."""
        return cls({each[place]: place for place in reversed(question.visible) for each in ids})


def option_places(design: Design, ballot: str, question: Question) -> Places:
    """By each option's own id and by its blind one. `studies.blinding` says who may use which."""
    return Places.of(question, question.blind_ids(blind_prefix(ballot)), own_ids(design, ballot, question))


def own_ids(design: Design, ballot: str, question: Question) -> list[str]:
    """Of its options. Those of a check have none but their blind ones."""
    if question.attention >= 0:
        return question.blind_ids(blind_prefix(ballot))
    return list(map(design.catalog.ids.__getitem__, question.options))


def blind_prefix(ballot: str) -> str:
    """Random, so that no blind id can be taken for a candidate's own."""
    return ballot[-8:]


@dataclass(slots=True)
class Display:
    design: Design
    script: Script  # of all the `subjects`
    ballot: str = ""  # its id
    blind: bool = False  # it must not say who wrote a response
    masked: bool = False  # nor which question is a check. No id then says anything.
    levels: dict[int, Json] = field(default_factory=dict)  # of checks' options that are profiles, by subject

    @classmethod
    def of(
        cls, design: Design, script: Script, ballot: BallotRecord, checks: Sequence[CheckRecord], blind: bool
    ) -> Self:
        """A check's words join the script, so that one code shows it and the other questions."""
        if not ballot.paper.checks:
            return cls(design, script, ballot.id, blind)
        words, levels = dict[int, Words](), dict[int, Json]()
        for question, *_ in ballot.paper.checks:
            check, first = checks[question.attention].content, _first_subject(design, question)
            theirs = [
                Words.of(check.prompt),
                *(Words.of(each.text, each.image_url) for each in check.options),
            ]
            words.update(enumerate(theirs, first - 1))
            levels |= {
                subject: each.levels for subject, each in enumerate(check.options, first) if each.levels
            }
        joined = ChainMap(words, script.words)  # type: ignore[arg-type]  # only the first is ever written to
        return cls(design, script._replace(words=joined), ballot.id, blind, blind, levels)

    @property
    def title(self) -> str:
        return self.script.text(texts.QUESTION) or ""

    def prompt(self, question: Question) -> str | None:
        subject = _prompt_subject(self.design, question)
        return None if subject is None else self.script.text(subject)

    def ids(self, question: Question) -> list[str]:
        """Of all its options."""
        if self.masked or (self.blind and self.design.blinds and not self._shows_ids(question)):
            return question.blind_ids(blind_prefix(self.ballot))
        return own_ids(self.design, self.ballot, question)

    def _shows_ids(self, question: Question) -> bool:
        """An option with neither text nor image is known by its id, unless it is an empty response."""
        blank = [each.text is None and each.image_url is None for each in self.originals(question)]
        return all(blank) if question.context >= 0 else any(blank)

    def originals(self, question: Question) -> list[Words]:
        """Of all its options, before any translation."""
        first = _first_subject(self.design, question)
        return [self.script.words[first + each] for each in question.options]

    def options(self, question: Question) -> list[Json]:
        """Those that are shown, as `schemas.ballot.Option`."""
        design, script = self.design, self.script
        ids, first, options = self.ids(question), _first_subject(design, question), []
        for place in question.visible:
            number = question.options[place]
            text, image_url, turns = words = script.words[first + number]
            option: Json = {"id": ids[place]}
            if question.attention < 0:
                option |= design.describe_option(number)
                if number in design.catalog.withdrawn:
                    option["withdrawn"] = True
            elif levels := self.levels.get(first + number):
                option["profile"] = self._profile(levels)
            if text is not None:
                option["text"] = text
            if turns:
                option |= self._turns(words)
            if image_url is not None:
                option["image_url"] = image_url
            elif text is None:
                if question.context >= 0 and not self._shows_ids(question):
                    option["text"] = ""
                elif self.masked and "profile" not in option:
                    option["text"] = design.catalog.ids[number]
            options.append(option)
        return list(map(self._translated, options)) if script.translations else options

    def _profile(self, levels: Json) -> list[Json]:
        settings = self.design.settings
        return [each.line(levels[each.name], settings.language) for each in settings.attributes or ()]

    def _translated(self, option: Json) -> Json:
        say = self.script.say
        if "profile" in option:
            settings = self.design.settings
            language = self.script.language or settings.language
            lines = zip(settings.attributes or (), option["profile"], strict=True)
            option = option | {"profile": [each.line(line["value"], language, say) for each, line in lines]}
        if "text" in option:
            return option | {"text": say(option["text"])}
        if "image_url" not in option and option["id"] in self.script.translations:  # it is shown by its id
            return option | {"text": say(option["id"])}
        return option

    def question(self, paper: Paper, place: int) -> Json:
        """As in `schemas.ballot`."""
        question = paper.question(place)
        shown = {"type": question.type, **question.show(self.options(question))}
        if question.attention < 0:
            shown |= self.design.describe_draw(paper.draw, place)
        if self.script.translations and not question.options:  # the design drew its profiles
            shown |= {side: self._translated(shown[side]) for side in ("left", "right") if side in shown}
        if (subject := _prompt_subject(self.design, question)) is not None:
            shown["context"] = self._context(question, subject)
        return shown

    def _context(self, question: Question, subject: int) -> Json:
        words = self.script.words[subject]
        if self.masked or question.attention >= 0:
            name = f"{blind_prefix(self.ballot)}-{words.digest() % 2**32:08x}"
        else:
            name = self.design.catalog.context_ids[question.context]
        return {"id": name, "text": self.script.text(subject) or "", **self._turns(words)}

    def _turns(self, words: Words) -> Json:
        """Of a conversation. A translation is of its transcript, and is shown in their place."""
        return {"turns": words.turns} if words.turns and words.text not in self.script.translations else {}

    def answers(self, paper: Paper) -> list[Json]:
        """The standing ones, as they were given."""
        asked = ((paper.question(each.place), each.reply) for each in paper.standing())
        return [question.restate(reply, self.ids(question)) for question, reply in asked]

    def solutions(self, paper: Paper, checks: Sequence[CheckRecord]) -> list[Json]:
        """As `schemas.ballot.BallotCheck`."""
        return [
            {
                "id": checks[each.question.attention].content.id,
                "question": each.turn,
                "answer": each.question.restate(
                    each.passing_reply(self.design.settings), self.ids(each.question)
                ),
            }
            for each in paper.checks
        ]
