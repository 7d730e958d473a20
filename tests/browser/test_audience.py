from playwright.sync_api import expect

from tests.browser.dashboards import crowd, opened
from tests.browser.visiting import PHONE, fits
from tests.support.driving import options


def test_a_small_team_switches_to_a_panel(visit, sqlite_study):
    study = sqlite_study(candidates=options(5), questions_per_ballot=10)
    study.play(crowd(3, [1, 0, 2, 3, 4], "for") | crowd(2, [0, 1, 2, 3, 4], "against"))
    page = opened(visit, study, PHONE)
    expect(page.locator(".sentence")).to_have_text("Option 1 is ahead, but it is not decided yet.")
    expect(page.locator("#verdict p.warning")).to_contain_text("panel")
    expect(page.get_by_label("Sample")).to_have_count(0)

    page.get_by_label("Speaks for").select_option("Only those who answered")
    expect(page.locator(".sentence")).to_have_text("Option 1 wins.")
    expect(page.locator(".basis")).to_contain_text("It speaks for them alone.")
    expect(page.locator("#verdict p.warning")).to_have_count(0)
    assert fits(page)


def test_a_skewed_sample_with_and_without_weights(visit, sqlite_study):
    study = sqlite_study(
        candidates=options(2),
        annotator_fields={"age": ["young", "old", "<b>ancient"]},
        targets={"age": {"young": 20, "old": 78, "<b>ancient": 2}},
    )
    study.play(crowd(240, [0, 1], "young"), {"age": "young"})
    study.play(crowd(160, [1, 0], "old"), {"age": "old"})
    page = opened(visit, study, PHONE)
    expect(page.locator(".sentence")).to_have_text("Option 1 wins.")
    expect(page.locator(".basis")).to_contain_text("400 people. Weighted to the targets, they count as 242.")
    expect(page.locator("#verdict p.warning")).to_contain_text("Nobody has answered in '<b>ancient' (age)")
    expect(page.locator(".warning:visible", has_text="ancient")).to_have_count(1)
    assert fits(page)

    page.get_by_label("Sample").select_option("As answered")
    expect(page.locator(".sentence")).to_contain_text("Option 0")
    expect(page.locator("#verdict")).not_to_contain_text("Weighted")
    expect(page.locator("#leaderboard li").first).to_contain_text("Option 0")
