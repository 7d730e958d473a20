import httpx
import pytest
from playwright.sync_api import expect

from tests.browser.visiting import DESKTOP, PHONE, answer, at_question, fits, headed, site
from tests.support.driving import by_scores, options
from tests.support.servers import ADMIN_KEY, free_port, serving_apart


@pytest.fixture
def admin(visit, sqlite_server):
    def sign_in(view, *arguments, **settings):
        page = visit(f"{sqlite_server}/#key={ADMIN_KEY}", *arguments, **settings)
        expect(page.get_by_role("link", name="New study")).to_be_visible()
        page.goto(f"{sqlite_server}/#{view}")
        return page

    return sign_in


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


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
        page.get_by_label("Name").fill("Lunch")
        page.get_by_label("Options", exact=True).fill("Soup\n\n  Pie \nSalad\n")
        expect(page.locator(".plan")).to_contain_text("About")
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
    press(other, "Sign out")
    other.reload()
    headed(other, "Sign in")


def test_a_study_from_a_file_keeps_the_form_through_mistakes(admin, sqlite_study):
    page = admin("new", PHONE, failing=["422"])

    def choose(name, content):
        page.get_by_label("Choose a file").set_input_files({"name": name, "mimeType": "", "buffer": content})

    page.get_by_label("Name").fill("From a file")
    choose("options.txt", "Café\r\nThé".encode("cp1252"))
    expect(page.locator(".warning")).to_contain_text("not UTF-8")
    choose("options.txt", "Café\r\nCafé".encode("utf-8-sig"))
    expect(page.get_by_label("Options", exact=True)).to_have_value("Café\nCafé")
    press(page, "Create study")
    expect(page.locator(".warning")).to_contain_text("'Café' is given 2 times")

    choose("options.csv", 'ID;Text\r\na;"Tea; hot"\r\nb;Café\r\n'.encode("utf-8-sig"))
    expect(page.get_by_text("2 options from options.csv")).to_be_visible()
    page.get_by_text("More settings").click()
    page.get_by_label("Groups to compare").fill("Floor: ground, first")
    page.get_by_label("How people answer").select_option("graded")
    assert fits(page)
    press(page, "Create study")
    headed(page, "From a file")
    assert fits(page)

    client, path = sqlite_study().client, f"/studies/{page.url.split('=')[1]}"
    made = client.get(path).json()
    assert (made["scale"], made["margin"]) == ("graded", 0.1)
    assert made["annotator_fields"] == {"Floor": ["ground", "first"]}
    assert [each["text"] for each in client.get(f"{path}/candidates").json()["candidates"]] == [
        "Tea; hot",
        "Café",
    ]


def test_managing_a_study(admin, sqlite_study):
    study = sqlite_study(name="Managed", questions_per_ballot=2)
    study.play(dict.fromkeys(["ann", "bob"], by_scores({each["id"]: 0 for each in options(6)})))
    page = admin(f"study={study.id}")
    page.on("dialog", lambda dialog: dialog.accept())

    press(page, "Preview a ballot")
    answer(page, 1)
    at_question(page, 2)
    page.keyboard.press("Escape")
    assert study.get()["answers"] == 4

    page.get_by_label("Exclude bob").click()
    expect(page.get_by_label("Exclude bob")).to_be_checked()
    assert study.get("/ranking")["annotators"] == 1

    page.get_by_label("People to invite").fill("cy")
    press(page, "Make links")
    key = page.get_by_label("Personal links").input_value().split("=")[1]
    assert study.take(key=key).json()["annotator"] == "cy"

    press(page, "Close study")
    expect(page.get_by_role("button", name="Reopen study")).to_be_visible()
    assert study.get()["status"] == "closed"

    with page.expect_download() as download:
        press(page, "Whole study")
    assert download.value.suggested_filename == "Managed.jsonl"
    press(page, "Delete")
    page.get_by_label("Restore an export").set_input_files(download.value.path())
    expect(page.get_by_text("4 answers about 6 options")).to_be_visible()
    assert study.request("GET").status_code == 404
