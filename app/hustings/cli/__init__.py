"""The `hustings` command. Each command imports what it needs when it runs, so that help is instant."""

import io
import sys
from typing import Any

import typer
from typer.core import TyperGroup

from hustings.cli.backup import backup, restore_backup
from hustings.cli.checks import checks
from hustings.cli.consultations import change, consents, proposals, translate, translations
from hustings.cli.demo import demo
from hustings.cli.people import candidates, erase, exclude, invite, people, retire, withdraw
from hustings.cli.plan import plan
from hustings.cli.printing import clean
from hustings.cli.rank import rank
from hustings.cli.results import report, results
from hustings.cli.serve import reset_key, serve
from hustings.cli.simulate import simulate
from hustings.cli.studies import add, close, correct, create, links, studies
from hustings.cli.transfer import export, import_, imports, restore

_HINTS = {
    "unreachable": "Start it with `hustings serve`, or set HUSTINGS_URL.",
    "missing_key": "Here, set HUSTINGS_ADMIN_KEY to the key that `hustings serve` printed.",
    "study_not_found": "`hustings studies` lists their ids.",
}


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """A failure that the user can mend is one line and status 1."""
        try:
            return super().invoke(ctx)
        except (typer.Exit, BrokenPipeError):
            raise
        except Exception as error:
            if (message := _explain(error)) is None:
                raise
            typer.echo(f"Error: {clean(message)}", err=True)
            raise typer.Exit(1) from None


def _explain(error: Exception) -> str | None:
    from pydantic import ValidationError

    from hustings.formats.tables import TableError
    from hustings.schemas.common import explain
    from hustings.schemas.problem import Problem

    if isinstance(error, Problem):
        return f"{error.detail} {_HINTS.get(error.code, '')}"
    if isinstance(error, ValidationError):
        return explain(error.errors())
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return str(error) if isinstance(error, TableError | OSError | UnicodeError) else None


app = typer.Typer(
    cls=_Commands,
    help="A few comparisons per person in, the best candidate or committee with confidence bounds out.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for _command in (
    *(demo, serve, reset_key, backup, restore_backup, plan),
    *(create, add, correct, change, studies, links, simulate, results, report, close),
    *(candidates, retire, withdraw, people, invite, exclude, erase),
    *(proposals, translations, translate, consents, checks),
    *(import_, imports, export, restore, rank),
):
    app.command(_command.__name__.strip("_").replace("_", "-"))(_command)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    app(prog_name="hustings")
