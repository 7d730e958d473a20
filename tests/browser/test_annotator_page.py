import pytest
from playwright.sync_api import expect

from tests.browser.visiting import (
    ANSWERS,
    NO_STORAGE,
    PHONE,
    answer,
    at_question,
    fits,
    headed,
    html,
    is_storing,
    link,
    press,
    shown,
    site,
    stored,
)
from tests.support.driving import ok, options


@pytest.fixture
def study(sqlite_study):
    return sqlite_study(questions_per_ballot=3)


def test_a_reload_resumes_and_a_finisher_stays_finished(visit, study):
    page = visit(link(study), PHONE, failing=["409"])
    with page.expect_response(is_storing):
        given = answer(page, 1)
    assert stored(study) == given
    at_question(page, 2)
    before = shown(page)
    page.reload()
    at_question(page, 2)
    assert shown(page) == before
    given += answer(page, 2, 3)
    headed(page, "Thank you")
    page.reload()
    headed(page, "Thank you")
    assert stored(study) == given
    assert study.get()["annotators"] == 1


def test_answers_given_offline_are_sent_on_reconnecting(visit, study):
    page = visit(link(study), failing=["ERR_INTERNET_DISCONNECTED"])
    at_question(page, 1)
    page.context.set_offline(True)
    given = answer(page, 1, 2, 3)
    headed(page, "Saving your answers…")
    expect(page.get_by_role("status")).to_contain_text("Not connected")
    assert stored(study) == []
    page.context.set_offline(False)
    headed(page, "Thank you")
    expect(page.get_by_role("status")).to_be_empty()
    assert stored(study) == given


def test_unsent_answers_outlast_the_tab_and_the_closing_of_the_study(visit, study):
    page = visit(link(study), failing=["ERR_FAILED"])
    page.route(ANSWERS, lambda route: route.abort())
    given = answer(page, 1, 2)
    later = page.context.new_page()
    page.close()
    assert stored(study) == []
    ok(study.request("PATCH", json={"status": "closed"}))
    later.goto(link(study))
    given += answer(later, 3)
    headed(later, "Thank you")
    assert stored(study) == given


def test_lost_replies_and_busy_servers_count_nothing_twice(visit, study):
    def lose_reply(route):
        route.fetch()
        route.abort()

    def interfere(page):
        page.route("**/ballots", lose_reply, times=1)
        page.route(ANSWERS, lambda route: route.fulfill(status=503, body="<h1>From a proxy</h1>"), times=1)
        page.route(ANSWERS, lambda route: route.fulfill(status=429, json={}), times=1)
        page.route(ANSWERS, lose_reply, times=1)

    page = visit(link(study), failing=["ERR_FAILED", "503", "429"], before=interfere)
    given = answer(page, 1, 2, 3)
    headed(page, "Thank you")
    assert stored(study) == given
    assert len(study.get("/annotators")["annotators"]) == 1


def test_a_double_click_or_a_held_key_gives_one_answer(visit, study):
    page = visit(link(study))
    page.locator("button.option").first.click()
    at_question(page, 2)
    page.mouse.down(click_count=2)  # the second half of a slow double click
    page.mouse.up(click_count=2)
    page.get_by_role("heading").click()
    page.keyboard.down("ArrowRight")
    at_question(page, 3)
    page.keyboard.down("ArrowRight")  # repeats
    page.keyboard.press("t")
    headed(page, "Thank you")
    assert stored(study) == ["left", "right", "tie"]


def test_two_tabs_are_one_annotator_and_follow_each_other(visit, study):
    one = visit(link(study), failing=["409"])
    at_question(one, 1)
    other = one.context.new_page()
    other.goto(link(study))
    at_question(other, 1)
    given = answer(one, 1) + answer(other, 2) + answer(one, 3)
    headed(one, "Thank you")
    headed(other, "Thank you")
    assert stored(study) == given


def test_an_answer_from_another_device_stands_and_later_ones_follow_it(visit, study):
    page = visit(f"{link(study)}&annotator=ann", failing=["409", "ERR_INTERNET_DISCONNECTED"])
    at_question(page, 1)
    page.context.set_offline(True)
    given = answer(page, 1, 2, 3)
    ok(study.answer(ok(study.take("ann")), [{"choice": "tie"}]))
    page.context.set_offline(False)
    headed(page, "Thank you")
    assert stored(study) == ["tie", *given[1:]]


def test_without_storage_a_reload_is_still_the_same_annotator(visit, study):
    page = visit(link(study), before=lambda page: page.add_init_script(NO_STORAGE))
    with page.expect_response(is_storing):
        answer(page, 1)
    page.reload()
    at_question(page, 2)


@pytest.mark.parametrize("shape", ["{page}?{added}#{key}", "{page}#{key}?{added}"])
def test_a_crowd_worker_is_named_by_the_link_and_sent_back(visit, sqlite_study, shape):
    with site(html("<h1>Paid</h1>")) as platform:
        fields = {"panel": ["paid", "staff"], "district": ["north east", "south"], "age": ["young", "old"]}
        study = sqlite_study(
            questions_per_ballot=1, annotator_fields=fields, completion_url=f"{platform}/?cc=1"
        )
        address, key = link(study).split("#")
        added = "PROLIFIC_PID=5f3a&STUDY_ID=9&district=north+east&age=unheard"
        page = visit(shape.format(page=address, key=key, added=added))
        page.get_by_label("panel").select_option("paid")
        expect(page.get_by_role("main").get_by_role("combobox")).to_have_count(2)
        page.get_by_role("button", name="Start").click()
        answer(page, 1)
        headed(page, "Paid")
    [person] = study.get("/annotators")["annotators"]
    assert (person["id"], person["answers"]) == ("5f3a", 1)
    assert person["fields"] == {"panel": "paid", "district": "north east"}


def test_an_invited_annotator_goes_on_for_as_long_as_they_like(visit, sqlite_study):
    study = sqlite_study(access="invited", questions_per_ballot=1, ballots_per_annotator=None)
    [invitation] = ok(study.request("POST", "/invitations", {"annotators": ["ann"]}))["invitations"]
    page = visit(link(study), failing=["403"])
    headed(page, "This study is by invitation")
    page.goto(invitation["url"])
    answer(page, 1)
    page.get_by_role("button", name="Answer more").click()
    answer(page, 1)
    headed(page, "Thank you")
    assert stored(study, "annotator") == ["ann", "ann"]


def test_dead_links_say_why(visit, study):
    ok(study.request("PATCH", json={"status": "closed"}))
    page = visit(link(study), failing=["409", "401"])
    headed(page, "This study has closed")
    page.goto(link(study)[:-1])
    headed(page, "This link does not work")


def test_long_responses_keep_their_lines_under_the_graded_scale(visit, sqlite_study):
    text = "First line\n\n  indented\n" + "unbroken" * 60
    models = [{"id": f"model-{name}", "responses": {"p": text + name}} for name in "abc"]
    study = sqlite_study(scale="graded", candidates=models, contexts=[{"id": "p", "text": "The prompt"}])
    page = visit(link(study), PHONE)
    expect(page.locator("blockquote")).to_have_text("The prompt")
    assert page.locator(".option .text").first.inner_text()[:-1] == text
    assert fits(page)
    assert "model-" not in page.content()
    for number, label in enumerate(["Strongly B", "Slightly A", "Neither"], 1):
        at_question(page, number)
        page.get_by_role("button", name=label).tap()
    headed(page, "Thank you")
    assert stored(study) == ["right", "left", "both_bad"]
    assert [each.lower() == "true" for each in stored(study, "strong")] == [True, False, False]


def test_profiles_under_the_difference_scale(visit, sqlite_study):
    attributes = [
        {"name": "Rent", "min": 500, "max": 900, "unit": "€"},
        {"name": "Rooms", "min": 1, "max": 5},
    ]
    study = sqlite_study(
        kind="directions",
        attributes=attributes,
        scale="difference",
        max_difference=10,
        questions_per_ballot=2,
    )
    rent = ok(study.take("ann"))["questions"][0]["left"]["profile"][0]["text"]
    page = visit(f"{link(study)}&annotator=ann")
    expect(page.get_by_role("row", name="Rent").get_by_role("cell").first).to_have_text(rent)
    for number, position, reading in (1, "-30", "A is better by 3"), (2, "100", "B is better by 10"):
        at_question(page, number)
        page.get_by_role("slider").fill(position)
        expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", reading)
        page.keyboard.press("Enter")
    headed(page, "Thank you")
    assert list(map(float, stored(study, "value"))) == [3, -10]


@pytest.mark.parametrize(("chance", "side"), [(0.1, 0), (0.9, 1)])
def test_a_favourite_is_stored_as_left_on_whichever_side_it_was_shown(visit, sqlite_study, chance, side):
    study = sqlite_study(questions_per_ballot=1, candidates=options(5))
    ok(study.request("POST", "/audits", {"members": ["c0", "c1"]}))
    pick = ok(study.take("ann"))["questions"][1]
    favourite = next(each for each in pick["options"] if each != pick["against"])
    fixed = f"Math.random = () => {chance}"
    page = visit(f"{link(study)}&annotator=ann", before=lambda page: page.add_init_script(fixed))
    answer(page, 1)
    expect(page.get_by_text("Choose one.")).to_be_visible()
    page.get_by_role("button", name=favourite["text"]).click()
    expect(page.get_by_role("button", name="Neither")).to_be_visible()
    assert shown(page)[side] == favourite["text"]
    page.get_by_role("button", name=favourite["text"]).click()
    headed(page, "Thank you")
    assert (stored(study, "left")[1], stored(study)[1]) == (favourite["id"], "left")


@pytest.mark.parametrize("closes", ["between rounds", "during a round"])
def test_whoever_finished_a_round_is_sent_to_be_paid_when_the_study_closes(visit, sqlite_study, closes):
    with site(html("<h1>Paid</h1>")) as platform:
        study = sqlite_study(
            questions_per_ballot=1, ballots_per_annotator=3, completion_url=platform + "/?who={annotator}"
        )
        page = visit(f"{link(study)}&annotator=ann%20lee", failing=["409"])
        answer(page, 1)
        press(page, "Go on")
        expect(page.locator("#position")).to_contain_text("Round 2 of 3")
        ok(study.request("PATCH", json={"status": "closed"}))
        if closes == "between rounds":
            page.reload()
        else:
            answer(page, 1)
        headed(page, "Paid")
        assert page.url == f"{platform}/?who=ann%20lee"
    assert study.get()["uncounted_answers"] == (closes == "during a round")


def test_a_full_study_thanks_a_finisher_and_turns_a_newcomer_away(visit, sqlite_study):
    study = sqlite_study(questions_per_ballot=1, ballots_per_annotator=2, max_annotators=1)
    ok(study.answer(ok(study.take("ann")), [{"choice": "skip"}]))  # which holds no place
    ok(study.take("bob"))
    headed(visit(f"{link(study)}&annotator=ann", failing=["409"]), "Thank you")
    headed(visit(link(study), failing=["409"]), "This study is full")
