"""Tables of listed profiles, with a column for each attribute."""

import pytest

from tests.support.driving import ok

ATTRIBUTES = [
    {"name": "Brand", "levels": ["Acme", "Bolt"]},
    {"name": "Price", "levels": [600, 1200], "unit": "$"},
]


def add(study, text):
    path = f"/studies/{study.id}/candidates/file"
    return study.client.post(path, content=text, headers={"Content-Type": "text/csv"})


@pytest.mark.parametrize(
    ("text", "ids", "costs"),
    [
        ('id,Brand,Price\nours,Acme,"$1,200"\ntheirs,Bolt,600\n', ["ours", "theirs"], [None, None]),
        ("On offer\n\nprice;Name;brand;Cost\n1200;A;Acme;5\n600;B;Bolt;7\n", ["A", "B"], [5, 7]),
        (
            "Brand,Price\nAcme,1200\nBolt,600\n",
            ["Brand: Acme; Price: 1200", "Brand: Bolt; Price: 600"],
            [None, None],
        ),
    ],
)
def test_each_row_is_a_profile_and_its_price_is_no_cost(sqlite_study, text, ids, costs):
    study = sqlite_study(kind="profiles", attributes=ATTRIBUTES)
    ok(add(study, text))
    listed = study.get("/candidates")["candidates"]
    assert [each["id"] for each in listed] == ids
    assert [each["cost"] for each in listed] == costs
    assert [each["levels"] for each in listed] == [
        {"Brand": "Acme", "Price": 1200},
        {"Brand": "Bolt", "Price": 600},
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,Brand\nours,Acme\n", "none for 'Price'"),
        ("id,Brand,Price\nours,Acme,600\ntheirs,Bolt,\n", "'theirs' has no level of 'Price'"),
        ("id,Brand,Price\nours,Acme,600\ntheirs,Bolt,700\n", "'theirs' has '700' for 'Price'"),
    ],
)
def test_a_faulty_table_adds_nothing(sqlite_study, text, cause):
    study = sqlite_study(kind="profiles", attributes=ATTRIBUTES)
    assert cause in add(study, text).json()["detail"]
    assert study.get("/candidates")["candidates"] == []
