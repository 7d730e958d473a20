"""Counts and sums of money as people write them: `1,200`, `$1.2m`, `1.200,50 €`, `CHF 1'200`."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from decimal import Decimal

from hustings.formats.tables.cells import quote

_MULTIPLES = {"k": 3, "thousand": 3, "m": 6, "mn": 6, "mio": 6, "million": 6, "bn": 9, "billion": 9}
_CURRENCY = (
    r"(?:[A-Z]{0,2}[$£¥₹€₩₪₺₽₴฿₫₱₦]|[A-Z]{3}|(?i:zł|kr\.?|kč|ft|fr\.|rs\.?|lei|euros?|dollars?|円|元))"
)
_AMOUNT = re.compile(
    rf"(?P<before>{_CURRENCY})? ?(?P<digits>[.,]?\d(?:[\d.,' \u2019]*\d)?)(?P<exponent>[eE][+-]?\d{{1,2}})?"
    rf"(?:[.,]-+)? ?(?P<multiple>(?i:{'|'.join(_MULTIPLES)})\.?)? ?(?P<after>{_CURRENCY})?"
)
_EITHER = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_OTHER = {".": ",", ",": "."}


def amount_reader(texts: Sequence[str], delimiter: str | None) -> Callable[[str], float]:
    """Reads any of a column's `texts`, or raises ValueError with the cause.

    `1.200` may be either of two numbers, so the column as a whole says which mark is the decimal one.
    """
    found = [match for text in texts if (match := _match(text))]
    marks = {_decimal_mark(match["digits"]) for match in found} - {None}
    currency = next(filter(None, map(_currency, found)), None)
    has_plain = any(match["digits"].isdigit() for match in found)

    def decimal_mark(match: re.Match[str]) -> str:
        if not (either := _EITHER.fullmatch(match["digits"])):
            return _decimal_mark(match["digits"]) or "."
        mark, usual = either[1], "," if delimiter == ";" else "."
        if match["exponent"] or (delimiter is None and mark == "." and match[0] == match["digits"]):
            return mark  # a number that a program stored as one
        if len(marks) == 1:
            return str(*marks)
        if not marks and match["multiple"] and mark == usual:
            return mark
        if (
            not marks
            and not match["multiple"]
            and (currency or (mark != usual and (mark == "," or has_plain)))
        ):
            return _OTHER[mark]
        raise ValueError("may have a decimal or a thousands mark. Write it without one, or with two decimals")

    def amount(text: str) -> float:
        if text.isascii() and text.isdigit() and len(text) < 16:
            return float(text)
        if text.casefold() == "free":
            return 0.0
        if not (match := _match(text)):
            raise ValueError("is not an amount of 0 or more")
        if currency and _currency(match) not in (None, currency):
            raise ValueError(f"is in another currency than the rows in {quote(currency)}")
        whole, _, fraction = match["digits"].partition(decimal_mark(match))
        # Groups are of three digits, but in India of two before the last.
        if not re.fullmatch(r"(\d*|\d{1,3}(\D\d{2,3})*\D\d{3})/\d*", f"{whole}/{fraction}"):
            raise ValueError("is not an amount: its digits are oddly grouped")
        number = Decimal(f"0{re.sub('[^0-9]', '', whole)}.{fraction}0{match['exponent'] or ''}")
        return float(number.scaleb(_MULTIPLES.get((match["multiple"] or "").lower().rstrip("."), 0)))

    return amount


def _match(text: str) -> re.Match[str] | None:
    return _AMOUNT.fullmatch(" ".join(unicodedata.normalize("NFKC", text[:100]).split()))


def _currency(match: re.Match[str]) -> str | None:
    sign = (match["before"] or match["after"] or "").upper().rstrip(".")
    return {"EUR": "€", "EURO": "€", "EUROS": "€", "GBP": "£", "USD": "$", "US$": "$"}.get(sign, sign) or None


def _decimal_mark(digits: str) -> str | None:
    """If these digits alone tell it."""
    marks = re.findall("[.,]", digits)
    if not marks or _EITHER.fullmatch(digits):
        return None
    return str(_OTHER[marks[-1]] if marks.count(marks[-1]) > 1 else marks[-1])
