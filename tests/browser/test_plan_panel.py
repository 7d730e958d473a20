import pytest
from playwright.sync_api import expect

from tests.browser.visiting import DESKTOP, PHONE, fits, headed, press
from tests.support.driving import options
from tests.support.servers import ADMIN_KEY


@pytest.fixture
def admin(visit, sqlite_server):
    def sign_in(view, device):
        page = visit(f"{sqlite_server}/#key={ADMIN_KEY}", device)
        expect(page.get_by_role("link", name="New study")).to_be_visible()
        page.goto(f"{sqlite_server}/#{view}")
        return page

    return sign_in


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_plan_leads_with_the_typical_case_and_what_a_budget_shows(admin, device):
    page = admin("new", device)
    plan, people = page.locator(".plan"), page.get_by_label("People you can ask")
    expect(people).to_be_hidden()
    page.get_by_label("Name").fill("Planned")
    page.get_by_label("Options", exact=True).fill("\n".join(map(str, range(30))))
    expect(plan).to_contain_text("What 300 people will typically show")
    expect(plan.locator(".suggestion")).to_contain_text("options that can still win")

    with page.expect_response("**/plan") as planned:
        people.fill("5000")
    found = planned.value.json()
    expect(plan.locator(".figure")).to_contain_text("About")
    shown = int(plan.locator(".figure").inner_text().split()[1].replace(",", ""))
    assert shown == pytest.approx(found["typical"], rel=0.05)
    expect(plan).to_contain_text(f"Options ruled out{found['learning']['ruled_out']} of 30")
    expect(plan).to_contain_text("Chance that the study is decidedover 95%")
    assert fits(page)

    people.fill("-3")  # which is no setting of the study
    press(page, "Create study")
    headed(page, "Planned")


def test_a_running_study_is_planned_with_its_own_sampling_and_places(admin, sqlite_study):
    study = sqlite_study(candidates=options(12), sampling="focus", top=3, max_annotators=120)
    page = admin("", DESKTOP)
    with page.expect_request("**/plan") as planned:
        page.evaluate("id => location.hash = `study=${id}`", study.id)
    assert planned.value.post_data_json["sampling"] == "focus"
    expect(page.locator(".plan")).to_contain_text("What 120 people will typically show")
    expect(page.locator(".plan")).to_contain_text("Of your top 3, truly there")
    expect(page.locator(".suggestion")).to_have_count(0)


def test_a_panel_is_planned_as_one(admin, sqlite_study):
    study = sqlite_study(candidates=options(5), speaks_for="panel", questions_per_ballot=10)
    page = admin("", DESKTOP)
    page.evaluate("id => location.hash = `study=${id}`", study.id)
    expect(page.locator(".plan .figure")).to_have_text("Any number of people")
