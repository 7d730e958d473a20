"""Taking results away: tables, charts and the report."""

import csv
import io
import re
import zipfile
from datetime import UTC, datetime
from urllib.parse import unquote
from xml.etree import ElementTree

import fastexcel
import numpy as np
import pytest

from hustings.formats.tables import unguard_cell
from tests.service.test_headlines import change, crowd, load
from tests.support.driving import by_scores, ok, options, refused
from tests.support.servers import ADMIN_KEY

TEXTS = [
    '=HYPERLINK("https://a.example")',
    "</text></svg><script>alert(1)</script> & \x01\uffff",
    "https://a.example/page",
    "007",
    "تدفئة المسبح",
    "+1, or\nnot",
]
RESULTS = "ranking", "leaderboard", "committee", "spread", "segments", "groups", "moments", "quality"
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(scope="module")
def study(sqlite_study):
    """Two opposed camps, of which the south is too small for viewers."""
    study = sqlite_study(
        name='../"Парк" <b>2027</b>\r\nSet-Cookie: a',
        candidates=[each | {"text": text} for each, text in zip(options(6), TEXTS, strict=True)],
        annotator_fields={"district": ["north", "east", "south", "west"]},
        completion_url="https://crowd.example/secret",
    )
    for district, count, sign in ("north", 90, 1), ("east", 60, -1), ("south", 6, 1), ("west", 6, 1):
        person = by_scores({f"c{number}": -sign * number for number in range(6)})
        study.play(crowd(count, person, f"secret-{district}"), {"district": district})
    return study


def download(study, result, key=None, **query):
    response = study.request("GET", f"/{result}", key=key or study.viewer_key, **query)
    assert response.is_success, response.text
    return response


def rows(response, delimiter=","):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig")), delimiter=delimiter))


def sheet(response, name):
    return fastexcel.read_excel(response.content).load_sheet(name).to_polars()


def words(element):
    return " ".join(element.itertext())


@pytest.mark.parametrize("result", ["ranking", "leaderboard"])
def test_the_tables_hold_the_numbers_of_the_json(study, result):
    query = {"where": "district:north", "confidence": 0.9}
    expected = study.get(f"/{result}", fresh=True, **query)["candidates"]
    table = rows(download(study, result, format="csv", **query))
    european = rows(download(study, result, format="csv", separator="semicolon", **query), ";")
    book = sheet(download(study, result, format="xlsx", **query), 0)
    assert [unguard_cell(each["text"]) for each in table] == TEXTS
    for name in "estimate", "lower", "upper", "pointwise_lower", "pointwise_upper":
        numbers = [each[name] for each in expected]
        assert [float(each[name]) for each in table] == numbers == book[name].to_list()
        assert [float(each[name].replace(",", ".")) for each in european] == numbers


@pytest.mark.parametrize("result", ["ranking", "leaderboard"])
def test_the_usual_range_is_the_pointwise_one_and_lies_inside_the_guaranteed(study, result):
    both, alone = (study.get(f"/{result}", fresh=True, bounds=each) for each in ("anytime", "pointwise"))
    for own, usual in zip(both["candidates"], alone["candidates"], strict=True):
        assert own["lower"] < own["pointwise_lower"] == usual["lower"]
        assert own["upper"] > own["pointwise_upper"] == usual["upper"]


@pytest.mark.parametrize("result", RESULTS)
def test_users_text_stays_text_in_every_file(study, result):
    assert not any(
        str(cell).startswith(("=", "+"))
        for row in rows(download(study, result, format="csv"))
        for cell in row.values()
    )

    book = download(study, result, format="xlsx")
    with zipfile.ZipFile(io.BytesIO(book.content)) as parts:
        pages = [
            ElementTree.fromstring(parts.read(each)) for each in parts.namelist() if each.endswith(".xml")
        ]
    assert not {"f", "hyperlink"} & {each.tag.partition("}")[2] for page in pages for each in page.iter()}

    image = download(study, result, format="svg")
    drawn = ElementTree.fromstring(image.content)
    assert {each.tag.removeprefix(SVG) for each in drawn.iter()} <= {
        "svg",
        "title",
        "rect",
        "line",
        "circle",
        "text",
    }
    assert download(study, result, fresh=True).json()["headline"]["title"] == drawn.find(f"{SVG}title").text
    plain, full = re.fullmatch(
        r"""attachment; filename="([\w.-]+)"; filename\*=UTF-8''([\w%.-]+)""",
        image.headers["content-disposition"],
    ).groups()
    assert unquote(full).startswith(f"парк-b-2027-b-set-cookie-a-{result}-") and plain.endswith(".svg")


def test_a_workbook_keeps_text_as_text_and_says_what_it_is_of(study):
    book = download(study, "ranking", format="xlsx", where="district:north", objective="risk_adjusted")
    assert {TEXTS[0], "007"} <= set(sheet(book, "Ranking")["text"])
    about = dict(sheet(book, "About").rows())
    assert (about["where"], about["objective"], about["People"]) == ("district:north", "risk_adjusted", "90")
    assert str(datetime.now(UTC).year) in about["Made"] and "district is north" in about["Headline"]


def test_a_chart_puts_each_dot_and_range_where_its_numbers_are(study):
    candidates = study.get("/ranking")["candidates"]
    drawn = ElementTree.fromstring(download(study, "ranking", format="svg").content)
    values, places = [], []
    for each, row in zip(candidates, drawn.findall(f"{SVG}svg"), strict=True):
        *_, thin, thick, dot = row
        values += [
            each[name] for name in ("lower", "upper", "pointwise_lower", "pointwise_upper", "estimate")
        ]
        places += [thin.get("x1"), thin.get("x2"), thick.get("x1"), thick.get("x2"), dot.get("cx")]
    places = np.array([float(each.rstrip("%")) for each in places])
    slope, zero = np.polyfit(values, places, 1)
    assert slope > 0 and places == pytest.approx(zero + slope * np.array(values), abs=0.02)
    assert pytest.approx(zero, abs=0.02) in [float(each.get("x1").rstrip("%")) for each in row[:-3]]


@pytest.mark.parametrize("path", [*(each for each in RESULTS if each != "groups"), "report"])
def test_a_file_is_under_the_privacy_rule(study, path):
    for format in [None] if path == "report" else ["csv", "xlsx", "svg"]:
        query = {"where": "district:south"} | ({"format": format} if format else {})
        if path == "report":  # it is made to be passed on
            refused(study.request("GET", "/report", **query), 403, "group_too_small")
        else:
            download(study, path, ADMIN_KEY, **query)
        refused(study.request("GET", f"/{path}", key=study.viewer_key, **query), 403, "group_too_small")


def test_a_file_has_a_whole_list_and_every_answer(sqlite_study):
    study = sqlite_study(candidates=options(1_001))
    assert len(rows(download(study, "ranking", format="csv"))) == 1_001
    assert len(rows(download(study, "ranking", format="csv", limit=7))) == 7
    study.play(crowd(2, lambda question: {"choice": "left"}))
    drawn = ElementTree.fromstring(download(study, "ranking", format="svg").content)
    assert len(drawn.findall(f"{SVG}svg")) == 100 and "first 100 of 1,001" in words(drawn)


@pytest.mark.parametrize("people", [0, 1])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"candidates": []},
        {"ask": "rating"},
        {"ask": "best_worst", "questions_per_ballot": 1},
        {"kind": "directions", "dimension": 2, "questions_per_ballot": 1},
        {"kind": "profiles", "attributes": [{"name": name, "levels": [1, "=two"]} for name in "ab"]},
    ],
)
def test_every_result_that_suits_a_study_has_its_files_from_the_start(sqlite_study, settings, people):
    study = sqlite_study(**settings)
    if settings.get("candidates") != []:
        study.play(crowd(people, lambda question: {"choice": "skip"}))
    assert "<h2>Method</h2>" in download(study, "report").text
    for result in study.get("/overview")["results"]:
        if study.request("GET", f"/{result}").is_success:
            assert download(study, result, format="csv").text.strip()
            assert sheet(download(study, result, format="xlsx"), "About").height > 5
            assert words(ElementTree.fromstring(download(study, result, format="svg").content))


def test_the_report_stands_alone_and_gives_nothing_away(study):
    page = download(study, "report", ADMIN_KEY).text
    assert not re.search(f"secret|{study.viewer_key}|{study.annotator_key}|{ADMIN_KEY}|{study.id}", page)
    assert not re.search(r"<(script|link|img|a|b|iframe)\b|\b(src|href)=|url\(|@import", page)
    assert re.findall("<h2>(.*)</h2>", page) == [
        "Ranking",
        "Something for everyone",
        "Agreement and division",
        "Camps",
        "Groups",
        "Data quality",
        "Method",
    ]
    assert (
        "From 810 answers by 162 people." in page
        and "2 groups hidden" in page
        and "private" in page
        and "`" not in page
    )
    for each in study.get("/ranking")["candidates"]:
        ends = int(np.floor(100 * each["lower"])), int(np.ceil(100 * each["upper"]))
        assert " to ".join(f"{end:+}" if end else "0" for end in ends).replace("-", "\N{MINUS SIGN}") in page


def test_the_report_follows_its_filters_and_sections(study):
    query = {"where": "district:east", "objective": "risk_adjusted", "results": ["ranking", "leaderboard"]}
    page = download(study, "report", **query).text
    assert re.findall("<h2>(.*)</h2>", page) == ["Ranking", "Leaderboard", "Method"]
    assert "Among people whose district is east: “+1, or not”" in page and "Safest choice" in page
    refused(study.request("GET", "/report", results="effects"), 422, "invalid_request")


def test_a_closed_studys_report_says_what_it_leaves_out(new_study):
    study = new_study()
    study.play(crowd(3))
    late = ok(study.take("late"))
    change(study, status="closed")
    ok(study.answer(late, [{"choice": "left"}] * 2))
    page = download(study, "report").text
    assert "The study is closed" in page and "Not counted: 2 answers" in page and "From 15 answers" in page


def test_a_viewers_report_names_no_source_that_is_people(sqlite_study):
    study = sqlite_study()
    load(study, "winner,loser\nc0,c1\n", source="ann")
    load(study, "winner,loser\nc1,c0\n", source="judge", automatic=True)
    for path in "/leaderboard", "/report":
        assert not study.request("GET", path, key=study.viewer_key, source="ann").is_success
    assert "Leaderboard of the automatic judge “judge”" in download(study, "report").text
