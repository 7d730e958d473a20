"""Who has answered: how many with each combination of fields, and from how many addresses."""

import zlib
from collections import Counter

import numpy as np

from hustings.designs.base import Design, Tally
from hustings.questions.readings import SEPARATOR, SKIPPED, Readings, cell_of
from hustings.stats.disclosure import Cell

FEW_ADDRESSES = 20
_BUCKETS = 4_096  # addresses are counted by their hashes, so that the tally does not grow with them


class Census(Tally):
    def __init__(self) -> None:
        # By their fields as stored, and whether they did not only skip.
        self._people = Counter[tuple[str, bool]]()
        self._with_opinions = 0
        self._addresses = np.zeros(_BUCKETS, np.int32)

    def _add(self, readings: Readings, design: Design, sign: int) -> None:
        first_ballots = readings.ballot[np.diff(readings.annotator, prepend=-1) > 0]
        opinions = (
            np.bincount(readings.annotator, readings.is_answer & (readings.rows["choice"] != SKIPPED)) > 0
        )
        people = Counter(
            zip(map(readings.people.__getitem__, first_ballots.tolist()), opinions.tolist(), strict=True)
        )
        for (person, has_opinion), count in people.items():
            client, _, fields = person.partition(SEPARATOR)
            self._people[fields, has_opinion] += sign * count
            self._with_opinions += sign * count * has_opinion
            if client and has_opinion:
                self._addresses[zlib.crc32(client.encode()) % _BUCKETS] += sign * count

    def follow(self, design: Design) -> bool:
        return True

    def cells(self, fields: int, with_opinions_only: bool = False) -> Counter[Cell]:
        """The annotators by their categories of so many declared `fields`."""
        cells = Counter[Cell]()
        for (stored, has_opinion), count in self._people.items():
            cells[cell_of(stored, fields)] += count * (has_opinion or not with_opinions_only)
        return +cells

    def address_warning(self) -> str | None:
        """If the answers weigh as those from a few equal addresses would, and most people share theirs.

        Whoever the admin brought or invited counts as an address of their own. Skipping counts for nothing.
        """
        shared = self._addresses.astype(float)
        people = self._with_opinions
        concentration = shared @ shared + people - shared.sum()
        if not people or people**2 / concentration >= min(people / 2, FEW_ADDRESSES):
            return None
        return (
            f"The answers come from few addresses: {shared.max():,.0f} of the {people:,} annotators"
            " share one. That may be a school or an office, or one person many times. The study will not"
            " close by itself on them."
        )
