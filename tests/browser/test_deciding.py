"""What the dashboard says before a study is decided, and about several winners."""

import re
from math import ceil

import numpy as np
from playwright.sync_api import expect

from tests.browser.dashboards import crowd, opened
from tests.browser.visiting import PHONE, fits
from tests.support.driving import by_scores, ok, options


def noisy(count, size=12):
    """People who lean towards the lower numbers."""
    tastes = np.random.default_rng(0).normal(-0.2 * np.arange(size), 1, (count, size))
    return {
        f"person-{number}": by_scores({f"c{place}": score for place, score in enumerate(taste)})
        for number, taste in enumerate(tastes)
    }


def test_an_undecided_study_gives_the_bound_the_odds_and_the_ranks(visit, sqlite_study):
    study = sqlite_study(candidates=options(12), margin=0.02, questions_per_ballot=5)
    study.play(noisy(150))
    page = opened(visit, study, PHONE)
    ranking = study.get("/ranking")
    bound = ceil(100 * ranking["winner"]["regret_bound"] - 1e-6)
    expect(page.locator(".sure")).to_contain_text(f"no other option is better by more than {bound} points")
    ruled_out = 12 - len(ranking["contenders"])
    expect(page.locator(".sure")).to_contain_text(f"{ruled_out} of the 12" if ruled_out else "No option is")
    expect(page.locator(".odds")).to_contain_text(re.compile(r"^Model-based The chance .*%\. Choosing it"))
    expect(page.locator(".advice")).to_contain_text("Keep asking")
    for panel in "ranking", "leaderboard":
        rows = study.get(f"/{panel}")["candidates"]
        ranks = ["\N{EN DASH}".join(map(str, sorted({row["best_rank"], row["worst_rank"]}))) for row in rows]
        lines = page.locator(f"#{panel} .placing")
        expect(lines).to_have_text(
            [re.compile(rf"^Rank {each} model: [<>]?[1-9]\d?% best$") for each in ranks]
        )
    expect(page.locator(".cut")).to_have_count(0)
    assert fits(page)


def test_a_top_three_is_named_cut_off_and_decided(visit, sqlite_study):
    study = sqlite_study(top=3, candidates=options(5), questions_per_ballot=10)
    study.play(crowd(4, range(5), "early"))
    page = opened(visit, study, PHONE)
    sentence, cut = page.locator(".sentence"), page.locator("#ranking li").nth(2).locator(".cut")
    expect(sentence).to_contain_text("are ahead, but the top 3 is not decided yet.")
    expect(cut).to_have_text("Top 3 above: not decided")

    study.play(crowd(300, range(5)))
    expect(sentence).to_have_text("Option 0, Option 1 and Option 2 are the top 3.")
    expect(cut).to_have_text("Top 3 above: decided")
    expect(page.locator("#ranking li.strong")).to_have_count(3)
    expect(page.locator("#ranking .chance").first).to_have_text("model: >99% top 3")
    expect(page.locator("#leaderboard li").nth(2).locator(".cut")).to_have_text("Top 3 above")
    assert fits(page)

    ok(study.request("PATCH", json={"top": 1}))
    expect(sentence).to_have_text("Option 0 wins.")
    expect(page.locator(".cut")).to_have_count(0)


def test_a_large_top_is_summed_up_and_its_cut_is_in_view(visit, sqlite_study):
    study = sqlite_study(top=15, candidates=options(30))
    study.play(noisy(60, 30))
    page = opened(visit, study)
    expect(page.locator(".sentence")).to_contain_text(re.compile("and 12 others .* the top 15"))
    expect(page.locator("#ranking li").nth(14).locator(".cut")).to_be_visible()


def test_a_budget_marks_the_chosen_options_and_says_what_they_cost(visit, sqlite_study):
    costs = 60, 50, 30, 20, 10, 500
    candidates = [each | {"cost": cost} for each, cost in zip(options(6), costs, strict=True)]
    study = sqlite_study(candidates=candidates, margin=0.05)
    study.play({str(number): by_scores({f"c{place}": -place for place in range(6)}) for number in range(200)})
    ok(study.request("POST", "/candidates", {"candidates": [{"id": "new", "cost": 900}]}))
    page = opened(visit, study, PHONE)
    page.get_by_label("Budget").fill("100")
    page.keyboard.press("Tab")
    expect(page.locator(".sentence")).to_contain_text("for 100 of the budget of 100")
    expect(page.locator("#ranking .tag", has_text="Chosen")).to_have_count(3)
    expect(page.locator("#ranking")).to_contain_text("New, and still catching up")
    assert fits(page)


def test_a_panel_is_asked_for_more_answers_and_may_end_level(visit, sqlite_study):
    study = sqlite_study(
        candidates=options(4), speaks_for="panel", questions_per_ballot=3, ballots_per_annotator=2
    )
    members = crowd(1, [0, 1, 2, 3], "first") | crowd(1, [1, 0, 2, 3], "second")
    study.play(members)
    page = opened(visit, study)
    expect(page.locator(".advice")).to_contain_text("more answers from these same people")
    contending = sum(row["best_rank"] == 1 for row in study.get("/leaderboard")["candidates"])
    assert contending > 1
    expect(page.locator("#leaderboard li.strong")).to_have_count(contending)

    study.play(members)
    expect(page.locator(".sentence")).to_have_text("Option 0 and Option 1 share first place.")
    expect(page.locator(".advice")).to_contain_text("if everyone on the panel has taken part")
