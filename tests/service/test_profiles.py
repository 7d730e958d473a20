"""Profiles studies, through the API."""

import numpy as np
import pytest

from tests.support.driving import ok, refused, side
from tests.support.exports import csv_rows, exported, restore

LAPTOP = [
    {"name": "Brand", "levels": ["Acme", "Bolt", "Crest", "Dune"]},
    {"name": "Price", "levels": [600, 900, 1200, 1500], "unit": "$"},
    {"name": "Built", "levels": [2015, 2020, 2025]},
]
WORTHS = {"Acme": 0.8, "Bolt": 0.2, "Dune": -0.5, 600: 1.5, 900: 0.7, 1500: -1, 2020: 0.3, 2025: 0.9}
BEST = {"Brand": "Acme", "Price": 600, "Built": 2025}
LISTED = [
    {"id": "best", "levels": BEST},
    {"id": "dear", "levels": BEST | {"Price": "$1,500"}},
    {"id": "dune", "levels": {"Built": "2020", "Price": 600.0, "Brand": "Dune"}},
]


def shopper(worths, rng, bonus=lambda values: 0):
    def score(option):
        values = [line["value"] for line in option["profile"]]
        return sum(worths.get(each, 0) for each in values) + bonus(values)

    def answer(question):
        if question["type"] == "pick":
            return {"pick": max(question["options"], key=score)["id"]}
        return side(score(question["left"]) - score(question["right"]) + 0.5 * rng.logistic())

    return answer


def shoppers(count, worths=WORTHS, name="p", **habits):
    rng = np.random.default_rng(0)
    return {f"{name}{number}": shopper(worths, rng, **habits) for number in range(count)}


@pytest.fixture(scope="module")
def split(sqlite_study):
    """Seven in ten like Acme, and the others Dune."""
    fields = {"camp": ["acme", "dune"]}
    study = sqlite_study(kind="profiles", attributes=LAPTOP, annotator_fields=fields, margin=0.1)
    study.play(shoppers(210, WORTHS | {"Acme": 2}), {"camp": "acme"})
    study.play(shoppers(90, WORTHS | {"Acme": -1, "Dune": 2}, "d"), {"camp": "dune"})
    return study


def by_level(effects):
    return {each["level"]: each for each in effects["levels"]}


def test_a_question_is_a_pair_of_different_profiles_written_as_people_write_them(sqlite_study):
    attributes = [LAPTOP[1] | {"levels": [4.5, 1200]}, LAPTOP[2] | {"levels": [1985, 2020]}]
    questions = ok(sqlite_study(kind="profiles", attributes=attributes).take())["questions"]
    assert len(questions) == 12
    assert {each["type"] for each in questions} == {"pair"}
    assert all(each["left"]["profile"] != each["right"]["profile"] for each in questions)
    texts = {line["text"] for each in questions for way in ("left", "right") for line in each[way]["profile"]}
    assert texts == {"$4.50", "$1,200", "1985", "2020"}


def test_levels_are_translated_and_numbers_written_for_the_language(sqlite_study):
    attributes = [
        {"name": "Colour", "levels": ["Red", "Blue"]},
        {"name": "Size", "levels": [1.5, 2.5], "unit": "m"},
    ]
    study = sqlite_study(kind="profiles", attributes=attributes, language="en")
    ok(study.request("PATCH", "/translations", {"translations": {"de": {"Red": "Rot", "Blue": "Blau"}}}))
    questions = ok(study.take(language="de"))["questions"]
    texts = {line["text"] for each in questions for way in ("left", "right") for line in each[way]["profile"]}
    assert texts == {"Rot", "Blau", "1,5 m", "2,5 m"}


def test_numbers_follow_a_change_of_the_studys_language_at_once(sqlite_study):
    attributes = [{"name": name, "levels": [1.5, 2.5]} for name in ("Width", "Height")]
    study = sqlite_study(kind="profiles", attributes=attributes, language="en")

    def texts():
        return {line["text"] for each in ok(study.take())["questions"] for line in each["left"]["profile"]}

    assert texts() <= {"1.5", "2.5"}
    ok(study.request("PATCH", json={"language": "de"}))
    assert texts() <= {"1,5", "2,5"}


def test_effects_say_what_levels_are_worth_and_where_people_differ(split):
    effects = split.get("/effects")
    levels = by_level(effects)
    assert [each["text"] for each in effects["levels"]][3:9] == [
        "Dune",
        "$600",
        "$900",
        "$1,200",
        "$1,500",
        "2015",
    ]
    assert levels[600]["lower"] > levels[1200]["upper"]
    assert sum(levels[each]["estimate"] for each in LAPTOP[0]["levels"]) == pytest.approx(0, abs=1e-8)
    assert levels["Dune"]["spread_lower"] > 0 == levels[2020]["spread_lower"]
    assert all(each["lower"] < each["pointwise_lower"] < each["estimate"] for each in levels.values())
    _, price, built = effects["attributes"]
    assert price["estimate"] == pytest.approx(levels[600]["estimate"] - levels[1500]["estimate"])
    assert 0 < built["lower"] < built["estimate"] < built["upper"] < price["upper"]
    assert (effects["interactions"], effects["refuted"], effects["warnings"]) == ([], False, [])


def test_effects_take_the_parameters_of_every_result(split, sqlite_study):
    assert by_level(split.get("/effects", where="camp:dune"))["Acme"]["upper"] < 0
    widths = [
        (acme := by_level(split.get("/effects", **query))["Acme"])["upper"] - acme["lower"]
        for query in ({"bounds": "pointwise"}, {"speaks_for": "panel"}, {}, {"bounds": "worst_case"})
    ]
    assert widths == sorted(set(widths))
    ok(split.request("PATCH", json={"targets": {"camp": {"acme": 1, "dune": 9}}}))
    weighted, plain = (by_level(split.get("/effects", weighted=each))["Acme"] for each in (True, False))
    ok(split.request("PATCH", json={"targets": None}))
    assert weighted["upper"] < plain["lower"]


def test_with_no_candidates_all_possible_profiles_are_ranked(split):
    ranking = split.get("/ranking")
    first, levels = ranking["candidates"][0], by_level(split.get("/effects"))
    assert (ranking["possible"], ranking["search"], len(ranking["candidates"])) == (48, None, 48)
    assert (first["id"], first["levels"]) == ("Brand: Acme; Price: $600; Built: 2025", BEST)
    assert first["estimate"] == pytest.approx(sum(levels[each]["estimate"] for each in BEST.values()))
    assert ranking["winner"]["decided"]
    assert split.get("/ranking", objective="nash")["candidates"][0]["levels"]["Price"] == 600
    safest = split.get("/ranking", objective="risk_adjusted", risk_aversion=3)["candidates"][0]
    assert safest["levels"]["Brand"] in ("Bolt", "Crest")


def test_posted_profiles_get_the_estimates_of_the_same_possible_ones(split):
    posted = ok(split.request("POST", "/ranking", {"candidates": LISTED}))
    assert posted["possible"] is None
    assert posted["candidates"][0]["id"] == "best"
    assert posted["candidates"][0]["estimate"] == split.get("/ranking")["candidates"][0]["estimate"]


def test_a_committee_of_possible_profiles_has_one_for_each_camp(split):
    members = split.get("/committee", size=2, fresh=True)["members"]
    assert [each["levels"] for each in members] == [BEST, BEST | {"Brand": "Dune"}]
    assert members[0]["share"] == pytest.approx(0.7, abs=0.1)


def test_shares_of_choice_follow_the_camps_and_a_copy_wins_nobody_over(split):
    offer = [{"id": brand, "levels": BEST | {"Brand": brand}} for brand in ("Acme", "Dune")]
    found = ok(split.request("POST", "/shares", {"candidates": offer}))
    acme, dune = (each["share"] for each in found["candidates"])
    assert (acme, acme + dune, found["promise"]) == (pytest.approx(0.7, abs=0.07), pytest.approx(1), None)
    copied = ok(split.request("POST", "/shares", {"candidates": [*offer, offer[1] | {"id": "copy"}]}))
    assert [each["share"] for each in copied["candidates"]] == pytest.approx([acme, dune / 2, dune / 2])
    assert "Post those" in refused(split.request("GET", "/shares"), 422, "invalid_request")


def test_listed_profiles_are_ranked_and_audited_and_survive_an_export(sqlite_study):
    study = sqlite_study(kind="profiles", attributes=LAPTOP, candidates=LISTED)
    assert study.get("/shares")["too_few_answers"]
    assert study.get("/candidates")["candidates"][1]["levels"] == BEST | {"Price": 1500}
    ok(study.request("POST", "/audits", {"members": ["dear", "dune"]}))
    study.play(shoppers(60))
    assert [each["id"] for each in study.get("/ranking")["candidates"]] == ["best", "dune", "dear"]
    assert study.get("/ranking", among="all")["possible"] == 48
    assert study.get("/committee", members=["dear", "dune"])["audited"] == 60

    restored = ok(restore(study.client, exported(study)))["id"]
    for path in "effects", "ranking", "candidates":
        assert ok(study.client.get(f"/studies/{restored}/{path}")) == study.get(f"/{path}")


def test_the_csv_export_has_a_column_for_each_side_of_each_attribute(sqlite_study):
    study = sqlite_study(kind="profiles", attributes=LAPTOP, questions_per_ballot=1)
    ok(study.answer(ballot := ok(study.take("ann")), [{"choice": "left"}]))
    [row] = csv_rows(study)
    assert (row["type"], row["winner"]) == ("pair", "left")
    for way in "left", "right":
        profile = ballot["questions"][0][way]["profile"]
        assert [row[f"{way}.{each['name']}"] for each in profile] == [str(each["value"]) for each in profile]


def test_an_interaction_is_named_and_then_nothing_is_decided(sqlite_study):
    study = sqlite_study(kind="profiles", attributes=LAPTOP, margin=1)
    study.play(shoppers(300, bonus=lambda values: 2.5 * (values[:2] == ["Crest", 1500])))
    effects, ranking = study.get("/effects"), study.get("/ranking")
    expected = {"attributes": ["Brand", "Price"], "levels": ["Crest", "$1,500"], "better_together": True}
    assert (effects["interactions"], effects["refuted"]) == ([expected], False)
    assert (ranking["refuted"], ranking["winner"]["decided"]) == (True, False)
    assert "'Brand' and 'Price' interact" in ranking["warnings"][0]
    assert "confidence" not in str(ranking["headline"])
    assert study.get("/committee")["refuted"]


def test_the_best_ten_of_a_billion_profiles_are_found_without_listing_them(sqlite_study):
    attributes = [{"name": f"a{each}", "levels": [f"{each}-{n}" for n in range(10)]} for each in range(9)]
    study = sqlite_study(kind="profiles", attributes=attributes)
    assert study.get("/ranking", limit=10)["winner"] is None
    study.play(shoppers(200, {f"{each}-{each}": 2 for each in range(9)}))
    ranking = study.get("/ranking", top=10, limit=10)
    assert (ranking["possible"], ranking["search"], len(ranking["top"]["ids"])) == (10**9, "exact", 10)
    first = ranking["candidates"][0]
    assert first["levels"] == {f"a{each}": f"{each}-{each}" for each in range(9)}
    assert (first["worst_rank"], first["chance_best"]) == (None, None)
    assert 0 <= ranking["winner"]["regret_bound"] < ranking["top"]["regret_bound"]
    for objective in "risk_adjusted", "nash":
        assert study.get("/ranking", objective=objective, limit=1)["search"] == "local"
    committee = study.get("/committee", size=2, keep=ranking["top"]["ids"][-1])
    assert committee["members"][0]["id"] == ranking["top"]["ids"][-1]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"attributes": None}, "needs `attributes`"),
        ({"attributes": [LAPTOP[0], {"name": "Age", "min": 1, "max": 5}]}, "'Age' needs `levels`"),
        ({"attributes": [LAPTOP[0], {"name": "Age", "levels": [2, "2"]}]}, "given twice"),
        (
            {"attributes": [{"name": str(n), "levels": list(range(50))} for n in range(5)]},
            "250 levels in all",
        ),
        ({"kind": "directions"}, "kind: profiles"),
        ({"ask": "rank"}, "`ask` is only for"),
        ({"candidates": [{"id": "x"}]}, "'x' needs `levels`"),
        ({"candidates": [{"id": "x", "features": [0, 0, 3]}]}, "'x' needs `levels`"),
        ({"candidates": [{"id": "x", "levels": {"Brand": "Acme"}}]}, "no level of 'Price'"),
        ({"candidates": [{"id": "x", "levels": BEST | {"Hue": "Red"}}]}, "no such attribute"),
        ({"candidates": [{"id": "x", "levels": BEST | {"Price": 700}}]}, "levels are 600, 900"),
    ],
)
def test_a_bad_study_is_refused_with_its_cause(split, settings, cause):
    body = {"name": "Bad", "kind": "profiles", "attributes": LAPTOP} | settings
    assert cause in refused(split.client.post("/studies", json=body), 422, "invalid_request")


def test_other_kinds_of_study_have_no_effects(sqlite_study):
    study = sqlite_study()
    for each in study, sqlite_study(kind="directions", dimension=3):
        assert "with attributes" in refused(each.request("GET", "/effects"), 422, "invalid_request")
    for path, query in ("/shares", {}), ("/ranking", {"among": "all"}):
        assert "Only a profiles study" in refused(study.request("GET", path, **query), 422, "invalid_request")


def test_a_plan_foresees_the_width_of_effects(split):
    request = {"kind": "profiles", "attributes": LAPTOP, "annotators": 300}
    learning = ok(split.client.post("/plan", json=request))["learning"]
    widest = max(each["upper"] - each["estimate"] for each in split.get("/effects")["levels"])
    assert learning["effect_half_width"] == pytest.approx(widest, rel=0.3)
    assert 20 < learning["ruled_out"] < 48


def test_a_plan_for_a_search_is_for_one_winner(split):
    attributes = [{"name": str(each), "levels": list(range(5))} for each in range(7)]
    request = {"kind": "profiles", "attributes": attributes, "annotators": 300}
    plan = ok(split.client.post("/plan", json=request))
    assert 300 < plan["typical"] < plan["expected"] < plan["worst_case"]
    assert "one winner" in refused(
        split.client.post("/plan", json=request | {"top": 3}), 422, "invalid_request"
    )


def test_a_level_is_said_to_be_liked_best_only_once_it_is_clear(sqlite_study):
    study = sqlite_study(kind="profiles", attributes=LAPTOP)
    study.play(shoppers(60, {"Acme": 3, "Bolt": 3}))
    assert "people seem to like" in study.get("/effects")["headline"]["title"]
    study.play(shoppers(200, {"Acme": 3}, "a"))
    assert "people like “Acme” best" in study.get("/effects")["headline"]["title"]


@pytest.mark.parametrize("padding", [0, 4], ids=["listed", "searched"])
def test_weights_reach_effects_and_the_best_of_all_profiles(sqlite_study, padding):
    """Those who like Dune are a quarter of the annotators, and four fifths of the population."""
    idle = [{"name": f"Idle {number}", "levels": list("abcd")} for number in range(padding)]
    study = sqlite_study(
        kind="profiles",
        attributes=LAPTOP + idle,
        annotator_fields={"camp": ["acme", "dune"]},
        targets={"camp": {"acme": 0.2, "dune": 0.8}},
    )
    study.play(shoppers(90, {"Acme": 3}), {"camp": "acme"})
    study.play(shoppers(30, {"Dune": 3}, "d"), {"camp": "dune"})
    for weighted, brand, share in (True, "Dune", 0.8), (False, "Acme", 0.75):
        effect = by_level(study.get("/effects", weighted=weighted))[brand]
        assert effect["estimate"] == pytest.approx(0.75 * share - 0.25 * (1 - share), abs=0.1)
        assert study.get("/ranking", weighted=weighted, limit=1)["candidates"][0]["levels"]["Brand"] == brand
