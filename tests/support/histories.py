"""Random histories: everything that can happen to a study, done by simulated annotators and an admin."""

from itertools import count

from tests.support.driving import ok, options

PEOPLE = [f"p{number}" for number in range(8)]
FIELDS = {"side": ["a", "b"]}
_CONTEXTS = [{"id": name, "text": f"Prompt {name}", "tags": [name]} for name in "xy"]
_VECTORS = [
    each | {"features": [number / 3 - 1, number % 2, 1 - number % 3]}
    for number, each in enumerate(options(7))
]
_SYSTEMS = {  # the first three respond alike to x
    "contexts": _CONTEXTS,
    "candidates": [
        each | {"responses": {"x": f"Response {max(number, 2)}", "y": f"Another {number}"}}
        for number, each in enumerate(options(5))
    ],
}
_RESPONSES = {  # the first two read alike
    "kind": "features",
    "contexts": _CONTEXTS,
    "candidates": [
        each | {"context": "xy"[number // 4], "text": f"Response {max(number, 1)}"}
        for number, each in enumerate(_VECTORS)
    ],
}
_ATTRIBUTES = [{"name": name, "min": -1, "max": 1} for name in ("cost", "time", "risk")]
STUDIES = {
    "pairs": {},
    "orders": {"ask": "rank"},
    "focus": {"sampling": "focus", "scale": "difference"},
    "extremes": {"ask": "best_worst", "sampling": "focus"},
    "systems": _SYSTEMS | {"ask": "rank", "options_per_question": 3},
    "ratings": {"kind": "features", "candidates": _VECTORS, "dimension": 2, "ask": "rating"},
    "responses": _RESPONSES,
    "directions": {
        "kind": "directions",
        "candidates": _VECTORS,
        "attributes": _ATTRIBUTES,
        "scale": "graded",
    },
}


def any_answer(rng, question, scale):
    if rng.random() < 0.1:
        return {"choice": "skip"}
    if question["type"] == "rating":
        return {"rating": rng.randrange(5)}
    order = [each["id"] for each in question.get("options", ())]
    rng.shuffle(order)
    if question["type"] == "rank":
        return {"order": [order[:2], *order[2:]] if rng.random() < 0.3 else order}
    if question["type"] == "best_worst":
        return {"best": order[0], "worst": order[-1]}
    verdicts = [{"choice": "tie"}, {"choice": "both_bad"}, *2 * [{"choice": "left"}, {"choice": "right"}]]
    if scale == "graded":
        verdicts += [{"choice": "left", "strong": True}, {"choice": "right", "strong": True}]
    if scale == "difference":
        verdicts = [{"choice": "both_bad"}, *({"value": value} for value in (-7.5, -1, 0, 0, 2, 30))]
    return rng.choice(verdicts) | ({"pick": order[0]} if order else {})


class History:
    """Each event is a method. `given` keeps the answers that the study must have, by ballot id."""

    def __init__(self, study, rng):
        self.study, self.rng, self.given = study, rng, {}
        self._ballots, self._serials = {}, count()

    def events(self):
        """Every event once and the commonest more often, in any order but for those that undo another."""
        events = [*4 * [self.answer], *3 * [self.revise], *2 * [self.import_file, self.invite]]
        events += [self.exclude, self.erase, self.correct, self.add_candidate, self.retire, self.audit]
        events.append(self.close)
        if self.study.created["kind"] == "list" and self.study.created["context_count"]:
            events += [self.add_prompt, self.add_prompt, self.retag]
        self.rng.shuffle(events)
        for event, undoing in (
            (self.import_file, self.undo_import),
            (self.exclude, self.include),
            (self.close, self.reopen),
        ):
            events.insert(self.rng.randint(events.index(event) + 1, len(events)), undoing)
        return [self.answer, *events]

    def _try(self, method, path, body=None, unless=()):
        """The reply, or None if it is refused with one of the codes in `unless`."""
        response = self.study.request(method, path, body)
        return None if response.is_error and response.json()["code"] in unless else ok(response)

    def _candidates(self):
        return [each for each in self.study.get("/candidates")["candidates"] if not each["retired"]]

    def _contexts(self):
        return [each["id"] for each in self.study.get("/contexts")["contexts"]]

    def _rivals(self):
        """Two candidates that may be compared."""
        listed = self._candidates()
        return self.rng.sample([each["id"] for each in listed if each["context"] in (None, "x")], 2)

    def _someone(self):
        return self.rng.choice(self.study.get("/annotators")["annotators"])["id"]

    def _any_answer(self, question):
        return any_answer(self.rng, question, self.study.created["scale"])

    def answer(self):
        for name in self.rng.sample(PEOPLE, 5):
            taken = self._try(
                "POST", "/ballots/batch", {"annotators": [name]}, ("study_closed", "annotator_done")
            )
            for ballot in taken["ballots"] if taken else ():
                assert ballot["answers"] == self.given.get(ballot["id"], [])
                rest = ballot["questions"][len(ballot["answers"]) :][: self.rng.choice([1, 2, None])]
                self._store(ballot, ballot["answers"] + list(map(self._any_answer, rest)))

    def revise(self):
        for name in self.rng.sample(list(self.given), min(len(self.given), 4)):
            ballot, answers = self._ballots[name], list(self.given[name])
            place = self.rng.randrange(len(answers))
            answers[place] = self._any_answer(ballot["questions"][place])
            self._store(ballot, answers, revise=True)

    def _store(self, ballot, answers, revise=False):
        self._try("PUT", f"/ballots/{ballot['id']}/answers", {"answers": answers, "revise": revise})
        self._ballots[ballot["id"]], self.given[ballot["id"]] = ballot, answers

    def invite(self):
        invited = [
            {"annotator": name, "fields": {"side": "ab"[PEOPLE.index(name) % 3 == 0]}}
            for name in self.rng.sample(PEOPLE, 4)
        ]
        self._try("POST", "/invitations", {"annotators": invited})

    def import_file(self):
        rows = ["annotator,left,right,winner,value,candidate,rating"]
        for name in [*self.rng.sample(PEOPLE, 4), "", "a stranger"]:
            left, right = self._rivals()
            rows += [
                f"{name},{left},{right},,{self.rng.randint(-3, 3)},,",
                f"{name},,,,,{left},{len(rows) % 5}",
            ]
        if self.study.created["kind"] == "list" and not self.study.created["context_count"]:
            rows.append(f"p0,{left},imported {next(self._serials)},right,,,")
        ok(self.study.client.post(f"/studies/{self.study.id}/comparisons", content="\n".join(rows)))

    def undo_import(self):
        self._try("DELETE", f"/imports/{self.rng.choice(self.study.get('/imports')['imports'])['id']}")

    def exclude(self):
        self._try("POST", "/exclusions", {"annotators": [self._someone(), self._someone()]})

    def include(self):
        excluded = [each["id"] for each in self.study.get("/annotators")["annotators"] if each["excluded"]]
        self._try("POST", "/exclusions", {"annotators": excluded[:1] or None, "excluded": False})

    def erase(self):
        self._try("DELETE", f"/annotators/{(name := self._someone())}")
        self.given = {
            each: answers for each, answers in self.given.items() if self._ballots[each]["annotator"] != name
        }

    def correct(self):
        wording = {"text": f"Corrected {next(self._serials)}"}
        self._try("PATCH", "", {"question": "Which is better?"})
        if self.study.created["context_count"]:
            self._try("PATCH", "/contexts/x", wording)
            if self.study.created["kind"] == "list":
                wording["responses"] = {"x": "Response 4"}  # which another has too
        self._try("PATCH", f"/candidates/{self._rivals()[0]}", wording)

    def add_candidate(self):
        late, created = {"id": "late", "text": "A latecomer"}, self.study.created
        if created["kind"] != "list":
            late |= {"features": [0.5, -0.5, 0.2], "context": "x" if created["context_count"] else None}
        elif created["context_count"]:
            late["responses"] = {name: f"Late to {name}" for name in self._contexts()}
        self._try("POST", "/candidates", {"candidates": [late]})

    def add_prompt(self):
        """Some of its responses are likely to read alike."""
        responses = {each["id"]: f"Response {self.rng.randrange(4)}" for each in self._candidates()}
        late = {"id": f"z{next(self._serials)}", "text": "A late prompt", "responses": responses}
        self._try("POST", "/candidates", {"contexts": [late | {"tags": [self.rng.choice("xy")]}]})

    def retag(self):
        self._try("PATCH", f"/contexts/{self.rng.choice(self._contexts())}", {"tags": ["x", "y"]})

    def retire(self):
        self._try("DELETE", f"/candidates/{self._rivals()[0]}")

    def audit(self):
        members = self.rng.sample([each["id"] for each in self._candidates()[:3]], 2)
        self._try("POST", "/audits", {"members": members}, ("not_identifiable",))

    def close(self):
        self._try("PATCH", "", {"status": "closed"})

    def reopen(self):
        self._try("PATCH", "", {"status": "open"})
