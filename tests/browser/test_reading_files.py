"""The set-up page says how it read a file, and asks where the service is in doubt."""

import pytest
from playwright.sync_api import expect

from tests.browser.visiting import PHONE, fits, headed, press
from tests.support.files import opened, workbook
from tests.support.servers import ADMIN_KEY


@pytest.fixture
def admin(visit, sqlite_server):
    def open_view(view):
        page = visit(f"{sqlite_server}/#key={ADMIN_KEY}", PHONE, failing=["422"])
        expect(page.get_by_role("link", name="New study")).to_be_visible()
        page.goto(f"{sqlite_server}/#{view}")
        return page

    return open_view


def choose(page, label, content):
    page.get_by_label(label).set_input_files(
        {"name": "file", "mimeType": "", "buffer": opened(content).read()}
    )


def test_the_columns_of_options_are_chosen_and_reported(admin, sqlite_study):
    page = admin("new")
    page.get_by_label("Name").fill("From a workbook")
    choose(
        page, "Choose a file", workbook(A=[["Was", "Preis", "<b>Ort</b>"], ["Tee", 5, "x"], ["Bad", 7, "y"]])
    )
    page.get_by_label("Column for text").select_option("Was")
    press(page, "Read it again")
    expect(page.get_by_text("Columns not used: 'Preis', '<b>Ort</b>'.")).to_be_visible()
    press(page, "Choose columns")
    page.get_by_label("Column for cost").select_option("Preis")
    assert fits(page)
    press(page, "Read it again")
    expect(page.get_by_text("cost from 'Preis'")).to_be_visible()
    press(page, "Create study")
    headed(page, "From a workbook")
    listed = sqlite_study().client.get(f"/studies/{page.url.split('study=')[1]}/candidates").json()
    assert [(each["text"], each["cost"]) for each in listed["candidates"]] == [("Tee", 5), ("Bad", 7)]


def test_an_import_asks_until_it_can_read_the_file(admin, sqlite_study):
    study = sqlite_study()
    page = admin(f"study={study.id}")
    choose(page, "Import comparisons", "who,left,right,winner\nx,c0,c1,1\nx,c0,c1,\nx,c0,c1,2")
    page.get_by_label("What the verdicts mean").fill("left=1,right=2")
    press(page, "Read it again")
    page.get_by_label("Leave out the rows that lack something").check()
    press(page, "Read it again")
    page.get_by_label("Column for annotator").select_option("who")
    assert fits(page)
    press(page, "Read it again")
    expect(page.get_by_text("Left out 1 row (3): no verdict.")).to_be_visible()
    board = study.get("/leaderboard", fresh=True)
    assert (board["answers"], board["annotators"]) == (2, 1)


def test_a_file_of_prompts_and_responses_makes_a_comparison_of_models(admin, sqlite_study):
    page = admin("new")
    page.get_by_label("Name").fill("Two models")
    choose(page, "Choose a file", "prompt,model,response\nName a tree.,m,Oak.\nName a tree.,n,Elm.")
    expect(page.get_by_text("2 options from file")).to_be_visible()
    press(page, "Preview a question")
    for text in "Name a tree.", "Oak.":
        expect(page.get_by_role("dialog")).to_contain_text(text)
    press(page, "Close")
    press(page, "Create study")
    headed(page, "Two models")
    made = sqlite_study().client.get(f"/studies/{page.url.split('study=')[1]}").json()
    assert (made["candidate_count"], made["context_count"]) == (2, 1)
