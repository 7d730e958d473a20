"""What the answers in a snapshot's log showed and said, for the exports that have a row for each."""

from dataclasses import replace
from typing import NamedTuple

from hustings.formats.ballots import Display, subjects
from hustings.questions.base import Json, Reading, label
from hustings.questions.readings import ReadingKind
from hustings.store import texts
from hustings.store.snapshot import LogEntry, Snapshot
from hustings.store.texts import Wording, Words

_MOST_HELD = 2**26  # bytes, past which `Showings` starts afresh. Its texts are mostly the snapshot's own.
_COMPARING = ReadingKind.COMPARISON, ReadingKind.IMPLIED


class ShownOption(NamedTuple):
    option: Json  # a `schemas.ballot.Option`
    label: str
    original: Words


class Showing(NamedTuple):
    """What was on show in one wording and context."""

    title: str
    prompt: str | None
    turns: list[Json] | None  # of the prompt, unless it was translated
    options: dict[int, ShownOption]  # by candidate: at least the question's, with any twins


class Showings:
    """Most options come up again and again, so each is made once."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._held = snapshot, 0
        self._known: dict[tuple[Wording, int], Showing] = {}

    def of(self, entry: LogEntry) -> Showing | None:
        """None where candidates respond to every context, and the study lacks the entry's responses."""
        question = entry.question
        known = self._known.get((entry.wording, question.context))
        if known and all(map(known.options.__contains__, question.options)):
            return known
        return self._make(entry)

    def _make(self, entry: LogEntry) -> Showing | None:
        design, question = self._snapshot.design, entry.question
        if design.rules.needs_responses and design.catalog.context_ids and question.context < 0:
            return None
        script = self._snapshot.words(needed := subjects(design, [question]), entry.wording)
        if not needed <= script.words.keys():
            return None
        display, turns = Display(design, script), None
        if (prompt := display.prompt(question)) is not None:
            original = script.words[texts.subject(context=question.context)]
            turns = original.turns if original.text == prompt else None
        originals = display.originals(question)
        shown = display.options(replace(question, twins=()) if question.twins else question)
        options = {
            number: ShownOption(each, label(each), words)
            for number, each, words in zip(question.options, shown, originals, strict=True)
        }
        showing = Showing(display.title, prompt, turns, options)
        # Whether an empty response was shown by its id depends on the rest of its question.
        if question.context < 0 or all(each.text is not None for each in originals):
            self._keep((entry.wording, question.context), showing)
        return showing

    def _keep(self, key: tuple[Wording, int], showing: Showing) -> None:
        if self._held > _MOST_HELD:
            self._known, self._held = {}, 0
        if (known := self._known.get(key)) is None:
            known = self._known[key] = showing._replace(options={})
            self._held += 500 + 2 * len(showing.prompt or "")
        for number in showing.options.keys() - known.options.keys():
            known.options[number] = each = showing.options[number]
            self._held += 2 * each.original.size()


def comparisons_in(snapshot: Snapshot, entry: LogEntry) -> list[Reading]:
    """Those that the answer holds, between candidates that are not retired."""
    question, reply, scored = entry.question, entry.answer.reply, snapshot.design.catalog.scored
    if reply.get("choice") == "skip" or not (reply or question.twins):
        return []
    options = question.options
    return [
        each
        for each in question.readings(reply, snapshot.study.settings)
        if each.kind in _COMPARING and options[each.left] in scored and options[each.right] in scored
    ]
