"""Managing a study's people and candidates from the command line."""

import csv
import io
from pathlib import Path

from typer.testing import CliRunner

from hustings.auth import keys
from hustings.cli import app
from tests.cli.test_commands import document, run, surroundings, write  # noqa: F401
from tests.support.driving import by_scores, ok


def links(*arguments):
    rows = csv.DictReader(io.StringIO(run("invite", *arguments).removeprefix("\ufeff")))
    return {row["annotator"]: row["link"] for row in rows}


def test_people_are_invited_listed_excluded_and_erased(sqlite_study):
    study = sqlite_study(questions_per_ballot=2)
    first = links(study.id, "ann", "--file", write("names.txt", "bob\r\n\r\n ann \r\n"))
    assert links(study.id, "ann", "cy").items() > first.items()
    assert links(study.id, "bob", "--replace")["bob"] != first["bob"]
    study.play({"ann": by_scores({f"c{number}": number for number in range(6)})})
    assert list(links(study.id, "--waiting")) == ["bob", "cy"]
    assert CliRunner().invoke(app, ["invite", study.id, "--replace"]).exit_code == 2  # it names nobody
    run("exclude", study.id, "cy")
    assert list(links(study.id, "--waiting")) == ["bob"]  # no reminder for the excluded
    run("exclude", study.id, "cy", "--undo")

    assert run("exclude", study.id, "ann") == "Excluded 1.\n"
    assert run("people", study.id, "--excluded").split()[-2:] == ["yes", "ann"]
    assert CliRunner().invoke(app, ["erase", study.id, "bob"], input="n\n").exit_code == 1
    run("erase", study.id, "cy", "--yes")
    assert [each["id"] for each in document("people", study.id, "--waiting")["annotators"]] == ["bob"]

    run("links", study.id, "--replace", "personal", "--qr", "poster.svg")
    assert ok(study.take(key=links(study.id)["bob"].split("=")[1]))["annotator"] == "bob"
    assert links(study.id)["ann"] != first["ann"]
    assert "<svg" in Path("poster.svg").read_text()


def test_links_that_cannot_be_shown_are_noted(sqlite_study, monkeypatch):
    study = sqlite_study()
    with monkeypatch.context() as earlier:  # the first release stored the digest of a random key
        earlier.setattr(keys, "new_invitation", lambda number, _: keys.digest(f"invited_{number}_secret"))
        links(study.id, "ann")
    assert "Links left blank: 1." in CliRunner().invoke(app, ["invite", study.id, "bob"]).stderr
    assert ok(study.take(key="invited_0_secret"))["annotator"] == "ann"


def test_candidates_are_retired_and_withdrawn(sqlite_study):
    study = sqlite_study()
    run("retire", study.id, "c0", input="y\n")
    run("withdraw", study.id, "c1", "--yes")
    states = [line.split()[0] for line in run("candidates", study.id).splitlines()[1:4]]
    assert states == ["retired", "withdrawn", "live"]
