"""Running a study over HTTP in a few lines."""

import numpy as np

from tests.support.servers import bearer


def options(count):
    return [{"id": f"c{number}", "text": f"Option {number}"} for number in range(count)]


def side(difference):
    return {"choice": "left" if difference > 0 else "right" if difference < 0 else "tie"}


def by_scores(scores):
    """An annotator with a score for each candidate id, as a function from a question to an answer."""

    def answer(question):
        if question["type"] == "pair":
            return side(scores[question["left"]["id"]] - scores[question["right"]["id"]])
        pick = max((option["id"] for option in question["options"]), key=scores.get)
        return {"pick": pick, **side(scores[pick] - scores[question["against"]["id"]])}

    return answer


def by_type(theta, features=None):
    """An annotator of a directions study. Picks need the candidates' `features`, by id."""

    def answer(question):
        if question["type"] == "direction":
            return side(np.dot(theta, question["direction"]))
        return {
            "pick": max(
                (each["id"] for each in question["options"]), key=lambda c: np.dot(theta, features[c])
            )
        }

    return answer


def ok(response):
    assert response.is_success, response.text
    return response.json() if response.content else None


def refused(response, status, code):
    """Returns the problem's detail."""
    assert (response.status_code, response.json().get("code")) == (status, code), response.text
    assert response.headers["content-type"] == "application/problem+json"
    return response.json()["detail"]


class Study:
    """A study on a server. Requests are relative to it, and made as the admin unless `key` is given."""

    def __init__(self, client, created):
        self.client, self.created, self.id = client, created, created["id"]
        self.annotator_key, self.viewer_key = created["annotator_key"], created["viewer_key"]

    @classmethod
    def create(cls, client, **settings):
        defaults = {"name": "A study", "kind": "list"}
        if settings.get("kind", "list") == "list":
            defaults["candidates"] = options(6)
        return cls(client, ok(client.post("/studies", json=defaults | settings)))

    def on(self, client):
        """The same study through another server."""
        return Study(client, self.created)

    def request(self, method, path="", json=None, key=None, **params):
        headers = bearer(key) if key else None
        return self.client.request(
            method, f"/studies/{self.id}{path}", json=json, params=params, headers=headers
        )

    def get(self, path="", **params):
        return ok(self.request("GET", path, **params))

    def take(self, annotator=None, key=None, **body):
        return self.request("POST", "/ballots", {"annotator": annotator, **body}, key)

    def answer(self, ballot, answers, key=None):
        return self.request("PUT", f"/ballots/{ballot['id']}/answers", {"answers": answers}, key)

    def play(self, people, fields=None):
        """One whole ballot from each of `people`, a function from question to answer by annotator id."""
        names = list(people)
        for start in range(0, len(names), 1_000):
            arrivals = [{"annotator": name, "fields": fields or {}} for name in names[start : start + 1_000]]
            ballots = ok(self.request("POST", "/ballots/batch", {"annotators": arrivals}))["ballots"]
            answered = [
                {"id": ballot["id"], "answers": list(map(people[ballot["annotator"]], ballot["questions"]))}
                for ballot in ballots
            ]
            ok(self.request("POST", "/answers/batch", {"ballots": answered}))
