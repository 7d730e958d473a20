"""Counts, shares and names as people read them."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime

UNKNOWN = "\N{EN DASH}"
MINUS = "\N{MINUS SIGN}"
ISOLATE, END_ISOLATE = "\N{FIRST STRONG ISOLATE}", "\N{POP DIRECTIONAL ISOLATE}"

# Controls, marks that reorder the text around them, and what XML cannot hold.
_UNSAFE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+")


def one_line(text: str, most: int | None = None) -> str:
    """Users' text, safe to show anywhere, and cut to `most` characters."""
    text = _UNSAFE.sub(" ", text).strip()
    return text if most is None or len(text) <= most else text[: most - 1].rstrip() + "…"


def isolated(text: str) -> str:
    """Right-to-left text, marked so that it does not reorder the English around it."""
    if any(unicodedata.bidirectional(each) in ("R", "AL") for each in text):
        return f"{ISOLATE}{text}{END_ISOLATE}"
    return text


def quoted(text: str, most: int = 60) -> str:
    return f"“{isolated(one_line(text, most))}”"


def joined(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def sentences(*parts: str | bool | None) -> str:
    """Those of the parts that are text."""
    return " ".join(each for each in parts if isinstance(each, str) and each)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def moment(when: datetime) -> str:
    when = when.astimezone(UTC)
    return f"{when.day} {when:%B %Y, %H:%M} UTC"


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def people(count: int) -> str:
    return counted(count, "person", "people")


def roughly(count: float) -> str:
    """To two significant digits."""
    return amount(float(f"{count:.2g}"))


def amount(value: float | None) -> str:
    """A cost or a budget, with all of its digits."""
    return UNKNOWN if value is None else f"{value:,.15g}"


def percent(share: float | None) -> str:
    return UNKNOWN if share is None else f"{share:.0%}"


def confidence(level: float) -> str:
    return f"{100 * level:g}%"


def chance(share: float | None) -> str:
    """No model is certain, so it is never 0% or 100%."""
    if share is None or 0.01 <= share <= 0.99:
        return percent(share)
    return "<1%" if share < 0.01 else ">99%"


def uncounted(answers: int) -> list[str]:
    """A note on the answers that came after a study closed, if any did."""
    if not answers:
        return []
    them = "it" if answers == 1 else "them"
    note = f"Not counted: {counted(answers, 'answer')} that came after the study closed."
    return [f"{note} Reopening it would count {them}."]
