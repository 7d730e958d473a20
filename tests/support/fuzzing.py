"""Schemathesis on every operation in the OpenAPI document, aimed at things that exist to get past 404."""

import re
from collections import Counter

import hypothesis
import requests
import schemathesis
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.support.driving import ok
from tests.support.servers import ADMIN_KEY, bearer
from tests.support.stock import every_kind

_CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
_CANDIDATES = st.sampled_from([f"c{number}" for number in range(6)])
_EXISTING = {
    "candidate": _CANDIDATES,
    "annotator": st.sampled_from([f"p{number}" for number in range(12)]),
    "audit": st.integers(0, 2),
    "context": st.sampled_from("xy"),
    "where": st.sampled_from([["side:a"], []]),
    "members": st.lists(_CANDIDATES, max_size=3, unique=True),
    "keep": st.lists(_CANDIDATES, max_size=2, unique=True),
}
_ODD = [
    "-1",
    "0",
    "7",
    "1e300",
    "99999999999999999999",
    "null",
    "true",
    "[]",
    "{}",
    '""',
    '"c1"',
    '"\\u0000"',
]


@schemathesis.serializer("application/x-ndjson", "text/csv")
def _as_is(_, value):
    return value if isinstance(value, bytes) else str(value).encode(errors="replace")


@st.composite
def _damaged(draw, files):
    """One of the files with one word or number changed, since random bytes fail at the first line."""
    text = draw(st.sampled_from(files))
    word = draw(st.sampled_from(list(re.finditer(r'"[^"]*"(?!:)|(?<=[\[,:])[\w.-]+', text))))
    return (text[: word.start()] + draw(st.sampled_from(_ODD)) + text[word.end() :]).encode()


def fuzz(url, client, seed, examples):
    """Write, read what that left, then delete. Returns how many replies had each status, and the failures."""
    schema = schemathesis.openapi.from_url(f"{url}/openapi.json")
    schema.config.generation.update(with_security_parameters=False)
    stock = every_kind(client).values()
    ballots = {study.id: ok(study.take("waiting"))["id"] for study in stock}
    files = {
        media_type: _damaged([study.request("GET", "/export", format=name).text for study in stock])
        for media_type, name in {"application/x-ndjson": "jsonl", "text/csv": "csv"}.items()
    }
    studies, statuses, failures = list(ballots), Counter(), {}

    def attempt(case, data):
        if "study" in case.path_parameters:
            case.path_parameters["study"] = study = data.draw(st.sampled_from(studies))
            if "ballot" in case.path_parameters and data.draw(st.integers(0, 3)) < 3:
                case.path_parameters["ballot"] = ballots.get(study, "none")
        for part in case.path_parameters, case.query, case.body:
            for name in _EXISTING:
                if isinstance(part, dict) and name in part and data.draw(st.integers(0, 3)) < 3:
                    part[name] = data.draw(_EXISTING[name])
        if case.media_type in files and data.draw(st.integers(0, 3)) < 3:
            case.body = data.draw(files[case.media_type])
        response = case.call(headers=bearer(ADMIN_KEY), session=session, timeout=120)
        statuses[response.status_code] += 1
        try:
            case.validate_response(response, checks=_CHECKS)
        except schemathesis.errors.FailureGroup as group:
            failures.setdefault(case.operation.label, f"{group.exceptions[0]}\n{group.message}")
        if response.status_code == 201 and "dashboard_url" in response.json():
            created.append(response.json()["id"])

    def order(operation):
        return {"get": 1, "delete": 2}.get(operation.method.lower(), 0), -len(operation.path)

    settings = hypothesis.settings(
        max_examples=examples,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
        derandomize=False,
        database=None,
        deadline=None,
    )
    with requests.Session() as session:
        for operation in sorted((each.ok() for each in schema.get_all_operations()), key=order):
            created = []
            cases = st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode])
            hypothesis.seed(seed)(settings(hypothesis.given(cases, st.data())(attempt)))()
            studies = studies + created[-8:]
    return statuses, failures
