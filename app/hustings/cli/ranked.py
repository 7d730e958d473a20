"""What `hustings rank` writes: a file's leaderboards, in the same forms as a study's."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import typer

from hustings.cli.output import writing
from hustings.cli.showing import FormatName, as_text, write_text
from hustings.presentation.about import About
from hustings.presentation.leaderboard import LeaderboardPresentation
from hustings.presentation.tables import Sheet
from hustings.presentation.words import one_line
from hustings.schemas import limits
from hustings.schemas.leaderboard import Leaderboard
from hustings.schemas.study import Settings


class RankedBoards:
    """One leaderboard, or one for each value of the column that the file is `split` by."""

    def __init__(
        self, boards: Mapping[str, Leaderboard], file: Path, query: Mapping[str, Any], split: str | None
    ) -> None:
        """Each board is given its headline."""
        name = "Comparisons" if str(file) == "-" else one_line(file.name, limits.NAME_LENGTH) or "Comparisons"
        about = About(Settings(name=name, kind="list"), query)
        self.split, self.shown = split, dict[str, LeaderboardPresentation]()
        for value, board in boards.items():
            own = replace(about, part=(split, value)) if split else about
            self.shown[value] = LeaderboardPresentation(board, own)
            board.headline = self.shown[value].headline()

    def write(self, format: FormatName, separator: str, output: Path | None) -> None:
        """In any format but JSON."""
        if format == "table":
            write_text("\n\n".join(map(as_text, self.shown.values())), output)
        else:
            content = self._file(format, separator, output)
            with writing(output) as file:
                file.write(content)

    def _file(self, format: FormatName, separator: str, output: Path | None) -> bytes:
        # These load Jinja and XlsxWriter, which a printed table does not need.
        from hustings.formats.results import about_sheet, csv_file, csv_text, result_file, workbook
        from hustings.presentation.report import report

        shown, now = list(self.shown.values()), datetime.now(UTC)
        if format == "svg" and self.split:
            raise typer.BadParameter(
                "A chart is of one leaderboard. Use html, or --where.", param_hint="--split"
            )
        if format == "html":
            return report(shown, now).encode()
        if format == "xlsx":
            return workbook([*self._sheets(), about_sheet(shown, now)])
        if format == "svg":
            return result_file(shown[0], format, now).content
        if output:
            return csv_file(self._sheets()[0], separator)
        # Standard output is for another program, which may not expect a byte order mark.
        return csv_text(self._sheets()[0], separator).encode()

    def _sheets(self) -> list[Sheet]:
        if not self.split:
            return self.shown[""].sheets()
        own = {value: each.sheets() for value, each in self.shown.items()}
        return [
            Sheet(
                title, ["group", *header], [[value, *row] for value in own for row in own[value][place].rows]
            )
            for place, (title, header, _) in enumerate(next(iter(own.values())))
        ]
