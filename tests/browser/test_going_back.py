"""Changing an earlier answer on the ballot page, without ever losing another."""

import pytest
from playwright.sync_api import expect

from hustings.schemas import limits
from tests.browser.visiting import (
    ANSWERS,
    NO_STORAGE,
    at_question,
    headed,
    html,
    is_storing,
    link,
    press,
    site,
    stored,
)
from tests.support.driving import ok, options

KEYS = {"left": "a", "right": "b", "tie": "t"}
OFFLINE = "ERR_INTERNET_DISCONNECTED"


@pytest.fixture
def study(sqlite_study):
    return sqlite_study(questions_per_ballot=3)


def give(page, number, choice):
    at_question(page, number)
    page.keyboard.press(KEYS[choice])


def store(page, number, choice):
    with page.expect_response(is_storing):
        give(page, number, choice)


def back_from(page, number):
    at_question(page, number)
    press(page, "Back")


def has_no_way_back(page, number):
    at_question(page, number)
    expect(page.get_by_role("button", name="Back")).to_have_count(0)


def test_an_earlier_answer_is_shown_and_changed_after_a_reload(visit, study):
    page = visit(link(study))
    has_no_way_back(page, 1)
    store(page, 1, "left")
    store(page, 2, "tie")
    page.reload()
    back_from(page, 3)
    expect(page.locator("[aria-current]")).to_contain_text("About the same")
    page.keyboard.press("Backspace")
    give(page, 1, "right")
    give(page, 3, "left")
    headed(page, "Thank you")
    assert stored(study) == ["right", "tie", "left"]
    assert study.get()["answers"] == 3


def test_going_back_from_the_last_answer_holds_the_redirect(visit, sqlite_study):
    with site(html("<h1>Paid</h1>")) as platform:
        study = sqlite_study(questions_per_ballot=1, completion_url=platform)
        page = visit(link(study), before=lambda page: page.clock.install())
        give(page, 1, "left")
        headed(page, "Thank you")
        press(page, "Back")
        at_question(page, 1)
        page.clock.run_for(20_000)
        give(page, 1, "right")
        headed(page, "Paid")
    assert stored(study) == ["right"]


def test_a_round_s_last_answer_is_changed_under_a_personal_link(visit, sqlite_study):
    study = sqlite_study(access="invited", questions_per_ballot=1, ballots_per_annotator=2)
    [invitation] = ok(study.request("POST", "/invitations", {"annotators": ["ann"]}))["invitations"]
    page = visit(invitation["url"])
    give(page, 1, "left")
    headed(page, "Round 1 of 2 done")
    press(page, "Back")
    with page.expect_request(ANSWERS) as sent:
        give(page, 1, "tie")
    assert sent.value.post_data_json == {"answers": [{"choice": "tie"}], "revise": True}
    expect(page.locator("#position")).to_contain_text("Round 2 of 2")
    assert stored(study) == ["tie"]


def test_unsent_changes_outlast_the_tab(visit, study):
    page = visit(link(study), failing=["ERR_FAILED", "409"])
    store(page, 1, "left")
    page.route(ANSWERS, lambda route: route.abort())  # an offline tab would come online as it closes
    back_from(page, 2)
    give(page, 1, "right")
    give(page, 2, "left")
    give(page, 3, "left")
    headed(page, "Saving your answers…")
    press(page, "Back")
    give(page, 3, "tie")
    headed(page, "Saving your answers…")
    later = page.context.new_page()
    page.close()
    assert stored(study) == ["left"]
    later.goto(link(study))
    headed(later, "Thank you")
    assert stored(study) == ["right", "left", "tie"]


def test_a_change_whose_reply_was_lost_can_be_changed_back(visit, study):
    def lose_reply(route):
        route.fetch()
        route.abort()

    page = visit(link(study), failing=["ERR_FAILED"])
    store(page, 1, "left")
    page.route(ANSWERS, lose_reply)
    back_from(page, 2)
    give(page, 1, "right")
    expect(page.get_by_role("status")).to_contain_text("Not connected")
    assert stored(study) == ["right"]
    back_from(page, 2)
    give(page, 1, "left")
    give(page, 2, "tie")
    page.unroute_all(behavior="wait")
    give(page, 3, "tie")
    headed(page, "Thank you")
    assert stored(study) == ["left", "tie", "tie"]


def test_of_two_tabs_changes_the_later_stands_even_offline(visit, study):
    one = visit(link(study), failing=[OFFLINE])
    store(one, 1, "left")
    other = one.context.new_page()
    other.goto(link(study))
    back_from(other, 2)
    one.context.set_offline(True)
    back_from(one, 2)
    give(one, 1, "right")
    back_from(other, 2)
    expect(other.locator("button.option").last).to_have_attribute("aria-current", "true")
    give(other, 1, "tie")
    give(other, 2, "left")
    give(one, 3, "right")
    one.context.set_offline(False)
    headed(one, "Thank you")
    headed(other, "Thank you")
    assert stored(study) == ["tie", "left", "right"]


def test_a_change_that_comes_too_late_is_reported_and_the_person_is_still_paid(
    visit, sqlite_study, monkeypatch
):
    with site(html("<h1>Paid</h1>")) as platform:
        study = sqlite_study(questions_per_ballot=1, completion_url=platform)
        page = visit(link(study), failing=["409"])
        give(page, 1, "left")
        headed(page, "Thank you")
        press(page, "Back")
        monkeypatch.setattr(limits, "REVISION_SECONDS", 0)
        give(page, 1, "right")
        expect(page.get_by_role("alert")).to_have_text(
            "Your change came too late, so your earlier answer stands."
        )
        headed(page, "Paid")
    assert stored(study) == ["left"]


def test_another_device_cannot_go_back_and_a_refused_change_loses_no_answer(visit, sqlite_study):
    study = sqlite_study(questions_per_ballot=4)
    phone = visit(f"{link(study)}&annotator=ann", failing=[OFFLINE, "403"])
    store(phone, 1, "left")
    laptop = visit(f"{link(study)}&annotator=ann")
    has_no_way_back(laptop, 2)
    with laptop.expect_request(ANSWERS) as sent:
        store(laptop, 2, "tie")
    assert sent.value.post_data_json["answers"] == [{}, {"choice": "tie"}]
    has_no_way_back(laptop, 3)

    phone.context.set_offline(True)
    back_from(phone, 2)
    give(phone, 1, "right")
    for number in 2, 3, 4:
        give(phone, number, "right")
    phone.context.set_offline(False)
    headed(phone, "Thank you")
    expect(phone.get_by_role("alert")).to_contain_text("also opened elsewhere")
    expect(phone.get_by_role("button", name="Back")).to_have_count(0)
    assert stored(study) == ["left", "tie", "right", "right"]


def test_without_storage_the_secret_outlasts_a_reload_and_stays_out_of_the_address(visit, study):
    page = visit(link(study), before=lambda page: page.add_init_script(NO_STORAGE))
    with page.expect_request(ANSWERS) as sent:
        store(page, 1, "left")
    assert sent.value.post_data_json["secret"] not in page.url
    page.reload()
    back_from(page, 2)
    store(page, 1, "right")
    assert stored(study) == ["right"]


def test_back_from_a_favourite_s_comparison_leads_to_the_favourites(visit, sqlite_study):
    study = sqlite_study(questions_per_ballot=1, candidates=options(5))
    ok(study.request("POST", "/audits", {"members": ["c0", "c1"]}))
    pick = ok(study.take("ann"))["questions"][1]
    page = visit(f"{link(study)}&annotator=ann")
    give(page, 1, "left")
    at_question(page, 2)
    press(page, next(each["text"] for each in pick["options"] if each != pick["against"]))
    expect(page.get_by_role("button", name="Neither")).to_be_visible()
    press(page, "Back")
    expect(page.get_by_text("Choose one.")).to_be_visible()
