"""Errors are in words that can be shown to people."""

import httpx
import pytest

from tests.support.driving import refused

BROWSER = {"Accept": "text/html,*/*"}


@pytest.mark.parametrize(
    ("method", "path", "body", "detail"),
    [
        ("POST", "/invitations", {"annotators": ["a", ""]}, "Entry 2 of `annotators` may not be empty."),
        ("POST", "/invitations", {"annotators": [7]}, "Entry 1 of `annotators` must be text."),
        (
            "POST",
            "/invitations",
            {"annotators": [{"annotator": "a" * 201}]},
            "`annotator` of entry 1 of `annotators` may have at most 200 characters.",
        ),
        ("POST", "/candidates", {"candidates": [{}]}, "`id` of entry 1 of `candidates` is missing."),
        (
            "PATCH",
            "",
            {"top": 1.5, "margin": -1},
            "`margin` must be at least 0. `top` must be a whole number.",
        ),
        ("PATCH", "", {"max_annotators": 10**10}, "`max_annotators` must be at most 1,000,000,000."),
        ("PATCH", "", {"status": "shut"}, "`status` must be 'open' or 'closed'."),
        ("PATCH", "", {"quotas": {"": {}}}, "A name in `quotas` may not be empty."),
        (
            "PATCH",
            "",
            {"completion_url": "x.org"},
            "`completion_url` must start with http:// or https:// and hold no spaces.",
        ),
        ("PATCH", "", [], "The request must be an object."),
    ],
)
def test_a_refusal_names_the_field_and_the_cause(sqlite_study, method, path, body, detail):
    assert refused(sqlite_study().request(method, path, body), 422, "invalid_request") == detail


def test_a_browser_gets_a_page_and_a_program_gets_json(sqlite_server):
    for path, status in ("/answer/", 404), ("/no/such/<b>page", 404), ("/v1/studies", 401):
        page = httpx.get(sqlite_server + path, headers=BROWSER)
        assert (page.status_code, page.headers["content-type"]) == (status, "text/html; charset=utf-8")
        assert httpx.get(sqlite_server + path).json()["status"] == status
