"""What all the pages share, and the checks that they are all held to."""

from playwright.sync_api import expect

from hustings.presentation.units import POINTS
from tests.browser.accessibility import assert_accessible, axe_findings, overflowing
from tests.browser.visiting import html, site

FAULTY = """<!doctype html><html lang="en"><title>Faulty</title>
<style>
  body { font: 16px 'Noto Sans' }
  p { white-space: nowrap }
  @media (prefers-color-scheme: dark) { p { color: #333; background: #000 } }
</style>
<main><h1>Faulty</h1><p class="line">This one line is too long only in wide fonts</p></main>"""


def test_the_checks_find_poor_contrast_in_one_theme_and_a_line_that_is_too_wide(visit):
    with site(html(FAULTY)) as address:
        page = visit(address)
    assert [each.split(" at ")[0] for each in axe_findings(page)] == ["dark: color-contrast"]
    assert overflowing(page) == ["html"]


def test_the_pages_write_scores_and_ranges_as_the_service_does(admin):
    values = [number / 400 for number in range(-400, 401)]
    written = admin().evaluate(
        """async (values) => {
            const { POINTS } = await import("./static/dashboard/units.js");
            return values.map((each) => [POINTS.score(each), POINTS.span({ lower: each, upper: each })]);
        }""",
        values,
    )
    assert written == [[POINTS.score(each), POINTS.range(each, each)] for each in values]


def test_a_request_that_hangs_is_given_up(admin):
    page = admin()
    assert_accessible(page)
    page.clock.install()
    page.route("**/v1/hangs", lambda _: None)
    with page.expect_request("**/v1/hangs"):
        page.evaluate("""async () => {
            const { Api } = await import("./static/shared/api.js");
            new Api("key").call("GET", "hangs").catch(({ code }) => (document.title = code));
        }""")
    page.clock.fast_forward(31_000)
    expect(page).to_have_title("timeout")
