"""People who come to a ballot from another site, and go back to it."""

import pytest
from playwright.sync_api import expect

from tests.browser.visiting import NO_STORAGE, answer, at_question, headed, html, link, press, site, stored
from tests.support.driving import ok

UNFILLED = [
    "{{%PID%}}",
    "${workerId}",
    "%CODE%",
    "%ACCOUNT%",
    "[%ID%]",
    "%5Bid%5D",
    "{id}",
    "<id>",
    "*|ID|*",
    "$ID",
]
REAL = ["ann+lee@example.org", "{3F2504E0-4F89-11D3-9A0C-0305E82C3301}", "A1B2_c-3"]


def test_an_unfilled_placeholder_names_nobody_and_a_plus_stays_a_plus(visit, sqlite_study):
    study = sqlite_study(annotator_fields={"age": ["65+", "younger"]})
    page = visit(link(study) + "&age=65+" + "".join(f"&annotator={each}" for each in UNFILLED))
    at_question(page, 1)
    for name in REAL:
        with page.expect_response("**/ballots"):
            page.goto(f"{link(study)}&annotator={name}")
    stranger, *named = study.get("/annotators")["annotators"]
    assert (stranger["id"].isalnum(), len(stranger["id"]), stranger["fields"]) == (True, 28, {"age": "65+"})
    assert [each["id"] for each in named] == REAL


def framing(study, attributes=""):
    return html(f"""<h1>Survey</h1><output id="heard"></output>
        <iframe src="{link(study)}" width="600" height="600" {attributes}></iframe>
        <script>onmessage = ({{ data }}) => heard.append(JSON.stringify(data))</script>""")


@pytest.mark.parametrize("sandboxed", [False, True])
def test_finishing_in_a_frame_tells_the_parent_and_takes_the_whole_tab_on(visit, sqlite_study, sandboxed):
    with site(html("<h1>Paid</h1>")) as platform:
        study = sqlite_study(questions_per_ballot=1, completion_url=platform)
        with site(framing(study, 'sandbox="allow-scripts allow-same-origin"' * sandboxed)) as survey:
            page = visit(survey, failing=["Unsafe attempt to initiate navigation"])
            frame = page.frame_locator("iframe")
            answer(frame, 1)
            expect(page.locator("output")).to_have_text(
                f'{{"type":"hustings","study":"{study.id}","outcome":"finished","completion_url":"{platform}"}}'
            )
            frame.get_by_role("link", name="Finish").click()
            headed(frame if sandboxed else page, "Paid")


@pytest.mark.parametrize("script", ["0", NO_STORAGE], ids=["storage", "no storage"])
def test_the_offer_to_finish_outlasts_a_reload_and_going_on(visit, sqlite_study, script):
    with site(html("<h1>Paid</h1>")) as platform:
        study = sqlite_study(questions_per_ballot=1, ballots_per_annotator=None, completion_url=platform)
        page = visit(link(study), before=lambda page: page.add_init_script(script))
        finish = page.get_by_role("link", name="Finish")
        at_question(page, 1)
        expect(finish).to_have_count(0)
        answer(page, 1)
        headed(page, "Thank you")
        page.reload()
        expect(finish).to_be_visible()
        assert study.get("/quality")["ballots"] == {"complete": 1, "unfinished": 0, "unanswered": 0}
        press(page, "Answer more")
        at_question(page, 1)
        page.reload()
        at_question(page, 1)
        finish.click()
        headed(page, "Paid")


def test_someone_who_is_screened_out_is_sent_to_their_own_link(visit, sqlite_study):
    with site(lambda request: html(f"<h1>{request.path}</h1>")(request)) as platform:
        links = {"completion_url": f"{platform}/paid", "screen_out_url": f"{platform}/out"}
        study = sqlite_study(questions_per_ballot=1, max_failed_checks=0, proposals=True, **links)
        ok(study.request("POST", "/checks", {"checks": [{"id": "c", "options": ["Bad", "Good"], "best": 1}]}))
        page = visit(link(study), failing=["409"])
        answer(page, 1, 2)
        for _ in range(2):
            headed(page, "This study has no more questions for you")
            expect(page.get_by_role("main").get_by_role("button")).to_have_count(0)
            expect(page.get_by_role("link", name="Finish")).to_have_attribute("href", f"{platform}/out")
            page.reload()
        headed(page, "/out")
    assert stored(study)
