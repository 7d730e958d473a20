"""What the commands that talk to a service have in common."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from hustings.client import Client

StudyId = Annotated[str, typer.Argument(metavar="STUDY", help="The study's id.")]
Url = Annotated[
    str | None, typer.Option(help="The service. By default HUSTINGS_URL, or else http://127.0.0.1:8000.")
]
Key = Annotated[str | None, typer.Option(help="By default HUSTINGS_KEY, or else HUSTINGS_ADMIN_KEY.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
IdOnly = Annotated[bool, typer.Option("--id", help="Print only the new study's id.")]
Separator = Annotated[
    Literal["comma", "semicolon"],
    typer.Option(help="Of CSV. semicolon, with decimal commas, suits spreadsheets in much of Europe."),
]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Any setting of the study, as JSON or as plain text."),
]


def connect(url: str | None, key: str | None) -> "Client":
    from hustings.client import Client

    return Client(url, key, retries=3)


def given(**options: object) -> dict[str, object]:
    return {name: value for name, value in options.items() if value is not None}


def assigned(assignments: list[str] | None) -> dict[str, object]:
    import json

    settings: dict[str, object] = {}
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise typer.BadParameter(f"{assignment!r} is not NAME=VALUE.", param_hint="--set")
        try:
            settings[name] = json.loads(value)
        except ValueError:
            settings[name] = value
    return settings
