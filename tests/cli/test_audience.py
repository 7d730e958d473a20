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
        assert "the 40 annotators count as 30." in run("results", study.id, kind)
        printed = run("results", study.id, kind, "--unweighted", "--speaks-for", "panel")
        assert "Weighted" not in printed and "exactly the people who answered" in printed
    leader = document("results", study.id, "--unweighted", "--speaks-for", "panel")["candidates"][0]
    assert leader["lower"] == leader["upper"] == 0.25
