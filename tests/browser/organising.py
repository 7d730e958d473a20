"""Acting as an organiser does on the set-up page."""

import csv
import io
import re
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.visiting import headed, press
from tests.support.driving import Study, ok
from tests.support.files import opened


def choose(page, label, content, name="file"):
    file = {"name": name, "mimeType": "", "buffer": opened(content).read()}
    page.get_by_label(label, exact=True).set_input_files(file)


def enter_options(page, options):
    page.get_by_label("Options", exact=True).fill("\n".join(options))


def unfold(page, summary):
    page.locator("summary", has_text=summary).click()


def create(page, client, name="Made here"):
    """Name the study in the form and create it."""
    page.get_by_label("Name of the study").fill(name)
    press(page, "Create study")
    headed(page, name)
    path = f"/studies/{re.search('study=([0-9a-f]+)', page.url)[1]}"
    return Study(client, ok(client.get(path)) | ok(client.get(f"{path}/keys")))


def open_tab(page, name):
    tab = page.get_by_role("navigation").get_by_role("link", name=name)
    tab.click()
    expect(tab).to_have_attribute("aria-current", "page")


def preview(page):
    """The frame with the ballot."""
    press(page, "Preview the ballot")
    return page.frame_locator("dialog iframe")


def figure(page, name):
    """One of the counts at the top of a study's page."""
    return page.locator(".figures > div", has=page.get_by_text(name, exact=True)).locator("dd")


def says(page, text):
    expect(page.get_by_role("main").get_by_text(text).filter(visible=True)).to_have_count(1)


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return download.value


def rows_of(download):
    return list(csv.DictReader(io.StringIO(Path(download.path()).read_text("utf-8-sig"))))


def agreeing(page):
    """To whatever the page asks to have confirmed."""
    page.on("dialog", lambda dialog: dialog.accept())
    return page
