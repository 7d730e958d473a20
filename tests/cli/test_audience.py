"""Who a result speaks for, at the command line."""

from tests.cli.test_commands import document, run, surroundings  # noqa: F401
from tests.support.driving import by_scores, options


def test_results_for_a_panel_and_without_weights(sqlite_study):
    fields, targets = {"age": ["young", "old"]}, {"age": {"young": 1, "old": 1}}
    study = sqlite_study(candidates=options(2), annotator_fields=fields, targets=targets)
    for age, count, liking in ("young", 30, 1), ("old", 10, -1):
        study.play(
            {f"{age}-{each}": by_scores({"c0": liking, "c1": 0}) for each in range(count)}, {"age": age}
        )
    for kind in "ranking", "leaderboard":
        assert "40 people. Weighted to the targets, they count as 30." in run("results", study.id, kind)
        printed = run("results", study.id, kind, "--unweighted", "--speaks-for", "panel")
        assert "Weighted" not in printed and "It speaks for them alone." in printed
    leader = document("results", study.id, "--unweighted", "--speaks-for", "panel")["candidates"][0]
    assert leader["lower"] == leader["upper"] == 0.25


def test_a_panel_is_told_what_would_decide_it_and_of_a_dead_heat(sqlite_study):
    study = sqlite_study(
        candidates=options(4), speaks_for="panel", questions_per_ballot=3, ballots_per_annotator=2
    )
    members = {
        "first": by_scores({"c0": 3, "c1": 2, "c2": 1, "c3": 0}),
        "second": by_scores({"c0": 2, "c1": 3, "c2": 1, "c3": 0}),
    }
    study.play(members)
    assert "more answers from these same people may decide it." in run("results", study.id)
    study.play(members)
    printed = run("results", study.id)
    assert "“Option 0” and “Option 1” share first place." in printed
    assert "if everyone on the panel has taken part" in printed and "by more than" not in printed


def test_a_panel_that_answers_everything_is_planned_as_exact():
    printed = run(
        "plan", "--candidates", "8", "--questions", "28", "--annotators", "5", "--set", "speaks_for=panel"
    )
    assert "Any number of annotators will decide it." in printed and "all 28 questions" in printed
