"""Results in plain words, and which of them suit a study."""

import io
import json
import zipfile
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hustings.presentation.about import About
from hustings.presentation.kinds import PRESENTATIONS, present
from hustings.presentation.report import report
from hustings.presentation.units import POINTS, Units
from hustings.schemas.overview import QUERIES
from hustings.schemas.ranking import Ranking
from hustings.schemas.study import Settings
from tests.support.driving import by_scores, ok, options, side

NOW = datetime(2027, 1, 31, tzinfo=UTC)
FAN = by_scores({f"c{number}": -number for number in range(6)})
RIVAL = by_scores({"c1": 1} | {f"c{number}": -number for number in (0, 2, 3, 4, 5)})


def crowd(count, person=FAN, name="p"):
    return {f"{name}{number}": person for number in range(count)}


def headline(study, result="ranking", **query):
    return study.get(f"/{result}", key=study.viewer_key, fresh=True, **query)["headline"]


def change(study, **settings):
    ok(study.request("PATCH", json=settings))


def load(study, rows, **query):
    path, table = f"/studies/{study.id}/comparisons", {"content-type": "text/csv"}
    ok(study.client.post(path, content=rows, params=query, headers=table))


def close_race(create, **settings):
    """Option 0 leads by one person in eleven."""
    study = create(candidates=options(2), **settings)
    study.play(crowd(6) | crowd(5, RIVAL, "r"))
    return study


def test_it_names_the_winner_by_its_latest_text(new_study):
    study = new_study()
    assert (headline(study)["state"], headline(study)["title"]) == ("waiting", "No answers yet.")
    study.play(crowd(400))
    ok(study.request("PATCH", "/candidates/c0", {"text": "Plant\ntrees"}))
    found = headline(study)
    assert (found["state"], found["title"], found["names"]) == (
        "decided",
        "“Plant trees” wins.",
        ["Plant trees"],
    )
    assert (found["advice"], found["basis"]) == ("You can stop asking.", "From 2,000 answers by 400 people.")
    assert found["evidence"] == "With 95% confidence, no other option is better."
    assert headline(study, top=2)["title"] == "“Plant trees” and “Option 1” are the top 2."


def test_it_follows_closing_and_reopening(sqlite_study):
    study = close_race(sqlite_study)
    before = study.request("GET", "/ranking")
    assert headline(study)["title"] == "“Option 0” is ahead, but it is not decided yet."
    change(study, status="closed")
    assert headline(study)["title"] == "“Option 0” is ahead, but the study closed undecided."
    assert headline(study)["advice"] is None
    assert study.request("GET", "/ranking").headers["etag"] != before.headers["etag"]
    change(study, status="open")
    assert headline(study) == before.json()["headline"]
    assert headline(study)["advice"].startswith("Keep asking")


def test_a_full_study_asks_for_nobody_until_it_has_room_again(sqlite_study):
    study = close_race(sqlite_study, max_annotators=11)
    assert "the study is full" in headline(study)["title"] and study.get("/overview")["full"]
    assert "Keep asking" not in str(headline(study))
    ok(study.request("POST", "/exclusions", {"annotators": ["r0"]}))
    assert headline(study)["advice"].startswith("Keep asking") and not study.get("/overview")["full"]


def test_a_group_whose_quota_is_met_asks_for_nobody(sqlite_study):
    fields, quotas = {"age": ["young", "old"]}, {"age": {"young": 11, "old": 1}}
    study = sqlite_study(candidates=options(2), annotator_fields=fields, quotas=quotas)
    study.play(crowd(6) | crowd(5, RIVAL, "r"), {"age": "young"})
    young = headline(study, where="age:young")
    assert young["title"].startswith("Among people whose age is young: “Option 0” is ahead")
    assert "Keep asking" not in young["advice"] and "Keep asking" in headline(study)["advice"]
    study.play(crowd(1, name="o"), {"age": "old"})
    assert study.get("/overview")["full"]


@pytest.mark.parametrize("limit", [1, 1000])
def test_an_exact_tie_is_no_win_even_within_the_margin(sqlite_study, limit):
    study = sqlite_study(candidates=options(3), questions_per_ballot=3, margin=0.5)
    study.play(crowd(100) | crowd(100, RIVAL, "r"))
    assert study.get("/ranking")["top"]["decided"]
    found = headline(study, limit=limit)
    assert (found["state"], found["title"]) == ("tied", "“Option 0” and “Option 1” share first place.")
    assert headline(study, top=2)["state"] == "decided"
    assert headline(study, "leaderboard")["state"] == "tied"


@pytest.mark.parametrize("choice", ["both_bad", "tie", "skip"])
def test_nothing_wins_when_nobody_takes_a_side(sqlite_study, choice):
    study = sqlite_study(margin=0.5)
    study.play(crowd(200, lambda question: {"choice": choice}))
    for result, query in ("ranking", {}), ("ranking", {"top": 2}), ("leaderboard", {}), ("committee", {}):
        found = headline(study, result, **query)
        assert found["state"] in ("tied", "waiting") and "“" not in found["title"], found
    assert "Option" not in str(headline(study, "segments"))


def test_the_error_of_an_approximation_is_no_lead(sqlite_study):
    vectors = [each | {"features": [size, 1]} for size, each in enumerate(options(3))]
    study = sqlite_study(kind="directions", candidates=vectors, margin=1)
    study.play(crowd(70, lambda question: {"choice": "both_bad"}))
    found = study.get("/ranking", objective="nash")
    assert not found["winner"]["level_with"] and found["headline"]["state"] == "tied"


def test_camps_are_described_and_forced_groups_are_not_called_camps(sqlite_study):
    study = sqlite_study(annotator_fields={"age": ["young", "old"]})
    study.play(crowd(120), {"age": "young"})
    study.play(crowd(80, by_scores({f"c{number}": number for number in range(6)}), "o"), {"age": "old"})
    found = headline(study, "segments")
    assert found["title"] == "People fall into 2 camps."
    assert "for “Option 0”" in found["notes"][0] and "age young" in found["notes"][0]
    assert headline(study, "segments", count=3)["title"].startswith("These 3 groups were asked for, but")


def test_flagged_people_are_never_passed_over_for_want_of_a_side_bias(sqlite_study):
    study = sqlite_study(candidates=options(8), questions_per_ballot=20)
    study.play(crowd(190, by_scores({f"c{number}": number for number in range(8)})))
    assert headline(study, "quality")["title"] == "Nobody is flagged, and there is no sign of side bias."
    study.play(crowd(4, lambda question: {"choice": "left"}, "lefty"))
    found = headline(study, "quality")
    assert (found["state"], found["title"]) == ("caution", "4 people are flagged: 4 for keeping to one side.")
    for key, is_named in (None, True), (study.viewer_key, False):
        book = io.BytesIO(study.request("GET", "/quality", key=key, format="xlsx").content)
        assert (b"lefty" in zipfile.ZipFile(book).read("xl/sharedStrings.xml")) == is_named
    assert "lefty" not in study.request("GET", "/report").text


def test_a_budget_and_weights_are_named(sqlite_study):
    priced = [each | {"cost": cost} for each, cost in zip(options(3), (900, 1_500, 100), strict=True)]
    fields, targets = {"age": ["young", "old"]}, {"age": {"young": 1, "old": 1}}
    study = sqlite_study(candidates=priced, annotator_fields=fields, targets=targets, questions_per_ballot=3)
    study.play(crowd(150), {"age": "young"})
    study.play(crowd(50, name="o"), {"age": "old"})
    found = headline(study, budget=1_200)
    assert found["title"] == "“Option 0” and “Option 2” are chosen, for 1,000 of the budget of 1,200."
    assert found["basis"].endswith("Weighted to the targets, they count as 150.")


def test_a_tag_is_named(sqlite_study):
    prompts = [
        {"id": tag, "text": "Why?", "tags": [tag], "responses": {"a": "So", "b": "No"}} for tag in "xy"
    ]
    study = sqlite_study(candidates=[{"id": "a"}, {"id": "b"}], contexts=prompts)
    study.play(crowd(9, lambda question: {"choice": "left" if question["left"]["text"] == "So" else "right"}))
    assert headline(study, tag="x")["title"].startswith("On prompts tagged “x”: “a”")


def test_posted_candidates_go_by_their_own_texts(sqlite_study):
    listed = [each | {"features": vector} for each, vector in zip(options(2), ([1, 0], [0, 1]), strict=True)]
    study = sqlite_study(kind="directions", candidates=listed)
    study.play(crowd(20, lambda question: {"choice": "left" if question["direction"][0] > 0 else "right"}))
    posted = {"candidates": [listed[0] | {"text": "Posted"}, listed[1]]}
    assert ok(study.request("POST", "/ranking", posted))["headline"]["names"][0] == "Posted"


def test_imports_make_the_leaderboard_the_main_result_until_ballots_outnumber_them(sqlite_study):
    study = sqlite_study(candidates=options(4))
    assert study.get("/overview")["results"][0] == "ranking"
    load(study, "winner,loser\n" + "c2,c1\n" * 30 + "c1,c2\n" * 5 + "c1,c0\n" * 20 + "c0,c1\n" * 5)
    assert "ranking" not in study.get("/overview")["results"]
    found = headline(study, "leaderboard")
    assert (found["title"], found["notes"]) == (
        "“Option 2” tops the leaderboard.",
        ["Not yet compared: “Option 3”."],
    )
    study.play(crowd(1))
    assert study.get("/overview")["results"][:2] == ["leaderboard", "ranking"]
    study.play(crowd(20, name="more"))
    assert study.get("/overview")["results"][0] == "ranking"
    change(study, committee_size=2)
    assert study.get("/overview")["results"][:2] == ["committee", "ranking"]


def test_nothing_leads_a_leaderboard_in_parts(sqlite_study):
    study = sqlite_study(candidates=options(4))
    load(study, "winner,loser\nc0,c1\nc2,c3\n")
    assert "nothing leads overall" in headline(study, "leaderboard")["title"]


def test_a_refuted_result_claims_no_confidence_anywhere(sqlite_study):
    ranking = Ranking(**close_race(sqlite_study).get("/ranking") | {"headline": None})
    about = About(Settings(name="A study", kind="list"), status="open")

    def everything():
        return json.dumps(present(ranking, about).headline().model_dump()) + report(
            [present(ranking, about)], NOW
        )

    assert "95% confidence" in everything()
    ranking.refuted = True
    assert "95%" not in everything() and "contradict an assumption" in everything()


@pytest.mark.parametrize(
    ("needed", "room", "words"),
    [
        ((186, 694, 2228), None, "about 690 more people may decide it (from 190 to 2,200)."),
        ((1, 1, 1), 5, "about 1 more person may decide it."),
        ((40, 300, None), None, "about 300 more people may decide it (from 40 to far more)."),
        ((40, None, None), 5, "it may take 40 more people, or far more. There is room for only 5 people."),
        ((None, None, None), None, "it is too early to say how many more people it will take."),
    ],
)
def test_a_forecast_is_a_range(sqlite_study, needed, room, words):
    ranking = Ranking(**close_race(sqlite_study).get("/ranking"))
    top = ranking.top
    top.annotators_needed_lower, top.annotators_needed, top.annotators_needed_upper = needed
    about = About(Settings(name="A study", kind="list"), status="open", places_left=room)
    assert present(ranking, about).headline().advice == f"Keep asking: {words}"


def test_effects_name_what_matters_and_what_people_disagree_about(sqlite_study):
    attributes = [
        {"name": "Brand", "levels": ["Acme", "Bolt"]},
        {"name": "Price", "levels": [5, 9], "unit": "$"},
    ]
    study = sqlite_study(kind="profiles", attributes=attributes)

    def buyer(brand):
        def worth(option):
            return sum({brand: 2, "$5": 1}.get(each["text"], 0) for each in option["profile"])

        return lambda question: side(worth(question["left"]) - worth(question["right"]))

    study.play(crowd(200, buyer("Acme")) | crowd(200, buyer("Bolt"), "b"))
    assert study.get("/overview")["results"][:2] == ["effects", "ranking"]
    found = headline(study, "effects")
    assert found["title"].startswith("“Price”") and found["title"].endswith("people like “$5” best.")
    assert found["notes"][-1].startswith("People disagree about “Brand”")

    ours = {"id": "Ours", "levels": {"Brand": "Acme", "Price": 9}}
    ok(study.request("POST", "/candidates", {"candidates": [ours]}))
    found = headline(study)
    assert (found["title"], found["advice"]) == (
        "“Ours” is the only option, so it has nothing to beat.",
        None,
    )
    assert "only option" not in headline(study, among="all", limit=1)["title"]


def test_an_interaction_takes_the_confidence_out_of_the_whole_report(sqlite_study):
    attributes = [{"name": name, "levels": ["red", "white"]} for name in ("Wine", "Meat")]
    study = sqlite_study(kind="profiles", attributes=attributes, annotator_fields={"age": ["old"]})

    def matches(option):
        return int(len({each["text"] for each in option["profile"]}) == 1)

    study.play(
        crowd(150, lambda asked: side(matches(asked["left"]) - matches(asked["right"]))), {"age": "old"}
    )
    page = study.request("GET", "/report").text
    assert "“Wine” and “Meat” interact" in page and "contradict an assumption" in page
    assert "95% confidence" not in page


def test_every_result_can_be_presented():
    assert {each.name for each in PRESENTATIONS.values()} >= set(QUERIES)


@given(st.floats(-1e6, 1e6), st.floats(0, 1e3), st.sampled_from([POINTS, Units(2), Units(5)]))
def test_a_range_is_rounded_outward_and_by_less_than_its_last_digit(lower, width, units):
    shown = units.range(lower, lower + width).replace("\N{MINUS SIGN}", "-").replace(",", "")
    start, end = (float(each) / units.factor for each in shown.split(" to "))
    for gain in lower - start, end - lower - width:
        assert -1e-4 <= gain / units.grain <= 1


def test_a_leaderboard_is_sure_only_if_its_model_is_right(new_study):
    study = new_study(candidates=options(2))
    load(study, "winner,loser\n" + "c0,c1\n" * 300 + "c1,c0\n" * 30)
    assert "if the model is right, it is ahead" in headline(study, "leaderboard")["evidence"]
    assert "hold only if it is right" in study.request("GET", "/report").text
