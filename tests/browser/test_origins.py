"""What the pages may and may not do with text and with other origins."""

from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from tests.browser.organising import open_tab
from tests.browser.visiting import answer, headed, html, shown, site, stored
from tests.support import examples
from tests.support.driving import by_scores
from tests.support.servers import ADMIN_KEY

MARKUP = "\"'><i id=planted></i><img src=x onerror=alert(1)><script>alert(1)</script>"
MANUAL = Path(__file__).parents[2] / "docs" / "reference" / "front-ends.md"


def test_markup_shows_as_text_on_every_page(visit, sqlite_server, sqlite_study):
    image = f"{sqlite_server}/static/icon.svg?\"'><i/id=planted>"
    candidates = [
        {"id": f"{number}{MARKUP}", "text": f"{number}{MARKUP}", "image_url": image} for number in range(3)
    ]
    study = sqlite_study(
        name=MARKUP, question=MARKUP, candidates=candidates, annotator_fields={MARKUP: [MARKUP]}
    )
    camps = [by_scores({each["id"]: sign * n for n, each in enumerate(candidates)}) for sign in (1, 1, -1)]
    study.play({f"{number}{MARKUP}": camps[number % 3] for number in range(300)}, {MARKUP: MARKUP})

    def is_text(selector):
        expect(page.locator(selector).first).to_contain_text(MARKUP)
        expect(page.locator("#planted, body script, [onerror]")).to_have_count(0)

    page = visit(study.created["annotator_url"])
    is_text("label")
    page.get_by_role("button", name="Start").click()
    is_text("h1")
    assert all(text.endswith(MARKUP) for text in shown(page))
    expect(page.locator(".option img").first).to_have_attribute("src", image)
    page.goto(study.created["dashboard_url"])
    for selector in (
        "h1",
        ".sentence",
        "#ranking",
        "#committee",
        "#spread",
        "#segments",
        "#groups .record",
        "#leaderboard",
    ):
        is_text(selector)
    page.goto(f"{sqlite_server}/#key={ADMIN_KEY}")
    is_text(".studies")
    page.locator(".studies a").first.click()
    open_tab(page, "Options")
    expect(page.get_by_text(f"2{MARKUP}").first).to_be_visible()
    is_text("h1")
    open_tab(page, "People")
    is_text("tbody th")


@pytest.mark.parametrize("path", ["/", "/answer/any", "/dashboard/any", "/docs"])
def test_every_page_has_a_strict_policy_and_ignores_parameters(sqlite_server, path):
    response = httpx.get(f"{sqlite_server}{path}?utm_source=mail").raise_for_status()
    policy = dict(each.split(" ", 1) for each in response.headers["content-security-policy"].split("; "))
    assert policy["default-src"] == policy["base-uri"] == policy["form-action"] == "'none'"
    assert policy["script-src"] == policy["style-src"] == policy["connect-src"] == "'self'"
    assert ("frame-ancestors" in policy) == (path in ("/", "/docs"))
    assert response.headers["referrer-policy"] == "no-referrer"


def test_pages_are_not_part_of_the_api(sqlite_server):
    paths = httpx.get(f"{sqlite_server}/openapi.json", timeout=60).json()["paths"]
    assert not [
        path for path in paths if path == "/" or path.startswith(("/answer", "/dash", "/docs", "/static"))
    ]
    assert httpx.get(f"{sqlite_server}/static/..%2F__init__.py").status_code == 404


def test_the_manual_s_page_completes_a_ballot_from_another_origin_across_a_reload(
    visit, sqlite_server, sqlite_study
):
    study = sqlite_study(questions_per_ballot=2)
    [source] = [code for language, code in examples.blocks(MANUAL.read_text("utf-8")) if language == "html"]
    api = f"{sqlite_server}/v1/studies/{study.id}"
    with site(html(source)) as origin:
        page = visit(f"{origin}/#api={api}&key={study.annotator_key}", failing=["409"])
        headed(page, "1. Which do you prefer?")
        page.locator("#left").click()
        headed(page, "2. Which do you prefer?")
        page.reload()  # it keeps no secret, so it is given a placeholder for its first answer
        headed(page, "2. Which do you prefer?")
        page.locator("#right").click()
        headed(page, "Thank you")
        assert stored(study) == ["left", "right"]
        page.reload()
        expect(page.get_by_role("heading")).to_contain_text("has nothing left to answer")

        poll_twice = """async ([url, key]) => {
            const headers = {Authorization: `Bearer ${key}`};
            const first = await fetch(url, {cache: "no-store", headers});
            headers["If-None-Match"] = first.headers.get("ETag");
            const second = await fetch(url, {cache: "no-store", headers});
            return [(await first.json()).answers, second.status];
        }"""
        assert page.evaluate(poll_twice, [f"{api}/ranking", study.viewer_key]) == [2, 304]


def test_a_ballot_works_inside_another_site_s_frame(visit, sqlite_study):
    study = sqlite_study(questions_per_ballot=1)
    with site(
        html(f'<iframe src="{study.created["annotator_url"]}" width="600" height="600"></iframe>')
    ) as origin:
        frame = visit(origin).frame_locator("iframe")
        answer(frame, 1)
        headed(frame, "Thank you")
    assert study.get()["answers"] == 1
