"""Drawing a list ballot.

A question is either even or aimed. An even one compares two reference candidates, chosen alike, and is a
reading for both. An aimed one puts a late or promising candidate against a uniform reference opponent,
and is a reading for that candidate alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hustings.designs.catalog import Catalog
from hustings.designs.lists.chances import write_chances
from hustings.designs.pairs import chain, unordered
from hustings.designs.paper import Form, Paper, Reads, Slot
from hustings.stats.arrays import Floats, Ints

# A late candidate is aimed at this much more often than a reference one. That gives it twice the readings.
CATCH_UP = 4


@dataclass(frozen=True)
class Aim:
    """How questions are shared between the candidates."""

    reference: Ints
    targets: Ints
    cumulative: Floats  # the chance of aiming at each target or an earlier one; the rest is even
    chances: bytes
    pairs: int  # how many different pairs can be asked

    @classmethod
    def of(cls, catalog: Catalog, focus: Floats | None) -> Self:
        shares = np.where(catalog.late, CATCH_UP, 1.0) if focus is None else focus
        shares = np.where(catalog.retired, 0, shares) / shares[catalog.active].sum()
        reference = np.flatnonzero(catalog.is_reference)
        size, even = len(reference), shares[reference].min()
        aimed = shares - even * catalog.is_reference
        targets = np.flatnonzero(aimed > 0)
        common = 2 * even / (size - 1)
        chances = np.where(catalog.late[targets], aimed[targets] / size, common + aimed[targets] / (size - 1))
        pairs = size * (size - 1) // 2 + size * (len(catalog.active) - size)
        return cls(
            reference, targets, np.cumsum(aimed[targets]), write_chances(common, targets, chances), pairs
        )


def draw_paper(
    rng: np.random.Generator, catalog: Catalog, aim: Aim, history: Sequence[Paper], length: int, chained: bool
) -> Paper | None:
    """Up to `length` questions that the annotator has not seen. If `chained`, the even ones form a chain."""
    asked = [
        slot
        for paper in history
        for slot in paper.slots
        if slot.form == Form.PAIR and not (catalog.retired[slot.left] or catalog.retired[slot.right])
    ]
    contexts = len(catalog.context_ids)
    unseen = aim.pairs * max(contexts, 1) - len(asked)
    if unseen <= 0:
        return None
    links = []
    if chained:
        before = [(slot.left, slot.right) for slot in asked if slot.reads == Reads.BOTH]
        links = [
            Slot(Form.PAIR, *pair, reads=Reads.BOTH) for pair in chain(rng, aim.reference, before, length)
        ]
        if not len(aim.targets):
            return Paper(links)

    seen = {_key(slot) for slot in asked}
    slots = []
    for place in np.searchsorted(aim.cumulative, rng.random(length), side="right").tolist():
        if place < len(aim.targets):
            slot = _against_anyone(rng, aim.targets[place], aim.reference, contexts, alone=True)
        elif not chained:
            slot = _against_anyone(rng, rng.choice(aim.reference), aim.reference, contexts, alone=False)
        else:
            slot = links.pop(0) if links else Slot(Form.ECHO)  # still a draw, though it finds nothing to ask
        if slot.form == Form.PAIR and _key(slot) in seen:
            slot = slot._replace(form=Form.ECHO)
        elif slot.form == Form.PAIR:
            seen.add(_key(slot))
        slots.append(slot)

    # Echoes leave room. How much depends on which opponents were drawn, so what fills it is not a draw.
    late = catalog.active[catalog.late[catalog.active]]
    while len(seen) - len(asked) < min(length, unseen):
        if links:
            slot = links.pop(0)
        else:
            target = rng.choice(late if chained else catalog.active)
            slot = _against_anyone(rng, target, aim.reference, contexts, alone=True)._replace(
                reads=Reads.NEITHER
            )
        if _key(slot) not in seen:
            seen.add(_key(slot))
            slots.append(slot)
    return Paper(slots, aim.chances)


def _key(slot: Slot) -> tuple[int, int, int]:
    return *unordered(slot.left, slot.right), slot.context


def _against_anyone(
    rng: np.random.Generator, target: int, reference: Ints, contexts: int, alone: bool
) -> Slot:
    opponent = target = int(target)
    while opponent == target:
        opponent = int(reference[rng.integers(len(reference))])
    context = int(rng.integers(contexts)) if contexts else -1
    if rng.random() < 0.5:
        return Slot(Form.PAIR, target, opponent, context, Reads.LEFT if alone else Reads.BOTH)
    return Slot(Form.PAIR, opponent, target, context, Reads.RIGHT if alone else Reads.BOTH)
