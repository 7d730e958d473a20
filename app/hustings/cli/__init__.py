"""The `hustings` command. Each command imports what it needs when it runs, so that help is instant."""

import typer

from hustings.cli.serve import serve

app = typer.Typer(help="Live preference elicitation.", no_args_is_help=True, add_completion=False)
app.command()(serve)


@app.callback()
def _commands() -> None:
    pass


def main() -> None:
    app()
