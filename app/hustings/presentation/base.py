"""What the presentation of any result provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Generic, TypeVar

from hustings.presentation.about import About
from hustings.presentation.tables import Scatter, Sheet, Table
from hustings.presentation.units import POINTS, Units
from hustings.presentation.words import (
    MINUS,
    capital,
    confidence,
    counted,
    isolated,
    joined,
    one_line,
    people,
    sentences,
)
from hustings.schemas.results import Headline, Interval, Promise, Result, State

Json = dict[str, Any]
Shown = TypeVar("Shown", bound=Result)

NO_ANSWERS = "No answers yet."
REFUTED = "The answers contradict an assumption of this study, so its ranges may be wrong."
PREDICTED = (
    "Ranges marked “predicted” rest partly on the options' features. They hold on average over options,"
    " and may miss one that is unlike its features."
)
USUAL = (
    "The usual range is the narrower one that most tools print. It holds for each row on its own,"
    " at one look, so among many rows some will miss."
)
_NAMED = 4  # the most options that one sentence names
_LISTED = 50  # characters of each, where it names several

_CONTROLS = {"length": "the length of the responses", "position": "the side on which they were shown"}
_SUPPORT = {
    "pair": "wins minus losses per 100 comparisons with a random option, itself included",
    "rank": "how often in 100 an option is put above a random option, itself included, minus how often below",
    "best_worst": "how often an option is chosen as best, minus how often as worst, per 100 showings",
    "rating": f"the average rating, from {MINUS}100 for the lowest to +100 for the highest. A skip is 0",
}


class Presentation(ABC, Generic[Shown]):
    """One result in words, tables and sheets. A headline looks up only the few options that it names."""

    name: ClassVar[str]  # as in its route
    title: ClassVar[str]

    def __init__(self, result: Shown, about: About) -> None:
        self.result, self.about = result, about
        self._names: list[str] = []

    @abstractmethod
    def headline(self) -> Headline: ...

    @abstractmethod
    def tables(self) -> list[Table]:
        """For reading. Empty while there is nothing to show."""

    @abstractmethod
    def sheets(self) -> list[Sheet]:
        """For spreadsheets. A CSV file holds the first."""

    @abstractmethod
    def legend(self) -> list[str]:
        """How to read the tables and the chart."""

    @property
    def heading(self) -> str:
        return self.title

    def scatter(self) -> Scatter | None:
        """A chart to go above the tables."""
        return None

    def sheet_legend(self) -> list[str]:
        """What the legend does not say of the sheets."""
        return ["In the sheets, scores run from -1 to 1: 0.01 is one point."] * self.in_points

    @property
    def stated(self) -> Headline:
        """The service's headline, which knows whether the study is full, or else one made here."""
        return self.result.headline or self.headline()

    # The parts that they share

    def say(
        self,
        state: State,
        title: str,
        *,
        advice: str | None = None,
        evidence: str | None = None,
        odds: str | None = None,
        notes: Iterable[str] = (),
    ) -> Headline:
        # By name, since only rankings and leaderboards have it.
        if explained := getattr(self.result, "explained_lead", None):
            title += (
                f" Much of the lead comes from {joined([_CONTROLS[each] for each in explained.controls])}."
            )
        if selection := self.about.selection:
            title = f"{capital(selection)}: {title[:1].lower()}{title[1:]}"
        return Headline(
            state=state,
            title=title,
            advice=advice,
            basis=self.basis(),
            evidence=REFUTED if self.result.refuted else evidence,
            odds=odds,
            notes=list(notes),
            names=list(dict.fromkeys(self._names)),
        )

    def waiting(self, title: str) -> Headline:
        """While there is nothing to show. The `title` says why, once there are any answers."""
        return self.say("waiting", title if self.result.answers else NO_ANSWERS)

    def how_sure(self, promise: Promise | None = None) -> str:
        """The opening of a claim that rests on ranges with that promise."""
        if promise == "on_average":
            return "Going by predicted ranges, which hold only on average"
        return f"With {confidence(self.result.confidence)} confidence"

    def basis(self) -> str:
        result = self.result
        invited = ", all invited" if result.verified and result.annotators else ""
        return sentences(
            f"From {counted(result.answers, 'answer')} by {people(result.annotators)}{invited}.",
            result.weighted
            and f"Weighted to the targets, they count as {result.effective_annotators or 0:,.0f}.",
            result.speaks_for == "panel" and "It speaks for them alone.",
        )

    def named(self, ids: Sequence[str], most: int = 80) -> str:
        """The options by their texts: a few of them, and how many others."""
        options, most = self.about.options(ids[:_NAMED]), most if len(ids) == 1 else _LISTED
        return self._listed([each.shortened(most) for each in options.values()], len(ids))

    def quoted(self, texts: Sequence[str]) -> str:
        """The same for any other of the study's own words."""
        return self._listed([one_line(each, _LISTED) for each in texts[:_NAMED]], len(texts))

    def _listed(self, names: list[str], count: int) -> str:
        names = [*map(isolated, names[:-1] if count > _NAMED else names)]
        self._names += names
        return joined([f"“{each}”" for each in names] + [f"{count - len(names):,} others"] * (count > _NAMED))

    def sheet_of_options(self, title: str, header: Sequence[str], records: Iterable[Json]) -> Sheet:
        """Each record that has an `id` gains that option's text and cost, and a column for each level."""
        records = list(records)
        options = self.about.options([each["id"] for each in records if "id" in each])
        known = {name: option._asdict() for name, option in options.items()}
        sheet = Sheet.of(title, header, (known.get(each.get("id", ""), {}) | each for each in records))
        levels = [each.get("levels") or {} for each in records]
        attributes = list(levels[0] if levels else ())
        rows = [[*row, *map(own.get, attributes)] for row, own in zip(sheet.rows, levels, strict=True)]
        return Sheet(title, [*header, *(f"level:{name}" for name in attributes)], rows)

    @property
    def in_points(self) -> bool:
        """Whether utility is a net rate, from -1 to 1."""
        return self.about.settings.kind != "directions"

    def utility_units(self, intervals: Iterable[Interval]) -> Units:
        return POINTS if self.in_points else Units.plain(intervals)

    def support(self) -> str:
        """What utility means in this study."""
        if self.about.settings.kind == "profiles":
            return "Support, in points, is the sum of the effects of an option's levels."
        if self.in_points:
            return f"Support, in points, is {_SUPPORT[self.about.settings.ask]}."
        return "Support is how much better than the status quo people find an option, on average."

    def effect(self) -> str:
        """What a level's effect means in this study."""
        if self.in_points:
            return (
                "A level's effect, in points, is the wins minus losses per 100 comparisons of an option that"
                " has it with a random one."
            )
        return "An effect is how much better people find that end of an attribute's range than its middle."

    @property
    def range_header(self) -> str:
        return "Range" if self.result.refuted else f"{confidence(self.result.confidence)} range"

    def promise(self, all_held: bool = True) -> str:
        """What the ranges guarantee, in a sentence. Without `all_held`, some of them are only predicted."""
        result, level = self.result, confidence(self.result.confidence)
        if result.refuted:
            return "The ranges rest on an assumption that the answers contradict."
        if result.bounds == "pointwise":
            return f"Each range holds its true value {level} of the time, on its own and at one look."
        looks = "however often you look" if result.bounds != "fixed" else "at this one look"
        which = "all the ranges" if all_held else "all the ranges that are not predicted"
        return f"With {level} confidence, {which} hold their true values together, {looks}."

    def promises(self, kept: Iterable[Promise | None]) -> list[str]:
        """The legend's lines on a table whose rows keep these promises."""
        predicted = [each == "on_average" for each in kept]
        lines = [] if all(predicted) else [self.promise(all_held=not any(predicted))]
        return [*lines, PREDICTED] if any(predicted) else lines
