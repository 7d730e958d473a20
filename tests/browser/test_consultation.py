"""A public consultation on phones: consent, languages, quotas, proposals and their moderation."""

import json
import re
from importlib.resources import files

import pytest
from playwright.sync_api import expect

from tests.browser.organising import open_tab
from tests.browser.visiting import PHONE, answer, at_question, fits, headed, link, press, shown, stored
from tests.support.driving import ok, options
from tests.support.servers import ADMIN_KEY

PAGE = files("hustings.web") / "static" / "answer"
ARABIC = PHONE | {"locale": "ar-EG"}
IN_ARABIC = {
    "Our town": "مدينتنا",
    "Help us choose.": "ساعدنا على الاختيار.",
    "My answers may be published.": "أوافق على نشر إجاباتي.",
    "Think of the whole town.": "فكّر في المدينة كلها.",
    "Which should come first?": "أيهما نبدأ به؟",
    "District": "الحي",
    "North": "الشمال",
    "More trees": "مزيد من الأشجار",
    "A new pool": "مسبح جديد",
}
IDEA = "جسر للمشاة فوق القناة"


@pytest.fixture
def manage(visit, sqlite_server):
    def open_study(study, tab="options"):
        page = visit(f"{sqlite_server}/#key={ADMIN_KEY}", PHONE, failing=["422"])
        expect(page.get_by_role("link", name="New study")).to_be_visible()
        page.goto(f"{sqlite_server}/#study={study.id}&tab={tab}")
        page.on("dialog", lambda dialog: dialog.accept())
        return page

    return open_study


def test_from_consent_in_arabic_to_an_idea_on_the_next_ballot(visit, manage, sqlite_study):
    study = sqlite_study(
        name="Our town",
        question="Which should come first?",
        introduction="Help us choose.",
        consent="My answers may be published.",
        instructions="Think of the whole town.",
        language="en",
        candidates=[{"id": "trees", "text": "More trees"}, {"id": "pool", "text": "A new pool"}],
        annotator_fields={"District": ["North", "South"]},
        proposals=True,
        questions_per_ballot=10,
    )
    ok(study.request("PATCH", "/translations", {"translations": {"ar": IN_ARABIC}}))
    page = visit(link(study), ARABIC, failing=["403"])
    headed(page, "مدينتنا")
    expect(page.locator("html")).to_have_attribute("dir", "rtl")
    assert fits(page)
    press(page, "لا أوافق")
    assert study.get("/annotators")["annotators"] == []
    press(page, "رجوع")
    press(page, "أوافق")
    page.get_by_label("الحي").select_option(label="الشمال")
    press(page, "ابدأ")

    headed(page, "أيهما نبدأ به؟")
    expect(page.get_by_text("فكّر في المدينة كلها.")).to_be_visible()
    assert fits(page)
    page.get_by_role("button", name="مسبح جديد").tap()
    headed(page, "شكرًا لك")
    page.locator(".message").get_by_role("button", name="اقترح فكرة").tap()
    page.get_by_label("فكرتك").fill(IDEA)
    press(page, "إرسال")
    expect(page.get_by_text("تم إرسال فكرتك")).to_be_visible()
    [record] = study.get("/consents")["consents"]
    assert (record["language"], record["text"]) == ("ar", "أوافق على نشر إجاباتي.")
    assert stored(study, "field.District") == ["North"]
    assert stored(study, f"{stored(study)[0]}_text") == ["مسبح جديد"]
    assert IDEA not in study.take(preview=True).text

    admin = manage(study)
    press(admin, "Approve")
    expect(admin.locator(".proposals .tag")).to_have_text("Approved")
    assert fits(admin)

    page = visit(f"{link(study)}&District=South", PHONE, failing=["403"])
    press(page, "I agree")
    at_question(page, 1)
    seen, total = set(), int(page.locator("#position").inner_text().split()[-1])
    for number in range(1, total + 1):
        at_question(page, number)
        seen.update(shown(page))
        answer(page, number)
    assert seen == {"More trees", "A new pool", IDEA}


def test_switching_language_keeps_the_answers_and_mirrors_the_arrow_keys(visit, sqlite_study):
    study = sqlite_study(language="en", questions_per_ballot=2)
    ok(
        study.request(
            "PATCH", "/translations", {"translations": {"he": {"Which do you prefer?": "מה עדיף?"}}}
        )
    )
    page = visit(link(study))
    first = answer(page, 1)
    at_question(page, 2)
    page.get_by_label("Language").select_option("he")
    expect(page.locator("#position")).to_have_text("שאלה 2 מתוך 2")
    one, other = (each.bounding_box()["x"] for each in page.locator("button.option").all())
    assert one > other
    page.keyboard.press("ArrowRight")
    headed(page, "תודה")
    assert stored(study) == [*first, "left"]
    assert stored(study, "question_text") == ["Which do you prefer?", "מה עדיף?"]


def test_a_full_group_is_told_so_and_a_reload_does_not_ask_again(visit, sqlite_study):
    study = sqlite_study(annotator_fields={"Age": ["Young", "Old"]}, quotas={"Age": {"Old": 0}})
    page = visit(link(study), PHONE | {"locale": "de-AT"}, failing=["409", "422"])
    page.get_by_label("Age").select_option("Old")
    assert "Keine Angabe" not in page.get_by_label("Age").inner_text()
    press(page, "Starten")
    headed(page, "Ihre Gruppe ist voll")
    page.reload()
    headed(page, "Ihre Gruppe ist voll")
    assert study.get("/annotators")["annotators"] == []


def test_a_withdrawn_option_is_not_shown_again_on_an_open_ballot(visit, sqlite_study):
    study = sqlite_study(candidates=options(4), questions_per_ballot=6)
    questions = ok(study.take("ann"))["questions"]
    gone = next(each["id"] for each in options(4) if f'"{each["id"]}"' not in json.dumps(questions[0]))
    page = visit(f"{link(study)}&annotator=ann", PHONE)
    at_question(page, 1)
    ok(study.request("DELETE", f"/candidates/{gone}", withdraw=True))
    is_void = [f'"{gone}"' in json.dumps(each) for each in questions]
    with page.expect_response("**/ballots"):  # the first receipt sends the page to take it again
        answer(page, 1)
    answer(page, *(number for number, void in enumerate(is_void[1:], 2) if not void))
    headed(page, "Thank you")
    assert [each == "skip" for each in stored(study)] == is_void


def test_an_order_goes_on_without_a_withdrawn_option(visit, sqlite_study):
    study = sqlite_study(candidates=options(4), ask="rank", questions_per_ballot=1)
    ok(study.take("ann"))
    ok(study.request("DELETE", "/candidates/c0", withdraw=True))
    page = visit(f"{link(study)}&annotator=ann", PHONE)
    at_question(page, 1)
    assert sorted(shown(page)) == ["Option 1", "Option 2", "Option 3"]
    for text in "Option 3", "Option 1", "Confirm order":
        page.get_by_role("button", name=text).click()
    headed(page, "Thank you")
    assert json.loads(*stored(study, "order")) == ["c3", "c1", "c2", "c0"]


def test_ideas_are_gathered_before_there_is_anything_to_vote_on(visit, sqlite_study):
    study = sqlite_study(candidates=[], proposals=True, proposals_per_annotator=1, consent="Yes, really.")
    page = visit(link(study), PHONE, failing=["403", "409"])
    headed(page, "There is nothing to vote on yet")
    press(page, "Suggest an idea")
    page.get_by_label("Your idea").fill("<b>Free buses</b>")
    press(page, "Send")
    page.get_by_label("I agree").check()
    press(page, "Send")
    expect(page.get_by_label("Your idea")).to_be_hidden()
    assert [each["text"] for each in study.get("/proposals")["proposals"]] == ["<b>Free buses</b>"]


def test_an_organiser_sets_up_a_consultation(manage, sqlite_study):
    study = sqlite_study(candidates=options(2), annotator_fields={"Age": ["Young", "Old"]})
    page = manage(study, "settings")
    page.get_by_label("Let people suggest ideas").check()
    press(page, "Save ballot")
    expect(page.get_by_label("Ideas per person")).to_be_visible()
    page.get_by_label("Consent", exact=True).fill("I agree.")
    page.get_by_label("Written in").fill("en")
    press(page, "Save texts")
    page.get_by_label("Add a language").fill("ES")
    press(page, "Translate")
    page.get_by_label("I agree.", exact=True).fill("Acepto.")
    press(page, "Save translations")
    expect(page.get_by_text("Not translated yet: 7 texts.")).to_be_visible()

    page.get_by_label("Results speak for").select_option("panel")
    press(page, "Save goal")
    page.get_by_label("Share of Age: Young").fill("40")
    page.get_by_label("Quota of Age: Old").fill("0")
    press(page, "Save shares and quotas")
    expect(page.locator(".warning")).to_contain_text("none for 'Old'")
    page.get_by_label("Share of Age: Old").fill("60")
    press(page, "Save shares and quotas")
    expect(page.locator("form", has_text="Save shares")).to_contain_text("Saved.")
    open_tab(page, "Options")
    press(page, "Edit Option 0")
    page.get_by_label("Cost").fill("1200")
    press(page, "Save")
    expect(page.get_by_text("1,200")).to_be_visible()

    for text in "Option 1!", "Something vile":
        ok(
            study.request(
                "POST", "/proposals", {"annotator": "ann", "text": text, "consent": True, "language": "es"}
            )
        )
    press(page, "Check for new ones")
    expect(page.locator(".proposals .warning").first).to_contain_text("Worded much like the option: Option 1")
    assert fits(page)
    press(page, "Edit")
    page.get_by_label("Wording").fill("A bridge")
    page.get_by_label("Cost").fill("7")
    press(page, "Approve as edited")
    press(page, "Reject")
    expect(page.locator(".proposals .tag")).to_have_text(["Approved", "Rejected"])

    wanted = {
        "speaks_for": "panel",
        "targets": {"Age": {"Young": 40, "Old": 60}},
        "quotas": {"Age": {"Old": 0}},
    }
    assert wanted.items() <= study.get().items()
    assert [each["cost"] for each in study.get("/candidates")["candidates"]] == [1200, None, 7]
    open_tab(page, "People")
    expect(page.get_by_role("cell", name="Acepto.")).to_be_visible()


def test_approving_asks_for_a_cost_where_other_options_have_one(manage, sqlite_study):
    study = sqlite_study(candidates=[each | {"cost": 5} for each in options(2)], proposals=True)
    ok(study.request("POST", "/proposals", {"annotator": "ann", "text": "A bridge"}))
    page = manage(study)
    press(page, "Approve")
    expect(page.get_by_label("Cost")).to_be_focused()
    assert len(study.get("/candidates")["candidates"]) == 2
    page.get_by_label("Cost").fill("7")
    press(page, "Approve")
    expect(page.locator(".proposals .tag")).to_have_text("Approved")
    assert [each["cost"] for each in study.get("/candidates")["candidates"]] == [5, 5, 7]


def test_an_organiser_retires_an_option_and_erases_an_author(manage, sqlite_study):
    study = sqlite_study(candidates=options(3), proposals=True)
    for text, wording in ("A bridge", "A bridge"), ("My own words", "A ferry"):
        sent = ok(study.request("POST", "/proposals", {"annotator": "ann #1", "text": text}))
        ok(study.request("PATCH", f"/proposals/{sent['id']}", {"status": "approved", "text": wording}))
    page = manage(study)
    press(page, "Edit Option 0")
    assert fits(page)
    press(page, "Retire")
    expect(page.get_by_label("Wording")).to_have_count(0)

    open_tab(page, "People")
    page.get_by_label("keep those of their ideas").check()
    press(page, "Erase ann #1")
    expect(page.get_by_text("Erased.")).to_be_visible()
    assert study.get("/annotators")["annotators"] == []
    left = {each["text"]: each["retired"] for each in study.get("/candidates")["candidates"]}
    assert left == {
        "Option 0": True,
        "Option 1": False,
        "Option 2": False,
        "(withdrawn)": True,
        "A ferry": False,
    }


def test_every_language_has_all_of_the_pages_words():
    source = "".join(each.read_text(encoding="utf-8") for each in PAGE.rglob("*.js"))
    said = set(re.findall(r'\bsay\(\s*"([^"]+)"', source))
    tags = json.loads(re.search(r"LANGUAGES = (\[.*?\])", source)[1])
    assert sorted(tags) == sorted(["en", *(each.stem for each in (PAGE / "languages").iterdir())])
    for file in (PAGE / "languages").iterdir():
        words = json.loads(file.read_text(encoding="utf-8"))
        assert words.keys() == said, file.name
        for english, translated in words.items():
            assert sorted(re.findall(r"{\w+}", translated)) == sorted(re.findall(r"{\w+}", english)), (
                translated
            )
