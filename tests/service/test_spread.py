"""Agreement and division: welfare against spread."""

from xml.etree import ElementTree

import numpy as np
import pytest

from tests.service.test_headlines import crowd
from tests.support.driving import by_scores, options

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(scope="module")
def town(sqlite_study):
    """All agree on the order of the others, and put Option 4 first or last."""
    study = sqlite_study(candidates=options(5), questions_per_ballot=10)
    for name, count, score in ("for", 120, 9), ("against", 90, -9):
        study.play(crowd(count, by_scores({f"c{n}": -n for n in range(4)} | {"c4": score}), name))
    return study


def test_it_has_the_figures_of_the_ranking_and_names_what_divides(town):
    found, ranking = town.get("/spread", key=town.viewer_key), town.get("/ranking")
    assert [
        [each[name] for name in ("id", "welfare", "estimate", "lower", "upper")]
        for each in found["candidates"]
    ] == [
        [each[name] for name in ("id", "estimate", "spread", "spread_lower", "spread_upper")]
        for each in ranking["candidates"]
    ]
    assert (found["leader"], found["divisive"], found["floor"]) == ("c0", ["c4"], ranking["spread_floor"])
    assert found["headline"]["title"] == "“Option 4” divides people."


def test_the_chart_and_the_report_put_each_dot_where_its_numbers_are(town):
    candidates = town.get("/spread")["candidates"]
    plot = ElementTree.fromstring(town.request("GET", "/spread", format="svg").content).find(f"{SVG}svg")
    marks = list(plot)
    dots = {int(marks[place + 1].text): each for place, each in enumerate(marks) if each.get("cx")}
    assert sorted(dots) == [each["rank"] for each in candidates]
    for field, attribute, sign in ("welfare", "cx", 1), ("estimate", "cy", -1):
        values = np.array([each[field] for each in candidates])
        places = [float(dots[each["rank"]].get(attribute).rstrip("%")) for each in candidates]
        slope, zero = np.polyfit(values, places, 1)
        assert sign * slope > 0 and places == pytest.approx(zero + slope * values, abs=0.02)
    page = town.request("GET", "/report").text
    assert "The green dot has the most support." in page
    assert all(f'cx="{each.get("cx")}" cy="{each.get("cy")}"' in page for each in dots.values())


def test_nothing_leads_or_divides_where_everyone_answers_neither(sqlite_study):
    study = sqlite_study(candidates=options(4))
    assert study.get("/spread")["headline"]["state"] == "waiting"
    study.play(crowd(40, lambda question: {"choice": "both_bad"}))
    found = study.get("/spread")
    assert {each["rank"] for each in found["candidates"]} == {1}
    assert (found["leader"], found["divisive"]) == (None, [])
    assert "most support" not in study.request("GET", "/spread", format="svg").text
