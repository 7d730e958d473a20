"""The set-up page says how it read a file, and asks where the service is in doubt."""

from playwright.sync_api import expect

from tests.browser.organising import choose, create, says
from tests.browser.visiting import PHONE, fits, press
from tests.support.files import workbook


def test_a_file_of_options_keeps_the_form_through_mistakes(admin, sqlite_study):
    page = admin("new", PHONE, failing=["422"])
    page.get_by_label("Name of the study").fill("From a file")
    choose(page, "Choose a file", "Café\r\nThé".encode("cp1252"), "options.txt")
    says(page, "not UTF-8")
    choose(page, "Choose a file", "Café\r\nCafé".encode("utf-8-sig"), "options.txt")
    expect(page.get_by_label("Options", exact=True)).to_have_value("Café\nCafé")
    press(page, "Create study")
    says(page, "'Café' is given 2 times")
    choose(page, "Choose a file", 'ID;Text\r\na;"Tea; hot"\r\nb;Café\r\n'.encode("utf-8-sig"), "options.csv")
    says(page, "2 options from options.csv")
    listed = create(page, sqlite_study().client).get("/candidates")["candidates"]
    assert [each["text"] for each in listed] == ["Tea; hot", "Café"]


def test_the_columns_of_options_are_chosen_and_reported(admin, sqlite_study):
    page = admin("new", PHONE, failing=["422"])
    choose(
        page, "Choose a file", workbook(A=[["Was", "Preis", "<b>Ort</b>"], ["Tee", 5, "x"], ["Bad", 7, "y"]])
    )
    expect(page.locator(".warning")).to_contain_text("“Column for text”")
    expect(page.locator(".warning")).not_to_contain_text("--")
    page.get_by_label("Column for text").select_option("Was")
    press(page, "Read it again")
    expect(page.get_by_text("Columns not used: 'Preis', '<b>Ort</b>'.")).to_be_visible()
    press(page, "Choose columns")
    page.get_by_label("Column for cost").select_option("Preis")
    assert fits(page)
    press(page, "Read it again")
    expect(page.get_by_text("cost from 'Preis'")).to_be_visible()
    listed = create(page, sqlite_study().client).get("/candidates")
    assert [(each["text"], each["cost"]) for each in listed["candidates"]] == [("Tee", 5), ("Bad", 7)]


def test_an_import_asks_until_it_can_read_the_file(admin, sqlite_study):
    study = sqlite_study()
    page = admin(f"study={study.id}&tab=files", PHONE, failing=["422"])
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


def test_a_rarer_layout_is_chosen_without_the_command_line(admin, sqlite_study):
    page = admin(f"study={sqlite_study().id}&tab=files", failing=["422"])
    choose(page, "Import comparisons", "gold,silver,bronze\nc0,c1,c2\n")
    expect(page.locator(".warning")).to_contain_text("No layout is known")
    expect(page.locator(".warning")).not_to_contain_text("--")
    page.get_by_text("Other layouts").click()
    for box in page.get_by_role("group", name="Columns of first place").get_by_role("checkbox").all():
        box.check()
    press(page, "Read it again")
    expect(page.get_by_text("Imported 3 answers.")).to_be_visible()
