"""Commands for a study's people and options: listing, inviting, excluding, erasing and retiring."""

from pathlib import Path
from typing import Annotated

import typer

from hustings.cli.options import AsJson, Key, StudyId, Url, connect
from hustings.cli.output import Output, writing
from hustings.cli.printing import label, print_json, print_notes, print_table, say

Waiting = Annotated[bool, typer.Option("--waiting", help="Only those who have not answered.")]
Confirmed = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]
People = Annotated[list[str], typer.Argument(metavar="ANNOTATOR...", help="Their ids.")]
Options = Annotated[list[str], typer.Argument(metavar="CANDIDATE...", help="Their ids.")]


def people(
    study: StudyId,
    search: Annotated[str | None, typer.Option(help="Only those with this in their id.")] = None,
    waiting: Waiting = False,
    excluded: Annotated[bool, typer.Option("--excluded", help="Only those who are excluded.")] = False,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """List a study's annotators."""
    from hustings.schemas.annotator import AnnotatorPage

    query = {"search": search, "answered": False if waiting else None, "excluded": excluded or None}
    with connect(url, key) as client:
        found = list(client.list_annotators(study, **query))
    if as_json:
        print_json(AnnotatorPage(annotators=found, total=len(found)))
        return
    rows = (
        [
            each.answers,
            each.median_seconds,
            each.checks_failed,
            "screened out" if each.screened_out else "yes" * each.excluded,
            each.id,
        ]
        for each in found
    )
    print_table(["answers", "seconds", "failed checks", "excluded", "annotator"], rows)


def invite(
    study: StudyId,
    names: Annotated[
        list[str] | None, typer.Argument(help="Names or addresses. Nothing is sent to them.")
    ] = None,
    file: Annotated[Path | None, typer.Option(help="More of them, one to a line.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Give new links to those who have one.")] = False,
    waiting: Waiting = False,
    output: Output = None,
    url: Url = None,
    key: Key = None,
) -> None:
    """Give people personal links, and write everyone's as CSV. With no names, it only writes them."""
    from hustings.schemas.limits import BATCH

    lines = file.read_text("utf-8-sig").splitlines() if file else []
    new = list(dict.fromkeys(filter(None, map(str.strip, [*(names or ()), *lines]))))
    if replace and not new:
        raise typer.BadParameter("Name those to --replace. For everyone, use `links --replace personal`.")
    query = {"answered": False, "excluded": False} if waiting else {}
    with connect(url, key) as client:
        for start in range(0, len(new), BATCH):
            client.invite_annotators(study, new[start : start + BATCH], replace=replace)
        with writing(output) as table:
            client.export_invitations(study, table, **query)
        if unshown := sum(each.url is None for each in client.list_invitations(study, **query)):
            cause = "They work, but were made under an earlier admin key or release"
            print_notes([f"Links left blank: {unshown:,}. {cause}. Name those people with --replace."])


def exclude(
    study: StudyId,
    annotators: Annotated[
        list[str] | None, typer.Argument(metavar="[ANNOTATOR...]", help="Their ids.")
    ] = None,
    flagged: Annotated[bool, typer.Option("--flagged", help="Those whom `quality` flags.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Count them again instead.")] = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """Leave people's answers out of every result."""
    if not (annotators or flagged):
        raise typer.BadParameter("Name some annotators, or give --flagged.")
    with connect(url, key) as client:
        receipt = client.exclude_annotators(study, annotators=annotators, flagged=flagged, excluded=not undo)
    say(f"{'Brought back' if undo else 'Excluded'} {receipt.changed:,}.")


def erase(
    study: StudyId,
    annotators: People,
    keep_reworded: Annotated[
        bool, typer.Option("--keep-reworded", help="Keep their proposals that you put in other words.")
    ] = False,
    yes: Confirmed = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """Destroy people's answers, consent and proposals, for good."""
    _confirm(yes, "Destroy all that they gave, for good?")
    with connect(url, key) as client:
        for each in annotators:
            client.erase_annotator(study, each, keep_reworded=keep_reworded)
            say(f"Erased {each}.")


def candidates(study: StudyId, as_json: AsJson = False, url: Url = None, key: Key = None) -> None:
    """List a study's candidates."""
    from hustings.schemas.candidate import CandidatePage

    with connect(url, key) as client:
        found = list(client.list_candidates(study))
    if as_json:
        print_json(CandidatePage(candidates=found))
        return
    rows = []
    for each in found:
        states = {"withdrawn": each.withdrawn, "retired": each.retired, "imported": not each.asked}
        state = next((name for name, holds in states.items() if holds), "live")
        rows.append([state, each.cost, label(each.id, each.text)])
    print_table(["state", "cost", "candidate"], rows)


def retire(study: StudyId, names: Options, yes: Confirmed = False, url: Url = None, key: Key = None) -> None:
    """Leave candidates off new ballots and out of the results, for good."""
    _confirm(yes, "Retire them for good?")
    with connect(url, key) as client:
        for each in names:
            client.retire_candidate(study, each)
            say(f"Retired {each}.")


def withdraw(
    study: StudyId, names: Options, yes: Confirmed = False, url: Url = None, key: Key = None
) -> None:
    """For abuse: retire candidates, take them off open ballots too, and destroy their words."""
    _confirm(yes, "Destroy their words for good?")
    with connect(url, key) as client:
        for each in names:
            client.retire_candidate(study, each, withdraw=True)
            say(f"Withdrew {each}.")


def _confirm(is_confirmed: bool, question: str) -> None:
    if not is_confirmed:
        typer.confirm(question, abort=True)
