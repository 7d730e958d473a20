"""Every kind of study and type of question: by axe-core in both themes, at 320 px, and by keyboard alone."""

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import assert_accessible
from tests.browser.responses import TWO_THOUSAND_WORDS, models
from tests.browser.visiting import ANSWERS, at_question, headed, link
from tests.support.driving import ok

RANGES = [{"name": "Rent", "min": 500, "max": 900, "unit": "€"}, {"name": "Rooms", "min": 1, "max": 5}]
LEVELS = [{"name": "Brand", "levels": ["Acme", "Bolt"]}, {"name": "Colour", "levels": ["Red", "Blue"]}]
FEATURED = [{"id": f"c{n}", "text": f"Option {n}", "features": [n, n * n % 5]} for n in range(6)]
RESPONSES = [text[: text.index("A sorted list")] for text in TWO_THOUSAND_WORDS]

# The settings, and the controls that give an answer, each by its first words.
STUDIES = {
    "pair": ({"reasons": True, "instructions": "Think well."}, ["Option"]),
    "graded": ({"scale": "graded"}, ["Slightly B"]),
    "difference": ({"scale": "difference", "max_difference": 5}, ["Confirm"]),
    "rank": ({"ask": "rank"}, ["Option", "The rest are equal"]),
    "best_worst": ({"ask": "best_worst", **models(*(f"Long {n}. " * 50 for n in range(4)))}, ["B", "D"]),
    "rating": ({"ask": "rating"}, ["Very good"]),
    "markdown": ({"markup": "markdown", "reasons": True, **models(*RESPONSES)}, ["Prefer A"]),
    "features": ({"kind": "features", "candidates": FEATURED}, ["Option"]),
    "directions": ({"kind": "directions", "attributes": RANGES}, ["Prefer B"]),
    "bare directions": ({"kind": "directions", "dimension": 3}, ["Prefer A"]),
    "profiles": ({"kind": "profiles", "attributes": LEVELS}, ["Prefer A"]),
}

FOCUSED = """() => {
    const control = document.activeElement;
    const words = [...control.childNodes].filter((each) => each.localName !== "kbd");
    const name = control.ariaLabel ?? words.map((each) => each.textContent).join("");
    return control.matches("button:focus-visible") ? name : "";
}"""


def tab_to(page, words):
    for _ in range(30):
        page.keyboard.press("Tab")
        if page.evaluate(FOCUSED).startswith(words):
            return page.keyboard.press("Enter")
    pytest.fail(f"Tab does not reach {words!r}")


@pytest.mark.parametrize("name", STUDIES)
def test_a_question(visit, sqlite_study, name):
    settings, controls = STUDIES[name]
    study = sqlite_study(questions_per_ballot=1, **settings)
    page = visit(link(study))
    at_question(page, 1)
    assert_accessible(page)
    for words in controls:
        tab_to(page, words)
    headed(page, "Thank you")
    assert study.get()["answers"] == 1


def test_all_that_surrounds_the_questions(visit, sqlite_study):
    study = sqlite_study(
        introduction="Welcome.",
        consent="My answers may be published.",
        annotator_fields={"age": ["young", "old"]},
        proposals=True,
        questions_per_ballot=1,
    )
    ok(study.request("POST", "/audits", {"members": ["c0", "c1"]}))
    page = visit(link(study), failing=["403", "ERR_FAILED"])

    def check_and_press(heading, words):
        expect(page.get_by_role("heading", name=heading)).to_be_visible()
        assert_accessible(page)
        tab_to(page, words)

    check_and_press("Your consent", "I agree")
    check_and_press("First, a little about you", "Start")
    at_question(page, 1)
    page.route(ANSWERS, lambda route: route.abort())
    tab_to(page, "Skip")
    at_question(page, 2)
    expect(page.get_by_role("status")).to_contain_text("Not connected")
    check_and_press("Which do you prefer?", "Skip")  # of a committee's members
    page.unroute_all()
    check_and_press("Thank you", "Suggest an idea")
    check_and_press("Suggest an idea", "Close")
    expect(page.get_by_role("dialog")).to_be_hidden()
