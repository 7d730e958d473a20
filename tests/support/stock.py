"""A small study of every kind, with simulated annotators, that between them use every table."""

from functools import partial

import numpy as np

from tests.support.driving import Study, ok, options, side

_COMPARISONS = "annotator,left,right,winner\n" + "".join(
    f"past-{row % 3},c{row % 5},c{(row + 1 + row // 5) % 5},{('left', 'right', 'tie')[row % 3]}\n"
    for row in range(15)
)


def _answer(theta, vectors, scale, question):
    def margin(left):
        other = question.get("against") or question["right"]
        return theta @ (vectors[left["id"]] - vectors[other["id"]])

    if question["type"] == "rating":
        return {"rating": int(np.clip(2.5 + 2 * theta @ vectors[question["option"]["id"]], 0, 4))}
    if question["type"] in ("rank", "best_worst"):
        order = sorted((each["id"] for each in question["options"]), key=lambda name: -theta @ vectors[name])
        return {"order": order} if question["type"] == "rank" else {"best": order[0], "worst": order[-1]}
    if question["type"] == "pick":
        pick = max(question["options"], key=lambda option: theta @ vectors[option["id"]])
        return {"pick": pick["id"], **(side(margin(pick)) if question.get("against") else {})}
    difference = (
        theta @ question["direction"] if question["type"] == "direction" else margin(question["left"])
    )
    if scale == "difference":
        return {"value": round(difference, 2)}
    return side(difference) | ({"strong": True} if scale == "graded" and abs(difference) > 0.5 else {})


def every_kind(client):
    """The studies, by name. Their annotators are p0 to p11, candidates c0 to c4, and contexts x and y."""
    rng = np.random.default_rng(0)
    points = rng.uniform(-1, 1, (6, 3)).round(2)
    vectors = {f"c{number}": point for number, point in enumerate(points)}
    placed = [each | {"features": list(vectors[each["id"]])} for each in options(5)]
    contexts = [{"id": name, "text": f"Prompt {name}"} for name in "xy"]
    systems = [
        each | {"responses": {name: f"{each['id']} on {name}" for name in "xy"}} for each in options(5)
    ]
    responses = [each | {"context": "xy"[number // 3]} for number, each in enumerate(placed)]
    attributes = [{"name": name, "min": -1, "max": 1} for name in ("cost", "time", "risk")]
    wanted = {
        "list": {"candidates": options(5), "ballots_per_annotator": 2},
        "focus": {"candidates": options(5), "sampling": "focus", "scale": "difference", "access": "invited"},
        "systems": {"candidates": systems, "contexts": contexts},
        "directions": {"kind": "directions", "candidates": placed},
        "attributes": {
            "kind": "directions",
            "candidates": placed,
            "attributes": attributes,
            "scale": "graded",
        },
        "orders": {"candidates": options(5), "ask": "rank", "options_per_question": 3},
        "extremes": {"candidates": systems, "contexts": contexts, "ask": "best_worst"},
        "ratings": {"candidates": options(5), "ask": "rating"},
        "features": {"kind": "features", "candidates": placed},
        "responses": {"kind": "features", "candidates": responses, "contexts": contexts},
    }

    def play(study, numbers):
        for group in "ab":
            people = {
                f"p{number}": partial(_answer, rng.normal(0.5, size=3), vectors, study.created["scale"])
                for number in numbers[group == "b" :: 2]
            }
            study.play(people, {"side": group})

    common = {"questions_per_ballot": 3, "annotator_fields": {"side": ["a", "b"]}}
    studies = {name: Study.create(client, name=name, **common, **each) for name, each in wanted.items()}
    for name, study in studies.items():
        play(study, range(6))
        if name in ("list", "directions", "features"):
            ok(study.request("POST", "/audits", {"members": ["c0", "c1"]}))
        play(study, range(6, 12))

    study, csv = studies["list"], {"Content-Type": "text/csv"}
    ok(client.post(f"/studies/{study.id}/comparisons", content=_COMPARISONS, headers=csv))
    ok(
        study.request(
            "POST", "/candidates", {"candidates": [{"id": "c5", "text": "A latecomer \N{SNOWMAN}"}]}
        )
    )
    play(study, range(4))
    ok(study.request("DELETE", "/candidates/c4"))
    ok(study.request("POST", "/exclusions", {"annotators": ["p11"]}))
    ok(study.request("PATCH", "/candidates/c0", {"text": "Option nought", "cost": 5, "exclusive": "park"}))
    _consult(study)
    _evaluate(studies["systems"], partial(play, studies["systems"], range(12, 16)))
    return studies


def _evaluate(study, play):
    """Tags, a late conversation, a judge, a draft and an attention check."""
    turns = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Prompt z"}]
    responses = {each["id"]: f"{each['id']} on z" for each in options(5)}
    late = {"id": "z", "text": turns, "tags": ["chat"], "responses": responses}
    ok(study.request("POST", "/candidates", {"contexts": [late]}))
    play()
    votes, judge = (
        "context,left,right,winner\nx,c0,c1,left\nw,c1,c2,tie\n",
        {"source": "j", "automatic": True},
    )
    ok(study.client.post(f"/studies/{study.id}/comparisons", content=votes, params=judge))
    ok(study.request("PUT", "/drafts/c9", {"responses": {"x": "c9 on x"}}))
    check = {"id": "k", "prompt": "Say yes.", "options": ["Yes", "No"], "best": 0}
    ok(study.request("POST", "/checks", {"checks": [check]}))


def _consult(study):
    """Consent, translations and proposals, none of which changes a result."""
    change = {"language": "en", "introduction": "Hello.", "proposals": True, "quotas": {"side": {"a": 50}}}
    ok(study.request("PATCH", json=change | {"consent": "I agree."}))
    ok(study.request("PATCH", "/translations", {"translations": {"fr": {"I agree.": "J'accepte."}}}))
    proposal = {"annotator": "p0", "text": "A bridge", "language": "fr", "consent": True}
    ok(study.request("POST", "/proposals", proposal))
    ok(study.request("PATCH", json={"consent": None, "quotas": None}))
