"""Training pairs: a prompt, the text that was chosen, the one that was rejected, and how everyone voted."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pydantic_core import to_json

from hustings.formats.logged import Showing, Showings, ShownOption, comparisons_in
from hustings.questions.base import Json
from hustings.schemas.common import normal_id
from hustings.schemas.export import ExportQuery
from hustings.stats.leaderboard.details import TAGS
from hustings.store import catalog
from hustings.store.snapshot import LogEntry, Snapshot

_NEITHER = 2


class _Vote(NamedTuple):
    """Its two sides are in the order of their words, so that a pair is the same however it was shown."""

    entry: LogEntry
    showing: Showing
    sides: tuple[ShownOption, ShownOption]
    winner: int  # a place among the sides, or `_NEITHER` for a tie or both bad
    pair: bytes  # by the words alone, since those are what a model is trained on


def preference_lines(snapshot: Snapshot, query: ExportQuery) -> Iterator[bytes]:
    """The answers are read twice, first for the counts, so that their texts need not be held."""
    counts = defaultdict[bytes, list[int]](lambda: [0, 0, 0])  # by `_Vote.winner`
    tags = [row.tags or [] for row in catalog.every_context(snapshot.connection, snapshot.study)] + [[]]
    showings = Showings(snapshot)
    for vote in _votes(snapshot, showings, query, tags):
        counts[vote.pair][vote.winner] += 1

    def written(words: str, turns: list[Json] | None, role: str) -> str | list[Json]:
        return (turns or [{"role": role, "content": words}]) if query.conversational else words

    context_ids = [*snapshot.design.catalog.context_ids, None]
    for entry, showing, sides, winner, pair in _votes(snapshot, showings, query, tags):
        if winner == _NEITHER or (votes := counts.get(pair)) is None:
            continue
        if query.per == "pair":
            if votes[winner] <= votes[1 - winner]:
                continue
            del counts[pair]
        chosen, rejected = sides[winner], sides[1 - winner]
        line = {
            "prompt": written(_prompt(showing), showing.turns, "user"),
            "chosen": written(chosen.label, chosen.option.get("turns"), "assistant"),
            "rejected": written(rejected.label, rejected.option.get("turns"), "assistant"),
            "context": context_ids[entry.question.context],
            "tags": _tags(entry, tags),
            "chosen_model": chosen.option["id"],
            "rejected_model": rejected.option["id"],
            "votes_for": votes[winner],
            "votes_against": votes[1 - winner],
            "ties": votes[_NEITHER],
        }
        if query.per == "answer" and snapshot.study.settings.reasons:
            line["reason"] = entry.answer.reply.get("reason", "")
        yield to_json(line) + b"\n"


def _votes(
    snapshot: Snapshot, showings: Showings, query: ExportQuery, tags: list[list[str]]
) -> Iterator[_Vote]:
    """Between current candidates whose texts are known and differ."""
    tag, source = query.tag and normal_id(query.tag), query.source
    for entry in snapshot.entries():
        if not _counts(entry, source) or (tag and tag not in _tags(entry, tags)):
            continue
        if not (compared := comparisons_in(snapshot, entry)) or not (showing := showings.of(entry)):
            continue
        numbers, visible, prompt = entry.question.options, entry.question.visible, _prompt(showing)
        for _, left, right, outcome, _ in compared:
            if left not in visible or right not in visible:
                continue
            one, other = showing.options[numbers[left]], showing.options[numbers[right]]
            if other.label < one.label:
                one, other, outcome = other, one, -outcome
            if one.label != other.label:
                pair = hashlib.blake2b(to_json((prompt, one.label, other.label)), digest_size=16).digest()
                yield _Vote(entry, showing, (one, other), int(outcome < 0) if outcome else _NEITHER, pair)


def _prompt(showing: Showing) -> str:
    return showing.title if showing.prompt is None else showing.prompt


def _tags(entry: LogEntry, by_context: list[list[str]]) -> list[str]:
    """Its context's, and an imported row's own."""
    return list(dict.fromkeys([*by_context[entry.question.context], *entry.details.get(TAGS, ())]))


def _counts(entry: LogEntry, source: str | None) -> bool:
    """A question that was never shown is nobody's vote."""
    if not (entry.stands and entry.answer.reply) or (entry.person and entry.person.excluded):
        return False
    if source is not None:
        return bool(entry.source and normal_id(entry.source.source or "") == normal_id(source))
    return not (entry.source and entry.source.automatic)
