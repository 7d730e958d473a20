"""Declared groups compared on one candidate."""

import csv
import io

import pytest

from tests.support.driving import by_scores, ok, options, refused, side

FIELDS = {"district": ["north", "south", "east", "isle", "moor"], "age": ["young", "old"]}


def settle(study, count, favourite, **fields):
    answer = by_scores({f"c{number}": -abs(number - favourite) for number in range(3)})
    study.play({"-".join([*fields.values(), str(number)]): answer for number in range(count)}, fields)


@pytest.fixture(scope="module")
def town(sqlite_study):
    study = sqlite_study(candidates=options(3), annotator_fields=FIELDS, questions_per_ballot=3)
    for age in FIELDS["age"]:
        settle(study, 90, 0, district="north", age=age)
        settle(study, 40, 2, district="south", age=age)
        settle(study, 10, 1, district="east", age=age)
    settle(study, 3, 2, district="isle", age="old")
    return study


@pytest.mark.parametrize(
    "query", [{"candidate": "c2"}, {"candidate": "c1", "objective": "nash", "where": ["age:young"]}]
)
def test_each_group_has_the_score_and_the_winner_of_its_own_ranking(town, query):
    found = town.get("/groups", **query)
    assert len(found["groups"]) >= 3
    for group in found["groups"]:
        where = [*query.get("where", []), f"district:{group['category']}"]
        own = town.get("/ranking", where=where, objective=query.get("objective", "welfare"))
        assert [group["score"]] == [each for each in own["candidates"] if each["id"] == query["candidate"]]
        assert (group["winner"], group["annotators"]) == (own["winner"], own["annotators"])


def test_by_default_it_is_about_the_leader_and_sets_aside_a_filter_on_its_own_field(town):
    found = town.get("/groups")
    assert (found["field"], found["candidate"]) == ("district", town.get("/ranking")["winner"]["id"])
    assert [each["category"] for each in found["groups"]] == ["north", "south", "east", "isle"]
    assert town.get("/groups", where="district:south") == found
    by_age = town.get("/groups", field="age", where="district:south", candidate="c2")
    assert [each["annotators"] for each in by_age["groups"]] == [40, 40]
    assert "south" in by_age["headline"]["title"]


def test_a_viewer_gets_just_the_groups_that_they_could_ask_for(town):
    ok(town.request("GET", "/groups"))  # what was made for the admin must not be passed on
    found = ok(town.request("GET", "/groups", key=town.viewer_key))
    allowed = [
        each
        for each in FIELDS["district"]
        if town.request("GET", "/ranking", key=town.viewer_key, where=f"district:{each}").is_success
    ]
    assert [each["category"] for each in found["groups"]] == allowed
    assert allowed and "isle" not in allowed
    assert found["hidden"] == 5 - len(allowed)
    for path, query in ("/groups", {"format": "csv"}), ("/groups", {"format": "svg"}):
        assert "isle" not in town.request("GET", path, key=town.viewer_key, **query).text
    small = town.request("GET", "/groups", key=town.viewer_key, field="age", where="district:isle")
    refused(small, 403, "group_too_small")


def test_it_comes_as_a_table_and_in_the_report(town):
    text = town.request("GET", "/groups", candidate="c0", format="csv").content.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [(row["category"], row["text"], row["leader"]) for row in rows[:2]] == [
        ("north", "Option 0", "Option 0"),
        ("south", "Option 0", "Option 2"),
    ]
    headline = town.get("/groups", candidate="c0")["headline"]
    assert headline["title"].endswith("to +67 in the group “north”.")
    assert "in the group “north”" in town.request("GET", "/report", candidate="c0").text


def test_what_the_study_lacks_is_refused_by_name(town, sqlite_study):
    assert "'height'" in refused(town.request("GET", "/groups", field="height"), 422, "invalid_request")
    assert "c9" in refused(town.request("GET", "/groups", candidate="c9"), 404, "candidate_not_found")
    assert "which groups" in refused(sqlite_study().request("GET", "/groups"), 422, "invalid_request")
    assert sqlite_study(annotator_fields=FIELDS).get("/groups")["headline"]["state"] == "waiting"


def test_the_report_names_the_objective_and_says_which_leader_is_not_decided(sqlite_study):
    study = sqlite_study(
        candidates=options(3), annotator_fields={"age": FIELDS["age"]}, questions_per_ballot=3
    )
    settle(study, 150, 0, age="young")
    settle(study, 11, 1, age="old")
    study.play(
        {f"other{number}": by_scores({"c0": 0, "c1": 1, "c2": 2}) for number in range(6)}, {"age": "old"}
    )
    page = study.request("GET", "/report", results="groups").text
    assert ">Option 0</td>" in page and ">Option 1 (not decided)</td>" in page
    assert "Ranked by “Fairest”" in study.request("GET", "/report", results="groups", objective="nash").text


def test_groups_of_a_profiles_study_are_compared_on_a_level(sqlite_study, town):
    attributes = [
        {"name": "Rent", "levels": [800, 1200], "unit": "$"},
        {"name": "Pets", "levels": ["y", "n"]},
    ]
    study = sqlite_study(kind="profiles", attributes=attributes, annotator_fields={"age": FIELDS["age"]})
    for age, sign in ("young", -1), ("old", 1):

        def answer(question, sign=sign):
            left, right = (question[each]["profile"] for each in ("left", "right"))
            return side(sign * (rent(left) - rent(right)))

        study.play({f"{age}{number}": answer for number in range(40)}, {"age": age})
    found = study.get("/groups", level="Rent:1200", key=study.viewer_key)
    own = [study.get("/effects", where=f"age:{age}")["levels"][1] for age in FIELDS["age"]]
    assert [each["score"] for each in found["groups"]] == own and own[0]["upper"] < 0 < own[1]["lower"]
    assert study.get("/groups", level="Rent:$1,200")["groups"] == found["groups"]
    assert found["candidate"] is None and found["headline"]["title"].startswith("“Rent: $1,200” scores from")
    assert (
        "\nage,young,40,Rent,1200," in study.request("GET", "/groups", level="Rent:1200", format="csv").text
    )
    assert "“Rent: $1,200” scores" in study.request("GET", "/report", level="Rent:1200").text

    assert "'Rent:800'" in refused(study.request("GET", "/groups", level="Rent:5"), 422, "invalid_request")
    both = study.request("GET", "/groups", level="Rent:800", candidate="c0")
    assert "only one" in refused(both, 422, "invalid_request")
    assert "attributes" in refused(town.request("GET", "/groups", level="Rent:800"), 422, "invalid_request")


def rent(profile):
    return next(line["value"] for line in profile if line["name"] == "Rent")
