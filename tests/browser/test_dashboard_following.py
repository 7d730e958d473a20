"""The dashboard keeps up with its study, its link and its service, and says so when it cannot."""

import re

import numpy as np
from playwright.sync_api import expect

from tests.browser.dashboards import cards, crowd, divided_town, opened, settled
from tests.browser.visiting import PHONE
from tests.support.driving import ok, options


def test_filters_are_in_the_link_and_the_headline_names_the_group(visit, sqlite_study):
    study = divided_town(sqlite_study)
    page = opened(visit, study)
    page.get_by_label("district", exact=True).select_option("south & east")
    page.get_by_role("radio", name="Fairest").check()
    page.get_by_label("Speaks for").select_option("Only those who answered")
    sentence = re.compile("^Among people whose district is south & east: Option 1 ")
    expect(page.locator(".sentence")).to_have_text(sentence)
    assert "?" not in page.url  # so no server hears of the key or the group

    again = settled(visit(page.url))
    expect(again.locator(".sentence")).to_have_text(sentence)
    expect(again.get_by_role("radio", name="Fairest")).to_be_checked()
    expect(again.locator(".basis").first).to_contain_text("It speaks for them alone.")
    again.get_by_label("district", exact=True).select_option("Everyone")
    again.get_by_role("radio", name="Most support").check()
    again.get_by_label("Speaks for").select_option("Everyone like them")
    assert again.url == study.created["dashboard_url"]


def test_a_link_that_asks_for_what_is_not_there_says_so_and_can_be_cleared(visit, sqlite_study):
    study = divided_town(sqlite_study)
    page = opened(visit, study, choices="&where=district:west&objective=best&size=x", failing=["422"])
    expect(page.locator("#verdict")).to_contain_text(re.compile("There is no result for this view.*west"))
    expect(page.locator("#ranking li")).to_have_count(0)
    page.get_by_role("button", name="Clear the filters").click()
    expect(page.locator(".sentence")).to_contain_text("Option 0")


def test_a_hung_service_shows_within_seconds_and_never_as_another_group(visit, sqlite_study):
    page = opened(visit, divided_town(sqlite_study), PHONE)
    expect(page.locator("#state")).to_have_text("Live")
    held = []
    page.route("**/v1/**", lambda route: held.append(route))

    page.get_by_label("district", exact=True).select_option("south & east")
    assert page.locator(".sentence").text_content() == "Loading…"
    assert not re.search(r"Option \d", " ".join(page.locator("#verdict, .body").all_text_contents()))
    expect(page.locator("#state")).to_have_text("Not up to date", timeout=15_000)
    expect(page.locator("#trouble")).to_contain_text("not answering")
    assert page.locator(".sentence").text_content() == "Loading…"

    page.unroute_all()  # which lets the requests go on
    expect(page.locator(".sentence strong")).to_have_text("Option 1")
    expect(page.locator("#state")).to_have_text("Live")
    expect(page.locator("#trouble")).to_be_empty()


def test_the_headline_follows_closing_reopening_and_filling(visit, sqlite_study):
    study = sqlite_study(candidates=options(2), max_annotators=9)
    study.play(crowd(4, [1, 0], "for") | crowd(3, [0, 1], "against"))
    page = opened(visit, study)
    sentence, state = page.locator(".sentence"), page.locator("#state")
    ok(study.request("PATCH", json={"status": "closed"}))
    expect(state).to_have_text("Closed")
    expect(sentence).to_have_text("Option 1 is ahead, but the study closed undecided.")
    expect(page.locator(".advice")).to_have_count(0)

    ok(study.request("PATCH", json={"status": "open"}))
    expect(state).to_have_text("Live")
    expect(sentence).to_have_text("Option 1 is ahead, but it is not decided yet.")

    study.play(crowd(2, [1, 0], "last"))
    expect(state).to_have_text("Full")
    expect(sentence).to_contain_text("the study is full")
    expect(page.locator("#verdict")).not_to_contain_text(re.compile("Keep asking|more people"))


def test_a_tie_or_neither_from_everyone_is_no_win(visit, sqlite_study):
    level, unwanted = (sqlite_study(candidates=options(2), margin=0.5) for _ in range(2))
    level.play(crowd(150, [0, 1], "for") | crowd(150, [1, 0], "against"))
    unwanted.play({str(number): lambda _: {"choice": "both_bad"} for number in range(300)})
    for study in level, unwanted:
        page = opened(visit, study)
        expect(page.locator(".basis .tag")).to_have_text("Tied")
        expect(page.locator(".sentence")).not_to_contain_text(re.compile("wins|Option . is ahead"))
        expect(page.locator("#ranking .rank")).to_have_text(["1", "1"])
        expect(page.locator("#ranking li.strong")).to_have_count(2)


def test_imported_comparisons_keep_the_headline_and_the_first_card(visit, sqlite_study):
    study = sqlite_study(candidates=options(5))  # of which the last is never compared
    rng = np.random.default_rng(0)
    pairs = [sorted(rng.choice(4, 2, replace=False), reverse=rng.random() < 0.2) for _ in range(8_931)]
    table = "winner,loser\n" + "".join(f"c{winner},c{loser}\n" for winner, loser in pairs)
    ok(study.client.post(f"/studies/{study.id}/comparisons", content=table))
    page = opened(visit, study, PHONE)
    expect(page.locator(".sentence")).to_contain_text("Option 0 tops the leaderboard")
    assert cards(page)[0] == "leaderboard"

    study.play(crowd(1, [3, 2, 1, 0, 4]))
    expect(page.locator("#ranking")).to_be_visible()
    expect(page.locator(".sentence")).to_contain_text("Option 0 tops the leaderboard")
    assert cards(settled(page))[0] == "leaderboard"


def test_cards_with_nothing_to_show_come_last(visit, sqlite_study):
    study = sqlite_study()
    study.play(crowd(3, range(6)))
    page = opened(visit, study)
    assert cards(page)[0] == "ranking"
    expect(page.locator(".panels:not(.waiting) .empty:visible")).to_have_count(0)
    for card in "committee", "segments":
        expect(page.locator(f".waiting #{card}")).to_contain_text("too few answers")

    study.play(crowd(200, range(6), "later"))
    expect(page.locator(".waiting #committee")).to_have_count(0)
    assert cards(page)[:2] == ["ranking", "committee"]


def test_what_one_question_each_cannot_show_is_said_in_plain_words(visit, sqlite_study):
    study = sqlite_study(questions_per_ballot=1)
    study.play(crowd(40, range(6)))
    page = opened(visit, study, failing=["409"])
    page.get_by_role("radio", name="Safest choice").check()
    expect(page.locator(".sentence")).to_have_text("There is no result for this view.")
    settled(page).get_by_role("radio", name="Most support").check()
    expect(page.locator(".sentence")).to_contain_text("ahead")
