"""Side bias, ties and skips, unfinished ballots and answer times."""

from sqlalchemy import func, select

from hustings.designs.paper import Mark
from hustings.designs.quality import QualityTally
from hustings.schemas.quality import AnswerTimes, BallotCounts, Choices, Quality, QualityQuery
from hustings.schemas.results import Interval
from hustings.store import log, tables
from hustings.studies import annotators
from hustings.studies.view import View, guarantee, listed, rounded


def quality(view: View, query: QualityQuery, name_annotators: bool) -> Quality:
    with view.tallies({"quality": QualityTally}) as tallies:
        tally = tallies["quality"]
        fields = view.preamble(query, tally.annotators, tally.answers)
        bias = tally.side_bias(guarantee(query))
        marks = {mark.name.lower(): int(tally.marks[mark]) for mark in Mark if mark != Mark.BLANK}
        choices = Choices(**marks, strong=tally.strong)
        seconds = AnswerTimes(p10=tally.seconds(0.1), median=tally.seconds(0.5), p90=tally.seconds(0.9))
        complete, unfinished = tally.complete, tally.unfinished

    waiting = select(func.count()).select_from(tables.ballots).filter_by(study=view.study.key, position=0)
    with view.service.database.read() as connection:
        unanswered = connection.execute(
            waiting.join(tables.annotators).where(*log.members(view.group))
        ).scalar_one()
        people = annotators.page(connection, view.study, query, view.group) if name_annotators else None

    if bias.lower[0] > 0 or bias.upper[0] < 0:
        fields["warnings"].append(
            f"Annotators favour the {'left' if bias.lower[0] > 0 else 'right'} side whatever it shows."
            " Sides are shuffled, so this blurs the results but favours no candidate."
        )
    return Quality(
        **fields,
        side_bias=Interval(
            **{name: listed(rounded(getattr(bias, name)))[0] for name in Interval.model_fields}
        ),
        choices=choices,
        ballots=BallotCounts(complete=complete, unfinished=unfinished, unanswered=unanswered),
        seconds=seconds,
        by_annotator=people,
    )
