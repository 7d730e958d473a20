"""The `hustings` command. Each command imports what it needs when it runs, so that help is instant."""

import io
import sys
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

from hustings.cli.printing import clean
from hustings.cli.startup import start_quickly

_COMMANDS = {
    "demo": ["demo"],
    "serve": ["serve", "reset_key"],
    "backup": ["backup", "restore_backup"],
    "plan": ["plan"],
    "studies": ["create", "add", "correct", "studies", "links", "close"],
    "simulate": ["simulate"],
    "results": ["results", "report"],
    "people": ["candidates", "retire", "withdraw", "people", "invite", "exclude", "erase"],
    "consultations": ["change", "proposals", "translations", "translate", "consents"],
    "checks": ["checks"],
    "transfer": ["import_", "imports", "export", "restore"],
    "rank": ["rank"],
}
"""The functions of each module that are commands, in the order of `--help`."""
_PLACES = {
    function.strip("_").replace("_", "-"): (module, function)
    for module, functions in _COMMANDS.items()
    for function in functions
}
_SERVING = "serve", "demo"
_HINTS = {
    "unreachable": "Start it with `hustings serve`, or set HUSTINGS_URL.",
    "missing_key": "Here, set HUSTINGS_ADMIN_KEY to the key that `hustings serve` printed.",
    "study_not_found": "`hustings studies` lists their ids.",
}


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(_PLACES)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        """Only the one that is wanted is loaded. For an unknown name all are, to suggest the nearest."""
        for name in [cmd_name] if cmd_name in _PLACES else _PLACES:
            module, function = _PLACES[name]
            alone = typer.Typer(add_completion=False, rich_markup_mode=None)
            alone.command(name)(getattr(import_module(f"hustings.cli.{module}"), function))
            self.commands[name] = typer.main.get_command(alone)
        return self.commands.get(cmd_name)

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
    callback=lambda: None,  # makes it a group, though no command is loaded yet
    help="A few comparisons per person in, the best candidate or committee with confidence bounds out.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    if not any(name in _SERVING for name in sys.argv[1:2]):
        start_quickly()
    app(prog_name="hustings")
