"""Commands that create, fill, list and close studies."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from hustings.cli.file_options import OPTIONS, reading_with
from hustings.cli.options import AsJson, Assignments, IdOnly, Key, StudyId, Url, assigned, connect, given
from hustings.cli.output import writing
from hustings.cli.printing import print_json, print_notes, print_table, progress_bar, say

if TYPE_CHECKING:
    from hustings.schemas.study import CreatedStudy, Keys, Study


CandidateFile = Annotated[
    Path | None,
    typer.Option(
        help="A table of candidates (CSV, JSON, a workbook or Parquet), or a .txt with one to a line."
    ),
]
ContextFile = Annotated[Path | None, typer.Option(help="A table of contexts, such as prompts.")]


@reading_with(OPTIONS)
def create(
    file: Annotated[
        Path | None, typer.Argument(help="A .json of the study's settings, or a file as for --candidates.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="By default the name of the file.")] = None,
    question: Annotated[str | None, typer.Option(help="What annotators are asked.")] = None,
    kind: Annotated[
        Literal["list", "directions", "features", "profiles"] | None, typer.Option(help="By default list.")
    ] = None,
    ask: Annotated[
        str | None, typer.Option(help="The type of question, such as pair (the default) or rank.")
    ] = None,
    candidates: CandidateFile = None,
    contexts: ContextFile = None,
    attributes: Annotated[
        Path | None,
        typer.Option(help="For a profiles study: a table with a column of levels for each attribute."),
    ] = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
    id_only: IdOnly = False,
    url: Url = None,
    key: Key = None,
    *,
    named: dict[str, Any],
) -> None:
    """Create a study, and print its links."""
    from hustings.cli.option_files import option_files
    from hustings.formats.attributes import read_attributes
    from hustings.formats.naming import naming
    from hustings.formats.settings import read_settings
    from hustings.schemas.candidate import Candidate, Context
    from hustings.schemas.problem import invalid
    from hustings.schemas.study import NewStudy

    settings = None
    if file and file.suffix.lower() == ".json":
        with naming(file):
            settings = read_settings(file)
    if file and settings is None:
        if candidates:
            raise invalid(f"Both {file} and --candidates list candidates. Give one of them.")
        candidates = file
    fields: dict[str, Any] = given(
        kind="list", name=(source := file or attributes or candidates or contexts) and source.stem
    )
    if attributes:
        if settings and "attributes" in settings:
            raise invalid(f"Both {file} and --attributes list attributes. Give one of them.")
        with naming(attributes):
            fields |= {"kind": "profiles", "attributes": read_attributes(attributes)}
    fields |= (
        (settings or {}) | given(name=name, question=question, kind=kind, ask=ask) | assigned(assignments)
    )
    new = NewStudy.model_validate(fields)
    if (candidates and new.candidates) or (contexts and new.contexts):
        raise invalid("Give candidates and contexts in the settings or in files of their own, not in both.")

    with (
        connect(url, key) as client,
        option_files(candidates, contexts, named, new.attributes) as files,
        progress_bar("Adding", None) as progress,
    ):
        if files.is_long and (new.candidates or new.contexts):
            raise invalid("The file brings its own models and prompts, so the settings may list none.")
        study = client.create_study(
            candidates=new.candidates or files.entries(Candidate),
            contexts=new.contexts or files.entries(Context),
            progress=progress,
            **new.model_dump(exclude_unset=True, exclude={"candidates", "contexts"}),
        )
    files.print_readings()
    print_created(study, as_json, id_only)


@reading_with(OPTIONS)
def add(
    study: StudyId,
    candidates: CandidateFile = None,
    contexts: ContextFile = None,
    skip_existing: Annotated[
        bool, typer.Option("--skip-existing", help="Leave out those whose ids the study already has.")
    ] = False,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
    *,
    named: dict[str, Any],
) -> None:
    """Add candidates and contexts from files of any size."""
    from hustings.cli.option_files import option_files
    from hustings.formats.options.growing import refuse_reused_ids
    from hustings.schemas.candidate import Context
    from hustings.schemas.common import normal_id
    from hustings.schemas.problem import Problem, invalid

    if not (candidates or contexts):
        raise invalid("Give a file as --candidates or --contexts.")
    with (
        connect(url, key) as client,
        option_files(candidates, contexts, named, client.get_study(study).attributes) as files,
    ):
        old_candidates, old_contexts = set[str](), set[str]()
        if skip_existing or files.is_long:  # which repeats the models, or the prompts
            old_candidates = {normal_id(each.id) for each in client.list_candidates(study) if each.asked}
            prompts = {normal_id(each.id): each.text for each in client.list_contexts(study)}
            refuse_reused_ids(files.entries(Context), prompts)
            old_contexts = set(prompts)

        with progress_bar("Checking", None):  # so that a fault in the last row stores nothing
            total = sum(1 for entries in files.beside(old_candidates, old_contexts) for _ in entries)
        try:
            with progress_bar("Adding", total) as progress:
                grown = client.add_candidates(study, *files.beside(old_candidates, old_contexts), progress)
        except Problem as problem:
            if stored := problem.extra["stored"]:
                problem.detail += f" The first {stored:,} were stored: to go on, use --skip-existing."
            raise
    files.print_readings()
    if as_json:
        print_json(grown)
    else:
        say(f"Added {total:,}. The study has {_contents(grown)}.")


def correct(
    study: StudyId,
    text: Annotated[str, typer.Argument(help="The new wording.")],
    candidate: Annotated[str | None, typer.Option(metavar="ID", help="Of this candidate.")] = None,
    context: Annotated[
        str | None, typer.Option(metavar="ID", help="Of this prompt, or of the candidate's response to it.")
    ] = None,
    url: Url = None,
    key: Key = None,
) -> None:
    """Correct the wording of the question, an option, a prompt or a response. Answers are kept."""
    with connect(url, key) as client:
        if candidate is not None:
            client.correct_candidate(
                study, candidate, **({"responses": {context: text}} if context else {"text": text})
            )
        elif context is not None:
            client.correct_context(study, context, text)
        else:
            client.change_study(study, question=text)
    say("Corrected. Ballots that were taken already keep the old words.")


def studies(as_json: AsJson = False, url: Url = None, key: Key = None) -> None:
    """List the studies."""
    from hustings.schemas.study import StudyPage

    with connect(url, key) as client:
        found = list(client.list_studies())
        counts = [] if as_json else [client.get_progress(each) for each in found]
    if as_json:
        print_json(StudyPage(studies=found))
        return
    rows = (
        (study.id, study.kind, now.state, now.candidates, now.annotators, now.answers, study.name)
        for study, now in zip(found, counts, strict=True)
    )
    print_table(["id", "kind", "status", "candidates", "annotators", "answers", "name"], rows)


def links(
    study: StudyId,
    replace: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY", help="First replace this one: annotator, viewer or personal."),
    ] = None,
    qr: Annotated[Path | None, typer.Option(help="Write the ballot's QR code to this .png or .svg.")] = None,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """Print a study's links again."""
    with connect(url, key) as client:
        keys = client.rotate_keys(study, keys=replace) if replace else client.get_keys(study)
        if qr:
            with writing(qr) as file:
                client.get_qr_code(study, file, format="svg" if qr.suffix.lower() == ".svg" else "png")
    (print_json if as_json else print_links)(keys)


def close(
    study: StudyId,
    reopen: Annotated[bool, typer.Option("--reopen", help="Open it again instead.")] = False,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """Stop handing out ballots, and fix the results as they stand."""
    with connect(url, key) as client:
        changed = client.change_study(study, status="open" if reopen else "closed")
    if reopen and changed.status == "closed":
        remedy = f"hustings change {study} --set close_when_decided=false --set status=open"
        print_notes([f"It is still decided, so it closed again. To keep it open: {remedy}"])
    if as_json:
        print_json(changed)
    else:
        say(f"{changed.name} is {changed.status}, with {changed.answers:,} answers.")


def print_created(study: "CreatedStudy", as_json: bool, id_only: bool) -> None:
    if id_only:
        say(study.id)
    elif as_json:
        print_json(study)
    else:
        say(f"{study.name} is a {study.kind} study with {_contents(study)}.")
        _print_field("Id", study.id)
        print_links(study)


def print_links(keys: "Keys | CreatedStudy") -> None:
    unknown = "made under an earlier admin key, so it cannot be shown"
    _print_field("Answer", keys.annotator_url or unknown)
    _print_field("Dashboard", keys.dashboard_url or unknown)


def _print_field(name: str, value: str) -> None:
    typer.echo(f"{name + ':':<11}", nl=False)
    say(value)


def _contents(study: "Study") -> str:
    contexts = f" and {count:,} context{'s' * (count > 1)}" if (count := study.context_count) else ""
    return f"{study.candidate_count:,} candidates{contexts}"
