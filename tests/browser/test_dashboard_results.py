"""The dashboard for profiles, camps, evaluations of models and careless annotators."""

import re
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.accessibility import assert_accessible
from tests.browser.dashboards import cards, crowd, divided_town, opened, points, settled, span
from tests.browser.organising import downloaded
from tests.browser.visiting import PHONE
from tests.service import evaluations
from tests.support.driving import by_type, ok, options, side

ATTRIBUTES = [
    {"name": "Brand", "levels": ["Acme", "Bolt"]},
    {"name": "Price", "levels": [800, 1000, 1200], "unit": "$"},
]


def shoppers(count, utility):
    """People who choose by `utility(brand, price)`."""

    def answer(question):
        left, right = ([each["value"] for each in question[key]["profile"]] for key in ("left", "right"))
        return side(utility(*left) - utility(*right))

    return {f"shopper-{number}": answer for number in range(count)}


def test_profiles_lead_with_effects_and_rank_every_possible_one(visit, sqlite_study):
    study = sqlite_study(kind="profiles", attributes=ATTRIBUTES)
    study.play(shoppers(200, lambda brand, price: (brand == "Bolt") - price / 100))
    page = opened(visit, study, PHONE)
    assert cards(page)[:2] == ["effects", "ranking"]
    expect(page.locator(".sentence")).to_contain_text(re.compile(r"Price .*most.*\$800"))
    expect(page.locator("#effects h3")).to_have_text(["Price", "Brand"])
    effects = study.get("/effects")
    levels = effects["levels"][2:] + effects["levels"][:2]
    rows = page.locator("#effects .intervals li")
    expect(rows.locator(".name")).to_have_text(["$800", "$1,000", "$1,200", "Acme", "Bolt"])
    expect(rows.locator(".value")).to_have_text([points(round(100 * each["estimate"])) for each in levels])
    expect(rows.locator(".numbers")).to_contain_text([span(each["lower"], each["upper"]) for each in levels])
    expect(rows.first).to_contain_text(f"Disagreement {100 * levels[0]['spread']:.0f}")
    importance = effects["attributes"][1]
    expect(page.locator(".importance").first).to_contain_text(f"{100 * importance['estimate']:.0f} points")
    expect(page.locator("#ranking .name").first).to_have_text("Brand: Bolt; Price: $800")
    expect(page.locator("#ranking .sure")).to_contain_text("With 95% confidence")
    assert_accessible(page)


def test_all_possible_profiles_can_be_ranked_though_some_are_listed(visit, sqlite_study):
    ours = [{"id": name, "levels": {"Brand": name, "Price": 1200}} for name in ("Acme", "Bolt")]
    study = sqlite_study(kind="profiles", attributes=ATTRIBUTES, candidates=ours)
    study.play(shoppers(100, lambda brand, price: (brand == "Bolt") - price / 100))
    page = opened(visit, study)
    expect(page.locator("#ranking .name")).to_have_text(["Bolt", "Acme"])
    expect(page.locator("#committee")).to_be_hidden()
    page.get_by_label("Choose among").select_option(label="All possible profiles")
    page.reload()
    for card in "ranking", "committee":
        expect(page.locator(f"#{card} .name").first).to_have_text("Brand: Bolt; Price: $800")
    assert "Brand: Bolt; Price: $800" in Path(downloaded(page, "Download report").path()).read_text()


def test_ranges_show_what_drives_the_choice_before_any_option_is_listed(visit, sqlite_study):
    ranges = [{"name": "Rooms", "min": 1, "max": 9}, {"name": "Rent", "min": 500, "max": 2000, "unit": "$"}]
    study = sqlite_study(kind="directions", attributes=ranges, annotator_fields={"age": ["young", "old"]})
    for age, taste in ("young", [0.1, -1]), ("old", [1, -1]):
        study.play({f"{age}-{number}": by_type(taste) for number in range(150)}, {"age": age})
    page = opened(visit, study, PHONE)
    expect(page.locator(".sentence")).to_contain_text(re.compile(r"Rent .*most.*\$500"))
    expect(page.locator("#effects .name")).to_have_text(["$500", "$2,000", "1", "9"])
    expect(page.locator("#effects")).not_to_contain_text("points")
    expect(page.locator("#groups .lead")).to_contain_text("Rent: $500 scores from")
    page.get_by_label("Compare on").select_option(label="Rooms: 9")
    expect(page.locator("#groups .lead")).to_contain_text(re.compile("Rooms: 9 scores from .*young.*old"))
    assert "How much each attribute matters" in study.request("GET", "/report").text


def test_groups_are_compared_on_a_level(visit, sqlite_study):
    study = sqlite_study(kind="profiles", attributes=ATTRIBUTES, annotator_fields={"age": ["young", "old"]})
    for age, liked in ("young", "Bolt"), ("old", "Acme"):
        people = shoppers(30, lambda brand, _, liked=liked: int(brand == liked))
        study.play({f"{age}-{name}": each for name, each in people.items()}, {"age": age})
    page = opened(visit, study, PHONE)
    page.get_by_label("Compare on").select_option(label="Brand: Bolt")
    said = re.compile("Brand: Bolt scores from \N{MINUS SIGN}.* “old” to \\+.* “young”")
    expect(page.locator("#groups .lead")).to_contain_text(said)
    page.reload()
    expect(page.get_by_label("Compare on")).to_have_value("Brand:Bolt")
    page.get_by_label("Compare on").select_option(label="The overall leader")
    expect(page.locator("#groups .lead")).to_contain_text("Price")


def test_an_interaction_is_raised_and_nothing_then_claims_confidence(visit, sqlite_study):
    listed = [
        {"id": "cheap", "text": "The cheap one", "levels": {"Brand": "Acme", "Price": 800}},
        {"id": "middle", "text": "The middle one", "levels": {"Brand": "Acme", "Price": 1000}},
        {"id": "dear", "text": "The dear one", "levels": {"Brand": "Bolt", "Price": 1200}},
    ]
    study = sqlite_study(kind="profiles", attributes=ATTRIBUTES, candidates=listed)
    study.play(shoppers(200, lambda brand, price: (price - 900) * (1 if brand == "Bolt" else -1)))
    assert study.get("/ranking")["refuted"]
    page = opened(visit, study)
    expect(page.locator("#effects h3 .tag")).to_have_count(2)
    expect(page.locator("#verdict")).to_contain_text("interact")
    expect(page.locator("#ranking")).to_contain_text("may be wrong")
    expect(page.locator("#shares .name")).to_have_count(3)
    assert not re.search("95% confidence|Guaranteed|model: ", page.locator("main").text_content())


def test_camps_no_camps_and_too_few_answers_are_told_apart(visit, sqlite_study):
    page = opened(visit, divided_town(sqlite_study), PHONE)
    card = page.locator("#segments")
    expect(card.locator(".lead")).to_have_text("People fall into 2 camps.")
    expect(card.locator(".members li")).to_contain_text(
        [
            re.compile(r"^Camp 1: 6\d%.*ForOption 0.*Draws ondistrict: north"),
            re.compile(r"^Camp 2: 3\d%.*ForOption 1.*Draws ondistrict: south"),
        ]
    )

    study = sqlite_study(questions_per_ballot=10)
    study.play(crowd(5, range(6), "first"))
    page = opened(visit, study)
    card = page.locator("#segments")
    expect(card).to_contain_text("too few answers to")
    study.play(crowd(400, range(6)))
    expect(card).to_contain_text("no distinct camps")
    expect(card.locator(".body")).not_to_contain_text(re.compile("Everyone|For|Against"))
    page.get_by_label("Divide into").select_option("2 groups")
    expect(card.locator(".lead")).to_contain_text("were asked for")
    expect(card.locator("h3")).to_contain_text(["Group 1", "Group 2"])


def test_a_lead_that_length_explains_can_be_seen_without_it(visit, sqlite_study):
    study = sqlite_study(**evaluations.settings(questions_per_ballot=10))
    evaluations.play(study, 200, liking=0.8)
    page = opened(visit, study)
    names = page.locator("#leaderboard .name")
    expect(page.locator(".sentence strong")).to_have_text("wordy")
    expect(page.locator("#verdict .warning", has_text=re.compile("length|longer"))).to_be_visible()
    expect(page.locator(".warning:visible", has_text="is explained by length")).to_have_count(1)
    expect(names.first).to_have_text("wordy")

    page.locator("#verdict").get_by_role("button", name="Show scores without it").click()
    expect(names.first).to_have_text("best")
    expect(page.get_by_label("Length")).to_be_checked()
    expect(page.locator("#leaderboard h2")).to_be_in_viewport()
    board = evaluations.board(study, control="length")
    expect(page.locator("#leaderboard .control")).to_have_text(board["controls"][0]["meaning"])
    page.get_by_label("Elo points").check()
    values = page.locator("#leaderboard li .value")
    expect(values).to_have_text([f"{each['elo']:,.0f}" for each in board["candidates"]])
    assert page.url.endswith("&control=length&scores=elo")
    assert_accessible(settled(page))


def test_tags_and_an_automatic_judge(visit, sqlite_study):
    study = sqlite_study(**evaluations.settings(questions_per_ballot=10))
    evaluations.play(study, 60, liking=0)
    evaluations.import_votes(study, evaluations.votes(600, liking=2), source="robot", automatic=True)
    page = opened(visit, study, PHONE)
    [judge] = study.get("/agreement")["sources"]
    expect(page.locator("#agreement .members li")).to_contain_text(f"robotAgrees {judge['agreement']:.0%}")
    expect(page.locator("#leaderboard .name").first).to_have_text("best")
    page.get_by_label("Votes of").select_option("robot (automatic)")
    expect(page.locator("#leaderboard .name").first).to_have_text("wordy")
    expect(page.locator("#leaderboard .lead")).to_contain_text("robot")
    expect(page.locator(".sentence strong")).to_have_text("best")

    page.get_by_label("Tag", exact=True).select_option("odd (15 prompts)")
    expect(page.locator(".sentence")).to_contain_text("tagged “odd”")
    expect(page.locator("#verdict")).to_contain_text(
        f"From {study.get('/ranking', tag='odd')['answers']} answers"
    )
    assert page.url.endswith("&tag=odd&source=robot")
    assert_accessible(settled(page))


def test_a_few_one_sided_people_are_counted_and_never_named(visit, sqlite_study):
    study = sqlite_study(candidates=options(12), questions_per_ballot=20)
    lazy = {f"lazy-{key}": lambda _, key=key: {"choice": key} for key in ("left", "right")}
    study.play(crowd(60, range(12)) | lazy)
    page, quality = opened(visit, study), study.get("/quality")
    card = page.locator("#quality")
    expect(card.locator(".lead .caution")).to_have_text("Needs a look")
    expect(card).to_contain_text("2 for keeping to one side")
    expect(card).to_contain_text(f"Krippendorff's alpha is {quality['agreement']['alpha']:.2f}")
    expect(card).not_to_contain_text(re.compile("no sign of side bias|Nobody is flagged|lazy"))


def test_one_person_s_answers_are_too_few_to_say_much(visit, sqlite_study):
    study = sqlite_study(candidates=options(5), questions_per_ballot=10)
    study.play(crowd(1, range(5)))
    page = opened(visit, study)
    expect(page.locator("#verdict .sure")).to_contain_text("too few answers to limit")
    expect(page.locator("#quality .lead")).to_have_text("Nobody is flagged.")
    for card in "committee", "segments":
        assert page.locator(f"#{card} .body").inner_text().count("too few answers") == 1


def test_tentative_camps_are_only_groups(visit, sqlite_study):
    def doubt(route):
        route.fulfill(json=route.fetch().json() | {"tentative": True})

    page = opened(
        visit, divided_town(sqlite_study), before=lambda page: page.route("**/v1/**/segments*", doubt)
    )
    expect(page.locator("#segments h3")).to_contain_text(["Group 1", "Group 2"])
    page.unroute_all(behavior="ignoreErrors")


def test_attention_checks_are_counted(visit, sqlite_study):
    study = sqlite_study(questions_per_ballot=2, checks_per_ballot=1)
    ok(study.request("POST", "/checks", {"checks": [{"id": "k", "options": ["Right", "Wrong"], "best": 0}]}))

    def choosing(text):
        return lambda question: {"choice": "left" if question["left"]["text"] == text else "right"}

    study.play({f"careful-{number}": choosing("Right") for number in range(9)} | {"lax": choosing("Wrong")})
    expect(opened(visit, study).locator("#quality")).to_contain_text("9 of 10 passed.")


def test_a_study_that_seeks_a_committee_leads_with_it(visit, sqlite_study):
    study = sqlite_study(candidates=options(4), committee_size=2)
    study.play(crowd(120, [0, 2, 3, 1], "north") | crowd(80, [1, 2, 3, 0], "south"))
    page = opened(visit, study)
    assert cards(page)[:2] == ["committee", "ranking"]
    expect(page.locator(".sentence strong")).to_have_text(
        page.locator("#committee .name").all_text_contents()
    )
    expect(page.locator("#ranking .advice")).to_be_visible()
