"""The report, opened from a file as its reader would."""

import re
from itertools import pairwise

from playwright.sync_api import expect

from tests.browser.accessibility import assert_accessible
from tests.browser.visiting import DESKTOP, fits
from tests.service.test_headlines import load
from tests.service.test_result_files import TEXTS, download, study  # noqa: F401
from tests.support.driving import by_scores, options

A4 = 680  # pixels between the printed margins


def opened(visit, tmp_path, study, width, requests):  # noqa: F811
    (path := tmp_path / "report.html").write_bytes(download(study, "report").content)
    device = DESKTOP | {"viewport": {"width": width, "height": 900}, "offline": True}
    return visit(path.as_uri(), device, before=lambda page: page.on("request", requests.append))


def test_it_opens_with_no_network_and_fits_a_phone(visit, tmp_path, study):  # noqa: F811
    page = opened(visit, tmp_path, study, 320, requests := [])
    expect(page.get_by_role("rowheader", name="<script>alert(1)</script>").first).to_be_visible()
    assert len(requests) == 1
    assert_accessible(page)


def test_an_axis_s_labels_stay_apart_beside_many_columns(visit, tmp_path, sqlite_study):
    close = sqlite_study()
    rows = [f"c{one},c{other}" for one in range(6) for other in range(6) if one != other] * 110
    load(close, "\n".join(["winner,loser", *rows, *["c0,c1"] * 20]))
    page = opened(visit, tmp_path, close, A4, [])
    page.emulate_media(media="print")
    boxes = [each.bounding_box() for each in page.locator("table.wide").first.locator("thead text").all()]
    assert len(boxes) > 1
    assert all(one["x"] + one["width"] + 3 < other["x"] for one, other in pairwise(boxes))


def test_long_names_and_many_options_print_within_a4(visit, tmp_path, sqlite_study):
    names = [each | {"text": f"{each['id']} {'W' * 300} {TEXTS[4]}"} for each in options(60)]
    long = sqlite_study(name="N" * 300, candidates=names, annotator_fields={"M" * 90: ["M" * 90]})
    long.play(
        {f"p{number}": by_scores({each["id"]: len(each["id"]) for each in names}) for number in range(30)},
        {"M" * 90: "M" * 90},
    )
    page = opened(visit, tmp_path, long, A4, [])
    page.emulate_media(media="print")
    assert fits(page)
    width, height = re.search(rb"/MediaBox \[0 0 (\S+) (\S+)\]", page.pdf(prefer_css_page_size=True)).groups()
    assert (round(float(width)), round(float(height))) == (595, 842)
