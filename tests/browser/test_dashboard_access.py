"""The dashboard on a small phone, by keyboard, and by axe-core's rules."""

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import assert_accessible
from tests.browser.dashboards import crowd, divided_town, opened, span
from tests.browser.visiting import PHONE
from tests.support.driving import options

LONG = "A swimming pool heated by the data centre next door, with changing rooms in the old signal box. "


@pytest.mark.parametrize("people", [0, 1])
def test_a_study_that_has_hardly_begun_is_accessible(visit, sqlite_study, people):
    study = sqlite_study(annotator_fields={"age": ["young", "old"]})
    if people:
        study.play(crowd(people, range(6)), {"age": "old"})
    assert_accessible(opened(visit, study))


def test_every_control_is_reached_and_worked_by_keyboard(visit, sqlite_study):
    page = opened(visit, divided_town(sqlite_study))
    assert_accessible(page)
    controls = page.locator(
        ":is(button, select, summary, input:not([type=radio]), :checked:not(option)):visible"
    )
    reached = 0
    for control in controls.all():
        page.keyboard.press("Tab")
        reached += control.evaluate("control => control === document.activeElement")
    assert reached == controls.count() > 40

    page.get_by_role("radio", name="Most support").focus()
    page.keyboard.press("ArrowRight")
    expect(page.locator(".basis")).to_contain_text("Safest choice")
    expect(page.get_by_role("radio", name="Safest choice")).to_be_focused()
    for label, outcome in ("district", "district is north"), ("Compare on", "Option 0 scores"):
        page.get_by_label(label, exact=True).focus()
        page.keyboard.press("ArrowDown")
        expect(page.locator("main")).to_contain_text(outcome)
        expect(page.get_by_label(label, exact=True)).to_be_focused()


def test_ranges_and_long_names_are_read_on_a_phone_without_tooltips(visit, sqlite_study):
    texts = [LONG + "Outdoors.", 5 * LONG + "Indoors.", "W" * 150]
    study = sqlite_study(
        candidates=[each | {"text": text} for each, text in zip(options(3), texts, strict=True)]
    )
    study.play(crowd(60, range(3)))
    page = opened(visit, study, PHONE)
    rows = page.locator("#ranking .intervals li")
    for row, each in zip(rows.all(), study.get("/ranking")["candidates"], strict=True):
        guaranteed = span(each["lower"], each["upper"])
        usual = span(each["pointwise_lower"], each["pointwise_upper"])
        expect(row.locator(".numbers")).to_be_visible()
        expect(row.locator(".numbers")).to_have_text(f"range {guaranteed} usual {usual}")
        thin, thick = (row.locator(bar).bounding_box() for bar in (".range", ".usual"))
        assert thin["height"] < thick["height"] and thick["width"] - thick["height"] < thin["width"]
    expect(rows.first.locator(".name")).to_have_text(texts[0])

    rows.nth(1).get_by_role("button", name="More").focus()
    page.keyboard.press("Enter")
    study.play(crowd(1, range(3), "next"))
    expect(page.locator(".basis")).to_contain_text("61 people")
    expect(rows.nth(1)).to_contain_text("Indoors.")
    expect(rows.nth(1).get_by_role("button", name="Less")).to_be_focused()
    assert page.locator(".name").evaluate_all(
        "names => names.every(one => one.scrollHeight <= one.clientHeight + 2)"
    )
    assert_accessible(page)
