"""A study's own page."""

from pathlib import Path

import httpx
from playwright.sync_api import expect

from tests.browser.accessibility import assert_accessible
from tests.browser.dashboards import crowd
from tests.browser.organising import agreeing, choose, downloaded, figure, open_tab, rows_of, says, unfold
from tests.browser.visiting import PHONE, fits, press
from tests.service.test_checks import MODELS, PROFILES
from tests.support.driving import Study, by_scores, ok, options, refused
from tests.support.servers import ADMIN_KEY, admin_client, bearer, serving, wait_until

IN_ORDER = by_scores({f"c{number}": -number for number in range(30)})


def test_counts_stay_current_and_a_full_study_says_so_and_is_raised(admin, sqlite_study):
    study = sqlite_study(name="Filling", max_annotators=2, questions_per_ballot=2)
    page = admin(f"study={study.id}&tab=people")
    expect(page.locator(".title .tag")).to_have_text("Open")
    study.play(dict.fromkeys(["ann", "bob"], IN_ORDER))
    expect(page.locator(".title .tag")).to_have_text("Full")
    page.get_by_label("Exclude bob").check()
    expect(figure(page, "People")).to_have_text("1 of 2, and 1 excluded")
    expect(figure(page, "Answers")).to_have_text("2")
    page.get_by_label("Exclude bob").uncheck()
    says(page, "all 2 places are taken")

    page.get_by_role("link", name="All studies").click()
    card = page.get_by_role("link", name="Filling")
    expect(card.locator(".tag")).to_have_text("Full")
    card.click()
    press(page, "Raise the limit")
    expect(page.locator(".title .tag")).to_have_text("Open")
    ok(study.take("cy"))


def test_options_are_shown_corrected_added_retired_and_searched(admin, sqlite_study):
    study = sqlite_study(candidates=[{"id": "tea/hot?", "text": "Tae"}, *options(25)])
    page = agreeing(admin(f"study={study.id}&tab=options", PHONE, failing=["422"]))
    press(page, "Edit Tae")
    page.get_by_label("Wording").fill("Option 1")
    press(page, "Save")
    says(page, "read the same")
    page.get_by_label("Wording").fill("<b>Tea</b>")
    page.get_by_label("Cost").fill("1200")
    assert fits(page)
    press(page, "Save")
    expect(page.get_by_role("listitem").first).to_contain_text("<b>Tea</b>costs 1,200")
    assert study.get("/candidates")["candidates"][0].items() >= {"text": "<b>Tea</b>", "cost": 1200}.items()

    for option, how in ("Option 0", "Retire"), ("Option 1", "Withdraw for abuse"):
        press(page, f"Edit {option}")
        press(page, how)
        expect(page.get_by_label("Wording")).to_have_count(0)
    expect(page.locator(".entries .tag")).to_have_text(["Retired", "Withdrawn"])
    page.get_by_label("New options").fill("Cocoa")
    press(page, "Add")
    expect(figure(page, "Options")).to_have_text("25 and 2 retired")
    page.get_by_label("Search options").fill("cOCo")
    expect(page.get_by_role("listitem")).to_have_text(["CocoaEdit"])


def test_an_option_that_was_retired_by_mistake_can_be_added_again(admin, sqlite_study):
    study = sqlite_study(candidates=[{"id": each, "text": each} for each in ("Tea", "Coffee", "Milk")])
    ok(study.request("DELETE", "/candidates/Tea"))
    page = admin(f"study={study.id}&tab=options", failing=["409"])
    for typed, reply in ("Milk", "already has an option 'Milk'"), ("Tea", "Added 1 option."):
        page.get_by_label("New options").fill(typed)
        press(page, "Add")
        says(page, reply)
    expect(figure(page, "Options")).to_have_text("3 and 1 retired")

    agreeing(page).get_by_role("button", name="Edit Tea").first.click()  # its words can still be destroyed
    press(page, "Withdraw for abuse")
    expect(page.locator(".entries .tag")).to_have_text(["Withdrawn"])


def test_settings_are_shown_and_changed_and_the_plan_follows(admin, sqlite_study):
    study = sqlite_study(candidates=options(12), margin=0.125, sampling="focus", max_annotators=120)
    ok(study.request("DELETE", "/candidates/c11"))
    page = admin(f"study={study.id}&tab=settings")
    expect(page.locator(".facts")).to_contain_text("Ask aboutMostly those that can still win")
    expect(page.get_by_label("Good enough to win").locator(":checked")).to_have_text("Within 12.5 points")
    page.get_by_label("Name of the study").fill("Renamed")
    page.get_by_label("Winners wanted").fill("3")
    ok(study.request("PATCH", json={"close_when_decided": True}))  # as in another tab
    press(page, "Save goal")
    says(page, "Saved.")
    press(page, "Save ballot")
    expect(page.get_by_role("heading", level=1)).to_have_text("Renamed")
    assert study.get().items() >= {"top": 3, "margin": 0.125, "close_when_decided": True}.items()

    with page.expect_request("**/plan") as planned:
        open_tab(page, "Share")
    assert planned.value.post_data_json.items() >= {"sampling": "focus", "candidates": 11}.items()
    expect(page.locator(".plan")).to_contain_text("What 120 people will typically showOf your top 3, truly")


def test_a_panel_is_planned_as_one(admin, sqlite_study):
    study = sqlite_study(candidates=options(5), speaks_for="panel", questions_per_ballot=10)
    expect(admin(f"study={study.id}").locator(".plan .figure")).to_have_text("Any number of people")


def test_reopening_says_why_it_closed_again(admin, sqlite_study):
    study = sqlite_study(candidates=options(2), close_when_decided=True, margin=0.1)
    slow = ok(study.take("slow"))
    study.play({f"p{each}": IN_ORDER for each in range(60)})
    wait_until(lambda: study.get()["status"] == "closed")
    ok(study.answer(slow, [{"choice": "left"}]))
    page = admin(f"study={study.id}")
    says(page, "Not counted: 1 answer that came after the study closed")
    press(page, "Reopen study")
    says(page, "it is still decided")
    press(page, "Reopen and keep open")
    expect(page.locator(".title .tag")).to_have_text("Open")
    expect(page.get_by_text("Not counted")).to_have_count(0)
    press(page, "Close study")
    expect(page.locator(".title .tag")).to_have_text("Closed")


def test_personal_links_last_until_they_are_replaced(admin, sqlite_study):
    def keys(button="Download all links"):
        return {row["annotator"]: row["link"].split("=")[1] for row in rows_of(downloaded(page, button))}

    study = sqlite_study(annotator_fields={"Pay": ["Under 25,000"]})
    page = agreeing(admin(f"study={study.id}"))
    page.get_by_label("People to invite").fill("ann\tUnder 25,000\nbob")
    press(page, "Make links")
    first = keys()
    page.get_by_label("People to invite").fill("ann\nbob\nbob\ncy")
    press(page, "Make links")
    says(page, "3 links ready")
    page.reload()
    assert keys().items() > first.items()
    assert ok(study.take(key=first["ann"]))["missing_fields"] == {}
    study.play({"ann": IN_ORDER})
    assert list(keys("Only those yet to answer")) == ["bob", "cy"]

    press(page, "Replace the link of bob")
    says(page, "bob has a new link")
    refused(study.take(key=first["bob"]), 401, "invalid_key")
    before = keys()
    assert before["ann"] == first["ann"]
    unfold(page, "If a link has leaked")
    press(page, "Replace links")
    says(page, "The old ones no longer work")
    for key in before["cy"], study.annotator_key, study.viewer_key:
        refused(study.take(key=key), 401, "invalid_key")
    ok(study.take(key=keys()["cy"]))
    expect(page.get_by_label("Link for answering", exact=True)).to_have_value(
        study.get("/keys")["annotator_url"]
    )
    expect(page.get_by_alt_text("QR code")).not_to_have_js_property("naturalWidth", 0)
    picture = Path(downloaded(page, "Save as PNG").path()).read_bytes()
    assert picture == study.request("GET", "/qr", format="png").content


def test_pasted_people_are_never_merged_or_cut_short(admin, sqlite_study):
    study = sqlite_study(annotator_fields={"Pay": ["Low", "High"]})
    page = admin(f"study={study.id}")
    for pasted, refusal in {
        "Jo Li\tLow\tjo@a.org\nJo Li\tLow\tjo@b.org": "Line 1 has too many columns",
        "Jo Li\tLow\n\nJo Li\tHigh": "Line 3 names “Jo Li” again",
        "ann\n\tLow": "Line 2 has no name",
    }.items():
        page.get_by_label("People to invite").fill(pasted)
        press(page, "Make links")
        says(page, refusal)
    assert study.get("/progress")["invited"] == 0


def test_links_from_an_earlier_admin_key_are_not_left_blank_in_silence(visit, tmp_path):
    database = f"sqlite:///{tmp_path}/panel.db"
    earlier = "the-earlier-admin-key"
    with (
        serving(database, admin_key=earlier) as server,
        httpx.Client(base_url=f"{server}/v1", headers=bearer(earlier)) as client,
    ):
        made = ok(client.post("/studies", json={"name": "P", "kind": "list", "candidates": options(2)}))
        [ann] = ok(Study(client, made).request("POST", "/invitations", {"annotators": ["ann"]}))[
            "invitations"
        ]
    with serving(database) as server, admin_client(server) as client:
        study, page = Study(client, made), agreeing(visit(f"{server}/#key={ADMIN_KEY}"))
        page.get_by_role("link", name="P").last.click()
        page.get_by_label("People to invite").fill("ann\nbob")
        press(page, "Make links")
        says(page, "1 link ready.")
        blank, bob = (row["link"] for row in rows_of(downloaded(page, "Download all links")))
        says(page, "That file has no link for 1 person.")
        assert not blank
        ok(study.take(key=ann["key"]))

        press(page, "Give them new links")
        says(page, "Download the file again.")
        new, same = (row["link"] for row in rows_of(downloaded(page, "Download all links")))
        assert (ok(study.take(key=new.split("=")[1]))["annotator"], same) == ("ann", bob)
        refused(study.take(key=ann["key"]), 401, "invalid_key")
        page.goto("about:blank")


def test_a_restored_panel_is_invited_again_without_retyping(admin, sqlite_study):
    study = sqlite_study(access="invited")
    old = ok(study.request("POST", "/invitations", {"annotators": ["ann", "bob"]}))["invitations"]
    page = admin()
    choose(page, "Restore an export", study.request("GET", "/export").content)
    says(page, "2 people without a link")
    press(page, "Fill in their names")
    expect(page.get_by_label("People to invite")).to_have_value("ann\nbob")
    press(page, "Make links")
    expect(figure(page, "Yet to answer")).to_have_text("2 of 2 invited")
    restored = Study(study.client, study.created | {"id": page.url.split("=")[1]})
    refused(restored.take(key=old[0]["key"]), 401, "invalid_key")


def test_among_many_people_some_are_found_and_one_is_erased(admin, sqlite_study):
    study = sqlite_study(questions_per_ballot=1)
    names = [f"person #{number}" for number in range(400)]
    ok(study.request("POST", "/invitations", {"annotators": names}))
    study.play(dict.fromkeys(names[:397], IN_ORDER))
    page = agreeing(admin(f"study={study.id}&tab=people"))
    listed = page.get_by_role("rowheader")
    expect(listed).to_have_text(names[:25])  # the list of studies has such a button too
    press(page, "Show more")
    expect(listed).to_have_text(names[:50])
    page.get_by_label("Show", exact=True).select_option("Has not answered")
    expect(listed).to_have_text(names[397:])
    page.get_by_label("Search people").fill("#398")
    expect(listed).to_have_text(["person #398"])
    press(page, "Erase person #398")
    expect(figure(page, "Yet to answer")).to_have_text("2 of 399 invited")

    unfold(page, "Exclude by address or time")
    page.get_by_label("Arrived from").fill("2000-01-01T00:00")
    press(page, "Exclude them")
    says(page, "Excluded 397 people.")


def test_quick_ticks_all_count_on_a_slow_connection(admin, sqlite_study):
    study = sqlite_study()
    study.play(dict.fromkeys("abcd", IN_ORDER))
    page, held = admin(f"study={study.id}&tab=people", failing=["ERR_FAILED"]), []
    page.route("**/exclusions", lambda route: held.append(route) if len(held) < 3 else route.continue_())
    for name in "abcb":
        page.get_by_label(f"Exclude {name}", exact=True).click()
    wait_until(lambda: page.wait_for_timeout(20) or len(held) == 3)
    held[2].abort()
    for route in held[1], held[0]:
        route.continue_()

    def excluded():
        page.wait_for_timeout(20)
        return [each["id"] for each in study.get("/annotators", excluded=True)["annotators"]]

    wait_until(lambda: excluded() == ["a", "c"])
    expect(page.get_by_role("table").get_by_role("checkbox", checked=True)).to_have_count(2)


def test_checks_are_added_and_the_flagged_excluded_in_one_step(admin, sqlite_study):
    study = sqlite_study(candidates=options(12), questions_per_ballot=30)
    page = admin(f"study={study.id}&tab=quality")
    unfold(page, "Add a check")
    page.get_by_label("The right answer").fill("A park")
    page.get_by_label("The wrong answer").fill("A pothole")
    press(page, "Add check")
    says(page, "Right: A park · 0 passed")
    press(page, "Retire A park / A pothole")
    says(page, "It is put on no new ballots")
    press(agreeing(page), "Void A park / A pothole")
    says(page, "It no longer counts for or against anyone")
    assert study.get("/checks")["checks"][0]["void"]
    page.get_by_label("Failures allowed").fill("1")
    page.get_by_label("Screen-out link").fill("https://example.org/out")
    press(page, "Save screening")
    says(page, "Saved.")
    assert (
        study.get().items() >= {"max_failed_checks": 1, "screen_out_url": "https://example.org/out"}.items()
    )

    study.play(dict.fromkeys(["ann", "bob"], lambda question: {"choice": "left"}))
    press(page, "Exclude all 2 people")
    says(page, "Nobody is flagged.")
    expect(figure(page, "People")).to_have_text("0 and 2 excluded")


def test_checks_of_profiles_and_of_conversations_are_listed_and_added(admin, sqlite_study):
    study = sqlite_study(**PROFILES)
    page = admin(f"study={study.id}&tab=quality", failing=["422"])
    unfold(page, "Add a check")
    press(page, "Add check")
    says(page, "The check has two options that are the same.")
    page.get_by_role("group", name="The wrong answer").get_by_label("Price").select_option("2000")
    press(page, "Add check")
    says(page, "1000, Red / 2000, Red")
    [check] = study.get("/checks")["checks"]
    assert check["options"][check["best"]]["levels"] == {"Price": 1_000, "Hue": "Red"}
    assert_accessible(page)

    study = sqlite_study(**MODELS)
    turns = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Two and two?"}]
    check = {"id": "sum", "prompt": turns, "options": [turns, "Four"], "best": 1}
    ok(study.request("POST", "/checks", {"checks": [check]}))
    says(admin(f"study={study.id}&tab=quality"), "Right: Four")


def test_a_study_of_ratings_offers_no_training_pairs(admin, sqlite_study):
    page = admin(f"study={sqlite_study(ask='rating').id}&tab=files")
    says(page, "A copy of everything")
    expect(page.get_by_text("Training pairs")).to_have_count(0)


def test_who_is_in_which_camp_is_downloaded(admin, sqlite_study):
    study = sqlite_study()
    study.play(crowd(90, range(6), "most") | crowd(60, range(5, -1, -1), "few"))
    page = admin(f"study={study.id}&tab=files")
    page.get_by_label("Divide into").select_option("2")
    rows = rows_of(downloaded(page, "Camps as CSV"))
    assert len(rows) == 150
    assert {(each["id"].split("-")[0], each["segment"]) for each in rows} == {("most", "0"), ("few", "1")}


def test_imports_are_listed_and_undone_and_a_judge_is_kept_apart(admin, sqlite_study):
    study = sqlite_study()
    page = agreeing(admin(f"study={study.id}&tab=files", PHONE))
    choose(page, "Import comparisons", "winner,loser\nc0,c1\nTea,c1\n", "votes.csv")
    expect(page.get_by_role("listitem")).to_contain_text("votes.csv2 answers")
    page.get_by_label("Name of the source").fill("Judge")
    page.get_by_label("The votes are an automatic").check()
    choose(page, "Import comparisons", "winner,loser\nc2,c3\n")
    says(page, "1 answer · an automatic judge")
    assert study.get("/leaderboard", fresh=True)["answers"] == 2
    page.reload()
    expect(figure(page, "Options")).to_have_text("6")  # Tea is on no ballot
    press(page, "Undo votes.csv")
    says(page, "Removed 2 answers.")
    assert study.get("/leaderboard", fresh=True)["answers"] == 0


def test_a_study_is_exported_deleted_and_restored(admin, sqlite_study):
    study = sqlite_study(name="Managed", questions_per_ballot=2)
    study.play(dict.fromkeys(["ann", "bob"], IN_ORDER))
    page = agreeing(admin(f"study={study.id}&tab=files"))
    assert len(rows_of(downloaded(page, "Answers as CSV"))) == 4
    page.get_by_label("One line for each pair").check()
    assert '"chosen"' in Path(downloaded(page, "Chosen and rejected").path()).read_text()
    whole = downloaded(page, "Whole study")
    assert whole.suggested_filename == "Managed.jsonl"
    open_tab(page, "Settings")
    press(page, "Delete study")
    page.get_by_label("Restore an export").set_input_files(whole.path())
    expect(figure(page, "Answers")).to_have_text("4")
    assert study.request("GET").status_code == 404
