"""Taking tables, charts and the report away from the dashboard."""

import csv
import io
import zipfile
from xml.etree import ElementTree

from playwright.sync_api import expect

from tests.browser.dashboards import cards, divided_town, opened

COLOURS_OF_A_PNG = """async (bytes) => {
    const image = await createImageBitmap(new Blob([new Uint8Array(bytes)], { type: "image/png" }));
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    const pixels = new Uint32Array(context.getImageData(0, 0, image.width, image.height).data.buffer);
    return [image.width, new Set(pixels).size];
}"""


def saved(page, button):
    """The name and the content of the file that a button gives."""
    with page.expect_download() as pending:
        page.get_by_role("button", name=button).click()
    return pending.value.suggested_filename, pending.value.path().read_bytes()


def test_every_file_follows_the_filters_and_holds_no_key(visit, sqlite_study):
    study, addresses = divided_town(sqlite_study, name="Café survey"), []
    page = opened(visit, study, choices="&where=district:south%20%26%20east&objective=nash")
    page.on("request", lambda request: addresses.append(request.url))
    files = dict(saved(page, f"Download Ranking as {kind}") for kind in ("CSV", "Excel", "SVG", "PNG"))
    files |= [saved(page, "Download report")]
    assert all(name.startswith("café-survey-") for name in files)
    table, book, drawing, picture, report = files.values()
    assert [name.rpartition(".")[2] for name in files] == ["csv", "xlsx", "svg", "png", "html"]

    expected = study.get("/ranking", where="district:south & east", objective="nash")["candidates"]
    rows = csv.DictReader(io.StringIO(table.decode("utf-8-sig")))
    assert [(row["id"], float(row["estimate"])) for row in rows] == [
        (each["id"], each["estimate"]) for each in expected
    ]
    with zipfile.ZipFile(io.BytesIO(book)) as archive:
        unpacked = b"".join(map(archive.read, archive.namelist()))
    for content in unpacked, drawing, report:
        assert b"south &amp; east" in content and b"Fairest" in content
        assert study.viewer_key.encode() not in content
    assert not [each for each in addresses if study.viewer_key in each]
    width, colours = page.evaluate(COLOURS_OF_A_PNG, list(picture))
    assert width == 2 * int(ElementTree.fromstring(drawing).get("width")) and colours > 50


def test_every_card_gives_a_table_and_an_image(visit, sqlite_study):
    page = opened(visit, divided_town(sqlite_study))
    assert len(cards(page)) == 7
    for title in page.locator(".panel:visible h2").all_text_contents():
        page.wait_for_timeout(300)  # Chromium drops all but ten downloads in a second
        _, table = saved(page, f"Download {title} as CSV")
        _, drawing = saved(page, f"Download {title} as SVG")
        assert len(table.splitlines()) > 1, title
        assert title in " ".join(ElementTree.fromstring(drawing).itertext())
    _, picture = saved(page, "Download Agreement and division as PNG")
    assert page.evaluate(COLOURS_OF_A_PNG, list(picture))[1] > 50


def test_a_download_that_fails_says_why_and_can_be_tried_again(visit, sqlite_study):
    page = opened(visit, divided_town(sqlite_study), failing=["ERR_FAILED"])
    page.route("**/report*", lambda route: route.abort(), times=1)
    page.get_by_role("button", name="Download report").click()
    expect(page.locator(".report")).to_contain_text("Not downloaded. The service cannot be reached")
    assert saved(page, "Download report")[0].endswith(".html")
    expect(page.locator(".report")).not_to_contain_text("Not downloaded")
