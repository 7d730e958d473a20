"""Running a consultation from the command line."""

import csv
from pathlib import Path

import pytest

from hustings.client import Client
from tests.cli.test_commands import HOSTILE, document, failure, run, surroundings, write  # noqa: F401


@pytest.fixture
def study():
    options = write("options.txt", "=1+1\nPlant trees\n")
    return run("create", options, "--id", "--set", "proposals=true", "--set", "language=en").strip()


def test_proposals_are_listed_approved_and_rejected(study):
    with Client() as client:
        good, bad = (client.propose(study, "ann", text).id for text in ("Plant more trees", HOSTILE))
    listed = run("proposals", study)
    assert "like  Plant trees" in listed
    assert "\x1b" not in listed
    run("proposals", study, "--approve", good, "--text", "An orchard", "--cost", 5, "--reject", bad)
    assert document("proposals", study)["proposals"] == []
    assert [each["status"] for each in document("proposals", study, "--status", "all")["proposals"]] == [
        "approved",
        "rejected",
    ]
    assert "no proposal 'x'" in failure("proposals", study, "--approve", "x")


def test_translations_go_out_to_a_spreadsheet_and_come_back(study):
    run("change", study, "--set", "consent=I agree,\nfreely.")
    run("translations", study, "--language", "es", "--language", "ar", "-o", "texts.csv")
    with Path("texts.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert (header, rows[3]) == (["part", "original", "es", "ar"], ["candidate", "'=1+1", "", ""])
    with Path("texts.csv").open("w", encoding="utf-8", newline="") as file:
        filled = [[part, text.replace("\n", "\r\n"), f"¡{text}", ""] for part, text, *_ in rows]
        csv.writer(file, delimiter=";").writerows([header, *filled])
    assert run("translate", study, "texts.csv") == "es: 5 of 5 texts are translated.\n"

    with Client() as client:
        client.take_ballot(study, "ann", language="es", consent=True)
    assert run("consents", study).endswith(',es,"¡I agree,\nfreely."\n')
    assert "language tag" in failure(
        "translate", study, write("bad.csv", "original,Spanish\nPlant trees,x\n")
    )
    assert "no column `original`" in failure("translate", study, write("bad.csv", "en,es\nPlant trees,x\n"))
