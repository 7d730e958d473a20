import re

import pytest
from playwright.sync_api import expect

from tests.browser.dashboards import crowd, divided_town, opened, points, span
from tests.browser.visiting import PHONE, fits
from tests.support.driving import by_type, ok, options


def test_it_follows_a_study_from_no_answers_to_a_decision(visit, sqlite_study):
    study = sqlite_study(candidates=options(2))
    page = opened(visit, study, PHONE, failing=["ERR_INTERNET_DISCONNECTED"])
    sentence = page.locator(".sentence")
    expect(sentence).to_have_text("No answers yet.")
    page.wait_for_event("response", lambda response: response.status == 304)

    study.play(crowd(6, [1, 0], "for") | crowd(3, [0, 1], "against"))
    expect(sentence).to_have_text("Option 1 is ahead, but it is not decided yet.")
    expect(page.locator(".advice")).to_contain_text("Keep asking: it is too early to say")

    page.context.set_offline(True)
    expect(page.locator("#trouble")).to_contain_text("Not up to date")
    study.play(crowd(200, [1, 0]))
    page.context.set_offline(False)
    expect(sentence).to_have_text("Option 1 wins.")
    expect(page.locator(".advice")).to_have_text("You can stop asking.")
    expect(page.locator("#ranking .placing")).to_have_text(
        ["Rank 1 model: >99% best", "Rank 2 model: <1% best"]
    )
    best = study.get("/ranking")["candidates"][0]
    row = page.locator("#ranking li").first
    expect(row.locator(".value")).to_have_text(f"{100 * best['estimate']:+.0f}")
    expect(row.locator(".numbers")).to_contain_text(span(best["lower"], best["upper"]))
    assert fits(page)


def test_a_divided_town_by_objective_committee_and_group(visit, sqlite_study):
    study = sqlite_study(candidates=options(5), annotator_fields={"district": ["north", "south", "isle"]})
    study.play(crowd(450, [0, 2, 3, 4, 1], "north"), {"district": "north"})
    study.play(crowd(150, [1, 2, 3, 4, 0], "south"), {"district": "south"})
    study.play(crowd(3, [1, 2, 3, 4, 0], "isle"), {"district": "isle"})
    page = opened(visit, study, failing=["403"])

    page.get_by_label("How many options").select_option("2")
    expect(page.locator("#committee .name")).to_have_count(2)
    assert sorted(page.locator("#committee .name").all_text_contents()) == ["Option 0", "Option 1"]
    # With the south as well, subtracting both from the whole would leave the three on the isle.
    expect(page.locator("#groups .intervals li")).to_contain_text(["north450 people"])
    expect(page.locator("#groups .body")).not_to_contain_text(re.compile("isle|south"))
    expect(page.locator("#groups")).to_contain_text(re.compile("2 groups hidden.*would single out a few"))
    expect(page.locator("#groups")).not_to_contain_text("smaller")
    expect(page.locator(".panel:visible:has(.tag.model) h2")).to_have_text(
        ["Something for everyone", "Camps", "Leaderboard"]
    )

    page.get_by_role("radio", name="Safest choice").check()
    expect(page.locator("#ranking")).to_contain_text("minus how much people disagree")
    expect(page.locator(".sentence strong")).to_have_text("Option 2")
    page.get_by_label("district", exact=True).select_option("isle")
    expect(page.locator("#verdict")).to_contain_text("too few to be anonymous")
    expect(page.locator("#ranking li")).to_have_count(0)

    study.play(crowd(7, [1, 2, 3, 4, 0], "more"), {"district": "isle"})
    page.get_by_label("district", exact=True).select_option("south")
    expect(page.locator(".sentence strong")).to_have_text("Option 1")
    expect(page.locator("#quality")).to_contain_text("150")
    expect(page.locator("#quality")).not_to_contain_text("Never begun")


def test_groups_are_compared_on_any_one_option(visit, sqlite_study):
    study = divided_town(sqlite_study)
    page = opened(visit, study, PHONE)
    page.get_by_label("Compare on").select_option("Option 1")
    expect(page.locator("#groups .lead")).to_contain_text("Option 1 scores from")
    scores = [each["score"] for each in study.get("/groups", candidate="c1")["groups"]]
    rows = page.locator("#groups .intervals li")
    expect(rows.locator(".value")).to_have_text([points(round(100 * each["estimate"])) for each in scores])
    expect(rows.locator(".numbers")).to_contain_text([span(each["lower"], each["upper"]) for each in scores])
    expect(rows).to_contain_text([re.compile("^north.*Option 0"), re.compile("^south.*Option 1")])
    expect(page.locator("#groups")).to_contain_text("do not overlap")
    page.get_by_label("Compare by").select_option("age")
    expect(rows.locator(".name")).to_have_text(["young", "old"])
    expect(page.locator("#groups")).not_to_contain_text("do not overlap")
    assert fits(page)


def test_two_thousand_candidates_stay_short_and_can_be_searched(visit, sqlite_study):
    study = sqlite_study(
        kind="directions",
        candidates=[each | {"features": [1, number / 2_000]} for number, each in enumerate(options(2_000))],
        questions_per_ballot=2,
    )
    study.play({f"person-{number}": by_type([0, 1]) for number in range(40)})
    page = opened(visit, study, PHONE)
    names = page.locator("#ranking .name")
    expect(names).to_have_count(12)
    expect(names.first).to_have_text("Option 1999")
    expect(page.locator("#spread circle")).to_have_count(2_000)
    page.get_by_role("button", name="Show more (1,988)").click()
    expect(names).to_have_count(62)
    page.locator("#ranking").get_by_role("searchbox").fill("option 234")
    expect(page.locator("#ranking li")).to_contain_text(["1766Option 234"])
    assert fits(page)


def test_each_prompt_has_its_own_result(visit, sqlite_study):
    responses = [
        each | {"context": f"p{number // 2}", "features": [number % 2]}
        for number, each in enumerate(options(4))
    ]
    prompts = [{"id": "p0", "text": "First prompt"}, {"id": "p1", "text": "Second prompt"}]
    study = sqlite_study(kind="features", candidates=responses, contexts=prompts)
    study.play(crowd(40, [1, 3, 0, 2]))
    page = opened(visit, study)
    expect(page.locator("#ranking .name")).to_have_text(["Option 1", "Option 0"])
    page.get_by_label("Prompt", exact=True).select_option(label="Second prompt")
    expect(page.locator("#ranking .name")).to_have_text(["Option 3", "Option 2"])
    page.reload()
    expect(page.locator("#ranking .name")).to_have_text(["Option 3", "Option 2"])


def test_predicted_ranges_are_shown_as_predicted(visit, sqlite_study):
    claim, people = "all the lines hold their true scores", crowd(150, range(30))
    study = sqlite_study(
        kind="features", candidates=[each | {"features": [-place]} for place, each in enumerate(options(30))]
    )
    study.play(people)
    page = opened(visit, study)
    assert claim not in page.locator("#ranking").inner_text()
    rows = study.get("/ranking")["candidates"][:12]
    dashed = page.locator("#ranking .range").evaluate_all(
        "bars => bars.map(bar => getComputedStyle(bar).strokeDasharray !== 'none')"
    )
    assert any(dashed) and dashed == [row["promise"] == "on_average" for row in rows]
    expect(page.locator("#ranking")).to_contain_text("hold on average")
    expect(page.locator("#verdict")).to_contain_text("Going by predicted ranges")
    expect(page.locator("#verdict")).not_to_contain_text("95%")
    expect(page.locator("#committee")).to_contain_text("predicted to be between")

    study = sqlite_study(candidates=options(30))
    study.play(people)
    page = opened(visit, study)
    expect(page.locator("#ranking")).to_contain_text(claim)
    expect(page.locator(".predicted")).to_have_count(0)


def test_the_fairest_is_in_points(visit, sqlite_study):
    study = sqlite_study()
    study.play(crowd(3, range(6)))
    page = opened(visit, study)
    page.get_by_role("radio", name="Fairest").check()
    best = study.get("/ranking", objective="nash")["candidates"][0]
    expect(page.locator("#verdict")).to_contain_text(re.compile(r"Fairest.*more than \d+ points"))
    expect(page.locator("#ranking .value").first).to_have_text("points")
    expect(page.locator("#ranking li .value").first).to_have_text(f"{100 * best['estimate']:+.0f}")


def test_imported_comparisons_alone_give_a_leader_but_no_decision(visit, sqlite_study):
    study = sqlite_study(candidates=[])
    table = "winner,loser\n" + "Tea,Coffee\n" * 3 + "Coffee,Tea\n"
    ok(study.client.post(f"/studies/{study.id}/comparisons", content=table))
    page = opened(visit, study)
    expect(page.locator(".sentence")).to_have_text("Tea tops the leaderboard.")
    expect(page.locator("#leaderboard li").first).to_contain_text("3 won · 1 lost")
    expect(page.locator("#verdict .odds")).to_contain_text("Model-based The chance that Tea is best is")


def by_number(question):
    """Someone who likes c0 best, then c1, and so on, in a question of any type but a pair."""
    if question["type"] == "rating":
        return {"rating": 4 - int(question["option"]["id"][1:])}
    order = sorted(each["id"] for each in question["options"])
    return {"order": order} if question["type"] == "rank" else {"best": order[0], "worst": order[-1]}


@pytest.mark.parametrize(
    ("ask", "support", "model", "score"),
    [
        ("rank", "put above a random option", "bradley_terry", "wins against those below it"),
        ("best_worst", "chosen as best", "bradley_terry", "the worst loses"),
        ("rating", "average rating", "cardinal", "mean rating"),
    ],
)
def test_each_type_of_question_is_explained_in_its_own_terms(visit, sqlite_study, ask, support, model, score):
    study = sqlite_study(ask=ask, candidates=options(5), questions_per_ballot=4)
    people = {f"person-{number}": by_number for number in range(45)}
    study.play(people | {f"idle-{number}": lambda _: {"choice": "skip"} for number in range(15)})
    page = opened(visit, study, PHONE)
    expect(page.locator(".sentence strong")).to_have_text("Option 0")
    expect(page.locator("#ranking .legend")).to_contain_text(support)
    expect(page.get_by_label("Elo points")).to_have_count(int(model == "bradley_terry"))
    expect(page.locator("#leaderboard .legend")).to_contain_text(score)
    expect(page.locator("#quality .choices li")).to_have_text(["Skipped25%"])
    assert not re.search("comparisons|win rate|side bias", page.locator("main").inner_text())
    assert fits(page)


def test_the_headline_warns_of_few_addresses_and_of_answers_after_closing(visit, sqlite_study):
    study = sqlite_study(candidates=options(2))
    ballots = [ok(study.take(key=study.annotator_key)) for _ in range(27)]
    for ballot in ballots[2:]:
        ok(study.answer(ballot, [{"choice": "left"}], study.annotator_key))
    ok(study.request("PATCH", json={"status": "closed"}))
    page = opened(visit, study)
    expect(page.locator("#verdict .basis .tag").last).to_have_text("Few addresses")
    expect(page.locator("#verdict p.warning")).to_contain_text(["address"])
    for ballot in ballots[:2]:
        ok(study.answer(ballot, [{"choice": "left"}], study.annotator_key))
    expect(page.locator("#verdict")).to_contain_text(re.compile("From 25 answers.*Not counted: 2 answers"))


def test_imported_names_are_only_on_the_leaderboard(visit, sqlite_study):
    study = sqlite_study(candidates=options(2))
    study.play(crowd(20, [1, 0]))
    ok(
        study.client.post(
            f"/studies/{study.id}/comparisons", content="winner,loser\nTea,c0\nc1,Tea\nPie,c0\n"
        )
    )
    page = opened(visit, study)
    expect(page.locator("#leaderboard .name")).to_have_count(4)
    expect(page.locator("#ranking .name")).to_have_text(["Option 1", "Option 0"])
    expect(page.locator("#committee")).to_be_hidden()  # two options make no committee
