"""When weights that depend on everyone's answers are fixed anew.

New weights mean new tallies. Fixing them at *checkpoints*, each time that the log has grown by a twentieth,
keeps the cost of an answer constant. Weights that drift are also fixed at the *steps* between checkpoints.
In a large log both take effect a little later, so that the new tallies can be made ready meanwhile. All of
it depends on the position alone, and so replicas agree.
"""

from bisect import bisect_right
from typing import NamedTuple

LARGE = 20_000  # positions. Below that, a rebuild is too quick to be worth preparing.
_GROWTH = 1.05
_STEPS = 20

_CHECKPOINTS = [0]
while _CHECKPOINTS[-1] < 2**63:
    _CHECKPOINTS.append(max(_CHECKPOINTS[-1] + 1, int(_CHECKPOINTS[-1] * _GROWTH)))


class Basis(NamedTuple):
    """The positions of the log that weights rest on."""

    checkpoint: int
    step: int


def checkpoint(position: int) -> int:
    """The latest one up to that position."""
    return _CHECKPOINTS[bisect_right(_CHECKPOINTS, position) - 1]


def _steps(position: int) -> list[int]:
    """From the latest checkpoint to the next, with both."""
    following = bisect_right(_CHECKPOINTS, position)
    start, end = _CHECKPOINTS[following - 1 : following + 1]
    return [start + (end - start) * each // _STEPS for each in range(_STEPS + 1)]


def _step(position: int) -> int:
    return max(each for each in _steps(position) if each <= position)


def basis(position: int) -> Basis:
    """In a large log, a checkpoint takes effect half way to the next, and a step at the next step."""
    steps, step = _steps(position), _step(position)
    if steps[0] < LARGE:
        return Basis(steps[0], step)
    return Basis(steps[0] if position >= steps[_STEPS // 2] else checkpoint(steps[0] - 1), _step(step - 1))


def coming(position: int) -> dict[int, Basis]:
    """By where they take effect, in order: the bases to prepare for, as far as they are known."""
    steps, step = _steps(position), _step(position)
    if steps[0] < LARGE:
        return {}
    due = min(each for each in steps if each > position), steps[_STEPS // 2]
    return {each: Basis(basis(each).checkpoint, step) for each in due if each > position}
