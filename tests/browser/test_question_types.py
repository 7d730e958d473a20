"""Orders, best-worst and ratings on the ballot page."""

import json
from importlib.resources import files
from typing import get_args

import pytest
from playwright.sync_api import expect

from hustings.schemas.ballot import Question
from tests.browser.visiting import PHONE, at_question, fits, headed, link, press, shown, site, stored
from tests.support.driving import ok

NEW_TYPES = ["rank", "best_worst", "rating"]


def ids(page):
    """Of the options on show, in a study of `driving.options`."""
    return [text.replace("Option ", "c") for text in shown(page)]


def tap(page, *places):
    for place in places:
        page.locator("button.option").nth(place).tap()


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def marks(page):
    return page.locator(".option .mark")


def test_every_type_in_the_api_has_one_module():
    names = [get_args(each.model_fields["type"].annotation)[0] for each in get_args(get_args(Question)[0])]
    modules = (files("hustings.web") / "static/answer/types").iterdir()
    assert sorted(each.name for each in modules) == sorted(f"{name}.js" for name in names)


def test_orders_by_touch_and_by_keyboard_with_ties(visit, sqlite_study):
    study = sqlite_study(ask="rank", questions_per_ballot=4)
    page = visit(link(study), PHONE)
    at_question(page, 1)
    a, b, c, d = ids(page)
    tap(page, 2, 1, 3)
    expect(marks(page)).to_have_text(["4th", "2nd", "1st", "3rd"])
    tap(page, 1)  # which takes back the later ones too
    expect(marks(page)).to_have_text(["", "", "1st", ""])
    tap(page, 0, 3, 1)
    assert fits(page)
    press(page, "Confirm order")
    orders = [[c, a, d, b]]

    at_question(page, 2)
    a, b, c, d = ids(page)
    keys(page, "4", "b", "1", "t", "Enter")  # with one left, there is nothing to tie
    orders.append([d, b, a, c])

    at_question(page, 3)
    a, b, c, d = ids(page)
    tap(page, 1)
    press(page, "The rest are equal")
    orders.append([b, [a, c, d]])

    at_question(page, 4)
    orders.append([ids(page)])
    press(page, "Back")
    expect(marks(page)).to_have_text(["=2nd", "1st", "=2nd", "=2nd"])
    press(page, "Keep my answer")
    at_question(page, 4)
    press(page, "All are equal")
    headed(page, "Thank you")
    assert list(map(json.loads, stored(study, "order"))) == orders


def test_best_and_worst_by_touch_and_by_keyboard(visit, sqlite_study):
    study = sqlite_study(ask="best_worst", questions_per_ballot=2)
    page = visit(link(study), PHONE)
    at_question(page, 1)
    first = ids(page)
    keys(page, "1", "1")  # the best cannot also be the worst
    expect(page.get_by_text("First choose the best.")).to_be_visible()
    tap(page, 2, 0)
    at_question(page, 2)
    second = ids(page)
    keys(page, "2", "4")
    headed(page, "Thank you")
    assert (stored(study, "best"), stored(study, "worst")) == ([first[2], second[1]], [first[0], second[3]])
    press(page, "Back")
    expect(marks(page)).to_have_text(["", "Best", "", "Worst"])
    keys(page, "4", "2")
    headed(page, "Thank you")
    assert (stored(study, "best")[1], stored(study, "worst")[1]) == (second[3], second[1])


@pytest.mark.parametrize(
    ("labels", "after_key_3"),
    [(["<i>Bad</i>", "Unobjectionable" * 5, "Fine", "Good"], "2"), (list(map(str, range(11))), "3")],
)
def test_ratings_by_touch_and_by_keyboard(visit, sqlite_study, labels, after_key_3):
    study = sqlite_study(ask="rating", ratings=labels, questions_per_ballot=2)
    page = visit(link(study), PHONE)
    expect(page.locator(".labels button span")).to_have_text(labels)
    assert fits(page)
    page.get_by_role("button", name=labels[0], exact=True).tap()
    at_question(page, 2)
    keys(page, "3")
    headed(page, "Thank you")
    assert stored(study, "rating") == ["0", after_key_3]


@pytest.mark.parametrize(
    ("ask", "presses", "column"),
    [
        ("rank", ["H", "The rest are equal"], "order"),
        ("best_worst", ["H", "A"], "best"),
        ("rating", ["Very good"], "candidate"),
    ],
)
def test_long_responses_are_blind_and_keep_their_controls_in_view(visit, sqlite_study, ask, presses, column):
    models = [{"id": f"model-{name}", "responses": {"p": "unbroken" * 60 + name}} for name in "abcdefgh"]
    study = sqlite_study(
        ask=ask,
        candidates=models,
        contexts=[{"id": "p", "text": "The prompt"}],
        questions_per_ballot=1,
        **({} if ask == "rating" else {"options_per_question": 8}),
    )
    page = visit(link(study), PHONE)
    expect(page.locator("blockquote")).to_have_text("The prompt")
    favourite = f"model-{shown(page)[-1][-1]}"
    assert fits(page)
    assert "model-" not in page.content()
    assert page.locator(".controls").bounding_box()["height"] < PHONE["viewport"]["height"] / 3
    for name in presses:
        button = page.get_by_role("button", name=name, exact=True)
        expect(button).to_be_in_viewport(ratio=1)
        button.tap()
    headed(page, "Thank you")
    [cell] = stored(study, column)
    assert (json.loads(cell)[0] if ask == "rank" else cell) == favourite


@pytest.mark.parametrize("ask", NEW_TYPES)
def test_every_type_can_be_skipped(visit, sqlite_study, ask):
    study = sqlite_study(ask=ask, questions_per_ballot=1)
    page = visit(link(study))
    press(page, "Skip")
    headed(page, "Thank you")
    assert stored(study) == ["skip"]


def test_a_later_question_s_type_and_images_are_there_without_a_connection(visit, sqlite_study):
    picture = b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
    with site(lambda _: (200, {"Content-Type": "image/svg+xml"}, picture)) as host:
        pictured = [{"id": f"c{number}", "image_url": f"{host}/{number}.svg"} for number in range(8)]
        study = sqlite_study(ask="rank", options_per_question=3, questions_per_ballot=1, candidates=pictured)
        ok(study.request("POST", "/audits", {"members": ["c0", "c1", "c2", "c3"]}))
        page = visit(link(study), failing=["ERR_INTERNET_DISCONNECTED"])
        at_question(page, 1)
        page.wait_for_load_state("networkidle")
        page.context.set_offline(True)
        press(page, "All are equal")
        expect(page.get_by_text("Choose one.")).to_be_visible()
        assert (
            page.locator(".option img").evaluate_all("all => all.map(each => each.naturalWidth)") == [9] * 4
        )
        press(page, "Skip")
        page.context.set_offline(False)
        headed(page, "Thank you")
    assert study.get()["answers"] == 2


def test_a_type_that_fails_to_load_is_fetched_again(visit, sqlite_study):
    def interfere(page):
        page.route("**/types/rating.js", lambda route: route.abort(), times=1)

    page = visit(link(sqlite_study(ask="rating")), failing=["ERR_FAILED"], before=interfere)
    at_question(page, 1)
    expect(page.get_by_role("status")).to_be_empty()
