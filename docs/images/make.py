"""`python -m docs.images.make [GUIDE ...]` remakes the manual's screenshots. It needs Chromium.

Each guide's own examples are run against a temporary service, and the pages that they leave are photographed.
`demo` is the README's picture.
"""

import io
import os
import shutil
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from hustings.client import Client
from hustings.simulate import example
from hustings.simulate.playing import LABEL
from hustings.simulate.rehearsal import rehearse
from hustings.studies import desk
from tests.browser.dashboards import settled
from tests.browser.organising import enter_options
from tests.browser.visiting import at_question, press
from tests.support import examples
from tests.support.servers import ADMIN_KEY, serving

HERE = Path(__file__).parent.resolve()
PHONE = {"width": 360, "height": 560, "scale": 2}
BORDER = 14

PROMPT = "In Python, how do I remove duplicates from a list and keep its order?"
RESPONSES = {
    "short": "Use a dictionary, whose keys keep their order:\n\n"
    "```python\nunique = list(dict.fromkeys(items))\n```\n\nThe items must be **hashable**.",
    "long": "Remember what you have seen:\n\n```python\nseen, unique = set(), []\nfor item in items:\n"
    "    if item not in seen:\n        seen.add(item)\n        unique.append(item)\n```",
}


def visit(browser, url, width=1000, height=800, scale=1):
    size = {"width": width, "height": height}
    page = browser.new_page(viewport=size, device_scale_factor=scale, reduced_motion="reduce")
    page.goto(url)
    return page


def set_up_page(browser, view, **size):
    page = visit(browser, f"{os.environ['HUSTINGS_URL']}/#key={ADMIN_KEY}", **size)
    expect(page.get_by_role("link", name="New study")).to_be_visible()
    page.goto(f"{os.environ['HUSTINGS_URL']}/#{view}")
    return page


def dashboard(browser, client, study, choices="", **size):
    return settled(visit(browser, client.get_keys(study).dashboard_url + choices, **size))


def ballot(browser, client, study, **size):
    return visit(browser, client.get_keys(study).annotator_url, **size)


def photo(page, *parts):
    """The smallest rectangle around the elements that these selectors find, or else the window."""
    if not parts:
        return Image.open(io.BytesIO(page.screenshot()))
    page.evaluate("scrollTo(0, 0)")
    boxes = [page.locator(part).first.bounding_box() for part in parts]
    left, top = (max(min(box[side] for box in boxes) - BORDER, 0) for side in "xy")
    right = max(box["x"] + box["width"] for box in boxes) + BORDER
    bottom = max(box["y"] + box["height"] for box in boxes) + 5  # short of the next line of text
    clip = {"x": left, "y": top, "width": right - left, "height": bottom - top}
    return Image.open(io.BytesIO(page.screenshot(clip=clip, full_page=True)))


def save(name, *photos):
    """Side by side, each in a thin frame, and in few colours to keep the file small."""
    gap = 40
    width = sum(each.width + 2 + gap for each in photos) - gap
    sheet, left = Image.new("RGB", (width, max(each.height for each in photos) + 2), "white"), 0
    for each in photos:
        sheet.paste("#c8c8c4", (left, 0, left + each.width + 2, each.height + 2))
        sheet.paste(each, (left + 1, 1))
        left += each.width + 2 + gap
    few = sheet.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    few.save(HERE / f"{name}.png", optimize=True)


def follow(guide, client):
    """Runs the guide's examples, and returns their study, reopened and under its first name."""
    examples.run(str(HERE.parent / "guides" / f"{guide}.md"))
    study = client.get_study(os.environ["STUDY"])
    return client.change_study(study, status="open", name=study.name.removesuffix(LABEL))


def demo(browser, client):
    town = example.town()
    study = client.create_study(candidates=town.candidates, **example.SETTINGS)
    rehearse(client, study, town, 500, audit=True)
    page = dashboard(browser, client, study, width=1280)
    save("dashboard", photo(page, ".masthead", "#ranking .key.thick"))


def pick_a_winner(browser, client):
    study = follow("pick-a-winner", client)
    page = set_up_page(browser, "new", width=1060, height=1400)
    page.get_by_label("People you can ask").fill("200")
    enter_options(page, Path("hours.txt").read_text().splitlines())
    page.get_by_label("Name of the study").fill("Library hours")
    page.get_by_label("Question", exact=True).fill(study.question)
    page.get_by_label("Question", exact=True).blur()
    expect(page.locator(".plan")).to_contain_text("What 200 people will typically show")
    save("winner-form", photo(page, "main .card", "main .card:has(textarea)", ".plan >> xpath=.."))

    page = dashboard(browser, client, study, width=900)
    save("winner-result", photo(page, "#verdict", "#ranking .key.thick", "#ranking header"))
    at_question(page := ballot(browser, client, study, **PHONE), 1)
    save("winner-ballot", photo(page))


def run_a_consultation(browser, client):
    study = follow("run-a-consultation", client)
    page = dashboard(browser, client, study, "&budget=400000", width=1160)
    save("consultation-result", photo(page, "#verdict", "#ranking .key.thick", "#committee header"))

    for text in "A skate park by the station", "More street trees, please":
        client.propose(study, "simulated-resident", text, consent=True)
    page = set_up_page(browser, f"study={study.id}&tab=options", width=900)
    expect(page.get_by_text("A skate park by the station").first).to_be_visible()
    save("consultation-proposals", photo(page, ".card:has(h2:text-is('Proposals'))"))

    page = ballot(browser, client, study, **PHONE)
    expect(page.get_by_role("button", name="I agree")).to_be_visible()
    welcome = photo(page)
    press(page, "I agree")
    page.get_by_label("Age", exact=True).select_option(label="Under 40")
    press(page, "Start")
    at_question(page, 1)
    page.mouse.move(0, 0)
    save("consultation-ballot", welcome, photo(page))


def evaluate_models(browser, client):
    study = follow("evaluate-models", client)
    client.retire_candidate(study, "newer")  # which the guide adds after it has read the result
    save("models-headline", photo(dashboard(browser, client, study, width=900), "#verdict"))
    page = dashboard(browser, client, study, "&control=length", width=900)
    save("models-leaderboard", photo(page, "#leaderboard"))

    readable = client.create_study(
        name="Four models",
        kind="list",
        question=study.question,
        markup="markdown",
        contexts=[{"id": "prompt", "text": PROMPT}],
        candidates=[{"id": model, "responses": {"prompt": text}} for model, text in RESPONSES.items()],
    )
    page = ballot(browser, client, readable, height=700)
    expect(page.locator(".question:not(.settling) pre").first).to_be_visible()
    save("models-ballot", photo(page))


def value_attributes(browser, client):
    study = follow("value-attributes", client)
    page = dashboard(browser, client, study, width=900)
    save("attributes-effects", photo(page, "#effects"))
    save("attributes-shares", photo(page, "#ranking", "#shares"))
    at_question(page := ballot(browser, client, study, **PHONE), 1)
    press(page, "Skip")  # to a pair that differs in more than its price
    at_question(page, 2)
    page.mouse.move(0, 0)
    save("attributes-ballot", photo(page))


def rank_a_file(browser, client):
    study = follow("rank-a-file", client)
    save("file-dashboard", photo(dashboard(browser, client, study, width=900), "#verdict", "#leaderboard"))
    save("file-report", photo(visit(browser, Path("report.html").resolve().as_uri(), width=900)))


SUBJECTS = {
    each.__name__.replace("_", "-"): each
    for each in (demo, pick_a_winner, run_a_consultation, evaluate_models, value_attributes, rank_a_file)
}


def main(names):
    expect.set_options(timeout=60_000)
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name in names or SUBJECTS:
            desk._rng = np.random.default_rng(0)  # the same ballots every time
            with TemporaryDirectory() as folder, chdir(folder), serving(f"sqlite:///{folder}/db") as url:
                os.environ.update(HUSTINGS_URL=url, HUSTINGS_KEY=ADMIN_KEY)
                with Client() as client:
                    SUBJECTS[name](browser, client)
                for context in browser.contexts:
                    context.close()


if __name__ == "__main__":
    main(sys.argv[1:])
