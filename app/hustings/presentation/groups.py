"""Declared groups, compared on one option or one level."""

from functools import cached_property

from hustings.presentation.base import NO_ANSWERS, PREDICTED, Presentation
from hustings.presentation.ranking import OBJECTIVES, ranked_by
from hustings.presentation.tables import Mark, Row, Sheet, Table
from hustings.presentation.units import Units
from hustings.presentation.words import UNKNOWN, confidence, counted, one_line, quoted, sentences
from hustings.schemas.effects import Effect
from hustings.schemas.groups import Groups, GroupScore
from hustings.schemas.ranking import RankedCandidate
from hustings.schemas.results import Headline

_FIGURES = "estimate", "lower", "upper", "pointwise_lower", "pointwise_upper", "leader", "leader_decided"
_HIDDEN = (
    "A group is hidden if it has few people, or if comparing it with other results would single out a few."
)


class GroupsPresentation(Presentation[Groups]):
    name, title = "groups", "Groups"

    @cached_property
    def scored(self) -> list[tuple[GroupScore, RankedCandidate | Effect]]:
        groups = self.result.groups
        return [(each, each.score) for each in groups if each.score and each.score.estimate is not None]

    @cached_property
    def units(self) -> Units:
        return self.utility_units(score for _, score in self.scored)

    def headline(self) -> Headline:
        result, units = self.result, self.units
        notes = [f"{counted(result.hidden, 'group')} hidden. {_HIDDEN}"] * (result.hidden > 0)
        notes += [f"{counted(result.unlisted, 'smaller group')} not listed."] * (result.unlisted > 0)
        if not result.answers:
            return self.say("waiting", NO_ANSWERS)
        if not self.scored:
            return self.say("waiting", "No group can be shown yet.", notes=notes)
        ordered = sorted(self.scored, key=lambda each: each[1].estimate or 0)
        (low, lowest), (high, highest) = ordered[0], ordered[-1]
        name, best = self._subject(highest), units.score(highest.estimate)
        if low is high:
            return self.say("estimated", f"{name} scores {best} {_among(high)}.", notes=notes)
        if (worst := units.score(lowest.estimate)) == best:
            return self.say("estimated", f"{name} scores {best} in each of these groups.", notes=notes)
        evidence = "The ranges of the lowest and the highest overlap, so the gap may be chance."
        if lowest.upper is not None and highest.lower is not None and lowest.upper < highest.lower:
            evidence = "The ranges of the lowest and the highest do not overlap."
        title = f"{name} scores from {worst} {_among(low)} to {best} {_among(high)}."
        return self.say("estimated", title, evidence=evidence, notes=notes)

    def _subject(self, score: RankedCandidate | Effect) -> str:
        if isinstance(score, Effect):
            return self.quoted([f"{score.attribute}: {score.text}"])
        return self.named([score.id])

    def basis(self) -> str:
        return sentences(ranked_by(self.result.objective), super().basis())

    def tables(self) -> list[Table]:
        units, leaders = self.units, self._leaders()
        rows = [
            Row(
                one_line(group.category),
                [
                    units.score(score.estimate),
                    units.range(score.lower, score.upper),
                    f"{group.annotators:,}",
                    _leader(group, leaders.get(group.category)),
                ],
                Mark(
                    score.estimate,
                    score.lower,
                    score.upper,
                    score.pointwise_lower,
                    score.pointwise_upper,
                    predicted=_is_predicted(score),
                ),
            )
            for group, score in self.scored
        ]
        header = ["Score", self.range_header, "People", "Their leader"]
        return [Table(one_line(self.result.field), header, rows, units)] if rows else []

    def _leaders(self) -> dict[str, str]:
        """Their names, by category. A group in which several are level has none."""
        groups = self.result.groups
        ids = {each.category: each.winner.id for each in groups if each.winner and not each.winner.level_with}
        options = self.about.options(list(ids.values()))
        return {category: options[each].name for category, each in ids.items()}

    def sheets(self) -> list[Sheet]:
        result, leaders = self.result, self._leaders()
        option = (
            self.about.options([result.candidate])[result.candidate]._asdict() if result.candidate else {}
        )
        records = (
            vars(group)
            | (vars(group.score) | option if group.score else {})
            | {"field": result.field, "leader": leaders.get(group.category)}
            | {"leader_decided": group.category in leaders and bool(group.winner and group.winner.decided)}
            for group in result.groups
        )
        subject = ("attribute", "level") if result.level else ("id",)
        return [
            Sheet.of(self.title, ("field", "category", "annotators", *subject, "text", *_FIGURES), records)
        ]

    def legend(self) -> list[str]:
        result = self.result
        promise = f"Each group's range holds with {confidence(result.confidence)} confidence, by itself."
        return [
            self.effect() if result.level else f"{OBJECTIVES[result.objective][1]} {self.support()}",
            self.promise() if result.refuted else promise,
            *[PREDICTED] * any(_is_predicted(score) for _, score in self.scored),
        ]


def _leader(group: GroupScore, name: str | None) -> str:
    if name is None:
        return UNKNOWN
    return one_line(name, 60) + " (not decided)" * (not (group.winner and group.winner.decided))


def _is_predicted(score: RankedCandidate | Effect) -> bool:
    return isinstance(score, RankedCandidate) and score.promise == "on_average"


def _among(group: GroupScore) -> str:
    return f"in the group {quoted(group.category)}"
