"""Which of a header's columns has which role: as the user says, or else as their names suggest."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from hustings.formats.tables.cells import TableError, column_key, quote, quote_all

_PLATFORM = re.compile(r"^(?:input|output|answer|assignment)[.:]", re.IGNORECASE)
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def words(name: str) -> str:
    """A name as patterns see it. `Input.WorkerId`, `_worker_id` and `Worker ID (new)` are `worker_id`."""
    name = _HUMP.sub("_", _PLATFORM.sub("", name.strip()))
    return "_".join(re.findall(r"[^\W_]+", column_key(re.sub(r"(?<=\w) *[(\[][^()\[\]]*[)\]]$", "", name))))


@lru_cache(1000)
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace("_", "_?"))


def fits(pattern: str, name: str) -> bool:
    """Whether the `words` of a name fit a pattern, as in `Roles`."""
    return bool(_compiled(pattern).fullmatch(name))


class Roles:
    """A pattern is a regular expression for all of a name's `words`, in which any `_` may be missing."""

    def __init__(self, header: Sequence[str], ignored: Iterable[str] = ()) -> None:
        self.names = [name or f"column {place + 1}" for place, name in enumerate(header)]
        self.words = [words(name[:200]) for name in header]
        self.taken: dict[int, str] = {}
        self.choosing: dict[int, str] = {}
        """The columns that choose or group rows, which may have another role as well."""
        self.ignored = {self.place_of(name, "ignore") for name in ignored}

    def places_of(self, name: str) -> list[int]:
        """The columns that a user may mean by this name."""
        for form in (str.strip, column_key, words):
            if form(name) and (found := [at for at, own in enumerate(self.names) if form(own) == form(name)]):
                return found
        return []

    def place_of(self, name: str, purpose: str) -> int:
        if not (places := self.places_of(name)):
            raise TableError(
                f"There is no column {quote(name)} to {purpose}. The columns are {quote_all(self.names)}."
            )
        return self.only(places)

    def only(self, places: Sequence[int]) -> int:
        if len(places) > 1:
            names = quote_all([self.names[place] for place in places])
            raise TableError(f"Two columns are called much the same: {names}. Rename or remove one.")
        return places[0]

    def take(self, place: int, role: str) -> int:
        if self.taken.setdefault(place, role) != role:
            raise TableError(f"The column {quote(self.names[place])} is named for two roles.")
        return place

    def take_named(self, name: str, role: str) -> int:
        return self.take(self.place_of(name, f"use as {role}"), role)

    def matches(self, pattern: str) -> dict[int, re.Match[str]]:
        """Among the columns that have no role yet."""
        fullmatch = _compiled(pattern).fullmatch
        return {
            place: match
            for place, name in enumerate(self.words)
            if (match := fullmatch(name)) and place not in self.taken and place not in self.ignored
        }

    def likeliest(self, patterns: Iterable[str]) -> list[int]:
        """The free columns that fit the first of the patterns that any fits."""
        return next((list(found) for pattern in patterns if (found := self.matches(pattern))), [])

    def take_likeliest(self, patterns: Iterable[str], role: str) -> int | None:
        return self.take(self.only(places), role) if (places := self.likeliest(patterns)) else None
