"""The command for a study's attention checks."""

from pathlib import Path
from typing import Annotated

import typer

from hustings.cli.options import AsJson, Key, StudyId, Url, connect
from hustings.cli.printing import label, print_json, print_table


def checks(
    study: StudyId,
    add: Annotated[
        Path | None, typer.Option(metavar="FILE", help='Add those in this JSON file: {"checks": [...]}.')
    ] = None,
    retire: Annotated[list[str] | None, typer.Option(metavar="ID", help="Put it on no new ballots.")] = None,
    void: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Retire it, and drop its marks for good.")
    ] = None,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """List attention checks with how many passed and failed each, after adding, retiring or voiding any."""
    from hustings.formats.naming import naming
    from hustings.formats.settings import read_settings
    from hustings.schemas.check import Checks, NewChecks

    with connect(url, key) as client:
        if add:
            with naming(add):
                new = NewChecks.model_validate(read_settings(add) or {})
            client.add_checks(study, new.checks)
        for each in retire or ():
            client.retire_check(study, each)
        for each in void or ():
            client.retire_check(study, each, void=True)
        found = client.list_checks(study)
    if as_json:
        print_json(Checks(checks=found))
        return
    rows = (
        [
            each.passed,
            each.failed,
            "void" if each.void else "retired" if each.retired else "live",
            label(each.id, " | ".join(each.texts())),
        ]
        for each in found
    )
    print_table(["passed", "failed", "state", "check"], rows)
