"""Cutting any number of candidates and contexts into bodies that the service takes."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from hustings.client.connection import encode
from hustings.schemas import limits
from hustings.schemas.candidate import Candidate, Context

Candidates = Iterable[Candidate | Mapping[str, Any]]
Contexts = Iterable[Context | Mapping[str, Any]]

BATCH_ENTRIES = 2_000  # about a minute's work, if the service has to embed them


@dataclass
class Batch:
    entries: dict[str, list[bytes]] = field(default_factory=lambda: {"candidates": [], "contexts": []})
    count: int = 0
    size: int = 0
    draft: tuple[str, Mapping[str, Any]] | None = None  # its one candidate's id, and responses to send ahead

    def body(self, settings: Mapping[str, Any]) -> bytes:
        members = [b'"%s":[%s]' % (name.encode(), b",".join(each)) for name, each in self.entries.items()]
        return b"{%s}" % b",".join([encode(settings)[1:-1], *members] if settings else members)


def batches(candidates: Candidates, contexts: Contexts) -> Iterator[Batch]:
    """At least one, and the first has no `draft`.

    What is named goes before what names it: contexts first, unless they bring responses.
    """
    contexts = iter(contexts)
    first = list(islice(contexts, 1))
    parts: list[tuple[str, Iterable[Candidate | Context | Mapping[str, Any]]]] = [
        ("contexts", chain(first, contexts)),
        ("candidates", candidates),
    ]
    if first and dict(first[0]).get("responses"):
        parts.reverse()
    batch, is_later = Batch(), False
    for name, entries in parts:
        for given in entries:
            entry = encode(given)
            if (
                name == "candidates"
                and len(entry) > limits.PIECE
                and (fields := dict(given)).get("responses")
            ):
                if batch.count or not is_later:
                    yield batch
                draft, batch, is_later = (fields["id"], fields.pop("responses")), Batch(), True
                yield Batch({"candidates": [encode(fields)]}, 1, draft=draft)
                continue
            if batch.count and (batch.count == BATCH_ENTRIES or batch.size + len(entry) > limits.PIECE):
                yield batch
                batch = Batch()
            batch.entries[name].append(entry)
            batch.count += 1
            batch.size += len(entry)
    if batch.count or not is_later:
        yield batch


def pieces(responses: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    piece, size = dict[str, Any](), 0
    for context, response in responses.items():
        piece[context] = response
        if (size := size + len(context) + len(encode(response))) > limits.PIECE:
            yield piece
            piece, size = {}, 0
    if piece:
        yield piece
