"""The report: several results in one HTML file, which needs no network and prints well."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from hustings.presentation.base import Presentation
from hustings.presentation.chart import Axis, chart_key, scatter_with_axes
from hustings.presentation.method import method
from hustings.presentation.rendering import render
from hustings.presentation.words import moment, one_line

_STATES = {"decided": "Decided", "undecided": "Not decided", "tied": "Tied", "caution": "Needs a look"}


def report(
    shown: Sequence[Presentation[Any]], now: datetime, notes: Sequence[str] = (), left_out: Sequence[str] = ()
) -> str:
    """The main result comes first. `notes` are on the study, and `left_out` says why results are missing."""
    main, warned = shown[0], set(shown[0].result.warnings)
    explained = set[str]()
    sections = list[dict[str, Any]]()
    for each in shown:
        tables = each.tables()
        if not tables and each is not main and not each.result.answers:
            continue
        own = [warning for warning in each.result.warnings if warning not in warned]
        warned.update(own)
        legend = [*filter(None, [chart_key(tables)]), *each.legend()] if tables else []
        legend = [line for line in legend if line not in explained]
        explained.update(legend)
        charted = [(table, Axis.of(tables, table)) for table in tables]
        sections.append(
            {
                "shown": each,
                "scatter": scatter_with_axes(each),
                "tables": charted,
                "legend": legend,
                "warnings": own,
            }
        )
    assumes = (assumption for each in sections for assumption in each["shown"].result.assumes)
    return render(
        "report.html",
        name=one_line(main.about.settings.name),
        question=one_line(main.about.question or "", 1_000),
        date=moment(now),
        states=_STATES,
        main=main,
        warnings=[*notes, *main.result.warnings],
        sections=sections,
        method=method(main) | ({"Left out": " ".join(left_out)} if left_out else {}),
        assumes=list(dict.fromkeys(assumes)),
    )
