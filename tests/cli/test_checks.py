"""Attention checks from the command line."""

import json

from tests.cli.test_commands import HOSTILE, document, failure, run, surroundings, write  # noqa: F401


def test_checks_are_added_passed_by_simulated_annotators_and_retired():
    study = run("create", write("options.txt", "Soup\nSalad\nPie\n"), "--id").strip()
    checks = [{"id": "food", "options": ["Bread", HOSTILE], "best": 0}]
    assert "\x1b" not in run("checks", study, "--add", write("checks.json", json.dumps({"checks": checks})))
    run("simulate", study, "--annotators", 20)
    [found] = document("checks", study, "--retire", "food")["checks"]
    assert (found["passed"], found["failed"], found["retired"]) == (20, 0, True)
    [found] = document("checks", study, "--void", "food")["checks"]
    assert (found["passed"], found["void"]) == (0, True)
    assert "`checks` is missing" in failure("checks", study, "--add", write("bare.json", json.dumps(checks)))
    assert "no check 'x'" in failure("checks", study, "--retire", "x")
