"""Tables with a column for each attribute."""

import pytest

from hustings.formats.attributes import read_attributes
from hustings.formats.tables import TableError


def read(tmp_path, text):
    (path := tmp_path / "levels.csv").write_text(text, encoding="utf-8")
    return {each.name: each.levels for each in read_attributes(path)}


def test_columns_may_be_ragged_and_repeat_their_levels(tmp_path):
    text = 'Brand,Price,\nAcme,"$1,200",\nBolt , $900\nCrest\nAcme\nDune\nElm\n'
    assert read(tmp_path, text) == {
        "Brand": ["Acme", "Bolt", "Crest", "Dune", "Elm"],
        "Price": ["$1,200", "$900"],
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Brand,Price\nAcme,1\nBolt,1\n", "Price.* two different levels"),
        ("Brand,Price,\nAcme,1,Red\nBolt,2,Blue\n", "Red.* name at the top"),
        ("Brand,Price\n" + "".join(f"Acme,{each}\n" for each in range(51)), "more than 50"),
    ],
)
def test_a_faulty_table_is_refused(tmp_path, text, cause):
    with pytest.raises(TableError, match=cause):
        read(tmp_path, text)


def test_a_markdown_fence_is_no_level(tmp_path):
    text = "```csv\nBrand,Price\nAcme,1\nBolt,2\n```\n"
    assert read(tmp_path, text) == {"Brand": ["Acme", "Bolt"], "Price": ["1", "2"]}
