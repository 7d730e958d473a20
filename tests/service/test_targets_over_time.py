"""Weighted results and those for a panel depend on the log alone, whatever has happened to the study."""

from random import Random

import pytest

from hustings.results import view
from tests.service.test_tallies import results
from tests.support.exports import differences, exported, restored
from tests.support.histories import FIELDS, STUDIES, History


@pytest.mark.parametrize(
    ("name", "speaks_for"), [("systems", "panel"), ("responses", "population"), ("directions", "panel")]
)
def test_after_any_history_a_polled_study_and_its_restored_export_agree(
    sqlite_study, monkeypatch, name, speaks_for
):
    monkeypatch.setattr(view, "ALWAYS_RAKED", 20)
    study = sqlite_study(
        questions_per_ballot=3,
        ballots_per_annotator=None,
        annotator_fields=FIELDS,
        targets={"side": {"a": 1, "b": 3}},
        speaks_for=speaks_for,
        **STUDIES[name],
    )
    for event in History(study, rng := Random(name + speaks_for)).events():
        event()
        if rng.random() < 0.5:
            results(study)
    found = results(study)
    assert not differences(results(restored(study.client, exported(study))), found)
    assert (found["/ranking {}"]["weighted"], found["/ranking {}"]["speaks_for"]) == (True, speaks_for)
