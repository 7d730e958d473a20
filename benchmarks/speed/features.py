"""Every feature through every interface, at a usual size and at ten times that.

Each figure is in milliseconds at the usual size, and then in brackets the multiple of that at the larger.
"""

import io
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.speed.rig import megabytes, seconds, service
from hustings.client import Client
from tests.support.driving import Study, by_scores, by_type, ok
from tests.support.servers import ADMIN_KEY

RESULTS = {
    "ranking": ("/ranking", {}),
    "ranking, risk-adjusted": ("/ranking", {"objective": "risk_adjusted"}),
    "ranking, Nash": ("/ranking", {"objective": "nash"}),
    "ranking, subgroup": ("/ranking", {"where": "side:east"}),
    "moments": ("/moments", {"order": 2}),
    "committee": ("/committee", {"size": 3, "fresh": True}),
    "segments": ("/segments", {"fresh": True}),
    "leaderboard": ("/leaderboard", {"fresh": True}),
    "quality": ("/quality", {}),
}


def crowd(kind, vectors, annotators, rng):
    camps = rng.normal(size=(3, vectors.shape[1]))
    types = camps[rng.integers(3, size=annotators)] + 0.5 * rng.normal(size=(annotators, vectors.shape[1]))
    names = [f"c{each}" for each in range(len(vectors))]
    for number, theta in enumerate(types):
        yield (
            f"simulated-{number}",
            by_type(theta)
            if kind == "directions"
            else by_scores(dict(zip(names, vectors @ theta, strict=True))),
        )


def over_http(client, kind, size, rng):
    """Yields timings, and returns the study."""
    vectors, made = rng.normal(size=(35 * size, 12)), []
    candidates = [
        {"id": f"c{number}", "text": f"Option {number}", "features": row}
        for number, row in enumerate(vectors.tolist())
    ]
    settings = {"kind": kind, "candidates": candidates, "annotator_fields": {"side": ["east", "west"]}}
    yield "create", seconds(lambda: made.append(Study.create(client, **settings)))
    [study], people = made, dict(crowd(kind, vectors, 1_500 * size, rng))
    yield "answer in batches", seconds(lambda: study.play(people, {"side": "east"}))
    for name, (path, params) in RESULTS.items():
        if (kind, name) != ("directions", "leaderboard"):
            yield f"first {name}", seconds(lambda path=path, params=params: study.get(path, **params))
    if kind != "list":
        yield (
            "rank unseen",
            seconds(lambda: ok(study.request("POST", "/ranking", {"candidates": candidates}))),
        )
    return study


def through_the_client(url, study, size):
    with Client(url, ADMIN_KEY) as client:
        yield "ranking", seconds(lambda: client.get_ranking(study.id, confidence=0.9))
        file = io.BytesIO()
        yield "export as CSV", seconds(lambda: client.export_study(study.id, file, format="csv"))
        empty = client.create_study(name="Imported", kind="list")
        yield "import that", seconds(lambda: client.import_comparisons(empty, io.BytesIO(file.getvalue())))
        whole = io.BytesIO()
        yield "export", seconds(lambda: client.export_study(study.id, whole))
        yield "restore", seconds(lambda: client.restore_study(io.BytesIO(whole.getvalue())))
        yield "list annotators", seconds(lambda: list(client.list_annotators(study.id)))
        yield (
            "erase one, then rank",
            seconds(lambda: (client.erase_annotator(study.id, "simulated-0"), client.get_ranking(study.id))),
        )
        yield "plan", seconds(lambda: client.plan_study(kind="list", candidates=35 * size, margin=0.1))


def on_the_command_line(url, study, size):
    environment = os.environ | {"HUSTINGS_URL": url, "HUSTINGS_ADMIN_KEY": ADMIN_KEY}
    with TemporaryDirectory() as folder:
        file = str(Path(folder) / "answers.csv")
        for name, *arguments in (
            ["--help"],
            ["results", study.id],
            ["export", study.id, "--format", "csv", "--output", file],
            ["rank", file],
            ["simulate", "--annotators", str(1_500 * size)],
        ):
            command = [sys.executable, "-m", "hustings", name, *arguments]
            yield (
                name,
                seconds(
                    lambda command=command: subprocess.run(
                        command, env=environment, capture_output=True, check=True
                    )
                ),
            )


def in_a_browser(study):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for name, link in ("first question", "annotator_url"), ("dashboard's ranking", "dashboard_url"):
            yield (
                name,
                seconds(
                    lambda link=link: (
                        page.goto(study.created[link] + "&side=east"),
                        page.get_by_text(re.compile(r"Option \d")).filter(visible=True).first.wait_for(),
                    )
                ),
            )


def timings(new_database, size):
    rng, found = np.random.default_rng(size), {}

    def note(interface, measuring):
        while True:
            try:
                name, found[f"{interface}: {name}"] = next(measuring)
            except StopIteration as end:
                return end.value

    with service(new_database()) as (url, process, client):
        for kind in "directions", "features", "list":
            study = note(f"HTTP, {kind}", over_http(client, kind, size, rng))
        note("client", through_the_client(url, study, size))
        note("command line", on_the_command_line(url, study, size))
        note("pages", in_a_browser(study))
        return found, megabytes(process)


def features(new_database):
    (usual, usual_memory), (large, large_memory) = (timings(new_database, size) for size in (1, 10))
    for name, time in usual.items():
        yield (
            f"{name}",
            f"{1e3 * time:,.0f} ({large[name] / time:.1f})",
        )
    yield "peak memory, MB", f"{usual_memory:.0f} ({large_memory / usual_memory:.1f})"
