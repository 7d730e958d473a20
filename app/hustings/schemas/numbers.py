"""Amounts as people write them."""

import re
import unicodedata
from decimal import Decimal

_COMMA_LANGUAGES = (
    "af az be bg bs ca cs da de el es et eu fi fo fr gl hr hu hy id is it ka kk ky lb lt lv mk nb nl nn no pl"
    " pt ro ru sk sl sq sr sv tr uk uz vi"
)
_DECIMAL_COMMA = frozenset(_COMMA_LANGUAGES.split())
_SPACES_AND_COMMA = str.maketrans({",": "\N{NARROW NO-BREAK SPACE}", ".": ","})
_FIRST_SIGN = re.compile(r"[A-Z]{0,2}(\W)")  # as in $, US$ and R$


def currency_sign(unit: str) -> str:
    """The one that the unit starts with, if any."""
    found = _FIRST_SIGN.match(unit)
    return found[0] if found and unicodedata.category(found[1]) == "Sc" else ""


def written(value: float, unit: str = "", language: str | None = None) -> str:
    """With its unit, and with a decimal comma in the languages that use one.

    >>> written(1200, "$/month"), written(4.5, "£"), written(2.5, "%"), written(2.5, "km", "de")
    ('$1,200/month', '£4.50', '2.5%', '2,5 km')
    """
    sign, digits = currency_sign(unit), format(Decimal(f"{abs(value):.12g}"), ",f")
    if sign and len(digits.partition(".")[2]) == 1:
        digits += "0"
    if (language or "").partition("-")[0] in _DECIMAL_COMMA:
        digits = digits.translate(_SPACES_AND_COMMA)
        sign = sign if len(sign) > 1 else ""  # these put a lone sign after the amount
    rest = unit.removeprefix(sign)
    gap = "" if sign or rest[:1] in ("", "%", "°") else " "
    return f"{'-' * (value < 0)}{sign}{digits}{gap}{rest}"
