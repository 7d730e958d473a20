"""How each annotator has answered: their sides, their pace, their consistency and their attention checks."""

from collections import Counter
from collections.abc import Callable, Container, Iterable
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from hustings.designs.quality import with_sides
from hustings.questions.paper import Paper
from hustings.questions.readings import SKIPPED, Readings
from hustings.schemas.quality import Flag
from hustings.schemas.study import Settings
from hustings.stats import carelessness
from hustings.stats.arrays import Bools, Floats, Ints

_COUNTS = "left", "right", "timed", "hasty", "marked", "failed"
_MEASURES = "spare", "luck", "consistency"
FLAGS: tuple[Flag, ...] = get_args(Flag)
PERSON = np.dtype(
    [(name, kind) for names, kind in ((_COUNTS, "i4"), (_MEASURES, "f8"), (FLAGS, "?")) for name in names]
)
"""`timed` answers are those whose times mean something, and `marked` counts checks. See `carelessness`."""

_Columns = dict[str, NDArray[Any]]  # of `PERSON`


class Texts(NamedTuple):
    """What rows of readings showed."""

    subjects: Callable[[Ints, Ints], Ints]
    """Names the text of each candidate in its context, or for the candidate -1 the context's own."""
    lengths: Callable[[Ints], Floats]
    """In characters, by such names."""


class Conduct:
    """A row for each annotator, by number. It is replaced whenever they answer again."""

    def __init__(self) -> None:
        self.people: NDArray[Any] = np.zeros(0, PERSON)
        self.by_check = Counter[tuple[int, bool]]()  # by its number, and whether it was passed
        self._flagged: Ints | None = None

    def observe(self, readings: Readings, timed: Bools, texts: Texts, position: int) -> None:
        """`readings` are all that some annotators have, superseded ones too. `timed` is for each ballot."""
        if not len(readings.owners):
            return
        if (needed := int(readings.owners.max()) + 1) > len(self.people):
            self.people = np.concatenate(
                [self.people, np.zeros(needed + needed // 4 - len(self.people), PERSON)]
            )
        numbers, owner = np.unique(readings.owners, return_inverse=True)
        counted = Readings(readings.rows, readings.ballot, owner, ())  # with annotators numbered from 0
        standing, count = counted.at(position), len(numbers)
        found = _sides(standing, count) | _pace(counted, timed, texts, position, count)
        found["consistency"] = _consistency(standing, count)
        found["one_sided"] = carelessness.is_one_sided(found["left"], found["right"])
        found["too_fast"] = carelessness.is_too_fast(found["hasty"], found["timed"])
        for name, values in found.items():
            self.people[name][numbers] = values
        self._flagged = None

    def mark(
        self,
        papers: Iterable[tuple[int, Paper]],
        settings: Settings,
        void: Container[int],
        after: int,
        until: int,
    ) -> None:
        """Add the checks of those papers that were completed between the two positions."""
        for number, paper in papers:
            if (marks := paper.marks(settings, void, until)) and not paper.marks(settings, void, after):
                person = self.people[number]
                person["marked"] += len(marks)
                person["failed"] += len(marks) - sum(marks.values())
                person["luck"] += sum(
                    each.chance(settings) for each in paper.checks if each.question.attention in marks
                )
                self.by_check.update(marks.items())
                self._flagged = None

    def flagged(self) -> Ints:
        """The numbers of those who have any of the `FLAGS`, whose columns it brings up to date."""
        if self._flagged is None:
            people = self.people
            suspect = people["one_sided"] | people["too_fast"]
            if self.by_check:  # this flag rests on everyone's marks
                luck = people["luck"] / np.maximum(people["marked"], 1)
                signs = people["consistency"], carelessness.leisure(people["spare"], people["timed"])
                people["failed_checks"] = carelessness.fails_checks(
                    people["marked"], people["failed"], luck, signs, ~suspect
                )
            self._flagged = np.flatnonzero(suspect | people["failed_checks"])
        return self._flagged


def _sides(readings: Readings, people: int) -> _Columns:
    """In how many questions each person leant left, and right."""
    sided = with_sides(readings)
    lean = np.bincount(sided.question, sided.outcome)
    person = sided.number[np.diff(sided.question, prepend=-1) > 0]
    return {
        "left": np.bincount(person[lean > 0], minlength=people),
        "right": np.bincount(person[lean < 0], minlength=people),
    }


def _consistency(readings: Readings, people: int) -> Floats:
    judged = readings.for_models()
    judged = judged.select(judged.rows["shown"])
    candidate = np.concatenate([judged.rows["left"], judged.rows["right"]])
    person, question = np.tile(judged.number, 2), np.tile(judged.question, 2)
    outcome, known = np.concatenate([judged.outcome, -judged.outcome]), candidate >= 0
    return carelessness.consistency(person[known], question[known], candidate[known], outcome[known], people)


def _pace(readings: Readings, timed: Bools, texts: Texts, position: int, people: int) -> _Columns:
    """How many of each person's answers were timed, and how many of those came too soon to have been read.

    An answer's time counts if it arrived alone. Those that waited offline arrive together. A revision keeps
    the time of the first answer, and a skip claims no reading.
    """
    rows = readings.rows
    given = readings.select(timed[readings.ballot] & rows["shown"] & (rows["position"] <= position))
    starts = np.diff(given.question, prepend=-1) > 0  # a question's first row is of its first answer
    firsts, person = given.rows[starts], given.number[starts]
    _, request, sizes = np.unique(firsts["position"], return_inverse=True, return_counts=True)
    counts = (sizes[request] == 1) & (firsts["choice"] != SKIPPED)
    characters = np.bincount(given.question, _new_characters(given, texts)).astype(float)
    spare = np.log(np.maximum(firsts["seconds"], 0.001) / carelessness.least_seconds(characters))
    sums = {"timed": counts, "hasty": counts & (spare < 0), "spare": counts * spare}
    return {name: np.bincount(person, each, people) for name, each in sums.items()}


def _new_characters(readings: Readings, texts: Texts) -> Floats:
    """[R] in the options and the prompt of each row, but for those that its annotator has met before."""
    rows = readings.rows
    candidates = np.column_stack([rows["left"], rows["right"], np.full(len(rows), -1)]).ravel()
    contexts = np.repeat(rows["context"].astype(np.int64), 3)
    subjects, text = np.unique(texts.subjects(candidates, contexts), return_inverse=True)
    _, new = np.unique(np.repeat(readings.number, 3) * len(subjects) + text, return_index=True)
    return np.asarray(np.bincount(new // 3, texts.lengths(subjects)[text[new]], len(rows)))
