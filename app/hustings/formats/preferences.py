"""Training pairs: a prompt, the text that was chosen, the one that was rejected, and how everyone voted."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pydantic_core import to_json

from hustings.formats.answers import comparisons_in, display_of
from hustings.questions.base import Json, label
from hustings.schemas.common import normal_id
from hustings.schemas.export import ExportQuery
from hustings.stats.leaderboard.details import TAGS
from hustings.store import catalog, texts
from hustings.store.snapshot import LogEntry, Snapshot


class _Text(NamedTuple):
    words: str
    turns: list[Json] | None

    def written(self, role: str, conversational: bool) -> str | list[Json]:
        return (self.turns or [{"role": role, "content": self.words}]) if conversational else self.words


class _Vote(NamedTuple):
    """Its two sides are in the order of their words, so that a pair is the same however it was shown."""

    entry: LogEntry
    tags: list[str]  # its context's, and an imported row's own
    prompt: _Text
    sides: list[tuple[_Text, str]]  # each with its candidate's id
    winner: int | None  # a place among the sides, or None for a tie or both bad

    @property
    def pair(self) -> bytes:
        """By the words alone, since those are what a model is trained on."""
        words = [self.prompt.words, *(text.words for text, _ in self.sides)]
        return hashlib.blake2b(to_json(words), digest_size=16).digest()


def preference_lines(snapshot: Snapshot, query: ExportQuery) -> Iterator[bytes]:
    """The answers are read twice, first for the counts, so that their texts need not be held."""
    counts = defaultdict[bytes, list[int]](lambda: [0, 0, 0])  # for the first side, the second, and neither
    tags = [row.tags or [] for row in catalog.every_context(snapshot.connection, snapshot.study)] + [[]]
    for vote in _votes(snapshot, query, tags):
        counts[vote.pair][2 if vote.winner is None else vote.winner] += 1

    context_ids = [*snapshot.design.catalog.context_ids, None]
    for vote in _votes(snapshot, query, tags):
        if (votes := counts.get(pair := vote.pair)) is None or vote.winner is None:
            continue
        if query.per == "pair":
            if votes[vote.winner] <= votes[1 - vote.winner]:
                continue
            del counts[pair]
        (chosen, chosen_id), (rejected, rejected_id) = vote.sides[vote.winner], vote.sides[1 - vote.winner]
        line = {
            "prompt": vote.prompt.written("user", query.conversational),
            "chosen": chosen.written("assistant", query.conversational),
            "rejected": rejected.written("assistant", query.conversational),
            "context": context_ids[vote.entry.question.context],
            "tags": vote.tags,
            "chosen_model": chosen_id,
            "rejected_model": rejected_id,
            "votes_for": votes[vote.winner],
            "votes_against": votes[1 - vote.winner],
            "ties": votes[2],
        }
        if query.per == "answer" and snapshot.study.settings.reasons:
            line["reason"] = vote.entry.answer.reply.get("reason", "")
        yield to_json(line) + b"\n"


def _votes(snapshot: Snapshot, query: ExportQuery, tags: list[list[str]]) -> Iterator[_Vote]:
    """Between current candidates whose texts are known and differ."""
    ids, tag = snapshot.design.catalog.ids, query.tag and normal_id(query.tag)
    for entry in snapshot.entries():
        question = entry.question
        own = list(dict.fromkeys([*tags[question.context], *entry.details.get(TAGS, ())]))
        if not _counts(entry, query.source) or (tag and tag not in own):
            continue
        if not (compared := comparisons_in(snapshot, entry)) or not (display := display_of(snapshot, entry)):
            continue
        prompt = _Text(display.title, None)
        if (words := display.prompt(question)) is not None:
            original = display.script.words[texts.subject(context=question.context)]
            prompt = _Text(words, original.turns if original.text == words else None)
        shown = {
            place: (_Text(label(option), option.get("turns")), ids[question.options[place]])
            for place, option in zip(question.visible, display.options(question), strict=True)
        }
        for _, left, right, outcome, _ in compared:
            if left in shown and right in shown and shown[left][0].words != shown[right][0].words:
                places = sorted((left, right), key=lambda place: shown[place][0].words)
                winner = places.index(left if outcome > 0 else right) if outcome else None
                yield _Vote(entry, own, prompt, [shown[place] for place in places], winner)


def _counts(entry: LogEntry, source: str | None) -> bool:
    if (entry.person and entry.person.excluded) or (
        entry.ballot and entry.answer not in entry.ballot.paper.standing()
    ):
        return False
    if source is not None:
        return bool(entry.source and normal_id(entry.source.source or "") == normal_id(source))
    return not (entry.source and entry.source.automatic)
