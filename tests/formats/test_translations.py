"""The table that translators fill in."""

import pytest

from hustings.formats.tables import TableError
from hustings.formats.translations import read_translations


def test_a_translators_notes_are_passed_over_but_a_misnamed_language_is_not(tmp_path):
    (path := tmp_path / "texts.csv").write_text("original;es;Notes\nPool;Piscina;or alberca")
    assert read_translations(path) == {"es": {"Pool": "Piscina"}}
    path.write_text("original;es;French text\nPool;Piscina;Piscine")
    with pytest.raises(TableError, match="'French text' is not headed by a language tag"):
        read_translations(path)
