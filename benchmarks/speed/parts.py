"""The features to measure. A part yields each one's name with its action, and is sent the action's outcome.

These are measured over HTTP. Only the simulated annotators use the client, and their time includes its own.
"""

from functools import partial

from benchmarks.speed.bench import TARGETS
from tests.support.driving import ok

RANKINGS = {
    "ranking": "/ranking",
    "ranking, risk-adjusted": "/ranking?objective=risk_adjusted",
    "ranking of a subgroup": "/ranking?where=side:east",
    "ranking of a panel": "/ranking?speaks_for=panel",
}
FITS = {"committee": "/committee?size=3&fresh=true", "segments": "/segments?fresh=true"}
LEADERBOARD = {"leaderboard": "/leaderboard?fresh=true"}
QUALITY = {"quality, flags and agreement": "/quality"}
OF_EVERY_KIND = {
    "ranking, Nash": "/ranking?objective=nash",
    "moments": "/moments?order=2",
    "spread": "/spread",
    "groups": "/groups?field=age",
    "overview": "/overview",
    "report": "/report",
}


def request(study, method, path="", body=None, **query):
    return lambda: ok(study.request(method, path, body, **query))


def whole_study(bench, results, **settings):
    """From its creation to its results. Returns the study."""
    study = yield "create", lambda: bench.create(**settings)
    yield "simulated annotators, in batches", lambda: bench.simulate(study)
    yield from bench.gets(study, results)
    return study


def taken_away(bench, study):
    yield "export as CSV", lambda: bench.download(study, "/export", format="csv")
    exported = yield "export", lambda: bench.download(study, "/export")
    yield "restore", lambda: bench.upload("/studies/import", exported)


def lists(bench):
    costed = [each | {"cost": int(bench.rng.integers(10, 100))} for each in bench.candidates()]
    results = RANKINGS | FITS | LEADERBOARD | QUALITY | OF_EVERY_KIND
    results |= {
        "shortlist": "/ranking?top=5",
        "ranking within a budget": "/ranking?budget=200",
        "committee within a budget": "/committee?budget=200&fresh=true",
        "members of segments": "/segments/members",
        **{f"ranking as {each}": f"/ranking?format={each}" for each in ("csv", "xlsx", "svg")},
        "preference pairs": "/export?format=preferences",
    }
    study = yield from whole_study(bench, results, candidates=costed, questions_per_ballot=5)
    yield from taken_away(bench, study)
    yield "start an audit", request(study, "POST", "/audits", {"members": ["c0", "c1", "c2"]})
    yield "audited annotators", lambda: bench.simulate(study, bench.annotators // 5)
    yield from bench.gets(
        study, {"audited committee": "/committee?members=c0&members=c1&members=c2&fresh=true"}
    )
    yield "correct a wording", request(study, "PATCH", "/candidates/c3", {"text": "Corrected"})
    yield "retire a candidate", request(study, "DELETE", "/candidates/c4")
    yield "ranking after that", request(study, "GET", "/ranking")
    yield "close", request(study, "PATCH", "", {"status": "closed"})
    yield "delete", request(study, "DELETE")


def question_type(ask, bench):
    results = RANKINGS | {"committee": FITS["committee"]} | LEADERBOARD | QUALITY
    study = yield from whole_study(
        bench, results, candidates=bench.candidates(), ask=ask, questions_per_ballot=3
    )
    yield from taken_away(bench, study)


def with_vectors(kind, bench):
    results = RANKINGS | FITS | QUALITY | OF_EVERY_KIND | (LEADERBOARD if kind == "features" else {})
    study = yield from whole_study(bench, results, kind=kind, candidates=bench.candidates(dimension=12))
    unseen = {"candidates": bench.candidates(prefix="unseen", dimension=12)}
    yield "ranking of unseen candidates", request(study, "POST", "/ranking", unseen)
    yield "committee of unseen candidates", request(study, "POST", "/committee", unseen, size=3)
    yield from taken_away(bench, study)


def profiles(bench):
    """The attributes stay the same, and the listed profiles grow."""
    attributes = [{"name": name, "levels": [f"{name}{level}" for level in range(4)]} for name in "ABCDE"]
    listed = [
        {
            "id": f"c{number}",
            "levels": {each["name"]: bench.rng.choice(each["levels"]) for each in attributes},
        }
        for number in range(10 * bench.size)
    ]
    results = {"effects": "/effects", "best of all profiles": "/ranking?among=all"} | RANKINGS | FITS
    results |= {"shares": "/shares?fresh=true"} | QUALITY | OF_EVERY_KIND
    study = yield from whole_study(bench, results, kind="profiles", attributes=attributes, candidates=listed)
    yield from taken_away(bench, study)


def responses(bench):
    """Eight models answer prompts, which have tags. It is the prompts that grow."""
    prompts = [
        {"id": f"p{number}", "text": bench.text(30), "tags": [f"topic-{number % 5}"]}
        for number in range(100 * bench.size)
    ]
    models = [
        {"id": f"model-{number}", "responses": {each["id"]: bench.text(100) for each in prompts}}
        for number in range(9)
    ]
    results = {
        "ranking": "/ranking",
        "ranking by tag": "/ranking?tag=topic-1",
        "leaderboard, controlled for length": "/leaderboard?control=length&fresh=true",
        "list tags": "/tags",
        "list responses": "/responses?context=p0",
        "preference pairs": "/export?format=preferences",
    }
    study = yield from whole_study(bench, results, candidates=models[:8], contexts=prompts)
    yield from taken_away(bench, study)
    yield "add a model", request(study, "POST", "/candidates", {"candidates": models[8:]})
    late = {
        "id": "late",
        "text": bench.text(30),
        "responses": {each["id"]: bench.text(100) for each in models},
    }
    yield "add a prompt", request(study, "POST", "/candidates", {"contexts": [late]})
    yield "ranking after that", request(study, "GET", "/ranking")


def consultation(bench):
    """Weighted, with consent, quotas, attention checks, proposals and translations."""
    candidates, names = bench.candidates(), [f"invited-{each}" for each in range(100 * bench.size)]
    quotas = {"side": dict.fromkeys(["east", "west"], 2 * bench.annotators)}
    settings = {"language": "en", "consent": "I agree.", "proposals": True, "checks_per_ballot": 1}
    study = bench.create(candidates=candidates, targets=TARGETS, quotas=quotas, **settings)
    checks = [
        {"id": f"k{each}", "options": ["Sense", bench.text(4)], "best": 0} for each in range(5 * bench.size)
    ]
    yield "add checks", request(study, "POST", "/checks", {"checks": checks})
    texts = {language: {each["text"]: bench.text(6) for each in candidates} for language in ("es", "fr")}
    yield "translate", request(study, "PATCH", "/translations", {"translations": texts})
    yield "simulated annotators, in batches", lambda: bench.simulate(study)
    weighted = RANKINGS | {"committee": FITS["committee"]} | LEADERBOARD
    yield from bench.gets(study, {f"weighted {name}": path for name, path in weighted.items()} | QUALITY)
    yield "invite", request(study, "POST", "/invitations", {"annotators": names})

    def one_ballot(name):
        fields = {"side": "east", "age": "old"}
        ballot = ok(study.take(name, language="es", consent=True, fields=fields))
        ok(study.answer(ballot, [{"choice": "left"}] * len(ballot["questions"])))

    yield "a translated ballot, taken and answered", lambda: one_ballot("first")
    people = [each.id for each in bench.client.list_annotators(study.id) if each.id.startswith("simulated")]
    proposals = [{"annotator": each, "text": bench.text(12)} for each in people[: 20 * bench.size]]
    first, *_ = yield (
        "proposals, one by one",
        lambda: [request(study, "POST", "/proposals", each)() for each in proposals],
    )
    listed = "proposals", "translations", "checks", "consents", "annotators", "candidates", "invitations.csv"
    yield from bench.gets(study, {f"list {each}": f"/{each}" for each in listed})
    yield "approve a proposal", request(study, "PATCH", f"/proposals/{first['id']}", {"status": "approved"})
    yield "a ballot after that", lambda: one_ballot("second")
    yield "exclude a tenth", request(study, "POST", "/exclusions", {"annotators": people[::10]})
    yield "exclude the flagged", request(study, "POST", "/exclusions", {"flagged": True})
    yield from bench.gets(study, {"progress": "/progress", "progress again": "/progress"})
    yield "erase an annotator", request(study, "DELETE", f"/annotators/{people[1]}")
    yield "ranking after that", request(study, "GET", "/ranking")


def growing(bench):
    """A third of the candidates come late, and ballots focus on the leaders."""
    study = bench.create(candidates=bench.candidates(20), sampling="focus", margin=0.05)
    yield "focused annotators, in batches", lambda: bench.simulate(study, bench.annotators // 2)
    *late, last = bench.candidates(10, "late")
    yield "add late candidates", request(study, "POST", "/candidates", {"candidates": late})
    yield "annotators after that", lambda: bench.simulate(study, bench.annotators // 2)
    yield from bench.gets(study, RANKINGS)
    yield "add one more", request(study, "POST", "/candidates", {"candidates": [last]})
    yield "a ballot after that", lambda: ok(study.take("next"))
    yield "ranking after that", request(study, "GET", "/ranking")


def files(bench):
    """20,000 votes between 30 models, and a file of 1,000 options."""
    (people, judge), study = bench.arena(), bench.create(candidates=[])
    importing = partial(bench.upload, f"/studies/{study.id}/comparisons")
    first = yield "import", lambda: importing(people)
    yield "import a judge", lambda: importing(judge, source="judge", automatic=True)
    results = {
        "leaderboard, Thurstone": "/leaderboard?model=thurstone&fresh=true",
        "leaderboard, controlled": "/leaderboard?control=length&control=position&fresh=true",
        "leaderboard by tag": "/leaderboard?tag=topic-1&fresh=true",
        "leaderboard of the judge": "/leaderboard?source=judge&fresh=true",
        "the judge's agreement": "/agreement",
        "report": "/report",
    }
    yield from bench.gets(study, LEADERBOARD | results)
    yield from taken_away(bench, study)
    yield "undo an import", request(study, "DELETE", f"/imports/{first['id']}")
    options = bench.table("options.csv", {"option": [each["text"] for each in bench.candidates(1_000)]})
    yield "read a file of options", lambda: bench.upload("/candidates/read", options)
    long = bench.create(candidates=[])
    yield "add a file of options", lambda: bench.upload(f"/studies/{long.id}/candidates/file", options)
    ok(long.take("first"))
    yield "add one more", request(long, "POST", "/candidates", {"candidates": [{"id": "late"}]})
    yield "a ballot after that", lambda: ok(long.take("second"))


def plans(bench):
    count, attributes = 30 * bench.size, [{"name": each, "levels": [1, 2, 3]} for each in "ABCD"]
    bodies = {
        "list": ("", {"kind": "list", "candidates": count, "margin": 0.1}),
        "list, with focus": ("", {"kind": "list", "candidates": count, "margin": 0.1, "sampling": "focus"}),
        "list, with orders": ("", {"kind": "list", "candidates": count, "margin": 0.1, "ask": "rank"}),
        "features": ("", {"kind": "features", "candidates": count, "dimension": 12, "margin": 0.1}),
        "directions": ("", {"kind": "directions", "candidates": count, "dimension": 12, "margin": 0.1}),
        "profiles": ("", {"kind": "profiles", "attributes": attributes, "annotators": bench.annotators}),
        "advice": ("/advice", {"goal": "winner", "candidates": count, "annotators": bench.annotators}),
        "comparisons": ("/comparisons", {"candidates": count, "answers": 5 * bench.annotators}),
        "preview": ("/ballot", {"name": "A study", "kind": "list", "candidates": bench.candidates()}),
    }
    for name, (path, body) in bodies.items():
        yield name, lambda path=path, body=body: ok(bench.http.post(f"/plan{path}", json=body))
