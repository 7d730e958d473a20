"""Creating each kind of study and type of question in the browser."""

import pytest
from playwright.sync_api import expect

from hustings.runtime.embedding import DEFAULT_MODELS
from tests.browser.accessibility import assert_accessible
from tests.browser.organising import choose, create, enter_options, figure, open_tab, preview, says, unfold
from tests.browser.visiting import PHONE, at_question, fits, headed, press
from tests.support.driving import ok

MODELS = "prompt,model,response,category\nName a tree.,m,**Oak**,nature\nName a tree.,n,Elm,nature\n"


@pytest.fixture
def client(sqlite_study):
    return sqlite_study().client


def names(client):
    return [each["name"] for each in ok(client.get("/studies", params={"limit": 1_000}))["studies"]]


@pytest.mark.parametrize(
    ("goal", "expected", "planned"),
    [
        ("One winner", {"top": 1, "sampling": "focus"}, "a winner within 10 points"),
        ("The best few", {"top": 3}, "a top 3"),
        ("A whole ranking", {"sampling": "uniform", "ask": "rank"}, "score within 10 points"),
        ("A set that serves everyone", {"committee_size": 3, "top": 1}, "score within 10 points"),
    ],
)
def test_the_goal_and_the_people_choose_the_settings(admin, client, goal, expected, planned):
    page = admin("new", PHONE)
    page.get_by_label(goal).check()
    page.get_by_label("People you can ask").fill("120")
    with page.expect_response("**/plan/advice") as advised:
        enter_options(page, "abcdefghijklmn")
    expect(page.locator(".plan")).to_contain_text(planned)
    expect(page.locator(".plan")).to_contain_text("What 120 people will typically show")
    assert fits(page)
    made = create(page, client).get()
    assert made.items() >= (advised.value.json()["settings"] | expected).items()
    expect(page.locator(".plan")).to_contain_text(planned)  # the study's own page plans as the form did
    expect(page.locator(".plan")).to_contain_text("What 120 people will typically show")


@pytest.mark.parametrize(
    ("ask", "label", "typed", "setting", "shown"),
    [
        ("rank", "Options per question", "3", {"options_per_question": 3}, 3),
        ("best_worst", "Options per question", "5", {"options_per_question": 5}, 5),
        ("rating", "Ratings", "No\n\nMaybe\nYes\n", {"ratings": ["No", "Maybe", "Yes"]}, 1),
    ],
)
def test_each_type_of_question_is_previewed_and_created(admin, client, ask, label, typed, setting, shown):
    page = admin("new", PHONE)
    page.get_by_label("How people answer").select_option("graded")  # which only a pair takes
    page.get_by_label("Type of question").select_option(ask)
    page.get_by_label(label).fill(typed)
    page.get_by_label("Questions per person").fill("2")
    enter_options(page, "abcdef")
    expect(preview(page).locator(".option")).to_have_count(shown)
    expect(page.get_by_role("button", name="Close", exact=True)).to_be_in_viewport(ratio=1)
    press(page, "Close")
    made = create(page, client).get()
    assert made.items() >= (setting | {"ask": ask, "scale": "plain", "questions_per_ballot": 2}).items()
    assert made["question"] != "Which do you prefer?"
    expect(preview(page).locator(".option")).to_have_count(shown)


def test_models_are_compared_from_a_file_and_more_are_added(admin, client):
    page = admin("new")
    page.get_by_label("The best model").check()
    choose(page, "Choose a file", MODELS)
    says(page, "2 options and 1 prompt from file")
    expect(preview(page).locator(".option strong")).to_have_text("Oak")
    press(page, "Close")
    study = create(page, client)
    ok(study.take("ann"))

    open_tab(page, "Options")
    more = "Name a tree.,o,Ash,nature\n" + "".join(
        f"Add 2 and 2.,{model},{model}4,maths\n" for model in "mno"
    )
    choose(page, "Add from a file", MODELS + more)
    says(page, "Added 1 option and 1 prompt.")
    expect(figure(page, "Prompts")).to_have_text("2")
    press(page, "Edit Add 2 and 2.")
    page.get_by_label("Tags", exact=True).fill("sums, easy\nmaths")
    press(page, "Save")
    says(page, "sums, easy · maths")
    assert [each["tags"] for each in study.get("/contexts")["contexts"]] == [
        ["nature"],
        ["sums, easy", "maths"],
    ]

    prompt = page.get_by_role("listitem").filter(has_text="Name a tree.")
    unfold(prompt, "Responses")
    expect(prompt.get_by_role("listitem")).to_have_text(["m**Oak**Edit", "nElmEdit", "oAshEdit"])
    press(page, "Edit the response of n")
    expect(page.get_by_label("Wording")).to_have_value("Elm")
    page.get_by_label("Wording").fill("<i>Yew</i>")
    assert_accessible(page)
    press(page, "Save")
    says(page, "<i>Yew</i>")
    assert study.get("/responses", context="Name a tree.")["responses"][1]["text"] == "<i>Yew</i>"


def test_a_large_file_of_models_is_sent_once_the_study_exists(admin, client):
    page = admin("new", failing=["422"])
    page.get_by_label("The best model").check()
    rows = "".join(f"p{number},{model},{model * 45_000}\n" for number in range(190) for model in "mn")
    choose(page, "Choose a file", "prompt,model,response\np,m,Alone\n" + rows)
    page.get_by_label("Name of the study").fill("Large")
    press(page, "Create study")
    expect(page.locator(".warning")).to_contain_text("'n'")
    assert "Large" not in names(client)
    choose(page, "Choose a file", "prompt,model,response\n" + rows)
    assert create(page, client, "Large").get()["context_count"] == 190


def test_a_copy_of_the_form_cannot_delete_the_study_that_it_made(admin, client, tmp_path):
    rows = "".join(f"p{number},{model},{model * 45_000}\n" for number in range(190) for model in "mn")
    (file := tmp_path / "models.csv").write_text("prompt,model,response\n" + rows)
    page = admin("new", failing=["ERR_FAILED"])
    page.get_by_label("The best model").check()
    page.get_by_label("Choose a file").set_input_files(file)
    page.get_by_label("Name of the study").fill("Twice")
    copied = page.evaluate("({ ...sessionStorage })")  # as duplicating a tab does
    study = create(page, client, "Twice")

    page.evaluate("(copied) => { Object.assign(sessionStorage, copied); location.hash = 'new'; }", copied)
    page.get_by_label("Choose a file").set_input_files(file)
    page.route("**/candidates/file", lambda route: route.abort())
    press(page, "Create study")
    says(page, "cannot be reached")
    assert (study.get()["context_count"], names(client).count("Twice")) == (190, 1)


def test_a_long_list_can_be_judged_by_meaning(admin, client):
    page = admin("new")
    enter_options(page, [f"Plant {number} trees" for number in range(50)])
    page.get_by_label("Let options that say similar things").check()
    at_question(preview(page), 1)
    press(page, "Close")
    study = create(page, client)
    assert study.get().items() >= {"kind": "features", "embedding": DEFAULT_MODELS[0]}.items()
    open_tab(page, "Options")
    page.get_by_label("New options").fill("Widen the road")
    press(page, "Add")
    expect(figure(page, "Options")).to_have_text("51")


def test_responses_with_vectors_are_ranked_for_their_prompts(admin, client):
    page = admin("new")
    choose(page, "Choose a file", "id,context,text,feature_1,feature_2\na,p,Oak,1,0\nb,p,Elm,0,1\n")
    choose(page, "Choose the file of prompts", "id,text\np,Name a tree.\n")
    expect(preview(page).get_by_text("Name a tree.")).to_be_visible()
    press(page, "Close")
    assert create(page, client).get().items() >= {"kind": "features", "context_count": 1}.items()
    open_tab(page, "Options")
    choose(page, "Add prompts", "id,text\nq,Name a fish.\n")
    says(page, "Added 1 prompt.")
    choose(page, "Add from a file", "id,context,text,feature_1,feature_2\nc,q,Cod,1,0\nd,q,Eel,0,1\n")
    expect(figure(page, "Options")).to_have_text("4")


def test_a_study_without_options_takes_them_from_past_votes(admin, client):
    page = admin("new")
    press(page, "Preview the ballot")
    expect(page.locator(".warning")).to_have_text("Enter at least two options.")
    page.get_by_label("Start without options").check()
    expect(page.get_by_text("Enter at least two options.")).to_have_count(0)
    create(page, client)
    page.get_by_role("link", name="import past votes").click()
    choose(page, "Import comparisons", "winner,loser\nTea,Coffee\nTea,Milk\n")
    expect(figure(page, "Options")).to_have_text("3")
    expect(page.get_by_text("nothing to vote on")).to_have_count(0)


def describe(page, *attributes):
    for place, attribute in enumerate(attributes):
        for label, text in attribute.items():
            page.locator(".row:visible").nth(place).get_by_label(label, exact=True).fill(text)


def test_attributes_with_levels_make_a_study_of_profiles(admin, client):
    page = admin("new", PHONE)
    page.get_by_label("What drives a choice").check()
    describe(
        page,
        {"Attribute": "Brand", "Levels": "Acme, Inc.\n007"},
        {"Attribute": "Price", "Levels": "800\n1200", "Unit": "$"},
    )
    expect(preview(page).get_by_text("Brand").first).to_be_visible()
    press(page, "Close")
    study = create(page, client)
    assert [each["levels"] for each in study.get()["attributes"]] == [["Acme, Inc.", "007"], [800, 1200]]
    open_tab(page, "Options")
    page.get_by_label("Name of the option").fill("Ours")
    page.get_by_label("Price ($)").select_option("1200")
    press(page, "Add")
    says(page, "Brand: Acme, Inc. · Price: 1200")


def test_attributes_with_ranges_make_a_study_of_directions(admin, client):
    page = admin("new")
    page.get_by_label("What drives a choice").check()
    page.get_by_label("Attributes have").select_option("ranges")
    describe(
        page,
        {"Attribute": "Rent", "From": "800", "To": "2400", "Today": "1500"},
        {"Attribute": "Bedrooms", "From": "1", "To": "5", "In steps of": "1"},
    )
    page.get_by_label("How people answer").select_option("graded")
    at_question(preview(page), 1)
    press(page, "Close")
    made = create(page, client).get()
    assert (made["kind"], made["scale"], made["baseline"]) == ("directions", "graded", [1500, 3])
    assert made["attributes"][1]["step"] == 1
    open_tab(page, "Options")
    for label, text in ("Name of the option", "Centre"), ("Rent", "900"), ("Bedrooms", "2"):
        page.get_by_label(label, exact=True).fill(text)
    press(page, "Add")
    says(page, "Rent: 900 · Bedrooms: 2")


def test_the_preview_is_the_whole_ballot_and_a_category_may_hold_a_comma(admin, client):
    page = admin("new")
    enter_options(page, "abcdefgh")
    page.get_by_label("Type of question").select_option("rank")
    page.get_by_label("Options per question").fill("8")
    unfold(page, "People and groups")
    press(page, "Add a group")
    page.get_by_label("Ask about their").fill("Income")
    page.get_by_label("Categories").fill("Under 25,000\n25,000 or more")
    unfold(page, "Introduction and consent")
    page.get_by_label("Consent", exact=True).fill("May we?")
    before = names(client)
    ballot = preview(page)
    press(ballot, "I agree")
    ballot.get_by_label("Income").select_option("Under 25,000")
    press(ballot, "Start")
    expect(ballot.locator(".option")).to_have_count(8)
    press(page, "Close")
    assert names(client) == before
    assert create(page, client).get()["annotator_fields"] == {"Income": ["Under 25,000", "25,000 or more"]}


def test_the_form_outlasts_a_reload_and_back_until_the_study_is_made(admin, client):
    page = admin("new")
    page.get_by_label("The best few").check()
    page.get_by_label("How many winners").fill("2")
    choose(page, "Choose a file", "text,cost\nTea,1\nCoffee,2\nMilk,3\n")
    says(page, "3 options from file")
    page.get_by_label("Question", exact=True).fill("Which drink?")
    page.get_by_label("Questions per person").fill("2")
    unfold(page, "Rounds, reasons and ideas")
    page.get_by_label("Let people give a reason").check()
    page.reload()
    page.get_by_role("link", name="Hustings").click()
    headed(page, "Studies")
    page.go_back()
    wanted = {"top": 2, "question": "Which drink?", "questions_per_ballot": 2, "reasons": True}
    assert create(page, client).get().items() >= (wanted | {"candidate_count": 3}).items()
    page.go_back()
    expect(page.get_by_label("Name of the study")).to_be_empty()


def test_the_recommendation_can_be_overruled_and_taken_again(admin):
    page = admin("new")
    questions = page.get_by_label("Questions per person")
    enter_options(page, "abcdefghijklmnopqrstuvwxyz")
    expect(questions).to_have_value("20")
    questions.fill("9")
    enter_options(page, "ab")
    expect(page.locator(".plan")).to_contain_text("of 2Each")
    expect(questions).to_have_value("9")
    press(page, "Use the recommendation")
    expect(questions).to_have_value("5")


def test_a_lost_reply_makes_one_study(admin, client):
    def lose_reply(route):
        replies.append(route.fetch())
        route.abort() if len(replies) == 1 else route.fulfill(response=replies[-1])

    page, replies = admin("new", failing=["ERR_FAILED"]), []
    page.route("**/v1/studies?idempotency_key=*", lose_reply)
    enter_options(page, "ab")
    create(page, client, "Only once")
    assert (len(replies), names(client).count("Only once")) == (2, 1)
