"""Numbers such as -99, which survey tools and statistics packages write for no answer."""

import numpy as np

from hustings.formats.tables.column import Column
from hustings.stats.arrays import Floats

_LARGE = [sign * code for code in (66, 77, 88, 97, 98, 99, 997, 998, 999, 9999, 99999) for sign in (-1, 1)]
_SMALL = [-1, -7, -8, -9]


def refuse_missing_codes(column: Column, numbers: Floats, is_difference: bool) -> None:
    """A usual code is suspect where it lies off the scale of the other numbers."""
    is_code = np.isin(numbers, _LARGE + _SMALL * (not is_difference))
    if not is_code.any() or not len(others := numbers[~is_code & ~np.isnan(numbers)]):
        return
    low, high = others.min(), others.max()

    def is_off_scale(code: float) -> bool:
        if code == -1:  # beside 0, or beside 1 alone, it is a thumb down
            return bool(low >= 1 and high > 1)
        return bool((code < 0 <= low) or (code in _LARGE and abs(code) > 4 * max(-low, high)))

    suspect = np.isin(numbers, list(filter(is_off_scale, np.unique(numbers[is_code]))))
    cell = column.table.text(column.cells[column.codes[suspect.argmax()]])
    column.refuse(
        suspect,
        f"may stand for no answer, since the other numbers run from {low:g} to {high:g}. If so, leave such"
        f" rows out with `--where COLUMN!={cell}`. If it is a real number, give `--keep-outliers`",
    )
