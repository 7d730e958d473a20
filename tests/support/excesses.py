"""Requests that go far past the service's limits, or stay within them at the greatest cost."""

import json
import re
import resource
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

from hustings.schemas import limits
from tests.support.driving import Study, by_type
from tests.support.servers import ADMIN_KEY, admin_client, bearer, serving_apart

MEMORY = 10**9


@contextmanager
def capped_study(folder):
    """Yields a study with answers, and its server's process, which cannot have more than `MEMORY` bytes."""
    with serving_apart(f"sqlite:///{folder}/h.db") as (url, process), admin_client(url) as client:
        resource.prlimit(process.pid, resource.RLIMIT_DATA, (MEMORY, MEMORY))
        candidates = [{"id": f"c{number}", "features": [number, 1]} for number in range(5)]
        study = Study.create(client, kind="directions", candidates=candidates)
        study.play({f"p{number}": by_type([1, number - 10]) for number in range(20)})
        yield study, process


def peak_memory(process):
    return 1_024 * int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])


def send(study, method, path, body=b"", key=ADMIN_KEY, headers=()):
    """The status and text of the reply, which may come before the request has all been sent."""
    url = study.client.base_url
    headers = {"Content-Type": "application/json", **bearer(key), **dict(headers)}
    with closing(HTTPConnection(url.host, url.port, timeout=120)) as connection:
        with suppress(ConnectionError):
            connection.request(method, f"/v1/studies{path}", body, headers)
        response = connection.getresponse()
        return response.status, response.read().decode()


def _list(item, count):
    return b"[" + ((item + b",") * count)[:-1] + b"]"


def _numbered(pattern, count):
    return b",".join(pattern % number for number in range(count))


def _new(**settings):
    """Values in bytes are JSON already."""
    values = {"name": "A study", "kind": "list", **settings}.items()
    fields = (
        b'"%s":%s' % (k.encode(), v if isinstance(v, bytes) else json.dumps(v).encode()) for k, v in values
    )
    return "POST", "", b"{" + b",".join(fields) + b"}"


def tenfold(study, name):
    """The arguments for `send` that exceed the limit of that name ten times over."""
    here, n = f"/{study.id}", int(10 * getattr(limits, name))

    def post(path, field, value, key=ADMIN_KEY):
        return "POST", here + path, b'{"%s":%s}' % (field, value), key

    def wide_batch():
        wide = Study.create(study.client, kind="directions", dimension=1_000, questions_per_ballot=100)
        return "POST", f"/{wide.id}/ballots/batch", json.dumps({"annotators": [{}] * (n // 100_000)})

    def translate(translations, path=here):
        return "PATCH", f"{path}/translations", b'{"translations":%s}' % translations

    def long_translations():
        names = list(map(str, range(n // 40_000)))
        listed = Study.create(study.client, language="en", candidates=[{"id": name} for name in names])
        long = {"fr": {name: name + "x" * 40_000 for name in names}}
        return translate(json.dumps(long).encode(), f"/{listed.id}")

    def checks(count, length=1):
        listed = [{"id": str(k), "options": ["x" * length, "y"], "best": 0} for k in range(count)]
        return "POST", f"/{Study.create(study.client).id}/checks", json.dumps({"checks": listed})

    def reason():
        answers = b'{"answers":[{"choice":"left","reason":"%s"}]}' % (b"x" * n)
        return "PUT", f"{here}/ballots/x/answers", answers, study.annotator_key

    def declared(path, key):
        return "POST", path, b"{", key, {"Content-Length": n}

    def unmeasured(path, key):
        return "POST", path, (b" " * 2**16 for _ in range(n // 2**16)), key

    requests = {
        "ID_LENGTH": lambda: _new(candidates=[{"id": "x" * n}]),
        "NAME_LENGTH": lambda: _new(name="x" * n),
        "TEXT_LENGTH": lambda: _new(question="x" * n),
        "URL_LENGTH": lambda: _new(completion_url="https://example.org/" + "x" * n),
        "MAGNITUDE": lambda: _new(margin=n),
        "AMOUNT": lambda: _new(candidates=[{"id": "x", "cost": n}]),
        "CANDIDATES": lambda: _new(kind="features", candidates=_list(b'{"id":"x"}', n)),
        "LIST_CANDIDATES": lambda: _new(candidates=b"[%s]" % _numbered(b'{"id":"%d"}', n)),
        "CONTEXTS": lambda: _new(contexts=_list(b'{"id":"x","text":""}', n)),
        "TAGS": lambda: _new(contexts=[{"id": "x", "text": "", "tags": list(map(str, range(n)))}]),
        "TURNS": lambda: _new(contexts=[{"id": "x", "text": [{"role": "user", "content": ""}] * n}]),
        "UNSEEN_CANDIDATES": lambda: post(
            "/ranking", b"candidates", _list(b'{"id":"x"}', n), study.viewer_key
        ),
        "DIMENSION": lambda: _new(kind="directions", dimension=n),
        "ATTRIBUTES": lambda: _new(attributes=[{"name": str(k), "min": 0, "max": 1} for k in range(n)]),
        "FEATURES": lambda: _new(candidates=[{"id": "x", "features": [0] * n}]),
        "ORDER": lambda: ("GET", f"{here}/moments?order={n}"),
        "COMMITTEE": lambda: ("GET", f"{here}/committee?size={n}"),
        "TOP": lambda: ("GET", f"{here}/ranking?top={n}"),
        "QUESTIONS_PER_BALLOT": lambda: _new(questions_per_ballot=n),
        "BATCH": lambda: post("/ballots/batch", b"annotators", _list(b"{}", n)),
        "BATCH_NUMBERS": wide_batch,
        "RATINGS": lambda: _new(ask="rating", ratings=list(map(str, range(n)))),
        "REASON_LENGTH": reason,
        "CHECKS": lambda: checks(n),
        "CHECKS_PER_BALLOT": lambda: _new(checks_per_ballot=n),
        "CHECKS_LENGTH": lambda: checks(n // 40_000, 40_000),
        "FIELDS": lambda: _new(annotator_fields={str(k): ["x"] for k in range(n)}),
        "CATEGORIES": lambda: _new(annotator_fields={"x": list(map(str, range(n)))}),
        "PROPOSAL_LENGTH": lambda: post("/proposals", b"text", b'"%s"' % (b"x" * n), study.annotator_key),
        "LANGUAGES": lambda: translate(b"{%s}" % _numbered(b'"en-%d":{}', n)),
        "TRANSLATED_LENGTH": long_translations,
        "PAGE": lambda: ("GET", f"?limit={n}"),
        "HEADERS": lambda: ("GET", "", b"", "x" * n),
        "PUBLIC_BODY": lambda: unmeasured(f"{here}/ballots", study.annotator_key),
        "VIEWER_BODY": lambda: unmeasured(f"{here}/ranking", study.viewer_key),
        "ADMIN_BODY": lambda: declared("", ADMIN_KEY),
        "UPLOAD": lambda: declared(f"{here}/comparisons", ADMIN_KEY),
        "ADDED_FILE": lambda: declared(f"{here}/candidates/file", ADMIN_KEY),
        "BYTES_PER_PART": lambda: _new(candidates=_list(b"{}", 10 * limits.ADMIN_BODY // (n // 10))),
        "BYTES_PER_VALUE": lambda: _new(baseline=_list(b"0", limits.ADMIN_BODY // 2 - 50)),  # all that fit
    }
    return requests[name]()


# No one request can exceed these.
_NOT_OF_A_REQUEST = {
    "LASTING_EXCLUSIONS",
    "PENDING_PROPOSALS",
    "PIECE",
    "QUESTIONS_PER_ANNOTATOR",
    "REVISIONS",
    "REVISION_SECONDS",
    "SMALLEST_GROUP",
    "UNREAD",
    "WAITING",
}
LIMITS = [name for name in vars(limits) if name.isupper() and name not in _NOT_OF_A_REQUEST]


def costly_bodies(most):
    """By name, bodies that a route of `most` bytes has to parse, each with a fault in every part."""
    parts, values = most // limits.BYTES_PER_PART - 10, most // limits.BYTES_PER_VALUE - 10
    members = _numbered(b'"%d":0', parts)
    return {
        "empty objects": b'{"candidates":%s}' % _list(b"{}", parts),
        "unknown fields": b"{%s}" % members,
        "wrong responses": b'{"candidates":[{"id":"x","responses":{%s}}]}' % members,
        "wrong numbers": b'{"candidates":[{"id":"x","features":%s}]}' % _list(b'"xx"', values),
        "deep nesting": b"[" * parts,
        "a long number": b"1" * most,
    }
