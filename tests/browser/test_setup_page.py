"""Signing in to the set-up page, and what holds for all of it."""

import httpx
from playwright.sync_api import expect

from tests.browser.accessibility import assert_accessible
from tests.browser.organising import figure, open_tab, says, unfold
from tests.browser.visiting import DESKTOP, PHONE, answer, at_question, headed, link, press, site
from tests.support.driving import by_scores, ok, options
from tests.support.servers import ADMIN_KEY, free_port, serving_apart


def test_from_sign_in_to_result_behind_a_proxy_that_sees_no_key(visit, tmp_path):
    port, seen = free_port(), []

    def forward(request):
        seen.append(f"{request.path} {request.headers['Referer']}")
        if not request.path.startswith("/vote/"):
            return 404, {}, b""
        body = request.rfile.read(int(request.headers["Content-Length"] or 0))
        path, headers = (
            request.path.removeprefix("/vote"),
            dict(request.headers) | {"Accept-Encoding": "identity"},
        )
        reply = upstream.request(request.command, path, headers=headers, content=body)
        return reply.status_code, reply.headers, reply.content

    with (
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as upstream,
        site(forward) as proxy,
        serving_apart(
            f"sqlite:///{tmp_path}/hustings.db",
            port=port,
            output=tmp_path / "log",
            HUSTINGS_PUBLIC_URL=f"{proxy}/vote",
            HUSTINGS_LOG_LEVEL="debug",
        ),
    ):
        page = visit(
            f"{proxy}/vote/#key={ADMIN_KEY}", DESKTOP | {"permissions": ["clipboard-read", "clipboard-write"]}
        )
        page.get_by_role("link", name="New study").click()
        page.get_by_label("Name of the study").fill("Lunch")
        page.get_by_label("Options", exact=True).fill("Soup\n\n  Pie \nSalad\n")
        expect(page.locator(".plan")).to_contain_text("About")
        press(page, "Preview the ballot")
        at_question(page.frame_locator("iframe"), 1)
        press(page, "Close")
        press(page, "Create study")
        press(page, "Copy")
        ballot = page.evaluate("navigator.clipboard.readText()")
        results = page.get_by_label("Link to the results").input_value()
        assert ADMIN_KEY not in page.url

        dashboard = visit(results)
        expect(dashboard.locator(".sentence")).to_have_text("No answers yet.")
        for device in PHONE, DESKTOP, PHONE:
            person = visit(ballot, device)
            answer(person, 1, 2, 3)
            headed(person, "Thank you")
        expect(dashboard.locator("#verdict")).to_contain_text("From 9 answers by 3 people")
        expect(dashboard.locator(".sentence")).to_contain_text("Pie is ahead")
        dashboard.close()
        expect(figure(page, "People")).to_have_text("3")

        page.goto(ballot.replace("#", "/#"))
        at_question(page, 1)
        page.goto(f"{proxy}/vote/docs")
        page.get_by_role("button", name="/healthz").first.click()
        press(page, "Try it out")
        press(page, "Execute")
        expect(page.locator(".live-responses-table")).to_contain_text('"ok"')

    written = "\n".join([*seen, (tmp_path / "log").read_text()])
    assert "answer_ballot" in written
    assert [key for key in (ADMIN_KEY, ballot.split("=")[1], results.split("=")[1]) if key in written] == []
    assert all(line.startswith("/vote/") and line.endswith(" None") for line in seen)


def test_the_key_is_kept_for_the_tab_unless_asked_to_stay(visit, sqlite_server):
    page = visit(sqlite_server, failing=["401"])
    for key in "wrong", ADMIN_KEY:
        expect(page.get_by_role("alert", include_hidden=True)).to_contain_text(
            "" if key == "wrong" else "not this"
        )
        page.get_by_label("Admin key").fill(key)
        press(page, "Sign in")
    page.reload()
    expect(page.get_by_role("link", name="New study")).to_be_visible()
    other = page.context.new_page()
    other.goto(sqlite_server)
    headed(other, "Sign in")
    page.get_by_label("Stay signed in").check()
    other.reload()
    expect(other.get_by_role("link", name="New study")).to_be_visible()


def test_signing_out_reaches_every_tab(admin, sqlite_server):
    first = admin()
    second, away = first.context.new_page(), first.context.new_page()
    for tab in second, away:
        tab.goto(f"{sqlite_server}/#key={ADMIN_KEY}")
        expect(tab.get_by_role("link", name="New study")).to_be_visible()
    away.goto(f"{sqlite_server}/healthz")
    press(first, "Sign out")
    headed(second, "Sign in")
    away.go_back()
    for tab in away, second:
        tab.reload()
        headed(tab, "Sign in")
    assert ADMIN_KEY not in second.evaluate("JSON.stringify([localStorage, sessionStorage])")
    assert_accessible(second)


def test_a_final_slash_or_a_wrong_address_gives_a_page(visit, sqlite_study, sqlite_server):
    study = sqlite_study()
    page = visit(link(study).replace("#", "/?annotator=ann#"), failing=["404"])
    at_question(page, 1)
    assert [each["id"] for each in study.get("/annotators")["annotators"]] == ["ann"]
    page.goto(f"{sqlite_server}/no/such/page/")
    headed(page, "There is no page here")
    assert_accessible(page)
    page.get_by_role("link").click()
    headed(page, "Sign in")


def test_refusals_use_the_pages_own_words(admin, sqlite_study):
    page = admin(f"study={sqlite_study().id}", failing=["409", "422"])
    page.get_by_label("People to invite").fill("ann\n" + "b" * 201)
    press(page, "Make links")
    says(page, "Entry 2 of the people may have at most 200 characters.")
    open_tab(page, "Options")
    page.get_by_label("New options").fill("a candidate\na candidate")
    press(page, "Add")
    says(page, "The option 'a candidate' is given 2 times.")
    open_tab(page, "Quality")
    page.get_by_label("Screen-out link").fill("https://example.org/out")
    press(page, "Save screening")
    says(page, "“Screen-out link” needs “Failures allowed”")


def test_every_view_is_accessible(admin, sqlite_study):
    def check():
        for summary in page.locator("summary:visible").all():
            summary.click()
        assert_accessible(page)

    settings = {"max_annotators": 2, "proposals": True, "language": "en"}
    study = sqlite_study(name="Unbroken" * 9, annotator_fields={"Pay": ["Under 25,000", "More"]}, **settings)
    ok(study.request("POST", "/invitations", {"annotators": ["someone.with.a.long.name@example.org"]}))
    study.play(dict.fromkeys(["ann", "bob"], by_scores({each["id"]: 0 for each in options(6)})))
    ok(study.request("POST", "/proposals", {"annotator": "ann", "text": "A bridge"}))
    page = admin()
    check()
    page.get_by_role("link", name="New study").click()
    page.get_by_label("What drives a choice").check()
    page.get_by_label("Attributes have").select_option("ranges")
    unfold(page, "People and groups")
    press(page, "Add a group")
    unfold(page, "People and groups")
    check()
    page.evaluate("id => location.hash = `study=${id}`", study.id)
    for tab in "Share", "Options", "People", "Quality", "Settings", "Files":
        open_tab(page, tab)
        check()


def test_a_study_is_made_and_corrected_by_keyboard_alone(admin):
    def reach(target):
        expect(target).to_be_visible()
        for _ in range(60):
            if target.evaluate("(element) => element === document.activeElement"):
                return
            page.keyboard.press("Tab")
        raise AssertionError(f"Tab never reached {target}")

    def use(role, name, keys="Enter", text=""):
        reach(page.get_by_role(role, name=name, exact=role != "radio"))
        page.keyboard.type(text) if text else page.keyboard.press(keys)

    page = admin()
    use("link", "New study")
    use("radio", "One winner", "ArrowDown")
    use("spinbutton", "How many winners", text="2")
    use("textbox", "Options", text="Tae\nCoffee\nMilk")
    use("textbox", "Name of the study", text="Drinks")
    use("button", "Preview the ballot")
    frame = page.frame_locator("iframe")
    at_question(frame, 1)
    page.keyboard.press("a")
    at_question(frame, 2)
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Preview the ballot")).to_be_focused()
    use("button", "Create study")
    use("link", "Options")
    use("button", "Edit Tae")
    page.keyboard.press("Control+a")
    page.keyboard.type("Tea")
    use("button", "Save")
    expect(page.get_by_role("button", name="Edit Tea")).to_be_focused()
