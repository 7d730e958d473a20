"""`hustings demo`."""

import os
import signal
import sys
from typing import Annotated

import typer

from hustings.cli import serve
from hustings.cli.printing import labels, progress_bar, say
from hustings.cli.simulate import print_check
from hustings.cli.studies import print_links


def demo(
    port: Annotated[int, typer.Option(min=0, max=65_535, help="The port. 0 takes any free one.")] = 0,
    annotators: Annotated[int, typer.Option(min=1, help="How many to simulate.")] = 500,
    browser: Annotated[bool, typer.Option(help="Open the dashboard, where there is a browser.")] = True,
) -> None:
    """Serve an example study with simulated annotators."""
    import secrets
    import tempfile
    from concurrent.futures import Future
    from threading import Thread

    from pydantic import SecretStr

    from hustings.runtime.config import Config

    key, failure = f"admin_{secrets.token_hex(20)}", Future[BaseException]()

    def show(url: str) -> None:
        try:
            _show(url, key, annotators, browser)
        except Exception as error:
            failure.set_result(error)
            signal.raise_signal(signal.SIGTERM)

    with tempfile.TemporaryDirectory(prefix="hustings-demo-") as folder:
        # Built without reading the environment, whose settings belong to the real service.
        config = Config.model_construct(database_url=f"sqlite:///{folder}/demo.db", admin_key=SecretStr(key))
        serve.run(config, "127.0.0.1", port, lambda url: Thread(target=show, args=[url], daemon=True).start())
    if failure.done():
        raise failure.result()


def _show(url: str, key: str, annotators: int, browser: bool) -> None:
    import webbrowser

    from hustings.client import Client
    from hustings.simulate import example
    from hustings.simulate.rehearsal import rehearse

    town = example.town()
    with Client(url, key) as client:
        study = client.create_study(candidates=town.candidates, **example.SETTINGS)
        say(study.question)
        say(f"A made-up town: {annotators:,} simulated annotators each compare five pairs of plans.")
        with progress_bar("Simulated annotators", annotators) as progress:
            check = rehearse(client, study, town, annotators, audit=True, progress=progress)
        print_check(check, labels(client.list_candidates(study)), len(town.candidates))
    say()
    print_links(study)
    typer.echo(f"Set-up:    {url}/#key={key}")
    say("Serving until Ctrl-C. The demo's data, and any study that you add to it, is then deleted.")
    if browser and sys.stdout.isatty() and _has_display():
        webbrowser.open(study.dashboard_url)


def _has_display() -> bool:
    """Without one, a text browser would take over the terminal."""
    return sys.platform in ("darwin", "win32") or bool(os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY"))
