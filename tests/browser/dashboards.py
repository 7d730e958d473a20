"""Reading the dashboard as people do, and crowds for it to be about."""

import re
from math import ceil, floor

from playwright.sync_api import expect

from tests.support.driving import by_scores, options

API_WORDING = re.compile(
    r"`|\w=\w|\b[a-z]+_[a-z_]+\b|\b(?:body|query)\.\w|moment of order|\bundefined\b|\bnull\b|\bNaN\b|\[object"
)


def crowd(count, order, name="person"):
    """People who all rank the candidates with those numbers in that order."""
    answer = by_scores({f"c{number}": -place for place, number in enumerate(order)})
    return {f"{name}-{number}": answer for number in range(count)}


def divided_town(new_study, **settings):
    """The north likes Option 0 best, and the south Option 1."""
    fields = {"district": ["north", "south & east"], "age": ["young", "old"]}
    study = new_study(candidates=options(4), annotator_fields=fields, **settings)
    for age in fields["age"]:
        study.play(crowd(150, [0, 2, 3, 1], f"north-{age}"), {"district": "north", "age": age})
        study.play(crowd(75, [1, 2, 3, 0], f"south-{age}"), {"district": "south & east", "age": age})
    return study


def settled(page):
    """Waits for every card, and checks that none speaks as the API does, even in what is folded away."""
    expect(page.locator(".panel:visible").first).to_be_visible()
    expect(page.locator("[aria-busy]:visible")).to_have_count(0)
    text = " ".join(page.locator("#verdict, .panel:visible").all_text_contents())
    found = API_WORDING.search(text)
    assert not found, text[max(found.start() - 100, 0) : found.end() + 100]
    return page


def opened(visit, study, *arguments, choices="", **settings):
    return settled(visit(study.created["dashboard_url"] + choices, *arguments, **settings))


def cards(page):
    """The ids of the cards that have their usual place, in order."""
    return page.locator(".panels:not(.waiting) > .panel:visible").evaluate_all(
        "all => all.map(one => one.id)"
    )


def points(value):
    return f"{value:+}".replace("+0", "0").replace("-", "\N{MINUS SIGN}")


def span(lower, upper):
    """A range in points, rounded outward."""
    return f"{points(floor(100 * lower + 1e-6))} to {points(ceil(100 * upper - 1e-6))}"
