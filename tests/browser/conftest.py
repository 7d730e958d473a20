import os
import shutil

import pytest
from playwright.sync_api import Locator, expect, sync_playwright

from tests.browser.visiting import DESKTOP
from tests.support.servers import ADMIN_KEY

expect.set_options(timeout=30_000)

BROWSERS = {
    "chromium": (
        ["chromium", "chromium-browser", "google-chrome"],
        {"args": ["--disable-gpu", "--disable-quic"]},
    ),
    "firefox": (["firefox-esr", "firefox"], {"channel": "moz-firefox"}),
}
REFUSALS = "Failed to load", "Unsafe attempt to initiate navigation"

# The ballot page lingers on each answer and lets each question settle, which few tests need wait for.
SKIP_SHORT_PAUSES = """if (location.pathname.includes("/answer/")) {
    const wait = setTimeout;
    window.setTimeout = (then, milliseconds) => wait(then, milliseconds > 500 ? milliseconds : 0);
}"""


@pytest.fixture(scope="module")  # while Playwright is running, no other test can start an event loop
def browser():
    """Chromium, or with TEST_BROWSER=firefox, Firefox: see .ci/test-firefox."""
    name = os.environ.get("TEST_BROWSER", "chromium")
    programs, options = BROWSERS[name]
    if (path := next(filter(None, map(shutil.which, programs)), None)) is None:
        pytest.skip(f"{name.title()} is not installed: none was found on the PATH")
    with sync_playwright() as playwright, pytest.MonkeyPatch.context() as patch:
        if name == "firefox":  # where a simulated touch makes no click
            patch.setattr(Locator, "tap", Locator.click)
        yield playwright[name].launch(executable_path=path, **options)


@pytest.fixture
def visit(browser):
    """Opens a link as a new person. Any console error fails the test, but for requests `failing` that way."""
    contexts, errors = [], []

    def open_link(url, device=DESKTOP, failing=(), before=None, pauses=False):
        def hear(message):
            expected = message.text.startswith(REFUSALS) and any(each in message.text for each in failing)
            if (
                message.type == "error"
                and not expected
                and not message.location["url"].endswith("favicon.ico")
            ):
                errors.append(f"{message.text} at {message.location['url']}")

        contexts.append(context := browser.new_context(reduced_motion="reduce", **device))
        context.on("console", hear)
        context.on("weberror", lambda error: errors.append(str(error.error)))
        if not pauses:
            context.add_init_script(SKIP_SHORT_PAUSES)
        page = context.new_page()
        if before:
            before(page)
        page.goto(url)
        return page

    yield open_link
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def admin(visit, sqlite_server):
    """Signs in to the set-up page and opens a view, such as `new`. Further arguments are those of `visit`."""

    def sign_in(view="", *arguments, **settings):
        page = visit(f"{sqlite_server}/#key={ADMIN_KEY}", *arguments, **settings)
        expect(page.get_by_role("link", name="New study")).to_be_visible()
        page.goto(f"{sqlite_server}/#{view}")
        return page

    return sign_in
