"""Answers one by one, with what else is known of each: its context, tags, lengths and other numbers."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.leaderboard.tally import RECORD, ZERO, Records

CONTEXT, TAGS = "context", "tags"
"""The labels. Each is a normal id, or for tags one such on each line."""
LEFT_LENGTH, RIGHT_LENGTH = "left_length", "right_length"
SIDE = "side"
"""1 if `left` was shown first, and 0 if neither side is known to have been."""
LEAN = "lean"
"""Of a pair that was judged in both orders: 1 if the first side won both times, -1 if the second did."""
WORDING = "wording"
"""The study's, when the answer was asked for or imported."""
COLUMN = "column:"
"""It starts the name of a number that a file gave: left's minus right's."""

_EXPORTED = LEFT_LENGTH, RIGHT_LENGTH, SIDE, LEAN

LENGTH, POSITION = "length", "position"
"""The controls that are not a file's columns."""


class Labels(NamedTuple):
    names: Sequence[str]
    codes: Ints
    """Each answer's place among the names, or -1."""

    @classmethod
    def of(cls, cells: Sequence[str]) -> Self:
        """An empty cell is no label."""
        places = {"": -1}
        codes = np.array([places.setdefault(each, len(places) - 1) for each in cells], np.int64)
        return cls(list(places)[1:], codes)

    def each(self, values: Sequence[Any], otherwise: Any) -> Any:
        """One value for each name, as one for each answer."""
        return np.array([*values, otherwise])[self.codes]

    def compact(self) -> "Labels":
        """Without the names that no answer has."""
        used, codes = np.unique(np.append(-1, self.codes), return_inverse=True)
        return Labels([self.names[each] for each in used[1:].tolist()], codes[1:] - 1)


@dataclass(frozen=True)
class Details:
    """Columns beside R records. One that no answer has may be absent, and an unknown number is NaN."""

    size: int
    labels: Mapping[str, Labels] = field(default_factory=dict)
    numbers: Mapping[str, Floats] = field(default_factory=dict)

    def label(self, name: str) -> Labels:
        return self.labels.get(name) or Labels((), np.broadcast_to(np.int32(-1), self.size))

    def number(self, name: str) -> Floats:
        return self.numbers.get(name, np.broadcast_to(np.nan, self.size))

    def having(self, numbers: Mapping[str, Floats | float]) -> Self:
        more = {name: np.broadcast_to(values, self.size) for name, values in numbers.items()}
        return replace(self, numbers={**self.numbers, **more})

    def labelled(self, name: str, labels: Labels) -> Self:
        return replace(self, labels={**self.labels, name: labels})

    def take(self, which: Any) -> Self:
        """By a mask, places or a slice."""
        labels = {name: Labels(own.names, own.codes[which]) for name, own in self.labels.items()}
        size = len(np.broadcast_to(False, self.size)[which])
        return type(self)(size, labels, {name: own[which] for name, own in self.numbers.items()})

    @classmethod
    def joined(cls, parts: Sequence["Details"]) -> Self:
        def labels(name: str) -> Labels:
            places, codes = dict[str, int](), []
            for own in (part.label(name) for part in parts):
                codes.append(own.each([places.setdefault(each, len(places)) for each in own.names], -1))
            return Labels(list(places), np.concatenate(codes))

        return cls(
            sum(part.size for part in parts),
            {name: labels(name) for name in sorted({name for part in parts for name in part.labels})},
            {
                name: np.concatenate([part.number(name) for part in parts])
                for name in sorted({name for part in parts for name in part.numbers})
            },
        )

    def tagged(self, tag: str) -> Bools:
        """Whether each answer has the tag among its own."""
        tags = self.label(TAGS)
        return np.asarray(tags.each([tag in each.split("\n") for each in tags.names], False))

    def covariate(self, control: str) -> Floats:
        """By how much left has more of it than right. Length counts in doublings, and is at least 1."""
        if control == POSITION:
            return np.nan_to_num(self.number(SIDE))
        if control == LENGTH and LEFT_LENGTH in self.numbers:
            left, right = (np.maximum(self.number(each), 1) for each in (LEFT_LENGTH, RIGHT_LENGTH))
            return np.asarray(np.log2(left / right))
        return self.number(COLUMN + control)

    def controls(self) -> list[str]:
        """Those in which the sides of some answer differ."""
        columns = [name.removeprefix(COLUMN) for name in self.numbers if name.startswith(COLUMN)]
        named = dict.fromkeys([LENGTH, POSITION, *columns])
        return [name for name in named if (np.abs(self.covariate(name)) > 0).any()]

    def pack(self) -> bytes | None:
        """As it is stored: a line of JSON that names the columns, and then their values."""
        if not (self.labels or self.numbers):
            return None
        labels = {name: own.compact() for name, own in self.labels.items()}
        head = json.dumps([{name: own.names for name, own in labels.items()}, list(self.numbers)])
        codes = (own.codes.astype("<i4").tobytes() for own in labels.values())
        numbers = (own.astype("<f8").tobytes() for own in self.numbers.values())
        return b"".join([head.encode(), b"\n", *codes, *numbers])

    @classmethod
    def unpack(cls, data: bytes | None, size: int) -> Self:
        if not data:
            return cls(size)
        head, _, body = data.partition(b"\n")
        names, numbered = json.loads(head)
        codes = np.frombuffer(body, "<i4", len(names) * size).reshape(len(names), size)
        numbers = np.frombuffer(body[codes.nbytes :], "<f8").reshape(len(numbered), size)
        labels = {name: Labels(own, row) for (name, own), row in zip(names.items(), codes, strict=True)}
        return cls(size, labels, dict(zip(numbered, numbers, strict=True)))

    def rows(self) -> Iterator[dict[str, Any]]:
        """What is known of each answer, as the fields of its line in an export."""
        columns = {name: own.tolist() for name, own in self.numbers.items()}
        contexts, tags = self.label(CONTEXT), self.label(TAGS)
        for place, (context, own) in enumerate(
            zip(contexts.codes.tolist(), tags.codes.tolist(), strict=True)
        ):
            row: dict[str, Any] = {CONTEXT: contexts.names[context]} if context >= 0 else {}
            if own >= 0:
                row[TAGS] = tags.names[own].split("\n")
            for name, values in columns.items():
                if not math.isnan(values[place]):
                    within = row.setdefault("covariates", {}) if name.startswith(COLUMN) else row
                    within[name.removeprefix(COLUMN)] = values[place]
            yield row

    @classmethod
    def of_rows(cls, rows: Sequence[Mapping[str, Any]]) -> Self:
        """The reverse of `rows`."""
        cells = {
            CONTEXT: [row.get(CONTEXT) or "" for row in rows],
            TAGS: ["\n".join(row.get(TAGS, ())) for row in rows],
        }
        numbers = defaultdict[str, Floats](lambda: np.full(len(rows), np.nan))
        for place, row in enumerate(rows):
            own = {name: row[name] for name in _EXPORTED if row.get(name) is not None}
            own |= {COLUMN + name: value for name, value in row.get("covariates", {}).items()}
            for name, value in own.items():
                numbers[name][place] = value
        return cls(
            len(rows), {name: Labels.of(own) for name, own in cells.items() if any(own)}, dict(numbers)
        )


@dataclass(frozen=True)
class Answers:
    records: Records
    details: Details

    def __len__(self) -> int:
        return len(self.records)

    def take(self, which: Any) -> Self:
        """By a mask, places or a slice."""
        if isinstance(which, np.ndarray) and which.dtype == bool and which.all():
            return self
        return type(self)(self.records[which], self.details.take(which))

    @classmethod
    def joined(cls, parts: Sequence["Answers"]) -> Self:
        records = np.concatenate([np.empty(0, RECORD), *(each.records for each in parts)])
        return cls(records, Details.joined([each.details for each in parts]))

    def among(self, candidates: Ints) -> Self:
        """Those about these candidates, who are numbered anew by their places."""
        place, records = np.full(ZERO + 1, -1, np.int32), self.records.copy()
        place[candidates], place[ZERO] = np.arange(len(candidates)), ZERO
        records["left"], records["right"] = place[records["left"]], place[records["right"]]
        return replace(self, records=records).take((records["left"] >= 0) & (records["right"] >= 0))

    def sample(self, share: float) -> Self:
        """The same answers give the same sample."""
        if share >= 1:
            return self
        return self.take(
            np.sort(np.random.default_rng(0).choice(len(self), round(share * len(self)), replace=False))
        )

    def clustered(self, clusters: Ints) -> Self:
        """With these in place of the annotators, as the groups of answers that may err together."""
        records = self.records.copy()
        records["annotator"] = clusters
        return replace(self, records=records)

    def several_contexts(self) -> Ints | None:
        """Each answer's context, or -1, if they are about more than one."""
        codes = self.details.label(CONTEXT).codes
        known = codes[codes >= 0]
        return codes if (known != known[:1]).any() else None
