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

# Well under the limit: the service takes no ballots while it stores one body.
BATCH_BYTES = limits.ADMIN_BODY // 8
BATCH_ENTRIES = 2_000  # about a minute's work, if the service has to embed them


@dataclass
class Batch:
    entries: dict[str, list[bytes]] = field(default_factory=lambda: {"candidates": [], "contexts": []})
    count: int = 0
    size: int = 0

    def body(self, settings: Mapping[str, Any]) -> bytes:
        members = [b'"%s":[%s]' % (name.encode(), b",".join(each)) for name, each in self.entries.items()]
        return b"{%s}" % b",".join([encode(settings)[1:-1], *members] if settings else members)


def batches(candidates: Candidates, contexts: Contexts) -> Iterator[Batch]:
    """At least one. What is named goes before what names it: contexts first, unless they bring responses."""
    contexts = iter(contexts)
    first = list(islice(contexts, 1))
    parts: list[tuple[str, Iterable[object]]] = [
        ("contexts", chain(first, contexts)),
        ("candidates", candidates),
    ]
    if first and dict(first[0]).get("responses"):
        parts.reverse()
    batch = Batch()
    for name, entries in parts:
        for entry in map(encode, entries):
            if batch.count and (batch.count == BATCH_ENTRIES or batch.size + len(entry) > BATCH_BYTES):
                yield batch
                batch = Batch()
            batch.entries[name].append(entry)
            batch.count += 1
            batch.size += len(entry)
    yield batch
