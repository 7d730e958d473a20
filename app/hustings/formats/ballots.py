"""A ballot's questions and answers as people see them: with ids, and in the ballot's own wording."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from hustings.designs.base import Design
from hustings.questions.base import Json, Question
from hustings.questions.paper import Paper
from hustings.schemas.common import normal_id
from hustings.store import texts
from hustings.store.texts import Script


def subjects(design: Design, questions: list[Question]) -> set[int]:
    """All the texts that it takes to show these questions."""
    needed = {texts.QUESTION}
    for question in questions:
        first = _first_subject(design, question)
        needed.update([first + each for each in question.options])
        if question.context >= 0:
            needed.add(texts.subject(context=question.context))
    return needed


def shown_questions(paper: Paper) -> list[Question]:
    return [paper.questions[place] for place in paper.shown]


def count_withdrawn(design: Design, paper: Paper) -> int:
    """How many of the options that it shows have been withdrawn."""
    if not (withdrawn := design.catalog.withdrawn):
        return 0
    return sum(each.options[place] in withdrawn for each in shown_questions(paper) for place in each.visible)


def _first_subject(design: Design, question: Question) -> int:
    """Of candidate 0, and the others follow. Where all respond to every context, it is the response."""
    return texts.subject(
        0, question.context if question.context >= 0 and design.rules.needs_responses else -1
    )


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
    own = [design.catalog.ids[each] for each in question.options]
    return Places.of(question, question.blind_ids(blind_prefix(ballot)), own)


def blind_prefix(ballot: str) -> str:
    """Random, so that no blind id can be taken for a candidate's own."""
    return ballot[-8:]


@dataclass(slots=True)
class Display:
    design: Design
    script: Script  # of all the `subjects`
    blind_for: str | None = None  # the id of a ballot that must not say who wrote a response

    @property
    def title(self) -> str:
        return self.script.text(texts.QUESTION) or ""

    def prompt(self, question: Question) -> str | None:
        return self.script.text(texts.subject(context=question.context)) if question.context >= 0 else None

    def ids(self, question: Question) -> list[str]:
        """Of all its options."""
        if self.blind_for and self.design.blinds and not self._shows_ids(question):
            return question.blind_ids(blind_prefix(self.blind_for))
        return [self.design.catalog.ids[each] for each in question.options]

    def _shows_ids(self, question: Question) -> bool:
        """An option with neither text nor image is known by its id, unless it is an empty response."""
        first = _first_subject(self.design, question)
        words = (self.script.words[first + each] for each in question.options)
        blank = [each.text is None and each.image_url is None for each in words]
        return all(blank) if question.context >= 0 else any(blank)

    def options(self, question: Question) -> list[Json]:
        """Those that are shown, as `schemas.ballot.Option`."""
        ids, first, options = self.ids(question), _first_subject(self.design, question), []
        for place in question.visible:
            number = question.options[place]
            words = self.script.words[first + number]
            option = {"id": ids[place], **self.design.describe_option(number)}
            if words.text is not None:
                option["text"] = words.text
            if words.image_url is not None:
                option["image_url"] = words.image_url
            elif words.text is None and question.context >= 0 and not self._shows_ids(question):
                option["text"] = ""
            if number in self.design.catalog.withdrawn:
                option["withdrawn"] = True
            options.append(self._translated(option) if self.script.translations else option)
        return options

    def _translated(self, option: Json) -> Json:
        say = self.script.say
        if "profile" in option:
            levels = [
                each | {"name": say(each["name"]), "unit": say(each["unit"])} for each in option["profile"]
            ]
            option = option | {"profile": levels}
        if "text" in option:
            return option | {"text": say(option["text"])}
        if "image_url" not in option and option["id"] in self.script.translations:  # it is shown by its id
            return option | {"text": say(option["id"])}
        return option

    def question(self, paper: Paper, place: int) -> Json:
        """As in `schemas.ballot`."""
        question = paper.questions[place]
        shown = {
            "type": question.type,
            **question.show(self.options(question)),
            **self.design.describe_draw(paper.draw, place),
        }
        if self.script.translations and not question.options:  # the profiles of a direction
            shown |= {side: self._translated(shown[side]) for side in ("left", "right") if side in shown}
        if question.context >= 0:
            shown["context"] = {
                "id": self.design.catalog.context_ids[question.context],
                "text": self.prompt(question),
            }
        return shown

    def answers(self, paper: Paper) -> list[Json]:
        """The standing ones, as they were given."""
        asked = ((paper.questions[each.place], each.reply) for each in paper.standing())
        return [question.restate(reply, self.ids(question)) for question, reply in asked]
