"""The main features through the client, the command line and the pages. These are parts as in `parts`."""

import re
import shutil
from functools import partial

from playwright.sync_api import sync_playwright


def client(bench):
    client, study = bench.client, bench.answered().id

    def with_file(name, mode, action):
        with (bench.folder / name).open(mode) as file:
            return action(file)

    yield "ranking", lambda: client.get_ranking(study)
    yield "leaderboard", lambda: client.get_leaderboard(study, fresh=True)
    yield "list annotators", lambda: list(client.list_annotators(study))
    yield (
        "export as CSV",
        lambda: with_file("answers.csv", "wb", partial(client.export_study, study, format="csv")),
    )
    empty = client.create_study(name="Imported", kind="list")
    yield "import that", lambda: with_file("answers.csv", "rb", partial(client.import_comparisons, empty))
    yield "export", lambda: with_file("study.jsonl", "wb", partial(client.export_study, study))
    yield "restore", lambda: with_file("study.jsonl", "rb", client.restore_study)
    options = bench.candidates(1_000, "more")
    yield "add candidates", lambda: client.add_candidates(empty, options)


def commands(bench):
    study, empty, folder = bench.answered().id, bench.create(candidates=[]).id, bench.folder
    options = bench.table("options.csv", {"option": [each["text"] for each in bench.candidates()]})
    votes, _ = bench.arena()
    table = {
        "help": ["--help"],
        "plan": ["plan", "--candidates", 30 * bench.size, "--margin", 0.1],
        "create": ["create", options],
        "results": ["results", study],
        "results as xlsx": ["results", study, "-o", folder / "ranking.xlsx"],
        "report": ["report", study, "-o", folder / "report.html"],
        "people": ["people", study],
        "backup": ["backup", "-o", folder / "backup"],
        "export": ["export", study, "-o", folder / "study.jsonl"],
        "restore": ["restore", folder / "study.jsonl"],
        "rank": ["rank", votes],
        "import": ["import", empty, votes],
        "simulate": ["simulate", "--candidates", 30 * bench.size, "--annotators", bench.annotators],
    }
    for name, arguments in table.items():
        yield name, partial(bench.meter.hustings, *arguments)
    new = {"HUSTINGS_DATABASE_URL": f"sqlite:///{folder}/restored.db"}
    yield "restore-backup", partial(bench.meter.hustings, "restore-backup", folder / "backup", **new)


def pages(bench):
    """Until the first option can be seen. The browser's own memory is not counted."""
    links = bench.answered().created
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{bench.meter.url}/healthz")

        def show(link):
            page.goto(link)
            page.get_by_text(re.compile(r"Option \d")).filter(visible=True).first.wait_for()

        yield "first question", lambda: show(links["annotator_url"] + "&side=east&age=old")
        yield "dashboard's ranking", lambda: show(links["dashboard_url"])
