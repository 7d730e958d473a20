"""Options keep what their file says of them, or the reading says that they do not."""

import pytest

from hustings.formats.tables import TableError
from tests.support.files import options_in, workbook


def test_every_column_is_used_or_named():
    entries, reading = options_in(
        "Project ID,Title,Description,Photo,Cost (£),Exclusive,Category,Ward\n"
        '4,Trees,Forty limes,https://example.org/a.png,"12,000",yard,Green,North\n5,Pool,,,free,,Sport,South'
    )
    assert entries == [
        {"id": "4", "text": "Trees\n\nForty limes", "image_url": "https://example.org/a.png", "cost": 12_000}
        | {"exclusive": "yard"},
        {"id": "5", "text": "Pool", "cost": 0},
    ]
    assert reading.unused_columns == ["Category", "Ward"]
    assert ["shown under" in reading.notes[-2], "'Category' is not kept" in reading.notes[-1]] == [True, True]


def test_columns_and_rows_can_be_chosen():
    content = "Nr,Vorschlag,Preis,Ort,description\n1,Bäume,5,Nord,x\n2,Bad,7,Süd,y"
    named = {
        "id_column": "Nr",
        "text": "Vorschlag",
        "cost": "Preis",
        "exclusive": "Ort",
        "ignore": ["description"],
    }
    assert options_in(content, **named, where=["Ort=Süd"])[0] == [
        {"id": "2", "text": "Bad", "cost": 7, "exclusive": "Süd"}
    ]


@pytest.mark.parametrize(
    "content",
    [
        "Trees, lots of them\nName\n\nPool\n",
        '"Trees, lots of them"\r\nName\r\nPool',
        "Ideas\nTrees, lots of them\nName\nPool",
        "Our list\n\nOption;\nTrees, lots of them;\nName;\nPool;",
        pytest.param(workbook(List=[["Trees, lots of them"], ["Name"], ["Pool"]]), id="workbook"),
    ],
)
def test_one_column_needs_no_header(content):
    assert [each["text"] for each in options_in(content)[0]] == ["Trees, lots of them", "Name", "Pool"]


@pytest.mark.parametrize(
    ("separator", "cells", "costs"),
    [
        (
            ",",
            ["$1,200", "$3.50", "1.2m", "15k", "USD 1,234,567.5", "1.5E+03"],
            [1200, 3.5, 1.2e6, 15e3, 1234567.5, 1500],
        ),
        (",", ["€1.200", "€35.000"], [1200, 35_000]),
        (",", ["1.125", "0.5"], [1.125, 0.5]),
        (",", ["₹1,20,000", "₹500"], [120_000, 500]),
        (";", ["1.200", "300"], [1200, 300]),
        (";", ["1\u202f200,50 zł", "1,125", "40,-"], [1200.5, 1.125, 40]),
        (";", ["CHF 1'200.50", "1,5 Mio."], [1200.5, 1.5e6]),
    ],
)
def test_money_as_people_write_it(separator, cells, costs):
    content = f"text{separator}cost\n" + "".join(f'o{n}{separator}"{cell}"\n' for n, cell in enumerate(cells))
    assert [each["cost"] for each in options_in(content)[0]] == costs


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("text,cost\na,1.200\nb,3", "Row 2.*a decimal or a thousands mark"),
        ("text,cost\na,$5\nb,€5", "Row 3.*another currency"),
        ("text,cost\na,10-20k", "is not an amount"),
        ("text,cost\na,-5", "is not an amount"),
        ('text,cost\na,"1,2,3"', "oddly grouped"),
        ("id,text\na,Tea\nb,Soup\nc,Tea\u00a0", "Row 4 repeats row 2: 'Tea'"),
        ("id,image\na,https://example.org/a\nb,https://example.org/a", "Row 3 repeats row 2"),
        ("id,text,image\na,Tea,tea.png", "must start with http"),
        ("prompt,model,response\nHi,m,a\nHi,m,b", "Rows 2 and 3 both hold"),
        ("prompt,model,response\nHi,m,a\nHi,n,b\nHo,m,c", "No row holds the response of 'n' to 'Ho'"),
        ("Nr,Vorschlag\n1,Bad", "Row 1 has 'Nr', 'Vorschlag'.*--text COLUMN"),
    ],
)
def test_a_doubtful_option_is_refused(content, cause):
    with pytest.raises(TableError, match=cause):
        options_in(content)


def test_responses_to_a_context_may_be_the_same_and_options_that_nearly_are_get_a_warning():
    assert len(options_in("id,context,text\na,p,Yes\nb,p,Yes")[0]) == 2
    warnings = options_in("text\nTea\ntea.\nTotal")[1].warnings
    assert ["'Tea' and 'tea.'" in warnings[0], "row of totals" in warnings[1]] == [True, True]


def test_a_name_beside_a_proposal_is_its_authors():
    entries, reading = options_in("Name,Your idea\nAnn,Trees\nBob,Pool")
    assert ([each["text"] for each in entries], reading.unused_columns) == (["Trees", "Pool"], ["Name"])


def test_costs_in_thousands_draw_a_warning():
    assert "units of 'Cost (£000)'" in options_in("title,Cost (£000)\nTrees,12")[1].warnings[0]
    assert not options_in("title,Cost (£)\nTrees,12")[1].warnings


def test_a_merged_prompt_is_filled_down():
    content = workbook(A=[["prompt", "model", "response"], ["A tree?", "m", "Oak"], ["", "n", "Elm"]])
    with pytest.raises(TableError, match="--fill-down"):
        options_in(content)
    assert options_in(content, fill_down=["prompt"])[0][-1]["responses"] == {"m": "Oak", "n": "Elm"}


def test_a_workbooks_date_has_no_time_of_day():
    content = workbook(A=[["title"], ["2025-03-01 00:00:00"], ["2025-03-01 09:00:00"]])
    assert [each["text"] for each in options_in(content)[0]] == ["2025-03-01", "2025-03-01 09:00:00"]
