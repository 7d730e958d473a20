"""Commands for running a consultation: its settings, proposals, translations and consent."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

from hustings.cli.options import AsJson, Assignments, Key, StudyId, Url, assigned, connect, given
from hustings.cli.output import Output, writing
from hustings.cli.printing import Cell, label, print_json, print_table, say


def change(
    study: StudyId, assignments: Assignments = None, as_json: AsJson = False, url: Url = None, key: Key = None
) -> None:
    """Change a running study's settings, such as its consent, targets or quotas."""
    if not (changes := assigned(assignments)):
        raise typer.BadParameter("Name a setting to change.", param_hint="--set")
    with connect(url, key) as client:
        changed = client.change_study(study, **changes)
    if as_json:
        print_json(changed)
    else:
        say(f"Changed {', '.join(changes)}.")


def proposals(
    study: StudyId,
    approve: Annotated[list[str] | None, typer.Option(metavar="ID", help="Add it to the ballots.")] = None,
    reject: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="One that was approved is withdrawn for good.")
    ] = None,
    text: Annotated[str | None, typer.Option(help="Approve the one proposal in these words.")] = None,
    cost: Annotated[float | None, typer.Option(help="Approve the one proposal at this cost.")] = None,
    status: Annotated[
        Literal["pending", "approved", "rejected", "all"], typer.Option(help="Which to list.")
    ] = "pending",
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """List what annotators have proposed, or approve and reject proposals."""
    from hustings.schemas.proposal import Proposals

    edits = given(text=text, cost=cost)
    if edits and len(approve or ()) != 1:
        raise typer.BadParameter("--text and --cost go with one --approve.")
    with connect(url, key) as client:
        found = [client.moderate_proposal(study, each, status="approved", **edits) for each in approve or ()]
        found += [client.moderate_proposal(study, each, status="rejected") for each in reject or ()]
        found = found or list(client.list_proposals(study, status=None if status == "all" else status))
    if as_json:
        print_json(Proposals(proposals=found))
        return
    rows: list[list[Cell]] = []
    for each in found:
        rows.append([each.id, each.status, each.text])
        rows += (["", f"{like.similarity:.0%} like", label(like.id, like.text)] for like in each.similar)
    print_table(["id", "status", "text"], rows)


def translations(
    study: StudyId,
    language: Annotated[
        list[str] | None, typer.Option(metavar="TAG", help="Add an empty column for this one, such as es.")
    ] = None,
    output: Output = None,
    url: Url = None,
    key: Key = None,
) -> None:
    """Write all that annotators read as CSV, with a column for each language."""
    from hustings.formats.translations import translation_rows

    with connect(url, key) as client:
        texts = list(client.list_translations(study))
    _write_csv(output, translation_rows(texts, language or []))


def translate(
    study: StudyId,
    file: Annotated[Path, typer.Argument(help="What `hustings translations` wrote, filled in.")],
    url: Url = None,
    key: Key = None,
) -> None:
    """Store the translations in a table."""
    from hustings.formats.naming import naming
    from hustings.formats.translations import read_translations

    with naming(file):
        found = read_translations(file)
    with connect(url, key) as client:
        languages = client.translate(study, found).languages
        texts = list(client.list_translations(study))
    for language in languages:
        done = sum(language in each.translations for each in texts)
        say(f"{language}: {done:,} of {len(texts):,} texts are translated.")


def consents(study: StudyId, output: Output = None, url: Url = None, key: Key = None) -> None:
    """Write as CSV who has given their consent, when, and to which words."""
    with connect(url, key) as client:
        rows = [
            [each.annotator, each.at.isoformat(timespec="seconds"), each.language or "", each.text]
            for each in client.list_consents(study)
        ]
    _write_csv(output, [["annotator", "at", "language", "text"], *rows])


def _write_csv(output: Path | None, rows: Iterable[Sequence[str]]) -> None:
    """The byte-order mark is for spreadsheets."""
    from hustings.formats.tables.cells import csv_line

    with writing(output) as file:
        file.write("".join(map(csv_line, rows)).encode("utf-8-sig"))
