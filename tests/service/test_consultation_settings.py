"""Targets, and the terms on which candidates are chosen."""

import numpy as np
import pytest

from hustings.designs.catalog import Catalog
from tests.support.driving import ok, refused
from tests.support.exports import exported, restored

FIELDS = {"age": ["young", "old"], "café": ["yes", "no"]}


def test_targets_are_kept_as_declared_and_can_be_changed_and_cleared(sqlite_study):
    targets = {"cafe\N{COMBINING ACUTE ACCENT}": {"no ": 4_000, "yes": 0}}
    study = sqlite_study(annotator_fields=FIELDS, targets=targets)
    assert list(study.get()["targets"]["café"].items()) == [("yes", 0), ("no", 4_000)]
    assert study.get()["speaks_for"] == "population"
    change = {"targets": {"age": {"young": 0.5, "old": 0.5}}, "speaks_for": "panel"}
    assert change.items() <= ok(study.request("PATCH", json=change)).items()
    assert change.items() <= restored(study.client, exported(study)).get().items()
    assert ok(study.request("PATCH", json={"targets": None}))["targets"] == {}


@pytest.mark.parametrize(
    ("targets", "cause"),
    [
        ({"sex": {"f": 1}}, "'sex', which is not among the `annotator_fields`: age, café"),
        ({"age": {"young": 1, "old": 1, "older": 1}}, "'older', which is not among the categories of 'age'"),
        ({"age": {"young": 1}}, "none for 'old'"),
        ({"age": {"young": 1, "young ": 1, "old": 1}}, "'young' twice"),
        ({"age": {"young": 0, "old": 0}}, "a share above 0"),
        ({"age": {"young": -1, "old": 2}}, "must be at least 0"),
    ],
)
def test_targets_that_do_not_fit_the_fields_are_refused(sqlite_study, targets, cause):
    study = sqlite_study(annotator_fields=FIELDS)
    assert cause in refused(study.request("PATCH", json={"targets": targets}), 422, "invalid_request")
    new = {"name": "A study", "kind": "list", "annotator_fields": FIELDS, "targets": targets}
    assert cause in refused(study.client.post("/studies", json=new), 422, "invalid_request")


def test_costs_and_labels_are_listed_corrected_and_restored(new_study):
    def terms(study):
        return [(each["cost"], each["exclusive"]) for each in study.get("/candidates")["candidates"]]

    study = new_study(candidates=[{"id": "a", "cost": 0, "exclusive": "square"}, {"id": "b", "cost": 2.5}])
    assert terms(study) == [(0, "square"), (2.5, None)]
    ok(study.request("PATCH", "/candidates/a", {"exclusive": None}))
    ok(study.request("PATCH", "/candidates/b", {"exclusive": "park", "cost": 3e9}))
    refused(study.request("PATCH", "/candidates/b", {"cost": -1}), 422, "invalid_request")
    assert terms(study) == terms(restored(study.client, exported(study))) == [(0, None), (3e9, "park")]


def test_a_catalog_numbers_the_labels():
    never = np.zeros(4, bool)
    catalog = Catalog("abcd", np.full(4, -1), never, never, costs={1: 0}, labels={0: "x", 1: "y", 3: "x "})
    assert catalog.exclusive.tolist() == [0, 1, -1, 0]
    np.testing.assert_equal(catalog.cost, [np.nan, 0, np.nan, np.nan])
