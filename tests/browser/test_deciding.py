"""What the dashboard says before a study is decided, and about several winners."""

import re
from math import ceil, floor

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.test_dashboard import crowd, opened
from tests.browser.visiting import PHONE, fits
from tests.support.driving import by_scores, ok, options


def noisy(count, size=12):
    """People who lean towards the lower numbers."""
    tastes = np.random.default_rng(0).normal(-0.2 * np.arange(size), 1, (count, size))
    return {
        f"person-{number}": by_scores({f"c{place}": score for place, score in enumerate(taste)})
        for number, taste in enumerate(tastes)
    }


def rewriting(change):
    """Lets `change` edit each ranking on its way to the page."""

    def rewrite(route):
        ranking = route.fetch().json()
        change(ranking)
        route.fulfill(json=ranking)

    return lambda page: page.route("**/ranking?*", rewrite)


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


@pytest.mark.parametrize(
    ("needed", "words"),
    [
        ((186, 694, 2228), "about 690 more people may decide it (from 190 to 2,200)."),
        ((1, 1, 1), "about 1 more person may decide it."),
        ((40, 300, None), "about 300 more people may decide it (from 40 to far more)."),
        ((40, None, None), "it may take 40 more people, or far more."),
        ((None, None, None), "there is no telling how many more people it will take."),
    ],
)
def test_a_forecast_is_a_range_and_the_model_may_be_silent(visit, sqlite_study, needed, words):
    def change(ranking):
        fields = "annotators_needed_lower", "annotators_needed", "annotators_needed_upper"
        ranking["top"] |= dict(zip(fields, needed, strict=True))
        ranking["winner"] |= {"expected_regret": None, "likely_regret": None}
        for row in ranking["candidates"]:
            row |= {"chance_best": None, "chance_top": None}

    study = sqlite_study(candidates=options(2))
    study.play(crowd(16, [0, 1], "for") | crowd(15, [1, 0], "against"))
    page = opened(visit, study, before=rewriting(change))
    expect(page.locator(".advice")).to_have_text(f"Keep asking: {words}")
    expect(page.locator(".odds, #ranking .chance")).to_have_count(0)
    page.unroute_all(behavior="ignoreErrors")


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
    expect(page.locator(".sentence")).to_contain_text("and 12 others are ahead, but the top 15")
    expect(page.locator("#ranking li").nth(14).locator(".cut")).to_be_visible()


def test_pointwise_bars_claim_less_and_leave_the_decision_alone(visit, sqlite_study):
    study = sqlite_study(candidates=options(12), questions_per_ballot=5)
    study.play(noisy(150))
    page = opened(visit, study)
    sure = page.locator(".sure").text_content()
    for panel in page.locator("#ranking"), page.locator("#leaderboard"):
        panel.get_by_label("Narrower bars").check()
        expect(panel).to_contain_text("on its own, at one look")
    expect(page.locator("#ranking")).not_to_contain_text("every true score")
    best = study.get("/ranking", bounds="pointwise")["candidates"][0]
    ends = floor(100 * best["lower"] + 1e-6), ceil(100 * best["upper"] - 1e-6)
    words = " and ".join(f"{end:+}".replace("+0", "0").replace("-", "\N{MINUS SIGN}") for end in ends)
    expect(page.locator("#ranking title").first).to_have_text(f"between {words}")
    expect(page.locator(".sure")).to_have_text(sure)
    page.locator("#ranking").get_by_label("Narrower bars").uncheck()
    expect(page.locator("#ranking")).to_contain_text("every true score")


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
    expect(page.locator(".sentence")).to_have_text("Option 0 shares first place.")
    expect(page.locator(".advice")).to_contain_text("if everyone on the panel has taken part")
