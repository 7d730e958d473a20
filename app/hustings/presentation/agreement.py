"""Agreement: how often automatic judges give the verdict that people gave."""

from hustings.presentation.base import Presentation
from hustings.presentation.tables import Mark, Row, Sheet, Table
from hustings.presentation.units import PERCENT
from hustings.presentation.words import counted, one_line, percent, sentences
from hustings.schemas.agreement import Agreement, SourceAgreement
from hustings.schemas.results import Headline

_FIELDS = (
    *("name", "answers", "shared", "agreement", "lower", "upper", "agreement_without_ties"),
    *("people_shared", "people_agreement"),
)
_BIAS_FIELDS = "estimate", "lower", "upper", "questions", "consistency"


class AgreementPresentation(Presentation[Agreement]):
    name, title = "agreement", "Automatic judges and people"

    def headline(self) -> Headline:
        sources = self.result.sources
        if not (compared := [each for each in sources if each.agreement is not None]):
            title = "People have answered none of the judges' questions."
            return self.say("waiting", title if sources else "No automatic judge has been imported.")
        best = max(compared, key=lambda each: each.agreement or 0)
        title = f"{self.quoted([best.name])} agrees with people {percent(best.agreement)} of the time"
        is_alone = sum(each.agreement == best.agreement for each in compared) == 1
        title += f", the most of {len(compared)} judges." if is_alone and len(compared) > 1 else "."
        evidence = sentences(
            f"That is on {counted(best.shared, 'question')} that people answered too, and the range is"
            f" {PERCENT.range(best.lower, best.upper)}.",
            best.people_agreement is not None
            and f"Two people agree with each other {percent(best.people_agreement)} of the time.",
        )
        notes = filter(None, map(self._side, sources))
        return self.say("estimated", title, evidence=evidence, notes=notes)

    def _side(self, source: SourceAgreement) -> str | None:
        bias = source.position_bias
        if bias is None or bias.lower is None or bias.upper is None or bias.lower <= 0.5 <= bias.upper:
            return None
        return (
            f"{self.quoted([source.name])} favours a side: {percent(bias.estimate)} of its votes go to"
            " whichever is shown first."
        )

    def tables(self) -> list[Table]:
        rows = [
            Row(
                one_line(each.name),
                [
                    percent(each.agreement),
                    PERCENT.range(each.lower, each.upper),
                    percent(each.agreement_without_ties),
                    percent(each.people_agreement),
                    f"{each.shared:,}",
                ],
                Mark(each.agreement, each.lower, each.upper),
            )
            for each in self.result.sources
        ]
        header = "Agrees", self.range_header, "Without ties", "Two people", "Questions"
        return [Table("Judge", header, rows, PERCENT)] if rows else []

    def sheets(self) -> list[Sheet]:
        rows = [
            [getattr(each, name) for name in _FIELDS]
            + [getattr(each.position_bias, name, None) for name in _BIAS_FIELDS]
            for each in self.result.sources
        ]
        return [Sheet("Agreement", [*_FIELDS, *(f"position_bias_{name}" for name in _BIAS_FIELDS)], rows)]

    def legend(self) -> list[str]:
        return [
            "A judge agrees when its verdict is that of one person who had the same question. Compare that"
            " with how often two people agree. Without ties, guessing gives 50%.",
            self.promise(),
        ]

    def sheet_legend(self) -> list[str]:
        return []
