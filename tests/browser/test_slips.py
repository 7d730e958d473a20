"""Nothing votes by accident, and the page says truly what became of an answer."""

import pytest
from playwright.sync_api import expect

from tests.browser.responses import models
from tests.browser.visiting import (
    ANSWERS,
    NO_STORAGE,
    PHONE,
    answer,
    at_question,
    headed,
    is_storing,
    link,
    press,
    stored,
)
from tests.support.driving import ok, options

OFFLINE = "ERR_INTERNET_DISCONNECTED"


def stop_time(page):
    page.clock.install(time=0)
    page.clock.pause_at(3_600)


def hit_the_first_card(page):
    """With a finger and with a key, whether or not the page is ready for it."""
    box = page.locator("button.option").first.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.keyboard.press("a")


def test_taps_meant_for_the_screen_before_answer_nothing(visit, sqlite_study):
    study = sqlite_study(introduction="Welcome.", questions_per_ballot=2)
    page = visit(link(study), PHONE, before=stop_time, pauses=True)
    press(page, "Start")
    for _ in range(3):  # someone impatient
        hit_the_first_card(page)
        page.clock.run_for(300)
    page.clock.run_for(200)
    at_question(page, 1)
    assert stored(study) == []

    with page.expect_response(is_storing):
        hit_the_first_card(page)  # the wrong one
    page.clock.run_for(600)
    expect(page.locator("#position")).to_contain_text("Question 2")
    hit_the_first_card(page)  # the tap that was to put it right
    press(page, "Back")
    expect(page.locator("#position")).to_contain_text("Question 1")
    page.clock.resume()
    page.locator("button.option").last.click()
    at_question(page, 2)
    press(page, "Skip")
    headed(page, "Thank you")
    assert stored(study) == ["right", "skip"]


@pytest.mark.parametrize(
    ("script", "words"),
    [("0", "Your answers are kept here"), (NO_STORAGE, "Keep this page open")],
    ids=["storage", "no storage"],
)
def test_the_banner_moves_no_card_and_says_whether_answers_are_kept(visit, sqlite_study, script, words):
    page = visit(link(sqlite_study()), PHONE, [OFFLINE], before=lambda page: page.add_init_script(script))
    at_question(page, 1)
    box = page.locator(".options").bounding_box()
    page.context.set_offline(True)
    answer(page, 1)
    at_question(page, 2)
    expect(page.get_by_role("status")).to_contain_text(words)
    assert page.locator(".options").bounding_box() == box
    press(page, "Back")  # which the banner does not cover
    at_question(page, 1)


@pytest.mark.parametrize("long", ["responses", "prompt"])
def test_arrow_keys_do_not_vote_where_there_is_much_to_read(visit, sqlite_study, long):
    much = "Much to read. " * 100
    study = sqlite_study(
        **models(much, much + "!") if long == "responses" else models("Yes", "No", prompt=much)
    )
    page = visit(link(study))
    at_question(page, 1)
    for key in "ArrowLeft", "ArrowRight", "ArrowDown", "t":
        page.keyboard.press(key)
    headed(page, "Thank you")
    assert stored(study) == ["tie"]


def test_a_first_request_that_hangs_is_explained_and_made_again(visit, sqlite_study):
    held = []

    def hang(page):
        stop_time(page)
        page.route("**/ballots", lambda route: held.append(route), times=1)

    page = visit(link(sqlite_study()), failing=["ERR_"], before=hang, pauses=True)
    headed(page, "Loading…")
    while not held:
        page.wait_for_timeout(20)
    page.clock.run_for(3_100)
    expect(page.get_by_role("status")).to_have_text(
        "The service is slow to answer. This page will keep trying."
    )
    page.clock.run_for(7_000)
    page.clock.resume()
    at_question(page, 1)
    expect(page.get_by_role("status")).to_be_empty()


def test_no_refusal_is_shown_in_the_api_s_words(visit, sqlite_study):
    study = sqlite_study()
    page = visit(f"{link(study)}&annotator={'a' * 201}", failing=["422", "429", "418"])
    headed(page, "This link does not work")
    for status, words in (429, "The service is slow"), (418, "Please reload this page"):
        problem = {"code": "unheard_of", "detail": "body.annotator"}
        page.route("**/ballots", lambda route, _, s=status, p=problem: route.fulfill(status=s, json=p))
        page.reload()
        expect(page.locator("body")).to_contain_text(words)
        expect(page.locator("body")).not_to_contain_text("annotator")


def test_an_answer_that_was_ignored_is_reported_and_no_other(visit, sqlite_study):
    study = sqlite_study(questions_per_ballot=4)
    ballot = ok(study.take("ann", study.annotator_key))
    page = visit(f"{link(study)}&annotator=ann")  # which has not got the ballot's secret
    given = []
    for number in 1, 2:
        with page.expect_response(is_storing):
            given += answer(page, number)
    at_question(page, 3)
    expect(page.get_by_role("alert")).to_be_empty()
    ok(study.answer(ballot, [{}, {}, {"choice": "tie"}]))
    answer(page, 3)
    expect(page.get_by_role("alert")).to_contain_text("had been answered already")
    given += ["tie", *answer(page, 4)]
    headed(page, "Thank you")
    assert stored(study) == given


def test_an_answer_after_closing_is_said_not_to_count(visit, sqlite_study):
    study = sqlite_study(questions_per_ballot=1)
    page = visit(link(study))
    at_question(page, 1)
    ok(study.request("PATCH", json={"status": "closed"}))
    answer(page, 1)
    expect(page.get_by_role("alert")).to_contain_text("may not be counted")


def test_a_reason_is_typed_without_voting_and_can_be_changed_alone(visit, sqlite_study):
    study = sqlite_study(reasons=True, questions_per_ballot=2)
    page = visit(link(study), PHONE)
    box = page.get_by_label("Your reason (optional)")
    at_question(page, 1)
    box.press_sequentially("a b 1 s ")
    given = answer(page, 1)
    at_question(page, 2)
    expect(box).to_have_value("")
    box.press("Backspace")
    press(page, "Back")
    expect(box).to_have_value("a b 1 s ")
    expect(page.locator("button.option[aria-current]")).to_have_count(1)
    box.fill("Shorter")
    press(page, "Keep my answer")
    given += answer(page, 2)
    headed(page, "Thank you")
    assert (stored(study), stored(study, "reason")) == (given, ["Shorter", ""])


def test_more_reasons_than_fit_in_one_request_are_all_sent(visit, sqlite_study):
    study = sqlite_study(
        reasons=True, ask="rating", questions_per_ballot=23, candidates=[{"id": f"{n}"} for n in range(23)]
    )
    page = visit(link(study), failing=["ERR_FAILED"])
    page.route(ANSWERS, lambda route: route.abort())
    for number in range(1, 24):
        at_question(page, number)
        page.evaluate("""() => {
            document.querySelector("textarea").value = "理".repeat(1000);
            document.querySelector(".skip").click();
        }""")
    page.unroute_all()
    page.evaluate("dispatchEvent(new Event('online'))")
    headed(page, "Thank you")
    assert stored(study, "reason") == ["理" * 1_000] * 23


def test_a_pasted_reason_cannot_stop_the_answers_from_being_saved(visit, sqlite_study):
    study = sqlite_study(reasons=True, questions_per_ballot=2)
    page = visit(link(study))
    at_question(page, 1)
    page.evaluate(r'document.querySelector("textarea").value = "From\0 a file\ud83d 👍"')
    given = answer(page, 1, 2)
    headed(page, "Thank you")
    assert (stored(study), stored(study, "reason")) == (given, ["From a file 👍", ""])


def test_a_half_written_reason_outlasts_going_back(visit, sqlite_study):
    page = visit(link(sqlite_study(reasons=True)))
    box = page.get_by_label("Your reason (optional)")
    answer(page, 1)
    at_question(page, 2)
    box.fill("Half a thought")
    press(page, "Back")
    at_question(page, 1)
    expect(box).to_have_value("")
    press(page, "Keep my answer")
    at_question(page, 2)
    expect(box).to_have_value("Half a thought")


def test_the_key_for_skipping_picks_no_member_of_a_large_committee(visit, sqlite_study):
    study = sqlite_study(candidates=options(22), questions_per_ballot=1)
    ok(study.request("POST", "/audits", {"members": [each["id"] for each in options(20)]}))
    page = visit(link(study))
    for number in 1, 2:
        at_question(page, number)
        page.keyboard.press("s")
    headed(page, "Thank you")
    assert stored(study) == ["skip", "skip"]
