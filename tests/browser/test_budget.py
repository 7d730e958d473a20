from playwright.sync_api import expect

from tests.browser.dashboards import crowd, opened
from tests.browser.visiting import PHONE, fits
from tests.support.driving import options


def test_a_budget_chooses_the_committee_where_options_have_costs(visit, sqlite_study):
    costs = [9_000, 2_500.5, 1_000, 4_000]
    study = sqlite_study(
        candidates=[each | {"cost": cost} for each, cost in zip(options(4), costs, strict=True)]
    )
    study.play(crowd(100, [0, 2, 3, 1], "north") | crowd(50, [1, 3, 2, 0], "south"))
    page = opened(visit, study, PHONE, failing=["422"])
    panel = page.locator("#committee")

    def spend(budget):
        page.get_by_label("Budget").fill(budget)
        page.get_by_label("Budget").press("Enter")

    spend("5000")
    expect(panel).to_contain_text("Total cost: 3,500.5")
    expect(panel.locator(".members li")).to_contain_text(["costs 1,000", "costs 2,500.5"])
    assert fits(page)
    spend("10")
    expect(panel).to_contain_text("the cheapest candidate costs 1,000")
    spend("")
    expect(panel.locator(".members li")).to_have_count(3)
    expect(panel.get_by_label("How many options")).to_be_visible()


def test_a_winner_that_costs_too_much_is_left_out_and_not_ruled_out(visit, sqlite_study):
    study = sqlite_study(candidates=[each | {"cost": 3 - place} for place, each in enumerate(options(3))])
    study.play(crowd(100, [0, 1, 2]))
    page = opened(visit, study, choices="&budget=1")
    expect(page.locator("#ranking .strong .name")).to_have_text(["Option 2"])
    expect(page.locator("#ranking .key:not(.thin, .thick)")).to_have_text(["Chosen", "Left out"])
    expect(page.locator("#verdict .sure")).to_contain_text("could take its place beats Option 2.")
