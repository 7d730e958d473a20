"""Reading on the ballot page: Markdown, conversations, long responses, images and profiles."""

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import assert_accessible
from tests.browser.responses import TWO_THOUSAND_WORDS, models
from tests.browser.visiting import PHONE, at_question, fits, headed, link, press, shown, site, stored
from tests.support.driving import ok

PICTURE = (
    200,
    {"Content-Type": "image/svg+xml"},
    b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 3"/>',
)


def style(locator, name):
    return locator.first.evaluate(f"(each) => getComputedStyle(each).{name}")


def test_long_responses_with_code_a_table_and_maths_on_a_phone(visit, sqlite_study):
    study = sqlite_study(markup="markdown", **models(*TWO_THOUSAND_WORDS))
    page = visit(link(study), PHONE)
    at_question(page, 1)
    expect(page.locator("#prompt em")).to_have_text("sorted")
    first, second = page.get_by_role("article").all()
    expect(first).to_contain_text("Servers cost $5 and $10.")
    assert "monospace" in style(first.locator("pre code"), "fontFamily")
    above, below = (each.bounding_box() for each in first.locator("mfrac").first.locator("> *").all())
    assert above["y"] < below["y"]
    for wide in first.locator("pre"), first.locator(".scrolls"):
        wide.press("ArrowRight")  # which scrolls it, and is no vote
        expect(wide).not_to_have_js_property("scrollLeft", 0)
    assert fits(page)

    def read(letter):
        """A driver's own click may scroll the page first."""
        page.get_by_role("button", name=f"Read {letter}").dispatch_event("click")

    bar = page.locator(".reading-bar [aria-current=location]")
    paragraph = first.get_by_text("A sorted list").nth(9)
    paragraph.scroll_into_view_if_needed()
    expect(bar).to_have_text("Read A")
    read("B")
    expect(second.get_by_role("heading").first).to_be_in_viewport()
    expect(bar).to_have_text("Read B")
    read("A")
    expect(paragraph).to_be_in_viewport()
    second.get_by_text("A sorted list").last.scroll_into_view_if_needed()
    expect(bar).to_have_text("Read B")
    expect(bar).to_be_in_viewport()
    assert stored(study) == []
    press(page, "Prefer B")
    headed(page, "Thank you")
    assert stored(study) == ["right"]


def test_markup_in_a_response_runs_and_loads_nothing(visit, sqlite_study):
    asked = []
    with site(lambda request: asked.append(request.path) or PICTURE) as host:
        raw = [
            f'<img src="{host}/1" onerror="document.title = 1">',
            "<script>document.title = 2</script>",
            f'<iframe src="{host}/3"></iframe><link rel="stylesheet" href="{host}/4">',
        ]
        text = "\n\n".join(
            [
                *raw,
                f"![chart]({host}/5) [more]({host}/6) [run](javascript:alert(7)) <{host}/8>",
                rf"$\href{{{host}/9}}{{x}} \style{{background:url({host}/10)}}{{y}}$",
                rf"$\text{{<img src={host}/11>}}$",
                f"```html\n</code></pre>{raw[0]}\n```",
            ]
        )
        chat = [{"role": "user", "content": text}, {"role": "assistant", "content": text}]
        page = visit(link(sqlite_study(markup="markdown", **models(text, chat, prompt=text))))
        at_question(page, 1)
        for each in page.locator(".link, math").all():
            each.click()
        for rendered in page.locator(".rendered").all():
            assert all(each in rendered.inner_text() for each in raw)
        expect(page.locator(".rendered")).to_have_count(3)
        expect(
            page.locator(".rendered :is(a, img, script, iframe, link, [href], [src], [style])")
        ).to_have_count(0)
        assert (page.title(), asked) == ("A study", [])


def test_conversations_name_their_speakers_in_the_page_s_language(visit, sqlite_study):
    chat = [{"role": role, "content": "*One*\ntwo"} for role in ("system", "user", "assistant", "user")]
    page = visit(link(sqlite_study(**models("Yes", "No", prompt=chat))) + "&lang=de")
    expect(page.locator("#prompt .role")).to_have_text(["System", "Nutzer", "Assistent", "Nutzer"])
    assert page.locator("#prompt .plain").first.inner_text() == "*One*\ntwo"


@pytest.mark.parametrize("markup", ["plain", "markdown"])
def test_short_code_is_not_centred_and_an_empty_response_says_so(visit, sqlite_study, markup):
    page = visit(link(sqlite_study(markup=markup, **models("```\nif a:\n    b()\n```", ""))))
    at_question(page, 1)
    assert "This response is empty." in shown(page)
    assert style(page.locator(".option .text:not(.empty)"), "textAlign") == "start"
    assert "model-" not in page.content()


def test_long_members_of_a_committee_can_be_read_under_the_study_s_own_question(visit, sqlite_study):
    services = [{"id": f"c{n}", "text": f"Service {n}. " + "It does much. " * 40 * (n + 1)} for n in range(5)]
    study = sqlite_study(question="Which should be cut?", candidates=services, questions_per_ballot=1)
    ok(study.request("POST", "/audits", {"members": ["c0", "c1", "c4"]}))
    pick = ok(study.take("ann"))["questions"][1]
    page = visit(f"{link(study)}&annotator=ann", PHONE)
    press(page, "Skip")
    at_question(page, 2)
    headed(page, "Which should be cut?")
    assert "favourite" not in page.get_by_role("main").inner_text()
    for card in page.get_by_role("article").all():
        assert card.locator(".text").bounding_box()["y"] - card.bounding_box()["y"] < 60
    assert_accessible(page)
    place = next(place for place, each in enumerate(pick["options"]) if each != pick["against"])
    press(page, "ABC"[place])
    press(page, "Neither")
    headed(page, "Thank you")
    assert stored(study, "left")[1] == pick["options"][place]["id"]


def pictured(sqlite_study, host):
    candidates = [{"id": f"internal-{number}", "image_url": f"{host}/{number}.svg"} for number in range(2)]
    return sqlite_study(candidates=candidates, questions_per_ballot=1)


def test_images_take_no_vote_until_all_are_there_and_can_be_enlarged(visit, sqlite_study):
    held = []
    with site(lambda _: PICTURE) as host:
        study = pictured(sqlite_study, host)
        page = visit(
            link(study),
            PHONE,
            failing=["404"],
            before=lambda page: page.route("**/1.svg", lambda route: held.append(route)),
        )
        cards = page.locator("button.option")

        def takes_no_vote(words):
            at_question(page, 1)
            expect(page.get_by_text(words).filter(visible=True)).to_have_count(1)
            for control in *cards.all(), page.get_by_role("button", name="Neither"):
                expect(control).to_be_disabled()
            expect(page.get_by_role("button", name="Skip")).to_be_enabled()
            page.keyboard.press("a")
            assert "internal" not in page.content()

        takes_no_vote("Loading…")
        box = cards.last.bounding_box()
        for route in held:
            route.fulfill(status=404)
        takes_no_vote("This image could not be loaded.")
        assert_accessible(page)
        page.unroute_all()
        press(page, "Try again")
        expect(cards.first).to_be_enabled()
        page.evaluate("scrollTo(0, 0)")
        assert cards.last.bounding_box() == box
        assert cards.first.locator("img").bounding_box()["width"] > 250

        press(page, "Enlarge")
        enlarged = page.get_by_role("dialog").get_by_role("img", name="Option A")
        enlarged.click()
        assert enlarged.bounding_box()["width"] > 600
        page.keyboard.press("a")
        press(page, "Close")
        cards.last.click()
        headed(page, "Thank you")
    assert stored(study) == ["right"]


def test_two_profiles_are_a_table_on_a_phone(visit, sqlite_study):
    attributes = [
        {"name": "Brand", "levels": ["Acme", "<i>Bolt</i>", "Unpronounceable" * 3]},
        {"name": "Price", "levels": [800, 1200], "unit": "$"},
    ]
    study = sqlite_study(kind="profiles", attributes=attributes, questions_per_ballot=1)
    [question] = ok(study.take("ann"))["questions"]
    page = visit(f"{link(study)}&annotator=ann", PHONE)
    for one, other in zip(question["left"]["profile"], question["right"]["profile"], strict=True):
        cells = page.get_by_role("row", name=one["name"]).get_by_role("cell")
        expect(cells).to_have_text([one["text"], other["text"]])
        left, right = (each.bounding_box() for each in cells.all())
        assert left["x"] + left["width"] < 160 < right["x"]
    press(page, "Prefer B")
    headed(page, "Thank you")
    assert stored(study) == ["right"]
